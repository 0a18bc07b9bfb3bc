"""Proves that a term has the derivative that the kernel computes, and the axioms about derivatives."""

from collections.abc import Sequence

from farcheck.proof.kernel.logic.binders import apply, bind, fresh
from farcheck.proof.kernel.logic.derivative import derivative
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import ONE, PI, RELATIONS, TRUE, Term, eq, le, lift, lt, negate, within
from farcheck.proof.rocq.arithmetic.deciding import Lead
from farcheck.proof.rocq.replay.function_laws import word
from farcheck.proof.rocq.replay.quantifiers import Logic
from farcheck.proof.rocq.writing.notation import NoTranslation


def _outer_slope(node: Term) -> tuple[Term, Term]:
    """The premise and the derivative in the prelude's lemma `_slope` for a function of one number."""
    (u,) = node.args
    if node.op == "pow":
        return TRUE, lift(node.data) * u ** max(node.data - 1, 0)
    known = {
        "neg": (TRUE, lift(-1)),
        "exp": (TRUE, node),
        "ln": (lt(0, u), ONE / u),
        "sqrt": (lt(0, u), ONE / (lift(2) * node)),
        "sigmoid": (TRUE, node * (ONE - node)),
        "Phi": (TRUE, Term("exp", -(u**2) / 2) / Term("root", PI * 2, data=2)),
        "atan": (TRUE, ONE / (ONE + u**2)),
        "sin": (TRUE, Term("cos", u)),
        "cos": (TRUE, -Term("sin", u)),
        "asin": (Term("and", lt(-1, u), lt(u, 1)), ONE / Term("root", ONE - u**2, data=2)),
    }
    if word(node) not in known:
        raise NoTranslation(f"the prelude has no derivative of {word(node)}")
    return known[word(node)]


def outer_slope(logic: Logic, node: Term, leads: Sequence[Lead]) -> tuple[Term, str]:
    """The derivative of the function at the top of a term, at its argument, and the proof of that."""
    premise, slope = _outer_slope(node)
    lemma = f"pow_slope {node.data}" if node.op == "pow" else f"{word(node)}_slope"
    return slope, logic.source.use(lemma, *node.args, logic.entail(premise, leads))


def outer_continuity(logic: Logic, node: Term, leads: Sequence[Lead]) -> str:
    """That the function at the top of a term is continuous at its argument."""
    if word(node) in {"sqrt", "Rabs"}:
        return logic.source.use(f"{word(node)}_continuous", *node.args)
    return logic.source.use("slope_continuous _ _ _", outer_slope(logic, node, leads)[1])


def outer_function(node: Term) -> Term:
    argument = fresh("u")
    return bind(argument, node.with_args([argument]))


def halves(node: Term) -> tuple[Term, Term]:
    """The two arguments that Rocq sees in a sum or a product of several."""
    *rest, last = node.args
    return rest[0] if len(rest) == 1 else node.with_args(rest), last


class Derivatives:
    """Proofs about terms in the symbol `x`, at one point. The leads must show that they are smooth there."""

    def __init__(self, logic: Logic, x: Term, point: Term, leads: Sequence[Lead]) -> None:
        self._logic, self._source, self._x, self._point, self._leads = logic, logic.source, x, point, leads
        self._done: dict[Term, str] = {}

    def _at(self, term: Term) -> Term:
        return apply(bind(self._x, term), self._point)

    def value(self, term: Term) -> Term:
        return self._at(derivative(term, self._x))

    def slope(self, term: Term) -> str:
        """A proof of `slope f point (self.value(term))`."""
        if term not in self._done:
            source, function, wanted = self._source, bind(self._x, term), self.value(term)
            found, proof = self._by_rule(term)
            if (same := self._logic.equations.by_ring(found, wanted).proof) is not None:
                proof = source.use("slope_equal", function, self._point, found, wanted, proof, same)
            self._done[term] = source.seal(source.use("slope", function, self._point, wanted), proof)
        return self._done[term]

    def _with(self, leads: Sequence[Lead]) -> "Derivatives":
        return Derivatives(self._logic, self._x, self._point, leads)

    def _by_rule(self, term: Term) -> tuple[Term, str]:
        logic, source, x, point = self._logic, self._source, self._x, self._point
        if term is x:
            return ONE, source.use("slope_variable", point)
        if x.data not in term.names:
            return lift(0), source.use("slope_constant", term, point)
        match term.op, term.args:
            case (("add" | "mul"), (only,)):
                return self.value(only), self.slope(only)
            case "div", (top, bottom) if x.data not in bottom.names:
                proof = source.use(
                    "slope_div_constant", bind(x, top), bottom, point, self.value(top), self.slope(top)
                )
                return self.value(top) * (ONE / bottom), proof
            case (("add" | "mul" | "div"), _):
                f, g = halves(term)
                a, b = self.value(f), self.value(g)
                proof = source.use(
                    f"slope_{term.op}", bind(x, f), bind(x, g), point, a, b, self.slope(f), self.slope(g)
                )
                if term.op == "div":
                    proof = source.use(proof, logic.entail(negate(eq(self._at(g), 0)), self._leads))
                    return a * (ONE / self._at(g)) + b * (-self._at(f) / self._at(g) ** 2), proof
                return a + b if term.op == "add" else a * self._at(g) + self._at(f) * b, proof
            case "sum", (size, body):
                index = fresh(body.data, Sort.INTEGER)
                summand = apply(body, index)
                each = source.for_all(
                    index, self._with(logic.at(index, size, self._leads)).slope(summand), within(index, size)
                )
                slopes = bind(index, self.value(summand))
                return Term("sum", size, slopes), source.use(
                    "slope_sum", size, bind(x, body), point, slopes, each
                )
            case "ite", (test, then, otherwise):
                now = self._at(test)
                sides = [
                    source.assuming(
                        case, self._with([*logic.arithmetic.assumed(case), *self._leads]).slope(branch)
                    )
                    for case, branch in [(now, then), (Term("not", now), otherwise)]
                ]
                values = self.value(then), self.value(otherwise)
                functions = bind(x, test), bind(x, then), bind(x, otherwise)
                return Term("ite", now, *values), source.use(
                    "slope_when", *functions, point, *values, self._steady(test), *sides
                )
            case _, (inner,):
                outer, proof = outer_slope(logic, self._at(term), self._leads)
                arguments = (
                    outer_function(term),
                    bind(x, inner),
                    point,
                    self.value(inner),
                    outer,
                    self.slope(inner),
                    proof,
                )
                return outer * self.value(inner), source.use("slope_chain", *arguments)
        raise NoTranslation(f"no lemma differentiates `{term.op}`")

    def _steady(self, test: Term) -> str:
        """That a branch's condition keeps its truth value near the point."""
        if self._x.data not in test.names:
            return self._source.use("steady_constant", test, self._point)
        if test.op not in RELATIONS:
            raise NoTranslation("the condition of a branch is no relation")
        apart = self._logic.entail(negate(self._at(eq(*test.args))), self._leads)
        sides = (bind(self._x, side) for side in test.args)
        return self._source.use(
            f"steady_{test.op}", *sides, self._point, *map(self.continuity, test.args), apart
        )

    def continuity(self, term: Term) -> str:
        """A proof of `continuity_pt f point`. A square root need not have a derivative for that."""
        source, x = self._source, self._x
        match term.op, term.args:
            case _ if term is x or x.data not in term.names or term.op in {"sum", "ite"}:
                proof = source.use("slope_continuous _ _ _", self.slope(term))
            case (("add" | "mul"), (only,)):
                return self.continuity(only)
            case (("add" | "mul" | "div"), _):
                f, g = halves(term)
                apart = (
                    [self._logic.entail(negate(eq(self._at(g), 0)), self._leads)] if term.op == "div" else []
                )
                proof = source.use(
                    f"continuous_{term.op}",
                    bind(x, f),
                    bind(x, g),
                    self._point,
                    self.continuity(f),
                    self.continuity(g),
                    *apart,
                )
            case _, (inner,):
                outer = outer_continuity(self._logic, self._at(term), self._leads)
                proof = source.use(
                    "continuous_chain",
                    outer_function(term),
                    bind(x, inner),
                    self._point,
                    self.continuity(inner),
                    outer,
                )
            case _:
                raise NoTranslation(f"no lemma says that `{term.op}` is continuous")
        return source.seal(source.use("continuity_pt", bind(x, term), self._point), proof)


def mean_value(logic: Logic, body: Term, start: Term, end: Term, leads: Sequence[Lead]) -> Lead:
    """That the slope of a core λ is that of its secant somewhere, if the leads show it smooth."""
    source, x = logic.source, fresh(body.data)
    between = [le(Term("min", start, end), x), le(x, Term("max", start, end))]
    inside = Term("and", *between)
    slopes = Derivatives(logic, x, x, [*logic.arithmetic.assumed(inside), *logic.at(x, None, leads)])
    slope = slopes.value(apply(body, x))
    found = Term("and", *between, eq(apply(body, end) - apply(body, start), slope * (end - start)))
    proof = source.use(
        "mean_value",
        body,
        bind(x, slope),
        start,
        end,
        source.for_all(x, slopes.slope(apply(body, x)), inside),
    )
    return Lead(negate(Term("forall", bind(x, negate(found)))), lambda: proof)


def monotone(
    logic: Logic, body: Term, low: Term, high: Term, op: str, rising: bool, leads: Sequence[Lead]
) -> Lead:
    """That a λ rises or falls between two points, if the leads give the sign of its derivative."""
    source, x = logic.source, fresh(body.data)
    value, closed, inner = (
        apply(body, x),
        Term("and", le(low, x), le(x, high)),
        Term("and", lt(low, x), lt(x, high)),
    )
    on_closed, on_open = (
        [*logic.arithmetic.assumed(each), *logic.at(x, None, leads)] for each in (closed, inner)
    )
    slopes, order = Derivatives(logic, x, x, on_open), 1 if rising else -1
    arguments = (
        source.for_all(x, Derivatives(logic, x, x, on_closed).continuity(value), closed),
        source.for_all(x, slopes.slope(value), inner),
        source.for_all(x, logic.entail(Term(op, *(lift(0), slopes.value(value))[::order]), on_open), inner),
    )
    proof = source.use(
        f"{'rises' if rising else 'falls'}_{op}", body, bind(x, slopes.value(value)), low, high, *arguments
    )
    return Lead(
        Term("implies", lt(low, high), Term(op, *(apply(body, low), apply(body, high))[::order])),
        lambda: proof,
    )
