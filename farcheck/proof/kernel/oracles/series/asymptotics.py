"""Limits and eventual truth as a variable tends to +∞, found by expanding terms into series.

Questions about the parameters go to an adviser. Each result comes with a condition on the parameters, and is
true wherever that condition and the adviser's answers are. A case that cannot be done is left out, so the
conditions need not cover everything.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from contextlib import suppress
from functools import reduce

from farcheck.proof.kernel.logic.binders import apply, bind, replace
from farcheck.proof.kernel.logic.terms import (
    RELATIONS,
    ZERO,
    Term,
    all_of,
    eq,
    implies,
    lift,
    lt,
    negate,
    subterms,
)
from farcheck.proof.kernel.oracles.series.coefficients import CannotExpand, atom, number
from farcheck.proof.kernel.oracles.series.expansions import (
    BOUNDED,
    BOUNDED_FUNCTIONS,
    EXPANSIONS,
    NEAR_THEIR_ARGUMENT,
    ONE,
    Series,
    SeriesArithmetic,
    X,
    constant,
)
from farcheck.proof.kernel.oracles.series.splitting import Adviser, Computed, NeedsSplit, Region, by_cases

ORDERS = (2, 4, 9)
DEEPEST_ORDER = 18
"""This is tried last, and only without parameters, which would make the coefficients too long."""
ARITHMETIC = frozenset({"add", "mul", "neg", "div", "pow"})


def limits(body: Term, variable: Term, holds: Adviser) -> list[tuple[Term, Term | float]]:
    """Pairs of a condition and the limit of `body` under it: a term without the variable, or ±inf."""
    return _solve(_Expansion.limit, body, variable, holds)


def eventually(formula: Term, variable: Term, holds: Adviser) -> list[tuple[Term, bool]]:
    """Pairs of a condition and the truth value that `formula` has under it for all large values."""
    return _solve(_Expansion.truth, formula, variable, holds)


def far_variable(term: Term) -> Term:
    """The symbol that tends to +∞ in the expansion of a term. It is the same on every run."""
    names = (f"x#far{number}" for number in itertools.count())
    return Term("real", data=next(name for name in names if name not in term.names))


def _solve(
    method: Callable[[_Expansion, Term], Computed], term: Term, variable: Term, holds: Adviser
) -> list[tuple[Term, Computed]]:
    x = far_variable(term)
    term = apply(bind(variable, term), x)
    orders = (*ORDERS, DEEPEST_ORDER) if term.names == x.names else ORDERS

    def compute(case: Region) -> Computed:
        for order in orders[:-1]:
            with suppress(CannotExpand):
                return method(_Expansion(x, case, order), term)
        return method(_Expansion(x, case, orders[-1]), term)

    def advise(question: Term) -> bool:
        return holds(Term("forall", bind(x, question)) if x.data in question.names else question)

    return by_cases(compute, advise)


def _is_linear(term: Term, part: Term) -> bool:
    """Whether the term's form is a + b·part, where the part occurs in neither a nor b."""
    holding = [arg for arg in term.args if part in subterms(arg)]
    is_factor = (term.op == "mul" and len(holding) == 1) or (
        term.op == "div" and part not in subterms(term.args[1])
    )
    return not holding or (
        (is_factor or term.op in {"add", "neg"}) and all(_is_linear(arg, part) for arg in holding)
    )


class _Expansion(SeriesArithmetic):
    def __init__(self, x: Term, case: Region, order: int) -> None:
        super().__init__(case, order)
        self.x = x
        self._series = {x: X}
        self._facts = [lt(1, x)]  # each is true for all large x

    def limit(self, term: Term) -> Term | float:
        try:
            s = self.series(term)
            return self.direction(s) * math.inf if self.direction(s) else self.centre(s)[0].term()
        except CannotExpand:
            # An exponent may have endlessly many terms that grow. Then only the logarithm has an expansion.
            sign, logarithm = self._magnitude(term)
            if not (direction := self.direction(logarithm)):
                raise
            return sign * math.inf if direction > 0 else ZERO

    def _magnitude(self, term: Term) -> tuple[int, Series]:
        """The sign of a term that is not 0 far out, and the series of log |term|."""
        with suppress(CannotExpand):
            s = self.series(term)
            return self.sign(s), self.log(self.absolute(s))
        if term.op == "exp":
            return 1, self.series(term.args[0])
        if term.op not in ARITHMETIC:
            raise CannotExpand
        parts = list(map(self._magnitude, term.args))
        if term.op == "add":
            for place, (sign, logarithm) in enumerate(parts):
                others = parts[:place] + parts[place + 1 :]
                if all(self.direction(self.add(logarithm, self.scale(each, -1))) > 0 for _, each in others):
                    return sign, self.add(logarithm, BOUNDED)
            raise CannotExpand
        exponents = {"div": [1, -1], "pow": [term.data]}.get(term.op, [1] * len(parts))
        powers = [(sign ** abs(k), self.scale(s, k)) for (sign, s), k in zip(parts, exponents, strict=True)]
        sign = math.prod(sign for sign, _ in powers)
        return -sign if term.op == "neg" else sign, self.add(*(s for _, s in powers))

    def truth(self, formula: Term) -> bool:
        if self.x.data not in formula.names:
            return self.case.choose(formula, negate(formula)) == 0
        if formula.op in RELATIONS:
            return self._relation(formula)
        values = map(self.truth, formula.args)
        match formula.op:
            case "and":
                return all(values)
            case "or":
                return any(values)
            case "not":
                return not next(values)
            case "implies":
                return not next(values) or next(values)
            case "iff":
                return next(values) == next(values)
        raise CannotExpand

    def _relation(self, formula: Term) -> bool:
        left, right = formula.args
        try:
            sign = 0 if left is right else self.sign(self._signed(left - right))
        except CannotExpand:
            # No number of terms shows that an infinite series is zero, but the adviser may.
            if self.order == ORDERS[-1]:
                for value, goal in [(True, formula), (False, negate(formula))]:
                    if self.case.proves(implies(all_of(self._facts), goal)):
                        self._facts.append(goal)
                        return value
            raise
        return {"eq": sign == 0, "le": sign <= 0, "lt": sign < 0}[formula.op]

    def _signed(self, term: Term) -> Series:
        """The series of a term whose sign matters. The sign, if it shows, is kept for the adviser."""
        s = self.trim(self.series(term))
        if s.terms or s.error is None:
            self._facts.append([lt(term, 0), eq(term, 0), lt(0, term)][self.sign(s) + 1])
        return s

    def series(self, term: Term) -> Series:
        if term not in self._series:
            self._series[term] = self._varying(term) if self.x.data in term.names else self._constant(term)
        return self._series[term]

    def _varying(self, term: Term) -> Series:
        try:
            return self._expand(term)
        except CannotExpand:
            if term.op in NEAR_THEIR_ARGUMENT:
                return self.add(self.series(term.args[0]), BOUNDED)
            if term.op == "ite":
                then, otherwise = map(self.series, term.args[1:])
                return self._between(then, otherwise)
            if term.op in BOUNDED_FUNCTIONS:
                return BOUNDED
            raise

    def _sum(self, term: Term) -> Series:
        """A factor that is only known to be bounded is taken out, so that what multiplies it can cancel."""
        summands = list(map(self.series, term.args))
        for part in subterms(term) if any(s.error is not None for s in summands) else ():
            is_shared = self._series.get(part) is BOUNDED and sum(part in subterms(a) for a in term.args) > 1
            if is_shared and _is_linear(term, part):
                return self._between(*(self.series(replace(term, {part: lift(k)})) for k in (0, 1)))
        return self.add(*summands)

    def _between(self, a: Series, b: Series) -> Series:
        """a + t·(b − a), for any bounded t."""
        return self.add(a, self.multiply(self.add(b, self.scale(a, -1)), BOUNDED))

    def _constant(self, term: Term) -> Series:
        # Looking inside lets more coefficients cancel, but is not worth a case split.
        if term.op in ARITHMETIC or not term.names:
            with suppress(CannotExpand, NeedsSplit):
                if (s := self._expand(term)).error is None:
                    return s
        return constant(atom(term))

    def _expand(self, term: Term) -> Series:
        args = term.args
        match term.op:
            case "num":
                return constant(number(term.data))
            case "add":
                return self._sum(term)
            case "mul":
                return reduce(self.multiply, map(self.series, args), ONE)
            case "neg":
                return self.scale(self.series(args[0]), -1)
            case "div":
                return self.multiply(self.series(args[0]), self.reciprocal(self._signed(args[1])))
            case "pow":
                return self.power(self.series(args[0]), term.data)
            case "root":
                return self.root(self._signed(args[0]), term.data)
            case "log":
                return self.log(self._signed(args[0]))
            case op if op in EXPANSIONS:
                return EXPANSIONS[op](self, self.series(args[0]))
            case "abs":
                return self.absolute(self._signed(args[0]))
            case "max" | "min":
                gap = self._signed(args[0] - args[1])
                if not gap.terms:  # the result is within |gap| of either argument
                    return self.add(self.series(args[0]), gap)
                return self.series(args[0] if (self.sign(gap) > 0) == (term.op == "max") else args[1])
            case "ite":
                return self.series(args[1] if self.truth(args[0]) else args[2])
        raise CannotExpand
