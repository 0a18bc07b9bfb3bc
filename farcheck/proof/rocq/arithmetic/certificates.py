"""Searches for a certificate that some polynomials cannot all have their signs.

It simplifies the problem by exact steps, such as eliminating a variable, until a linear combination of
products is a false constant. Z3 only tells it which facts it can drop.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial, reduce
from itertools import combinations, combinations_with_replacement, product

from flint import fmpq, fmpq_mpoly

from farcheck.proof.kernel.logic.budget import GaveUp
from farcheck.proof.rocq.arithmetic.cores import core
from farcheck.proof.rocq.arithmetic.linear import Sign, contradiction, contradiction_among_many
from farcheck.proof.rocq.arithmetic.signs import Later, SignFact, SignSteps, has_sign
from farcheck.proof.rocq.arithmetic.squares import helpful_bases

MOST_PROBLEMS = 400
"""How many smaller problems the search may look at. This bounds its time, the same on every machine."""
DEEPEST = 24
MOST_PRODUCTS = 2500
MOST_MONOMIALS = 400

Facts = list[SignFact]
Attempt = Callable[[], Later | None]


def certificate(steps: SignSteps, facts: Facts) -> Later | None:
    """A proof of False from the facts, if one is found."""
    try:
        return _CertificateSearch(steps).refute(facts, 0)
    except GaveUp:
        return None


def _coefficients(polynomial: fmpq_mpoly, variable: int) -> list[fmpq_mpoly]:
    """The coefficients of the variable's powers, from the 0th up."""
    parts: list[dict[tuple[int, ...], fmpq]] = [{} for _ in range(max(polynomial.degrees()[variable], 0) + 1)]
    for powers, coefficient in polynomial.terms():
        parts[powers[variable]][(*powers[:variable], 0, *powers[variable + 1 :])] = coefficient
    return [polynomial.context().from_dict(part) for part in parts]


def _degree(fact: SignFact, variable: int) -> int:
    return int(fact.polynomial.degrees()[variable])


def _simplicity(fact: SignFact) -> tuple[int, int, str]:
    return int(fact.polynomial.total_degree()), len(fact.polynomial), str(fact.polynomial)


def _ratio(a: fmpq_mpoly, b: fmpq_mpoly) -> fmpq:
    """The constant a/b, or 0 if that is no constant."""
    if b.is_zero() or a.is_zero():
        return fmpq(0)
    ratio = a.leading_coefficient() / b.leading_coefficient()
    return ratio if a == b * ratio else fmpq(0)


class _CertificateSearch:
    def __init__(self, steps: SignSteps) -> None:
        self._steps, self._problems_left = steps, MOST_PROBLEMS
        self._solved: dict[tuple[tuple[str, Sign], ...], Later | None] = {}
        self._one = steps.field.one
        self._variables = self._one.context().gens()

    def refute(self, facts: Facts, depth: int) -> Later | None:
        if found := contradiction([fact.constraint for fact in facts]):
            return self._steps.absurd([facts[place] for place in found])
        self._problems_left -= 1
        if self._problems_left < 0:
            raise GaveUp("no certificate was found")
        if depth > DEEPEST or any(len(fact.polynomial) > MOST_MONOMIALS for fact in facts):
            return None
        facts = sorted(map(self._steps.standard, facts), key=_simplicity) if depth else facts
        if depth == 0:
            return self._first(facts, 1)
        if (
            not facts
            or (kept := core([has_sign(self._steps.field.term(f.polynomial), f.sign) for f in facts])) is None
        ):
            return None
        facts = [facts[place] for place in kept]
        problem = tuple((str(fact.polynomial), fact.sign) for fact in facts)
        if problem not in self._solved:
            self._solved[problem] = None  # If a step leads back to this problem, it fails there.
            refutation = self._first(list(map(self._steps.supposed, facts)), depth + 1)
            self._solved[problem] = refutation and cache(refutation)
        return (known := self._solved[problem]) and self._steps.supplied(known, facts)

    def _first(self, facts: Facts, depth: int) -> Later | None:
        return next(filter(None, (attempt() for attempt in self._attempts(facts, depth))), None)

    def _attempts(self, facts: Facts, depth: int) -> Iterator[Attempt]:
        """The ways to go on, the most promising first. One that loses nothing is the last to be tried."""
        yield partial(self._by_products, facts, 2)
        present = [v for v in range(len(self._variables)) if any(_degree(fact, v) > 0 for fact in facts)]
        solvable = [(f, v) for f in facts if f.sign is Sign.ZERO for v in present if _degree(f, v) == 1]

        def cost(choice: tuple[SignFact, int]) -> tuple[int, int, int]:
            leading = _coefficients(choice[0].polynomial, choice[1])[1]
            return int(leading.total_degree()), max(_degree(fact, choice[1]) for fact in facts), len(leading)

        solvable.sort(key=cost)
        if solvable and cost(solvable[0])[0] == 0:
            yield partial(self._substitute, facts, *solvable[0], depth)
            return
        yield from self._rewritings(facts, present, depth)
        yield partial(self._by_products, facts, 3)
        factors = [
            f for fact in facts for f, _ in fact.polynomial.factor()[1] if not _ratio(f, fact.polynomial)
        ]
        linear = [v for v in present if all(_degree(fact, v) <= 1 for fact in facts)]
        if factors:
            known = [factor for factor in factors if self._known_sign(facts, factor)]
            yield partial(self._cancel, facts, min(known or factors, key=len), depth)
        elif solvable:
            yield partial(self._substitute, facts, *solvable[0], depth)
        elif linear:
            yield partial(
                self._eliminate, facts, min(linear, key=partial(self._elimination_cost, facts)), depth
            )
        elif len(present) == 1:
            yield partial(self._bisect, facts, self._variables[present[0]], None, None, depth)
        else:
            yield partial(self._by_squares, facts)
            yield from self._with_quadratics(facts, present, depth)

    # Products

    def _by_products(self, facts: Facts, most_factors: int) -> Later | None:
        """Look for a linear contradiction among products of facts, squares and multiples of equations."""
        steps = self._steps
        inequalities = [fact for fact in facts if fact.sign is not Sign.ZERO]
        degree = max(fact.polynomial.total_degree() for fact in facts) + most_factors - 1
        squares = [steps.square(base) for base in self._bases(facts)]
        groups = [
            g for k in range(2, most_factors + 1) for g in combinations_with_replacement(inequalities, k)
        ]
        groups += [
            (s, *g) for s in squares for k in range(most_factors) for g in combinations(inequalities, k)
        ]
        groups = [group for group in groups if sum(f.polynomial.total_degree() for f in group) <= degree + 1]
        if len(groups) > MOST_PRODUCTS:
            return None
        products = [*facts, *(reduce(steps.product, group) for group in groups)]
        monomials = {powers for each in products for powers in each.polynomial.monoms()}
        for equation in facts:
            if equation.sign is Sign.ZERO:
                shifts = {
                    tuple(a - b for a, b in zip(powers, own, strict=True))
                    for own in equation.polynomial.monoms()
                    if any(own)
                    for powers in monomials
                }
                multipliers = (
                    self._one.context().from_dict({s: 1}) for s in sorted(shifts) if min(s) >= 0 and any(s)
                )
                products += [steps.multiple(multiplier, equation) for multiplier in multipliers]
        return self._linearly(products) if len(products) <= 2 * MOST_PRODUCTS else None

    def _by_squares(self, facts: Facts) -> Later | None:
        return self._linearly(
            [*facts, *map(self._steps.square, helpful_bases([fact.constraint for fact in facts]))]
        )

    def _bases(self, facts: Facts) -> list[fmpq_mpoly]:
        """Polynomials whose squares may help: variables, and what completes a square."""
        bases = []
        for fact in facts:
            for place, variable in enumerate(self._variables):
                if _degree(fact, place) >= 2:
                    bases.append(variable)
                if _degree(fact, place) == 2:
                    bases += [factor for factor, _ in fact.polynomial.derivative(place).factor()[1]]
            for powers in fact.polynomial.monoms():
                if sum(powers) > 2 and not any(power % 2 for power in powers):
                    bases.append(self._one.context().from_dict({tuple(power // 2 for power in powers): 1}))
        return list({str(base): base for base in bases}.values())

    def _linearly(self, facts: Sequence[SignFact]) -> Later | None:
        found = contradiction_among_many([fact.constraint for fact in facts])
        return self._steps.absurd([facts[place] for place in found]) if found else None

    # Signs

    def _known_sign(self, facts: Facts, polynomial: fmpq_mpoly) -> SignFact | None:
        """That the polynomial or its negative is positive, or that it is 0, if a fact says so at once."""
        if polynomial.is_constant() and not polynomial.is_zero():
            return self._steps.combined(
                polynomial if polynomial.leading_coefficient() > 0 else -polynomial, Sign.POSITIVE
            )
        for fact in facts:
            if fact.sign is not Sign.NONNEGATIVE and (ratio := _ratio(polynomial, fact.polynomial)):
                signed = polynomial if ratio > 0 else -polynomial
                return fact if signed == fact.polynomial else self._steps.combined(signed, fact.sign, fact)
        return None

    def _by_sign(
        self, facts: Facts, polynomial: fmpq_mpoly, go_on: Callable[[Facts, SignFact], Later | None]
    ) -> Later | None:
        """Go on with each sign that the polynomial can have, and with the facts that include it."""
        if known := self._known_sign(facts, polynomial):
            return go_on(facts, known)

        def in_case(case: SignFact) -> Later | None:
            return self._linearly([*facts, case]) or go_on([*facts, case], case)

        return self._steps.by_sign(polynomial, in_case)

    def _without(self, fact: SignFact, zero: SignFact, multiplier: fmpq_mpoly) -> SignFact:
        """The fact, less a multiple of an equation."""
        multiple = self._steps.multiple(multiplier, zero)
        return self._steps.combined(fact.polynomial - multiple.polynomial, fact.sign, fact, multiple)

    def _cancel(self, facts: Facts, factor: fmpq_mpoly, depth: int) -> Later | None:
        """Take a factor out of each fact that has it."""

        def divided(fact: SignFact, case: SignFact) -> SignFact:
            while (
                not fact.polynomial.is_zero()
                and (fact.polynomial % factor).is_zero()
                and not _ratio(fact.polynomial, factor)
            ):
                if case.sign is Sign.ZERO:
                    return self._without(fact, case, fact.polynomial / case.polynomial)
                fact = self._steps.cancelled(case, fact)
            return fact

        return self._by_sign(
            facts, factor, lambda now, case: self.refute([divided(f, case) for f in now], depth)
        )

    # Eliminating a variable

    def _substitute(self, facts: Facts, equation: SignFact, variable: int, depth: int) -> Later | None:
        """Solve an equation for a variable in which it is linear, and put that into the other facts."""
        rest, leading = _coefficients(equation.polynomial, variable)

        def substituted(fact: SignFact, case: SignFact) -> SignFact:
            if (degree := _degree(fact, variable)) < 1:
                return fact
            top = -rest * _ratio(case.polynomial, leading)
            parts = enumerate(_coefficients(fact.polynomial, variable))
            result = sum(
                (part * top**k * case.polynomial ** (degree - k) for k, part in parts), self._one * 0
            )
            for _ in range(degree):
                fact = self._steps.scaled(case, fact)
            return self._without(fact, equation, (fact.polynomial - result) / equation.polynomial)

        def go_on(now: Facts, case: SignFact) -> Later | None:
            others = [fact for fact in now if fact is not equation]
            if case.sign is Sign.ZERO:
                return self.refute(
                    [*others, self._without(equation, case, (equation.polynomial - rest) / case.polynomial)],
                    depth,
                )
            return self.refute([substituted(fact, case) for fact in others], depth)

        return self._by_sign(facts, leading, go_on)

    def _rewritings(self, facts: Facts, present: list[int], depth: int) -> Iterator[Attempt]:
        """Solve an equation for a whole monomial, such as x² or x·y, where that removes a variable."""
        for equation, variable in product([fact for fact in facts if fact.sign is Sign.ZERO], present):
            rest = _coefficients(equation.polynomial, variable)[0]
            others = [fact for fact in facts if fact is not equation]
            if len(monomial := equation.polynomial - rest) != 1 or not any(
                _degree(f, variable) > 0 for f in others
            ):
                continue
            rewritten = []
            for fact in others:
                result = fact.polynomial
                while not (quotient := result // monomial).is_zero():
                    result -= quotient * equation.polynomial
                multiplier = (fact.polynomial - result) / equation.polynomial
                rewritten.append(fact if multiplier.is_zero() else self._without(fact, equation, multiplier))
            if not any(_degree(fact, variable) > 0 for fact in rewritten):
                yield partial(self.refute, rewritten, depth)

    def _elimination_cost(self, facts: Facts, variable: int) -> tuple[int, int]:
        leading = [_coefficients(f.polynomial, variable)[1] for f in facts if _degree(f, variable) == 1]
        return sum(self._known_sign(facts, each) is None for each in leading), sum(map(len, leading))

    def _eliminate(self, facts: Facts, variable: int, depth: int) -> Later | None:
        """Compare each lower bound on a variable with each upper bound. All facts are linear in it."""
        bounds = [fact for fact in facts if _degree(fact, variable) == 1]

        def go_on(signs: list[SignFact], now: Facts, case: SignFact | None = None) -> Later | None:
            signs = signs if case is None else [*signs, case]
            if case is not None and case.sign is Sign.ZERO:
                bound = bounds[len(signs) - 1]
                varying = bound.polynomial - _coefficients(bound.polynomial, variable)[0]
                flat = self._without(bound, case, varying / case.polynomial)
                return self.refute([flat if fact is bound else fact for fact in now], depth)
            if len(signs) < len(bounds):
                return self._by_sign(
                    now, _coefficients(bounds[len(signs)].polynomial, variable)[1], partial(go_on, signs)
                )
            derived = []
            for (a, a_sign), (b, b_sign) in combinations(zip(bounds, signs, strict=True), 2):
                first, second = self._steps.product(b_sign, a), self._steps.product(a_sign, b)
                total = first.polynomial + second.polynomial
                if total.degrees()[variable] < 1:
                    sign = Sign.POSITIVE if Sign.POSITIVE in (a.sign, b.sign) else Sign.NONNEGATIVE
                    derived.append(self._steps.combined(total, sign, first, second))
            return self.refute([*(fact for fact in now if fact not in bounds), *derived], depth)

        return go_on([], facts)

    def _with_quadratics(self, facts: Facts, present: list[int], depth: int) -> Iterator[Attempt]:
        """Steps for problems in which each variable occurs squared."""
        for variable in present:
            for fact in facts:
                if _degree(fact, variable) == 2 and sum(_degree(each, variable) > 0 for each in facts) == 1:
                    yield partial(self._discriminant, facts, fact, variable, depth)
        for variable in present:
            for fact in facts:
                if _degree(fact, variable) == 1:
                    yield partial(self._at_bound, facts, fact, variable, depth)
        for variable in present:
            for fact in facts:
                if _degree(fact, variable) == 2 and sum(_degree(each, variable) > 0 for each in facts) > 1:
                    yield partial(self._discriminant, facts, fact, variable, depth)

    def _discriminant(self, facts: Facts, fact: SignFact, variable: int, depth: int) -> Later | None:
        """If a·x² + b·x + c ≥ 0 and a < 0, then b² − 4ac ≥ 0."""
        constant, slope, leading = _coefficients(fact.polynomial, variable)

        def go_on(now: Facts, case: SignFact) -> Later | None:
            others = [each for each in now if each is not fact]
            if case.sign is Sign.ZERO:
                multiplier = leading / case.polynomial * self._variables[variable] ** 2
                return self.refute([*others, self._without(fact, case, multiplier)], depth)
            if case.polynomial == leading and fact.sign is not Sign.ZERO:
                return self.refute(others, depth)
            parts = self._steps.square(fact.polynomial.derivative(variable)), self._steps.scaled(case, fact)
            sign = Sign.POSITIVE if fact.sign is Sign.POSITIVE else Sign.NONNEGATIVE
            return self.refute(
                [*others, self._steps.combined(slope**2 - 4 * leading * constant, sign, *parts)], depth
            )

        return self._by_sign(facts, leading, go_on)

    def _at_bound(self, facts: Facts, bound: SignFact, variable: int, depth: int) -> Later | None:
        """Put a bound on a variable in its place in another fact, which is right if that fact is monotone."""
        rest, leading = _coefficients(bound.polynomial, variable)
        if (
            (case := self._known_sign(facts, leading)) is None
            or case.sign is Sign.ZERO
            or bound.sign is Sign.ZERO
        ):
            return None
        top = -rest * _ratio(case.polynomial, leading)
        for fact in facts:
            if (degree := _degree(fact, variable)) < 2:
                continue
            parts = enumerate(_coefficients(fact.polynomial, variable))
            value = sum((part * top**k * case.polynomial ** (degree - k) for k, part in parts), self._one * 0)
            scaled = reduce(lambda so_far, _: self._steps.scaled(case, so_far), range(degree), fact)
            slope = (scaled.polynomial - value) / bound.polynomial
            if self._known_sign(facts, slope) is None:
                return self._by_sign(
                    facts, slope, partial(self._with_slope, bound, fact, scaled, value, depth)
                )
        return None

    def _with_slope(
        self,
        bound: SignFact,
        fact: SignFact,
        scaled: SignFact,
        value: fmpq_mpoly,
        depth: int,
        facts: Facts,
        slope: SignFact,
    ) -> Later | None:
        step = (
            self._steps.multiple(bound.polynomial, slope)
            if slope.sign is Sign.ZERO
            else self._steps.product(bound, slope)
        )
        if slope.sign is Sign.ZERO or scaled.polynomial + step.polynomial == value:
            sign = Sign.POSITIVE if Sign.POSITIVE in (scaled.sign, step.sign) else Sign.NONNEGATIVE
            facts = [*facts, self._steps.combined(value, sign, scaled, step)]
        elif fact.sign is Sign.ZERO:
            facts = [*facts, self._steps.combined(-value, step.sign, scaled, step)]
        return self.refute(facts, depth + 3)

    # One variable

    def _bisect(
        self, facts: Facts, x: fmpq_mpoly, low: SignFact | None, high: SignFact | None, depth: int
    ) -> Later | None:
        """Refute facts in one variable between two bounds, by their coefficients in Bernstein's basis."""
        degree = int(max(fact.polynomial.total_degree() for fact in facts))
        ends = [end for end in (low, high) if end is not None]
        counts = [degree] if len(ends) == 2 else range(1, degree + 1)
        basis = [
            reduce(self._steps.product, g) for k in counts for g in combinations_with_replacement(ends, k)
        ]
        constraints = [*facts, *ends, *basis]
        if found := contradiction([each.constraint for each in constraints]):
            return self._steps.absurd([constraints[place] for place in found])
        self._problems_left -= 1
        if depth > 2 * DEEPEST or self._problems_left < 0:
            return None
        if low is not None and high is not None:
            middle = (x - low.polynomial + high.polynomial + x) / 2
        else:
            middle = 2 * (x - low.polynomial) + 1 if low else 2 * (high.polynomial + x) - 1 if high else x * 0

        def in_case(case: SignFact) -> Later | None:
            if case.sign is Sign.ZERO:
                return self._linearly(
                    [self._without(f, case, f.polynomial // case.polynomial) for f in facts]
                )
            above = case.polynomial == x - middle
            return self._bisect(facts, x, case if above else low, high if above else case, depth + 1)

        return self._steps.by_sign(x - middle, in_case)
