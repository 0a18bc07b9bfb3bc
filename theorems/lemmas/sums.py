"""Finite sums of any length."""

from sympy import Function, Ne, symbols

from farcheck.theorems.language import All, Claim, Equal, ForAll, Have, Use, summed, total, when
from farcheck.theorems.notation.symbols import i, j

term = Function("term")
size, one, other = symbols("r i1 i2", integer=True)

summand = Claim(
    "lemma.summand",
    title="A sum of non-negative terms is at least each of them",
    assume=[ForAll((i, size), term(i) >= 0)],
    goal=All(total((i, size), term(i)) >= 0, ForAll((j, size), term(j) <= total((i, size), term(i)))),
    proof=[
        summed((i, size), term(i) >= 0),
        Have(
            ForAll((j, size), term(j) <= total((i, size), term(i))),
            [summed((i, size), when(Equal(i, j), term(i)) <= term(i))],
        ),
    ],
)

vanishing = Claim(
    "lemma.vanishing",
    title="A sum of squares vanishes only if each term does",
    assume=[total((i, size), term(i) ** 2) <= 0],
    goal=ForAll((j, size), Equal(term(j), 0)),
    proof=[Use(summand, {term(i): term(i) ** 2})],
)

two_summands = Claim(
    "lemma.two-summands",
    title="A sum of non-negative terms is at least any two of them",
    assume=[
        ForAll((i, size), term(i) >= 0),
        All(one >= 0, one < size, other >= 0, other < size),
        Ne(one, other),
    ],
    goal=term(one) + term(other) <= total((i, size), term(i)),
    proof=[summed((i, size), when(Equal(i, one), term(i)) + when(Equal(i, other), term(i)) <= term(i))],
)
