"""Proposition 1 of the draft: inactive units raise the last layer's variance."""

from sympy import Identity, MatrixSymbol, Rational

from farcheck.theorems.language import (
    All,
    ByQuadratic,
    Claim,
    Define,
    Definite,
    Equal,
    Expr,
    Have,
    Iff,
    Let,
    Multiply,
    Quadratic,
    Source,
    Use,
    column,
    dot,
    entry,
    sigmoid,
    table,
    total,
)
from farcheck.theorems.lemmas.matrices import (
    M,
    congruence,
    first,
    inverse,
    null_vector,
    order,
    smaller,
    tall,
    undo,
)
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.place import DATA
from farcheck.theorems.notation.symbols import P, family, half, i, matrix, p, q, tau, theta
from farcheck.theorems.notation.widening import (
    POSTERIORS,
    SPLIT,
    VARIANCES,
    A,
    E,
    F,
    Hw,
    Pw,
    added,
    phi,
    phiw,
    v_new,
    v_old,
    widened,
)
from farcheck.theorems.witnesses.exact import ExactNetwork
from farcheck.theorems.witnesses.examples import NARROW, WIDE

_data = [([1], 0), ([1], 1)]
_narrow = ExactNetwork([[[1]], [[1]], [[0]]], x=[Rational(2, 3)], data=_data, tau=half)
_wide = ExactNetwork(
    [[[1]], [[1], [2]], [[0, 0]]], biases=[None, [0, -1], None], x=_narrow.x, data=_data, tau=half
)

variance = Claim(
    "inactive.variance",
    title="Inactive units make the variance strictly larger at every input",
    source=Source("draft", "1", "Proposition 1"),
    fault="edge",
    reading="The old precision is a block of the new one, as the repaired claim proves.",
    define=VARIANCES,
    setting=POSTERIORS,
    assume=[added >= 1],
    goal=v_new > v_old,
    printed=[
        Have(
            v_new > v_old,
            note="Both variances are written as sums in an eigenbasis, and the new one is said to be larger "
            "because it has more summands. That does not follow: the eigenvalues and the basis change too.",
        )
    ],
    witnesses=[
        widened(
            _narrow,
            _wide,
            "The new unit r(2r(x) − 1) is active at x = ⅔. "
            "A unit that never fires gives equality everywhere.",
        )
    ],
    remark="Claim ≥, and prove it by the Schur complement, which also says when the gain is strict.",
    effort=1,
)

B = matrix("B", P, added, "B", "the block of the new precision that couples old and new parameters")
C = matrix("C", added, added, "C", "the block of the new precision for the new parameters")
psi = matrix("psi", added, 1, r"\psi", "the new features")
S = matrix("S", added, added, "S", "the Schur complement of A")
e = matrix("e", added, 1, "e", "the part of the new features that the old ones do not predict")

_R, _w = MatrixSymbol("R", Pw, added), MatrixSymbol("w", Pw, 1)
_y = MatrixSymbol("w2", added, 1)
_A, _gain = Equal(A, E.T * Hw * E), dot(e, S.I * e)
OLD_PRECISION = Have(Definite(A), [Use(congruence, {order: Pw, smaller: P, M: Hw, tall: E, undo: E.T})])

_GAINS = [Equal(v_new - v_old, _gain), _gain >= 0, Iff(_gain > 0, dot(e, e) > 0)]

schur = Claim(
    "lemma.schur-gain",
    title="Further parameters never lower a variance, and raise it exactly where e ≠ 0",
    define=[
        *VARIANCES,
        Define(B, E.T * Hw * F),
        Define(C, F.T * Hw * F),
        Define(psi, F.T * phiw),
        Define(S, C - B.T * A.I * B),
        Define(e, psi - B.T * A.I * phi),
    ],
    setting=POSTERIORS,
    goal=All(Definite(A), Definite(S), *_GAINS),
    proof=[
        OLD_PRECISION,
        Let(Define(_R, F - E * A.I * B)),
        Have(
            Equal(F.T * _R, Identity(added)),
            [Multiply(SPLIT[2], right=A.I * B)],
            unfold=[_R],
        ),
        Multiply(_A, right=A.I * B),
        Multiply(_A, B.T * A.I, A.I * B),
        Have(Equal(S, _R.T * Hw * _R), unfold=[_R, S, B, C]),
        Have(
            Definite(S),
            [
                Use(congruence, {order: Pw, smaller: added, M: Hw, tall: _R, undo: F.T}),
                ByQuadratic(
                    Definite(S),
                    _y,
                    [Quadratic(Definite(_R.T * Hw * _R), _y), Multiply(Equal(S, _R.T * Hw * _R), _y.T, _y)],
                    unfold=[S, B, C],
                ),
            ],
        ),
        Let(Define(_w, E * A.I * phi + _R * S.I * e), note="This will solve H̃w = φ̃."),
        Have(
            Equal(E.T * Hw * _w, phi),
            [Multiply(_A, right=A.I * phi), Multiply(_A, right=A.I * B * S.I * e)],
            unfold=[_w, _R, B],
        ),
        Have(
            Equal(F.T * Hw * _w, psi),
            [Multiply(Equal(S, C - B.T * A.I * B), right=S.I * e)],
            unfold=[_w, _R, B, C],
        ),
        Multiply(SPLIT[3], phiw.T * Hw.I, Hw * _w),
        Multiply(SPLIT[3], phiw.T * Hw.I, phiw),
        Multiply(Equal(E.T * Hw * _w, phi), left=phiw.T * Hw.I * E),
        Multiply(Equal(F.T * Hw * _w, psi), left=phiw.T * Hw.I * F),
        Have(Equal(v_new, dot(phiw, _w)), unfold=[v_new, phi, psi]),
        Have(Equal(v_new - v_old, _gain), unfold=[v_old, _w, _R, e, phi, psi]),
        Use(inverse, {order: added, M: S}),
        Quadratic(Definite(S.I), e),
        Use(null_vector, {order: added, M: S.I, first: e}),
    ],
    witnesses=[widened(NARROW, WIDE), widened(_narrow, _wide)],
    effort=1,
)

features = family("features", 2, r"\tilde\Phi", "the widened network's features at a training input")
H_old = matrix("H_old", P, P, "H", "the old network's own posterior precision, from its features at the data")

_new_features = column((p, Pw), features(i, p))


def _curvature(own: Expr, weights: Expr, rows: Expr) -> Expr:
    """The Gauss-Newton precision of a last layer with these weights, whose features at datum i are `own`."""
    logit = dot(weights, own)
    cell = total(DATA, sigmoid(logit) * (1 - sigmoid(logit)) * entry(own, p) * entry(own, q))
    return table((p, rows), (q, rows), cell) + tau * Identity(rows)


_FITS = [
    Define(H_old, _curvature(E.T * _new_features, theta, P)),
    Define(Hw, _curvature(_new_features, E * theta, Pw)),
]
_block = Equal(A, H_old)

repaired = Claim(
    "inactive.variance.repaired",
    title="Inactive units never lower the variance, and raise it exactly where e ≠ 0",
    reading="Sort the last layer's parameters into the old ones and the new ones. The new precision is then "
    "the block matrix with the rows (A, B) and (Bᵀ, C): A is for the old parameters, C for the new ones, "
    "and B couples them. The features at x are the old ones φ and the new ones ψ. "
    "The first part shows that A is the old network's own precision. That needs the old features to be "
    "unchanged, and the new outgoing weights to be 0, so that the widened last layer is Eθ.",
    requires={Needs.INACTIVE_UNITS, Needs.ONE_LOGIT},
    define=[*_FITS, *schur.define],
    setting=POSTERIORS,
    goal=All(_block, *_GAINS),
    proof=[Use(schur), Have(_block, [Multiply(SPLIT[0], left=tau * Identity(P))], unfold=[A, H_old, Hw])],
    witnesses=[widened(NARROW, WIDE), widened(_narrow, _wide)],
    effort=1,
)

CLAIMS = [variance, repaired]
