"""Terms as quotients of polynomials in their other parts, computed by FLINT."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from farcheck.proof.kernel.logic.budget import GaveUp, seconds_left
from farcheck.proof.kernel.logic.sealing import Sequent, rule
from farcheck.proof.kernel.logic.terms import Term, eq, lift, negate, product_of, sum_of
from farcheck.proof.kernel.logic.theorem import Oracle, require

LARGEST_PRODUCT = 200_000
"""The most pairs of monomials that one multiplication may involve."""
LARGEST_DEGREE = 200
MOST_MONOMIALS = 6_000
"""In a polynomial that is factored or made a term. FLINT cannot be interrupted, so this bounds its time."""

Quotient = tuple[fmpq_mpoly, fmpq_mpoly]
_ARITHMETIC = {"num", "add", "mul", "neg", "div", "pow"}


def arithmetic(terms: Iterable[Term], seen: set[Term]) -> Iterator[Term]:
    """The subterms that are reached through arithmetic alone, arguments first."""
    for term in terms:
        if term not in seen:
            seen.add(term)
            if term.op in _ARITHMETIC:
                yield from arithmetic(term.args, seen)
            yield term


def generators(*terms: Term) -> list[Term]:
    """The outermost parts that are not arithmetic."""
    return [part for part in arithmetic(terms, set()) if part.op not in _ARITHMETIC]


def rational(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def factorise(polynomial: fmpq_mpoly) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
    """A constant, and the irreducible factors with their powers."""
    seconds_left()
    if len(polynomial) > MOST_MONOMIALS:
        raise GaveUp("a polynomial is too large to factor")
    return polynomial.factor()


def _times(a: fmpq_mpoly, b: fmpq_mpoly) -> fmpq_mpoly:
    if len(a) * len(b) > LARGEST_PRODUCT or a.total_degree() + b.total_degree() > LARGEST_DEGREE:
        raise GaveUp("a polynomial is too large to expand")
    return a * b


def _reduced(top: fmpq_mpoly, bottom: fmpq_mpoly) -> Quotient:
    if bottom.is_zero():
        raise GaveUp("a denominator is zero everywhere")
    if not bottom.is_constant():
        seconds_left()
    common = top.gcd(bottom) * bottom.leading_coefficient()
    return top / common, bottom / common


class Field:
    """Rational functions in some generators. A term equals its quotient where no `div` in it meets zero."""

    def __init__(self, parts: Iterable[Term]) -> None:
        self.generators = list(parts)
        self._ring = fmpq_mpoly_ctx.get(("x", max(len(self.generators), 1)), "lex")
        self.one = self._ring.constant(1)
        self._known = {part: (self._ring.gen(i), self.one) for i, part in enumerate(self.generators)}

    def quotient(self, term: Term) -> Quotient:
        """Numerator and monic denominator, in lowest terms."""
        if term not in self._known:
            self._known[term] = self._compute(term)
        return self._known[term]

    def _compute(self, term: Term) -> Quotient:
        if term.op not in _ARITHMETIC:
            raise ValueError(f"{term} is not a generator")
        parts = [self.quotient(arg) for arg in term.args]
        if term.op == "num":
            return self.one * fmpq(*term.data.as_integer_ratio()), self.one
        if term.op == "neg":
            return -parts[0][0], parts[0][1]
        if term.op == "div":
            parts[1] = _reduced(parts[1][1], parts[1][0])
        if term.op == "pow":
            if not 0 <= term.data <= LARGEST_DEGREE:
                raise GaveUp("a polynomial is too large to expand")
            parts *= term.data
        top, bottom = (self.one * 0 if term.op == "add" else self.one), self.one
        for a, b in parts:
            seconds_left()
            top = _times(top, b) + _times(a, bottom) if term.op == "add" else _times(top, a)
            top, bottom = _reduced(top, _times(bottom, b))
        return top, bottom

    def term(self, polynomial: fmpq_mpoly) -> Term:
        """A polynomial as a term."""
        if len(polynomial) > MOST_MONOMIALS:
            raise GaveUp("a polynomial is too large to write out")
        monomials = []
        for exponents, coefficient in polynomial.terms():
            powers = [
                g if k == 1 else g ** int(k) for g, k in zip(self.generators, exponents, strict=False) if k
            ]
            factors = powers if coefficient == 1 else [lift(rational(coefficient)), *powers]
            monomials.append(product_of(factors))
        return sum_of(monomials)

    def ratio(self, top: fmpq_mpoly, bottom: fmpq_mpoly) -> Term:
        """A quotient as a term, in lowest terms."""
        top, bottom = _reduced(top, bottom)
        return self.term(top) if bottom.is_one() else self.term(top) / self.term(bottom)


@rule(Oracle.POLYNOMIALS)
def same_quotient(left: Term, right: Term) -> Sequent:
    """Equal rational functions have equal values where no denominator is zero."""
    field = Field(generators(left, right))
    require(field.quotient(left - right)[0].is_zero(), "the two sides are different rational functions")
    denominators = [part.args[1] for part in arithmetic([left, right], set()) if part.op == "div"]
    return [negate(eq(denominator, 0)) for denominator in denominators], eq(left, right)
