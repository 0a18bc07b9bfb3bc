"""The one-logit predictors. At a `point`, f and g are arbitrary; on a `ray` they are a ReLU network's."""

from sympy import sympify

from farcheck.theorems.language import Define, Definite, Equal, Expr, column, dot, sigmoid, sqrt
from farcheck.theorems.notation import network
from farcheck.theorems.notation.network import PARAMETERS, L, N, dh, doffset, drate, h, offset, rate
from farcheck.theorems.notation.place import Place
from farcheck.theorems.notation.symbols import P, Sigma, a, c, delta, ell, m, matrix, number, p

s = number("s", "s", "the logit's slope far along the ray, uᵀx in the papers")
o = number("o", "o", "the logit's offset far along the ray")
G = matrix("G", P, 1, "G", "the gradient of s, Jᵀx in the papers")
G0 = matrix("G0", P, 1, "G_0", "the gradient of o")

POSTERIOR = Definite(Sigma)
TEMPERING = [m >= 1, ell > 0]
ONE_LOGIT = [*network.SETTING, Equal(N(L + 1), 1)]


class Binary(Place):
    """The logit, its gradient and variance, and the predictions that are made from them."""

    def __init__(self, on_ray: bool) -> None:
        super().__init__(on_ray)
        self.f = f = self.scalar("f", "f", "the network's logit")
        gradient = "the logit's gradient in the posterior's parameters"
        if on_ray:
            self.g = g = column(PARAMETERS, self.indexed("g", 1, "g", gradient)(p))
            self.definitions += [
                *network.DEFINITIONS,
                Define(f, h(delta, L, 0)),
                Define(g, column(PARAMETERS, dh(delta, L, 0, p))),
                Define(s, rate(L, 0)),
                Define(o, offset(L, 0)),
                Define(G, column(PARAMETERS, drate(L, 0, p))),
                Define(G0, column(PARAMETERS, doffset(L, 0, p))),
            ]
        else:
            self.g = g = matrix("g", P, 1, "g", gradient)
        self.v = self.scalar("v", "v", "the logit's variance")
        self.z = self.scalar("z", "z", "the logit after the probit correction")
        self.z_t = self.scalar("z_t", "z_t", "the tempered logit")
        self.conf_map = self.scalar(
            "conf_map", r"\mathrm{conf}_{\mathrm{MAP}}", "the plain network's confidence"
        )
        self.conf = self.scalar("conf", r"\mathrm{conf}", "the Laplace confidence")
        self.conf_t = self.scalar("conf_t", r"\mathrm{conf}_t", "the tempered confidence")
        self.definitions += [
            Define(self.v, dot(g, Sigma * g)),
            Define(self.z, f / sqrt(1 + c * self.v)),
            Define(self.z_t, f / sqrt(1 + c * self.v / self.t)),
            Define(self.conf_map, sigmoid(abs(f))),
            Define(self.conf, sigmoid(abs(self.z))),
            Define(self.conf_t, sigmoid(abs(self.z_t))),
        ]
        self.linear_head = self.everywhere(Equal(f, dot(a, g)))
        """The posterior covers the whole last layer, in which the logit is linear."""


point, ray = Binary(on_ray=False), Binary(on_ray=True)


def at(expr: Expr, value: Expr) -> Expr:
    """A quantity on the ray at another δ; `at(ray.f, 1)` is f(x)."""
    return expr.xreplace({delta: sympify(value)})
