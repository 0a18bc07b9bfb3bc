"""Proves that two rational functions are equal, by writing each part as a quotient of polynomials."""

from functools import cache
from typing import NamedTuple

from farcheck.proof.kernel.logic.terms import ONE, ZERO, Term, eq, negate
from farcheck.proof.kernel.oracles.field import Field, generators
from farcheck.proof.rocq.writing.equations import Equations, atoms_of
from farcheck.proof.rocq.writing.notation import NoTranslation


class _Fraction(NamedTuple):
    top: Term
    bottom: Term
    proof: str


def same_quotient(equations: Equations, left: Term, right: Term) -> str:
    """A proof of the equation. Its hypotheses say that the denominators are not 0."""
    source, field = equations.source, Field(generators(left, right))

    def ring(a: Term, b: Term) -> str:
        return equations.proof(equations.by_ring(a, b))

    def reduced(term: Term, top: Term, bottom: Term, proof: str) -> _Fraction:
        above, below = field.quotient(top)[0], field.quotient(bottom)[0]
        common = above.gcd(below)
        if not common.is_constant():
            factor, new_top, new_bottom = map(field.term, (common, above / common, below / common))
            proof = source.use(
                "fraction_reduce",
                proof,
                new_top,
                new_bottom,
                factor,
                ring(top, new_top * factor),
                ring(bottom, new_bottom * factor),
            )
            top, bottom = new_top, new_bottom
        return _Fraction(top, bottom, source.seal(source.use("fraction", term, top, bottom), proof))

    @cache
    def fraction(term: Term) -> _Fraction:
        if not any(atom.op == "div" for atom in atoms_of([term])):
            return _Fraction(term, ONE, source.use("fraction_whole", term))
        if len(term.args) == 1:
            a = fraction(term.args[0])
            if term.op == "neg":
                return reduced(term, -a.top, a.bottom, source.use("fraction_neg", a.proof))
            if term.op == "pow":
                return reduced(
                    term,
                    a.top**term.data,
                    a.bottom**term.data,
                    source.use(f"fraction_pow {term.data}", a.proof),
                )
            return a
        *rest, last = term.args
        a, b = fraction(rest[0] if len(rest) == 1 else term.with_args(rest)), fraction(last)
        proof = source.use(f"fraction_{term.op}", a.proof, b.proof)
        if term.op == "div":
            return reduced(
                term,
                a.top * b.bottom,
                a.bottom * b.top,
                source.use(proof, source.hypothesis(negate(eq(last, 0)))),
            )
        top = a.top * b.top if term.op == "mul" else a.top * b.bottom + b.top * a.bottom
        return reduced(term, top, a.bottom * b.bottom, proof)

    if not field.quotient(left - right)[0].is_zero():
        raise NoTranslation("the two sides are different rational functions")
    if not any(atom.op == "div" for atom in atoms_of([left, right])):
        return ring(left, right)
    difference = fraction(left - right)
    return source.use("fraction_zero", left, right, difference.proof, ring(difference.top, ZERO))
