"""Proves inequalities as one would by hand: take cases, factor, isolate a logarithm, differentiate.

Each step is first evaluated at random points, so few false steps reach the solver.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from farcheck.proof.kernel.logic import rules
from farcheck.proof.kernel.logic.binders import replace
from farcheck.proof.kernel.logic.budget import GaveUp, seconds_left
from farcheck.proof.kernel.logic.terms import FALSE, ZERO, Term, any_of, eq, implies, le, lt, negate
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.smt.encoding import visible
from farcheck.proof.tactics.search.algebra import factored, product
from farcheck.proof.tactics.search.anchors import contains
from farcheck.proof.tactics.search.canonical import CanonicalForm, identity
from farcheck.proof.tactics.search.sampling import definitions, unknowns
from farcheck.proof.tactics.search.scope import (
    DeadEnd,
    SearchScope,
    calls,
    may_have_sign,
    restated,
    sample,
    sides,
    signed,
    size,
)
from farcheck.proof.tactics.search.signs import SignAttempts

DEEPEST = 9
LONGEST_POLYNOMIAL = 150
_SMALL = 12
"""Z3 settles a goal with this many subterms at once or not at all. A larger one is factored first."""


def prove(scope: SearchScope, goal: Term) -> Theorem:
    """A proof from the scope's facts; raises `DeadEnd` if none is found."""
    if (proof := scope.recall(goal)) is not None:
        return proof
    if not scope.cloud.size:
        return scope.solve(goal, stage="light")
    if (size(goal) <= _SMALL or goal.op not in {"le", "lt"}) and (proof := scope.attempt(goal)) is not None:
        return proof
    return scope.remember(take_apart(scope, goal))


def take_apart(scope: SearchScope, goal: Term) -> Theorem:
    """Reduce a goal to the signs of terms."""
    scope.work.spend(0.005)
    if scope.depth > DEEPEST or (scope.cloud.margin(goal) < -1).any():
        raise DeadEnd
    match goal.op, goal.args:
        case "le" | "lt", [left, right]:
            if left is ZERO or right is ZERO:
                term, sign = (right, 1) if left is ZERO else (left, -1)
                return _sign(scope, term, sign, goal.op == "lt")
            return scope.combine(goal, [_sign(scope, right - left, 1, goal.op == "lt")], [left, right])
        case "implies", [premise, conclusion]:
            implied = rules.discharge(_assuming(scope, premise, conclusion), premise)
            return scope.combine(goal, [implied], goal.args)
        case "eq", [left, right]:
            parts = [le(left, right), le(right, left)]
        case "and", _:
            parts = list(goal.args)
        case "iff", [left, right]:
            parts = [implies(left, right), implies(right, left)]
        case "or", [_, *_]:
            *easy, hard = sorted(goal.args, key=lambda part: len(calls(part)))
            parts = [implies(negate(any_of(easy)), hard)]
        case "not", [inner] if inner.op in {"le", "lt"}:
            parts = [(lt if inner.op == "le" else le)(*inner.args[::-1])]
        case "not", [inner] if inner.op == "eq" and (sign := scope.sign_of(inner.args[1] - inner.args[0])):
            parts = [lt(*inner.args[::sign])]
        case _:
            raise DeadEnd
    return scope.combine(goal, [prove(scope, part) for part in parts], sides(goal))


def _assuming(scope: SearchScope, condition: Term, goal: Term) -> Theorem:
    """Prove the goal under one further condition."""
    inner = scope.assuming(condition)
    if not inner.cloud.size:
        # No random point meets the condition. So it is impossible, or as rare as an equation is.
        if (absurd := inner.attempt(FALSE)) is not None:
            return inner.combine(goal, [absurd], [goal])
        inner = inner.assuming(cloud=sample(inner.facts, list(inner.cloud.columns)))
    return prove(inner, goal)


def _split(scope: SearchScope, goal: Term, conditions: Sequence[Term]) -> Theorem:
    """Prove the goal under each of some conditions, which together must cover all cases."""
    if any(condition in scope.facts for condition in conditions):
        raise DeadEnd
    return scope.by_cases(goal, [(condition, _assuming(scope, condition, goal)) for condition in conditions])


def _branches(choice: Term) -> list[tuple[Term, Term]]:
    """The cases of a piecewise term: each condition, with the value that the term has under it."""
    match choice.op, choice.args:
        case "abs", [x]:
            return [(le(0, x), x), (le(x, 0), -x)]
        case "max" | "min", [x, y]:
            return [(le(x, y), y if choice.op == "max" else x), (le(y, x), x if choice.op == "max" else y)]
        case "ite", [test, then, otherwise]:
            return [(test, then), (negate(test), otherwise)]
    return []


def _through(scope: SearchScope, equation: Theorem, sign: int, strict: bool) -> Theorem:
    """Prove the sign of an equation's left side by proving that of its right side."""
    return restated(equation, prove(scope, signed(equation.goal.args[1], sign, strict)), sign)


def _resolve(scope: SearchScope, term: Term, sign: int, strict: bool, choice: Term) -> Theorem:
    """Replace a piecewise part by one of its values. If no one case covers the scope, split into cases."""
    branches = _branches(choice)
    for condition, value in branches:
        if condition in scope.facts or (scope.cloud.margin(condition) >= -1).all():
            try:
                chosen = scope.combine(eq(choice, value), [prove(scope, condition)], choice.args[-2:])
            except DeadEnd:
                continue
            return _through(scope, rules.rewrite(term, chosen), sign, strict)
    for condition, value in branches:
        # If the case is true even without its condition, prove it so: a function in the condition would
        # only make it harder. The scope remembers the proof.
        case = signed(replace(term, {choice: value}), sign, strict)
        if calls(condition) and (scope.cloud.margin(case) >= -1).all():
            prove(scope, case)
    return _split(scope, signed(term, sign, strict), [condition for condition, _ in branches])


def _sign(scope: SearchScope, term: Term, sign: int, strict: bool) -> Theorem:
    """Prove that a term is positive (`sign` is 1) or negative (−1). Unless `strict`, it may also be zero."""
    if choices := [part for part in visible([term], set()) if _branches(part)]:
        return _resolve(scope, term, sign, strict, choices[0])
    for variable, value in definitions(scope.facts, unknowns(*scope.facts)):
        if contains(term, variable) and (solved := scope.attempt(eq(variable, value))) is not None:
            return _through(scope, rules.rewrite(term, solved), sign, strict)
    same = CanonicalForm(scope, prove)(term)
    form = same.goal.args[1]
    if not form.names:
        return restated(same, scope.solve(signed(form, sign, strict), stage="light"), sign)
    return restated(same, _by_factors(scope, form, sign, strict), sign)


def _by_factors(scope: SearchScope, term: Term, sign: int, strict: bool) -> Theorem:
    """Prove the sign of a term from the signs of its irreducible factors."""
    constant, powers = factored(term)
    nonzero = {base: strict or k < 0 for base, k in powers.items()}
    signs = {base: scope.sign_of(base) for base, k in powers.items() if k % 2 or nonzero[base]}
    if changing := [base for base in signs if not signs[base] and powers[base] % 2]:
        cut = min(changing, key=lambda base: (len(calls(base)), size(base)))
        return _split(scope.deeper(), signed(term, sign, strict), [le(0, cut), le(cut, 0)])
    odd = [base for base in signs if powers[base] % 2]
    for base in odd:
        # A factor that is 0 throughout has both signs, so it can take the one that is needed.
        is_opposite = constant * math.prod(signs[each] for each in odd) * sign < 0
        if is_opposite and may_have_sign(scope.cloud, base, -signs[base]):
            signs[base] *= -1
    premises = [
        _irreducible(SignAttempts(scope, base, signs[base], nonzero[base], term, prove))
        if signs[base]
        else scope.solve(negate(eq(base, 0)), stage="light")
        for base in sorted(signs, key=lambda base: len(calls(base)))
    ]
    whole = product(constant, powers)
    together = scope.combine(signed(whole, sign, strict), premises, powers)
    return restated(identity(scope, term, whole, prove), together, sign)


def _irreducible(attempts: SignAttempts) -> Theorem:
    """Prove the sign of one factor: by Z3 if it can, and otherwise by each attempt in turn."""
    scope, base = attempts.scope, attempts.base
    goal = signed(base, attempts.sign, attempts.strict)
    if (proof := scope.attempt(goal, stage="quick" if calls(base) else "moderate")) is not None:
        return proof
    if (calls(base) or size(base) > _SMALL) and len(base.args) <= LONGEST_POLYNOMIAL:
        for plan in attempts.in_order(partial(_split, scope.deeper(), goal)):
            with suppress(DeadEnd, GaveUp):
                return scope.remember(plan())
            seconds_left()
    raise DeadEnd
