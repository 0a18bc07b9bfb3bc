"""The rules by which scalar results combine. Only they make a `Sequent`, and each checks its inputs.

A sequent says that its goal is true wherever its facts are, whatever the operators do outside their domains.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import InitVar, dataclass
from fractions import Fraction
from functools import cache

from farcheck.proof.kernel.logic.derivative import continuous, derivative, smooth
from farcheck.proof.kernel.logic.terms import ZERO, Term, apply, bind, eq, implies, le, lt, negate
from farcheck.proof.kernel.oracles.balls import decide
from farcheck.proof.kernel.oracles.enclosure import positive_on
from farcheck.proof.kernel.oracles.field import Field, arithmetic, generators
from farcheck.proof.kernel.oracles.series.asymptotics import limits
from farcheck.proof.kernel.oracles.smt import laws
from farcheck.proof.kernel.oracles.smt.problem import Problem

_SEAL = object()


@dataclass(frozen=True)
class Sequent:
    seal: InitVar[object]
    facts: frozenset[Term]
    goal: Term
    methods: frozenset[str]
    scripts: tuple[str, ...]

    def __post_init__(self, seal: object) -> None:
        _require(seal is _SEAL, "only a rule makes a sequent")


def _require(condition: object, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)


def _conclude(
    facts: Iterable[Term], goal: Term, *premises: Sequent, by: str = "", script: str = ""
) -> Sequent:
    methods = frozenset(filter(None, [by])).union(*(premise.methods for premise in premises))
    scripts = dict.fromkeys([*(text for premise in premises for text in premise.scripts), script])
    return Sequent(_SEAL, frozenset(facts), goal, methods, tuple(filter(None, scripts)))


def _facts(*premises: Sequent) -> frozenset[Term]:
    return frozenset().union(*(premise.facts for premise in premises))


def _require_generic(variable: Term, *terms: Term) -> None:
    _require(variable.op == "real" and not variable.args, "the variable must be a real symbol")
    _require(not any(variable.data in term.names for term in terms), "the variable must occur nowhere else")


def at(term: Term, variable: Term, value: Term) -> Term:
    """The term with a value in place of a symbol."""
    return apply(bind(variable, term), value)


def replace(term: Term, changes: Mapping[Term, Term]) -> Term:
    """Replace whole subterms, outermost first and outside binders."""

    @cache
    def walk(node: Term) -> Term:
        if node in changes:
            return changes[node]
        return node if node.op == "lambda" else node.with_args(map(walk, node.args))

    return walk(term)


def assumed(fact: Term) -> Sequent:
    """A fact follows from itself."""
    return _conclude([fact], fact, by="a known fact")


def parts(premise: Sequent) -> list[Sequent]:
    """Split a result that is a conjunction into one result for each part."""
    if premise.goal.op != "and":
        return [premise]
    return [part for goal in premise.goal.args for part in parts(_conclude(premise.facts, goal, premise))]


def evident(facts: Iterable[Term], goal: Term) -> Sequent | None:
    """A goal that is one of the facts, or that Arb finds true."""
    if goal in facts:
        return assumed(goal)
    return _conclude([], goal, by="Arb") if decide(goal) else None


def solved(problem: Problem) -> Sequent | None:
    """The result of a problem that Z3 has found unsatisfiable."""
    if problem.refutation is None:
        return None
    ops = sorted({term.op for term in problem.terms} & (laws.INCREASING - {"root"}), key=str.lower)
    method = f"Z3 with basic facts on {', '.join(ops)}" if ops else "Z3, real arithmetic"
    if laws.tangent in problem.lemmas.values():
        method = "Z3 with tangents of exp"
    return _conclude(problem.facts, problem.goal, by=method, script=problem.refutation)


def cut(main: Sequent, *premises: Sequent) -> Sequent:
    """Replace facts of `main` that the premises prove by the facts that those premises need."""
    rest = main.facts - {premise.goal for premise in premises}
    return _conclude(rest | _facts(*premises), main.goal, main, *premises)


def discharge(premise: Sequent, fact: Term) -> Sequent:
    """Move a fact into the goal, as the premise of an implication."""
    return _conclude(premise.facts - {fact}, implies(fact, premise.goal), premise)


def rewritten(term: Term, *equations: Sequent) -> Sequent:
    """A term equals itself with the left sides of equations replaced by their right sides."""
    _require(all(equation.goal.op == "eq" for equation in equations), "only equations rewrite")
    changes = {equation.goal.args[0]: equation.goal.args[1] for equation in equations}
    return _conclude(_facts(*equations), eq(term, replace(term, changes)), *equations)


def transport(equation: Sequent, premise: Sequent, side: int) -> Sequent:
    """From a = b and a relation with b on the given side, the relation with a in its place."""
    _require(equation.goal.op == "eq" and premise.goal.op in {"eq", "le", "lt"}, "relations are needed")
    a, b = equation.goal.args
    sides = list(premise.goal.args)
    _require(sides[side] is b, "the equation does not fit the relation")
    sides[side] = a
    return _conclude(_facts(equation, premise), premise.goal.with_args(sides), equation, premise)


def identity(left: Term, right: Term) -> Sequent:
    """Equal rational functions have equal values where no denominator is zero."""
    field = Field(generators(left, right))
    _require(field.quotient(left - right)[0].is_zero(), "the two sides are different rational functions")
    denominators = [part.args[1] for part in arithmetic([left, right], set()) if part.op == "div"]
    return _conclude((negate(eq(d, 0)) for d in denominators), eq(left, right), by="algebra")


def mean_value(
    term: Term, variable: Term, low: Term, high: Term, *, closed: Sequent, inner: Sequent, slope: Sequent
) -> Sequent:
    """If low < high, then term(low) compares with term(high) as 0 does with the derivative between them.

    `closed` may assume low ≤ variable ≤ high; `inner` and `slope` may assume the strict bounds.
    """
    _require(closed.goal is continuous(term, variable), "continuity is needed on the closed interval")
    _require(inner.goal is smooth(term, variable), "smoothness is needed on the open interval")
    rate = derivative(term, variable)
    rising = slope.goal in (le(0, rate), lt(0, rate))
    _require(rising or slope.goal in (le(rate, 0), lt(rate, 0)), "the sign of the derivative is needed")
    facts = closed.facts - {le(low, variable), le(variable, high)}
    facts |= _facts(inner, slope) - {lt(low, variable), lt(variable, high)}
    _require_generic(variable, low, high, *facts)
    ends = [at(term, variable, low), at(term, variable, high)]
    goal = implies(lt(low, high), slope.goal.with_args(ends if rising else ends[::-1]))
    return _conclude(facts, goal, closed, inner, slope, by="the mean value theorem")


def enclosed(term: Term, variable: Term, low: Fraction, high: Fraction, value: Term) -> Sequent | None:
    """The term is positive at a value that lies in an interval on which Arb finds it positive."""
    _require_generic(variable)
    if positive_on(term, variable, low, high, most_boxes=1500) is None:
        return None
    return _conclude(
        [le(low, value), le(value, high)], lt(ZERO, at(term, variable, value)), by="bisection in Arb"
    )


def in_the_limit(
    premise: Sequent,
    variable: Term,
    start: Term,
    facts: Iterable[Term],
    prove: Callable[[Term], Sequent | None],
) -> Sequent | None:
    """From body ≤ bound for all values of the variable above `start`, that lim body ≤ bound.

    `prove` answers the limit engine's questions about the other symbols, from `facts`.
    """
    _require(premise.goal.op == "le", "only a weak inequality survives a limit")
    body, bound = premise.goal.args
    known = premise.facts - {lt(start, variable)} | set(facts)
    _require_generic(variable, start, bound, *known)
    used: list[Sequent] = []

    def holds(formula: Term) -> bool:
        found = prove(formula)
        if found is None or found.goal is not formula or not found.facts <= known:
            return False
        used.append(found)
        return True

    for condition, limit in limits(body, variable, holds):
        if isinstance(limit, Term) and holds(condition):
            return _conclude(known, le(limit, bound), premise, *used, by="a limit")
    return None
