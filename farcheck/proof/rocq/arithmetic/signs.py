"""Polynomials of known sign, and the steps from some to others. Each step can write its own proof."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from flint import fmpq, fmpq_mpoly

from farcheck.proof.kernel.logic.terms import FALSE, Term, eq, le, lt
from farcheck.proof.kernel.oracles.field import Field
from farcheck.proof.rocq.arithmetic.linear import Sign, SignedPolynomial
from farcheck.proof.rocq.writing.equations import atoms_of
from farcheck.proof.rocq.writing.notation import call
from farcheck.proof.rocq.writing.source import RocqSource, renamed

Later = Callable[[], str]
"""Writes a proof. Most steps of a search lead nowhere, and theirs are never written."""


def has_sign(term: Term, sign: Sign) -> Term:
    return {Sign.POSITIVE: lt(0, term), Sign.NONNEGATIVE: le(0, term)}.get(sign, eq(term, 0))


def gap(relation: Term, value: bool) -> tuple[Term, Sign]:
    """The difference whose sign says that a relation has this value. An equation must be true."""
    left, right = relation.args if value else relation.args[::-1]
    is_strict = (relation.op == "lt") == value
    return (
        right - left,
        Sign.ZERO if relation.op == "eq" else Sign.POSITIVE if is_strict else Sign.NONNEGATIVE,
    )


def by_lra(source: RocqSource, goal: Term, premises: Sequence[tuple[Term, str]]) -> str:
    """A proof of a linear consequence of some formulas, each of which comes with its proof."""
    for formula, _ in reversed(premises):
        goal = Term("implies", formula, goal)
    return call(source.by_tactic(goal, atoms_of([goal]), "lra"), *(proof for _, proof in premises))


@dataclass(frozen=True, eq=False)
class SignFact:
    polynomial: fmpq_mpoly
    sign: Sign
    term: Callable[[], Term]
    """The polynomial as the proof spells it."""
    proof: Later

    @property
    def constraint(self) -> SignedPolynomial:
        return SignedPolynomial(self.polynomial, self.sign)


class SignSteps:
    """The steps of a certificate, for polynomials in the generators of `field`."""

    def __init__(self, source: RocqSource, field: Field) -> None:
        self._source, self.field = source, field

    def of_relation(self, relation: Term, value: bool, proof: str) -> SignFact:
        term, sign = gap(relation, value)
        lemma = f"{'' if value else 'not_'}{relation.op}_gap"
        return SignFact(self.field.quotient(term)[0], sign, lambda: term, lambda: call(lemma, proof))

    def square(self, base: fmpq_mpoly) -> SignFact:
        term = self._spelt(base)
        return SignFact(
            base * base, Sign.NONNEGATIVE, lambda: term() * term(), lambda: self._source.use("square", term())
        )

    def product(self, a: SignFact, b: SignFact) -> SignFact:
        """The product of two inequalities."""
        sign = Sign.POSITIVE if a.sign is b.sign is Sign.POSITIVE else Sign.NONNEGATIVE
        return SignFact(
            a.polynomial * b.polynomial,
            sign,
            lambda: a.term() * b.term(),
            lambda: call(f"{a.sign.value}_{b.sign.value}", a.proof(), b.proof()),
        )

    def multiple(self, factor: fmpq_mpoly, equation: SignFact) -> SignFact:
        term = self._spelt(factor)
        return SignFact(
            factor * equation.polynomial,
            Sign.ZERO,
            lambda: term() * equation.term(),
            lambda: self._source.use("zero_times", term(), equation.proof()),
        )

    def scaled(self, positive: SignFact, fact: SignFact) -> SignFact:
        return (
            self.multiple(positive.polynomial, fact)
            if fact.sign is Sign.ZERO
            else self.product(positive, fact)
        )

    def combined(self, polynomial: fmpq_mpoly, sign: Sign, *facts: SignFact) -> SignFact:
        """A linear combination of the facts."""
        term = self._spelt(polynomial)
        return SignFact(polynomial, sign, term, cache(lambda: self._linear(has_sign(term(), sign), facts)))

    def cancelled(self, positive: SignFact, fact: SignFact) -> SignFact:
        """The fact divided by a positive factor."""
        rest = fact.polynomial / positive.polynomial
        term = self._spelt(rest)

        def proof() -> str:
            factored = self._linear(has_sign(positive.term() * term(), fact.sign), [fact])
            return self._source.seal(
                has_sign(term(), fact.sign), call(f"cancel_{fact.sign.value}", positive.proof(), factored)
            )

        return SignFact(rest, fact.sign, term, cache(proof))

    def absurd(self, facts: Sequence[SignFact]) -> Later:
        """False, from facts that contradict each other linearly."""
        return lambda: self._linear(FALSE, facts)

    def by_sign(self, polynomial: fmpq_mpoly, refute: Callable[[SignFact], Later | None]) -> Later | None:
        """False, if it follows from each sign that the polynomial can have."""
        term, source = self.field.term(polynomial), self._source
        sides = [
            (polynomial, term, Sign.POSITIVE),
            (-polynomial, -term, Sign.POSITIVE),
            (polynomial, term, Sign.ZERO),
        ]
        cases: list[tuple[Term, Later]] = []
        for side in sides:
            if (found := refute(self._assumed(*side))) is None:
                return None
            cases.append((has_sign(*side[1:]), found))
        return lambda: source.seal(
            FALSE, source.use("sign_cases", term, *(source.assuming(f, later()) for f, later in cases))
        )

    def standard(self, fact: SignFact) -> SignFact:
        """The fact with the leading coefficient 1 or −1, so that equal problems look equal."""
        leading = fmpq(1) if fact.polynomial.is_zero() else fact.polynomial.leading_coefficient()
        polynomial = fact.polynomial / (leading if fact.sign is Sign.ZERO else abs(leading))
        return fact if polynomial == fact.polynomial else self.combined(polynomial, fact.sign, fact)

    def supposed(self, fact: SignFact) -> SignFact:
        """The fact as a hypothesis."""
        return self._assumed(fact.polynomial, self.field.term(fact.polynomial), fact.sign)

    def supplied(self, refutation: Later, facts: Sequence[SignFact]) -> Later:
        """A refutation of `supposed` facts, with the proofs of the facts themselves in their place."""

        def proof() -> str:
            source, changes = self._source, {}
            for fact in facts:
                wanted = has_sign(self.field.term(fact.polynomial), fact.sign)
                is_same = wanted is has_sign(fact.term(), fact.sign)
                changes[source.hypothesis(wanted)] = fact.proof() if is_same else self._linear(wanted, [fact])
            return source.seal(FALSE, renamed(refutation(), changes))

        return proof

    def _assumed(self, polynomial: fmpq_mpoly, term: Term, sign: Sign) -> SignFact:
        return SignFact(polynomial, sign, lambda: term, lambda: self._source.hypothesis(has_sign(term, sign)))

    def _spelt(self, polynomial: fmpq_mpoly) -> Callable[[], Term]:
        return lambda: self.field.term(polynomial)

    def _linear(self, goal: Term, facts: Sequence[SignFact]) -> str:
        premises = [(has_sign(fact.term(), fact.sign), fact.proof()) for fact in facts]
        return self._source.seal(goal, by_lra(self._source, goal, premises))
