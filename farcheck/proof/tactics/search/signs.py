"""Ways to find the sign of an irreducible polynomial in function values, the most promising first."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import islice

from farcheck.proof.kernel.logic import laws
from farcheck.proof.kernel.logic.budget import GaveUp
from farcheck.proof.kernel.logic.sorts import SortError
from farcheck.proof.kernel.logic.terms import ONE, Term, le, lift, lt
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.field import factorise
from farcheck.proof.tactics.search import contact, intervals
from farcheck.proof.tactics.search.algebra import factored, field_of, normal, product
from farcheck.proof.tactics.search.canonical import Prove, identity
from farcheck.proof.tactics.search.monotone import Curve
from farcheck.proof.tactics.search.sampling import unknowns
from farcheck.proof.tactics.search.scope import SearchScope, calls, restated, signed, size

Attempt = Callable[[], Theorem]

_CURVES = 10
_TRIES = 3


def _difficulty(slope: Term) -> int:
    """A guess at the work of finding a term's sign."""
    field, total = field_of(slope), 0
    for factor, _ in factorise(field.quotient(slope)[0])[1]:
        used = [part for part, k in zip(field.generators, factor.degrees(), strict=False) if k and part.names]
        if len(factor) > 1:
            mixed_calls = len(calls(*used)) if len(used) > 1 else 0
            total += 10 * mixed_calls + len(factor) + int(factor.total_degree())
    return total


@dataclass
class SignAttempts:
    """The ways to prove that `base`, an irreducible factor of `whole`, has this sign."""

    scope: SearchScope
    base: Term
    sign: int
    strict: bool
    whole: Term
    prove: Prove

    def _from_product(self, first: Theorem, second: Theorem, *factors: Term) -> Theorem:
        """Prove the goal from the signs of factors whose product is `base`."""
        whole = Term("mul", *factors)
        signs = self.scope.combine(signed(whole, self.sign, self.strict), [first, second], factors)
        return restated(identity(self.scope, self.base, whole, self.prove), signs, self.sign)

    def _inverted(self, call: Term, scale: Term, level: Term, side: int) -> Theorem:
        """Prove the goal, where base = scale·(call − level), by undoing the call. `side` is the sign of the
        scale.
        """
        scope, claim = self.scope, partial(signed, sign=self.sign * side, strict=self.strict)
        if call.op == "exp":
            guards, gap = [lt(0, level)], call.args[0] - Term("log", level)
        else:
            guards = [le(0, call.args[0]), le(0, level)] if self.sign != side else []
            gap = call.args[0] - level**call.data
        known = [self.prove(scope, guard) for guard in guards] + [self.prove(scope.deeper(), claim(gap))]
        inverse = [laws.product(((call, 1), (Term("log", level), -1)))] if call.op == "exp" else []
        compared = scope.combine(
            claim(call - level), known, [level, *call.args], [laws.meaning(call), *inverse]
        )
        return self._from_product(self.prove(scope, signed(scale, side, True)), compared, scale, call - level)

    def _inversions(self) -> Iterator[Attempt]:
        """Attempts that remove an exponential by taking logarithms, or a root by taking powers."""
        field = field_of(self.base)
        polynomial, _ = field.quotient(self.base)
        for index, part in enumerate(field.generators):
            if part.op in {"exp", "root"} and polynomial.degrees()[index] == 1:
                scale = field.term(polynomial.derivative(index))
                level = field.ratio(-polynomial.subs({index: 0}), polynomial.derivative(index))
                squared = any(k > 1 and base.names for base, k in factored(part.args[0])[1].items())
                gaussian = part.op == "exp" and squared and all(call.op == "exp" for call in calls(level))
                defined = part.op == "root" or self.scope.sign_of(level) > 0
                if (calls(*part.args) or gaussian) and defined and (side := self.scope.sign_of(scale)):
                    yield partial(self._inverted, part, scale, level, side)

    def _divisors(self) -> Iterator[dict[Term, int]]:
        """Positive factors to divide by first, so that the derivative of the quotient is simpler."""
        field = field_of(self.base)
        polynomial, _ = field.quotient(self.base)
        found = [self.base / self.whole, ONE]
        for index, part in enumerate(field.generators):
            if part in calls(part):
                degree = int(polynomial.degrees()[index])
                for power in range(degree + 1) if part.op == "exp" else [degree]:
                    piece = polynomial.context().from_dict(
                        {k: c for k, c in polynomial.terms() if k[index] == power}
                    )
                    found += (
                        [field.term(piece), part**power]
                        if part.op == "exp"
                        else [field.term(piece) / part**power]
                    )
        seen = []
        for divisor in found:
            powers = {
                base: k for base, k in factored(divisor)[1].items() if base.names and base is not self.base
            }
            kept = {
                normal(base * sign): k for base, k in powers.items() if (sign := self.scope.sign_of(base))
            }
            if kept not in seen:
                seen.append(kept)
                yield kept

    def _curves(self) -> Iterator[tuple[Curve, dict[Term, int]]]:
        """The term divided by each divisor, as a function of each of its unknowns."""
        for divisor in self._divisors():
            quotient = normal(self.base * self.sign / product(Fraction(1), divisor))
            for variable in unknowns(self.base):
                self.scope.work.spend(0.004)
                with suppress(GaveUp, SortError):
                    yield Curve(self.scope, quotient, variable, self.prove), divisor

    def _undivided(self, curve: Curve, divisor: dict[Term, int], plan: Attempt) -> Iterator[Attempt]:
        """Turn an attempt on the curve into one on the goal, if the curve's divisor can be shown positive."""
        bases = [self.scope.attempt(lt(0, base), stage="light") for base in divisor]
        if len(known := [proof for proof in bases if proof is not None]) == len(bases):
            scale = product(Fraction(1), divisor)
            positive = self.scope.combine(lt(0, scale), known, divisor)
            yield lambda: self._from_product(plan(), positive, lift(self.sign), curve.term, scale)

    def _monotone(self, curves: list[tuple[Curve, dict[Term, int]]]) -> Iterator[Attempt]:
        """Attempts by monotonicity, one for each curve, starting with the easiest derivative and anchor."""
        waiting = [(_difficulty(curve.slope), i, None) for i, (curve, _) in enumerate(curves)]
        if self.scope.depth:
            # The first derivative may be harder than its term. If later ones could be, this would never end.
            most = _difficulty(self.base) + 2
            waiting = [entry for entry in waiting if entry[0] <= most]
        queue: list[tuple[int, int, Attempt | None]] = [*sorted(waiting)[:_CURVES]]
        while queue:
            cost, i, plan = queue.pop(0)
            curve, divisor = curves[i]
            if plan is not None:
                yield from self._undivided(curve, divisor, plan)
                continue
            self.scope.work.spend(0.01)
            if (anchor := next(filter(curve.may_start_from, curve.anchors()), None)) is not None:
                extra = size(anchor) - 1 + 10 * len(calls(anchor)) if anchor.names else 0
                queue.append((cost + extra, i, partial(curve.from_anchor, anchor, self.strict)))
            elif (end := next(curve.ends(), None)) is not None:
                queue.append((cost + 4, i, partial(curve.from_end, *end, self.strict)))
            queue.sort(key=lambda entry: entry[:2])

    def _near_contacts(
        self, curve: Curve, divisor: dict[Term, int], split: Callable[[list[Term]], Theorem]
    ) -> Iterator[Attempt]:
        """Attempts that first settle the surroundings of a point at which the term touches zero."""

        def then_the_rest(near: Attempt, cases: list[Term]) -> Theorem:
            self.scope.remember(near())
            return split(cases)

        with suppress(GaveUp):
            for plan, cases in contact.near_contacts(curve, self.strict):
                for near in self._undivided(curve, divisor, plan):
                    yield partial(then_the_rest, near, cases)

    def in_order(self, split: Callable[[list[Term]], Theorem]) -> Iterator[Attempt]:
        """All attempts, the most promising first. `split` proves the goal by the cases that it is given."""
        yield from self._inversions()
        curves = list(self._curves())
        line = curves[0] if curves and len(unknowns(self.base)) == 1 else None
        if line and intervals.is_clear(line[0]):
            yield from self._undivided(*line, partial(intervals.by_bisection, line[0]))
            yield from self._undivided(*line, partial(intervals.by_edges, line[0], self.strict))
        yield from islice(self._monotone(curves), max(_TRIES - self.scope.depth, 1))
        yield partial(self.scope.solve, signed(self.base, self.sign, self.strict), stage="light")
        if line:
            yield from self._near_contacts(*line, split)
            easiest, x = (
                min((curve for curve, _ in curves), key=lambda c: _difficulty(c.slope)),
                line[0].variable,
            )
            for cut in intervals.cuts(line[0], easiest):
                yield partial(split, [le(x, cut), le(cut, x)])
