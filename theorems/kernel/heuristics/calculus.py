"""Proves inequalities as one would by hand: take cases, factor, isolate a logarithm, differentiate.

Random points say which steps can be true, so few false ones reach the solver.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from farcheck.theorems.kernel import sequents
from farcheck.theorems.kernel.budget import GaveUp, seconds_left
from farcheck.theorems.kernel.encoding import visible
from farcheck.theorems.kernel.heuristics.anchors import holds
from farcheck.theorems.kernel.heuristics.canonical import (
    Canonical,
    factored,
    field_of,
    identity,
    normal,
    product,
)
from farcheck.theorems.kernel.heuristics.intervals import by_bisection, cuts
from farcheck.theorems.kernel.heuristics.monotone import Curve
from farcheck.theorems.kernel.heuristics.refinement import TRANSCENDENTAL
from farcheck.theorems.kernel.heuristics.sampling import definitions, unknowns
from farcheck.theorems.kernel.heuristics.scope import (
    Exhausted,
    Scope,
    Stuck,
    Work,
    sample,
    signed,
)
from farcheck.theorems.kernel.sequents import Sequent
from farcheck.theorems.kernel.terms import FALSE, ONE, ZERO, Term, all_of, eq, implies, le, lt, negate

WORK_SECONDS = 5.0
DEEPEST = 9
MOST_UNKNOWNS = 8
LONGEST_POLYNOMIAL = 150
_TRIES = 3

Plan = Callable[[], Sequent]


def by_calculus(facts: Sequence[Term], goal: Term, algebraic: bool) -> Sequent | None:
    """Search for a proof. Without a transcendental function it does so only if `algebraic` is set."""
    if not (algebraic or _calls(goal)) or len(unknowns(goal)) > MOST_UNKNOWNS:
        return None
    flat = [part for fact in facts for part in sequents.parts(sequents.assumed(fact))]
    known = tuple(dict.fromkeys(part.goal for part in flat))
    with suppress(Stuck, Exhausted, GaveUp):
        scope = Scope(known, sample(known, unknowns(goal, *known)), Work(WORK_SECONDS))
        if scope.cloud.size:
            return sequents.cut(_take_apart(scope, goal), *flat)
    seconds_left()
    return None


def _calls(term: Term) -> list[Term]:
    return [part for part in visible([term], set()) if part.op in TRANSCENDENTAL and part.names]


def _first(plans: Iterator[Plan]) -> Sequent:
    for plan in plans:
        with suppress(Stuck, GaveUp):
            return plan()
        seconds_left()
    raise Stuck


def prove(scope: Scope, goal: Term) -> Sequent:
    if (proof := scope.recall(goal)) is not None:
        return proof
    if not scope.cloud.size:
        return scope.solve(goal, stage="light")
    # Z3 does small goals at once, but large ones are better factored first.
    small = sum(1 for _ in visible([goal], set())) <= 12 or goal.op not in {"le", "lt"}
    if small and (proof := scope.attempt(goal)) is not None:
        return proof
    return scope.remember(_take_apart(scope, goal))


def _take_apart(scope: Scope, goal: Term) -> Sequent:
    if scope.depth > DEEPEST or (scope.cloud.margin(goal) < -1).any():
        raise Stuck
    match goal.op, goal.args:
        case "le" | "lt", [left, right]:
            if left is ZERO or right is ZERO:
                return _sign(
                    scope, right if left is ZERO else left, 1 if left is ZERO else -1, goal.op == "lt"
                )
            gap = _sign(scope, right - left, 1, goal.op == "lt")
            return scope.combine(goal, [gap], [left, right])
        case "eq", [left, right]:
            parts = [le(left, right), le(right, left)]
        case "and", _:
            parts = list(goal.args)
        case "iff", [left, right]:
            parts = [implies(left, right), implies(right, left)]
        case "implies", [premise, conclusion]:
            inner = scope.assuming(premise)
            return scope.combine(goal, [sequents.discharge(prove(inner, conclusion), premise)], goal.args)
        case "or", [first, *rest]:
            parts = [Term("implies", negate(first), Term("or", *rest)) if rest else first]
        case "not", [inner] if inner.op in {"le", "lt"}:
            parts = [(lt if inner.op == "le" else le)(*inner.args[::-1])]
        case "not", [inner] if inner.op == "eq" and (sign := scope.sign_of(inner.args[1] - inner.args[0])):
            parts = [lt(*inner.args[::sign])]
        case _:
            raise Stuck
    sides = [side for part in visible([goal], set()) if part.op in {"eq", "le", "lt"} for side in part.args]
    return scope.combine(goal, [prove(scope, part) for part in parts], sides)


def _split(scope: Scope, goal: Term, conditions: Sequence[Term]) -> Sequent:
    cases = []
    for condition in conditions:
        inner = scope.assuming(condition)
        # A case that no point meets is empty, or is a boundary of the other one.
        cases.append((condition, prove(inner, goal) if inner.cloud.size else _thin(inner, goal, condition)))
    return scope.by_cases(goal, cases)


def _thin(scope: Scope, goal: Term, condition: Term) -> Sequent:
    if (absurd := scope.attempt(FALSE)) is not None:
        return scope.combine(goal, [absurd], [goal])
    resampled = Scope(scope.facts, sample(scope.facts, list(scope.cloud.columns)), scope.work, scope.depth)
    return prove(resampled, goal)


def _branches(choice: Term) -> list[tuple[Term, Term]]:
    """Conditions that cover everything, each with the value of a piecewise term under it."""
    match choice.op, choice.args:
        case "abs", [x]:
            return [(le(0, x), x), (le(x, 0), -x)]
        case "max" | "min", [x, y]:
            return [(le(x, y), y if choice.op == "max" else x), (le(y, x), x if choice.op == "max" else y)]
        case "ite", [test, then, otherwise]:
            return [(test, then), (negate(test), otherwise)]
        case "provided", [_, value]:
            return [(all_of([]), value)]
    return []


def _resolve(scope: Scope, term: Term, sign: int, strict: bool, choice: Term) -> Sequent:
    """Replace a piecewise part by one of its values, after a split if need be."""
    goal = signed(term, sign, strict)
    for condition, value in _branches(choice):
        if condition in scope.facts or (scope.cloud.margin(condition) >= -1).all():
            with suppress(Stuck):
                holding = prove(scope, condition)
                sides = [side for side in choice.args[choice.op in {"ite", "provided"} :]]
                same = sequents.rewritten(term, scope.combine(eq(choice, value), [holding], sides))
                break
    else:
        conditions = [condition for condition, _ in _branches(choice)]
        if any(condition in scope.facts for condition in conditions):
            raise Stuck
        return _split(scope, goal, conditions)
    return sequents.transport(same, prove(scope, signed(same.goal.args[1], sign, strict)), side=sign > 0)


def _sign(scope: Scope, term: Term, sign: int, strict: bool) -> Sequent:
    if choices := [part for part in visible([term], set()) if _branches(part)]:
        return _resolve(scope, term, sign, strict, choices[0])
    for variable, value in definitions(scope.facts, unknowns(term, *scope.facts)):
        if holds(term, variable) and (solved := scope.attempt(eq(variable, value))) is not None:
            same = sequents.rewritten(term, solved)
            return sequents.transport(
                same, prove(scope, signed(same.goal.args[1], sign, strict)), side=sign > 0
            )
    same = Canonical(scope, prove)(term)
    form = same.goal.args[1]
    if not form.names:
        return sequents.transport(same, scope.solve(signed(form, sign, strict), stage="light"), side=sign > 0)
    return sequents.transport(same, _by_factors(scope, form, sign, strict), side=sign > 0)


def _by_factors(scope: Scope, term: Term, sign: int, strict: bool) -> Sequent:
    goal, (constant, powers) = signed(term, sign, strict), factored(term)
    needed = {base: strict or k < 0 for base, k in powers.items() if k % 2 or strict or k < 0}
    signs = {base: scope.sign_of(base) for base in needed}
    if unsure := [base for base in needed if not signs[base] and powers[base] % 2]:
        cut = min(unsure, key=lambda base: (len(_calls(base)), len(repr(base))))
        if le(0, cut) in scope.facts or le(cut, 0) in scope.facts:
            raise Stuck
        return _split(scope.deeper(), goal, [le(0, cut), le(cut, 0)])
    premises = []
    for base in sorted(needed, key=lambda base: len(_calls(base))):
        if signs[base]:
            premises.append(_irreducible(scope, base, signs[base], needed[base], whole=term * sign))
        else:
            premises.append(scope.solve(negate(eq(base, 0)), stage="light"))
    whole = product(constant, powers)
    return sequents.transport(
        identity(scope, term, whole, prove),
        scope.combine(signed(whole, sign, strict), premises, powers),
        side=sign > 0,
    )


def _irreducible(scope: Scope, base: Term, sign: int, strict: bool, whole: Term) -> Sequent:
    goal = signed(base, sign, strict)
    if (proof := scope.attempt(goal)) is not None:
        return proof
    if not _calls(base) and (proof := scope.attempt(goal, stage="moderate")) is not None:
        return proof
    if len(base.args) > LONGEST_POLYNOMIAL:
        raise Stuck
    return scope.remember(_first(_plans(scope, base, sign, strict, whole)))


def _divisors(scope: Scope, base: Term, whole: Term) -> Iterator[Term]:
    """Positive terms to divide by, so that a derivative loses a logarithm or a power of an exponential."""
    field = field_of(base)
    polynomial, _ = field.quotient(base)
    found = [ONE, normal(base / whole)]
    for index, part in enumerate(field.generators):
        if part.op in TRANSCENDENTAL and part.names:
            degree = int(polynomial.degrees()[index])
            for power in range(degree + 1) if part.op == "exp" else [degree]:
                terms = {k: c for k, c in polynomial.terms() if k[index] == power}
                piece = polynomial.context().from_dict(terms)
                found.append(field.term(piece if part.op == "exp" else piece.subs({index: 1})))
                found += [part**power] if part.op == "exp" else []
    seen = set()
    for divisor in found:
        powers = {b: k for b, k in factored(divisor)[1].items() if b is not base}
        signs = {b: scope.sign_of(b) for b in powers}
        kept = {normal(b * signs[b]): k for b, k in powers.items() if signs[b] and b.names}
        if (key := frozenset(kept.items())) not in seen:
            seen.add(key)
            yield product(ONE.data, kept) if kept else ONE


def _difficulty(slope: Term) -> float:
    """A guess at the work of finding a term's sign."""
    field = field_of(slope)
    total = 0.0
    for factor, _ in field.quotient(slope)[0].factor()[1]:
        used = [part for part, k in zip(field.generators, factor.degrees(), strict=False) if k and part.names]
        calls = sum(len(_calls(part)) for part in used)
        total += (10 * calls * (len(used) > 1) + len(factor) + int(factor.total_degree())) * (len(factor) > 1)
    return total


def _undivided(scope: Scope, goal: Term, base: Term, divisor: Term, sign: int, positive: Plan) -> Sequent:
    """The goal about `base`, from the same about sign·base/divisor, in the form that `positive` proves."""
    proof_of_divisor = prove(scope, lt(0, divisor))
    proof = positive()
    quotient = proof.goal.args[1]
    whole = Term("mul", ONE * sign, quotient, divisor)
    strict = goal.op == "lt"
    signs = scope.combine(signed(whole, sign, strict), [proof, proof_of_divisor], [quotient, divisor])
    return sequents.transport(identity(scope, base, whole, prove), signs, side=sign > 0)


def _by_logarithm(scope: Scope, base: Term, sign: int, strict: bool) -> Iterator[Plan]:
    """A·eᵘ − B has the sign of u − log(B/A), which is simpler if u holds a function of its own."""
    field = field_of(base)
    polynomial, _ = field.quotient(base)
    for index, part in enumerate(field.generators):
        if part.op == "exp" and polynomial.degrees()[index] == 1 and _calls(part.args[0]):
            slope = field.term(polynomial.derivative(index))
            level = field.ratio(-polynomial.subs({index: 0}), polynomial.derivative(index))
            if (side := scope.sign_of(slope)) and scope.sign_of(level) > 0:

                def plan(
                    part: Term = part, slope: Term = slope, level: Term = level, side: int = side
                ) -> Sequent:
                    known = [prove(scope, signed(slope, side, True)), prove(scope, lt(0, level))]
                    logs = prove(
                        scope.deeper(), signed(part.args[0] - Term("log", level), sign * side, strict)
                    )
                    gap = scope.solve(signed(part - level, sign * side, strict), known[1], logs, alone=True)
                    whole = slope * (part - level)
                    signs = scope.combine(signed(whole, sign, strict), [known[0], gap], [slope, part - level])
                    return sequents.transport(identity(scope, base, whole, prove), signs, side=sign > 0)

                yield plan


def _plans(scope: Scope, base: Term, sign: int, strict: bool, whole: Term) -> Iterator[Plan]:
    goal, variables = signed(base, sign, strict), unknowns(base)
    yield from _by_logarithm(scope, base, sign, strict)
    curves = []
    for divisor in _divisors(scope, base, whole):
        for variable in variables:
            with suppress(GaveUp):
                scope.work.spend(0.004)
                curve = Curve(scope, normal(base * sign / divisor), variable, prove)
                curves.append(
                    (_difficulty(curve.slope), partial(_undivided, scope, goal, base, divisor, sign), curve)
                )
    curves.sort(key=lambda entry: entry[0])
    tries = 0
    for rank, (_, undivided, curve) in enumerate(curves):
        scope.work.spend(0.01)
        plans: list[Plan] = [
            partial(curve.from_anchor, a, strict) for a in curve.anchors() if curve.may_start_from(a)
        ]
        for plan in plans[:1] or [partial(curve.from_end, *end, strict) for end in curve.ends()][:1]:
            yield partial(undivided, plan)
            tries += 1
        if rank == 0:
            yield partial(scope.solve, goal, stage="light")
        if tries >= _TRIES:
            break
    if len(variables) == 1:
        for _, undivided, curve in curves[:1]:
            yield partial(undivided, partial(by_bisection, curve))
            for cut in cuts(curve):
                yield partial(
                    _split, scope.deeper(), goal, [le(curve.variable, cut), le(cut, curve.variable)]
                )
