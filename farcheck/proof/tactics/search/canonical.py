"""Rewrites a term as a quotient of polynomials in a few independent function values, and proves the two
equal.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction

from flint import fmpz

from farcheck.proof.kernel.logic import rules
from farcheck.proof.kernel.logic.functions import FUNCTIONS, INCREASING, domain
from farcheck.proof.kernel.logic.terms import ONE, TRUE, Term, all_of, eq, lift
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.balls import Evaluation
from farcheck.proof.kernel.oracles.field import same_quotient
from farcheck.proof.kernel.oracles.smt.encoding import visible
from farcheck.proof.tactics import derived
from farcheck.proof.tactics.search import scalar_rules
from farcheck.proof.tactics.search.algebra import (
    LARGEST_WEIGHT,
    common_units,
    factored,
    normal,
    product,
    rank,
    summands,
)
from farcheck.proof.tactics.search.scope import DeadEnd, SearchScope
from farcheck.proof.tactics.search.waves import WAVES

_MOST_PASSES = 24

Prove = Callable[[SearchScope, Term], Theorem]


def identity(scope: SearchScope, left: Term, right: Term, prove: Prove) -> Theorem:
    """An equation between rational functions, with its denominators shown to be nonzero."""
    proof = same_quotient(left, right)
    conditions = sorted(proof.hypotheses, key=rank)
    missing = [condition for condition in conditions if scope.recall(condition) is None]
    if len(missing) > 1 and (together := scope.attempt(all_of(missing))) is not None:
        for part in derived.parts(together):
            scope.remember(part)
    return derived.cut(proof, *(prove(scope, condition) for condition in conditions))


class CanonicalForm:
    """Rewrites in passes. Each pass proposes equations; once one has any, they are applied and all start
    again.
    """

    def __init__(self, scope: SearchScope, prove: Prove) -> None:
        self.scope, self.prove = scope, prove
        self._tried: set[Term] = set()

    def __call__(self, term: Term) -> Theorem:
        """The equation between a term and its canonical form."""
        proof = rules.rewrite(term)
        for _ in range(_MOST_PASSES):
            current = proof.goal.args[1]
            calls = [part for part in visible([current], set()) if part.op in {"root", *FUNCTIONS}]
            passes = [self._numbers, self._arguments, self._reflections, self._exponentials, self._logarithms]
            equations = next(filter(None, (found(calls) for found in passes)), None)
            if not (equations := equations or self._powers_of_roots(current) or self._normalised([current])):
                break
            proof = scalar_rules.transport(proof, rules.rewrite(current, *equations), side=0)
        return proof

    def _equations(self, changes: dict[Term, Term]) -> list[Theorem]:
        """The changes that Z3 confirms, as equations.

        A change that it does not confirm is never tried again.
        """
        equations = []
        for old, new in changes.items():
            if old is not new and old not in self._tried:
                inner = list(visible([old, new], set()))
                with suppress(DeadEnd):
                    guards = [domain(part) for part in inner if part.op in INCREASING and part.names]
                    premises = [self.prove(self.scope, guard) for guard in guards if guard is not TRUE]
                    alone = not any(part.op == "div" and part.args[1].names for part in visible([old], set()))
                    equations.append(self.scope.solve(eq(old, new), *premises, alone=alone, stage="light"))
                    continue
                self._tried.add(old)
        return equations

    def _numbers(self, calls: list[Term]) -> list[Theorem]:
        """Evaluate the calls that have a rational value, such as exp(0)."""
        values = {call: Evaluation().value(call) for call in calls if not call.names}
        return self._equations({call: lift(x) for call, x in values.items() if isinstance(x, Fraction)})

    def _normalised(self, terms: Iterable[Term]) -> list[Theorem]:
        changes = {term: normal(term) for term in terms}
        return [identity(self.scope, old, new, self.prove) for old, new in changes.items() if old is not new]

    def _arguments(self, calls: list[Term]) -> list[Theorem]:
        return self._normalised(call.args[0] for call in calls)

    def _reflections(self, calls: list[Term]) -> list[Theorem]:
        """Write σ in terms of exp, and take a minus sign out of the argument of a symmetric function."""
        changes = {}
        for call in calls:
            if call.op == "sigmoid":
                changes[call] = Term("exp", *call.args) / (ONE + Term("exp", *call.args))
            elif (
                call.op in FUNCTIONS
                and (total := FUNCTIONS[call.op].mirror_sum) is not None
                and factored(call.args[0])[0] < 0
            ):
                changes[call] = total - call.with_args([normal(-call.args[0])])
            elif call.op in WAVES and factored(call.args[0])[0] < 0:
                mirrored = call.with_args([normal(-call.args[0])])
                changes[call] = -mirrored if call.op == "sin" else mirrored
        return self._equations(changes)

    def _exponentials(self, calls: list[Term]) -> list[Theorem]:
        """Write the exponential of a sum as a product of powers of simpler exponentials."""
        exponentials = [call for call in calls if call.op == "exp"]
        units, changes = common_units(call.args[0] for call in exponentials), {}
        for call in exponentials:
            powers = {}
            for summand, coefficient in summands(call.args[0]).items():
                if (
                    summand.op == "log"
                    and coefficient.denominator == 1
                    and abs(coefficient) <= LARGEST_WEIGHT
                ):
                    powers[summand.args[0]] = int(coefficient)
                else:
                    unit = units.get(summand, abs(coefficient))
                    powers[Term("exp", normal(summand * unit))] = int(coefficient / unit)
            if powers != {call: 1}:
                changes[call] = product(Fraction(1), powers)
        return self._equations(changes)

    def _logarithms(self, calls: list[Term]) -> list[Theorem]:
        """Write the logarithm of a product as a sum of logarithms."""
        changes = {}
        for call in calls:
            if call.op == "log" and call not in self._tried:
                constant, powers = factored(call.args[0])
                signs = {base: self.scope.sign_of(base) for base in powers}
                if not constant or max(abs(constant).as_integer_ratio()) > 10**6 or not all(signs.values()):
                    continue
                parts = [(_log(normal(base * signs[base])), k) for base, k in powers.items()]
                for sign, whole in zip((1, -1), abs(constant).as_integer_ratio(), strict=True):
                    parts += [(Term("log", lift(int(p))), sign * int(k)) for p, k in fmpz(whole).factor()]
                changes[call] = normal(Term("add", *(part * k for part, k in parts)))
        return self._equations(changes)

    def _powers_of_roots(self, term: Term) -> list[Theorem]:
        """Reduce a power of a root, as in (√u)³ = u·√u."""
        changes = {}
        for part in visible([term], set()):
            if part.op == "pow" and (root := part.args[0]).op == "root" and part.data >= root.data:
                whole, rest = divmod(part.data, root.data)
                changes[part] = root.args[0] ** whole * root**rest
        return self._equations(changes)


def _log(positive: Term) -> Term:
    if positive.op == "root":
        return Term("log", *positive.args) / lift(positive.data)
    return positive.args[0] if positive.op == "exp" else Term("log", positive)
