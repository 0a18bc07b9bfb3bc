"""The value of a scalar term: exact where it is rational, and otherwise a ball that contains it."""

import math
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import reduce
from types import MappingProxyType

from flint import arb, ctx, fmpq, fmpz

from farcheck.proof.kernel.logic.budget import GaveUp, seconds_left
from farcheck.proof.kernel.logic.functions import FUNCTIONS
from farcheck.proof.kernel.logic.sealing import Sequent, rule
from farcheck.proof.kernel.logic.terms import RELATIONS, TRUE, Term, all_of, eq, le, negate
from farcheck.proof.kernel.logic.theorem import Oracle

PRECISIONS = (64, 256, 2048)
"""The working precisions, in bits, that are tried in turn."""
EXACT_BITS = 50_000
"""A rational that would be longer than this becomes a ball."""
LARGEST_BITS = 10_000_000
"""A number above two to this power is refused."""

Value = Fraction | arb
_NOTHING: Mapping[Term, Value] = MappingProxyType({})
_STRICT = {"add", "mul", "neg", "div", "pow", "root", "abs", "max", "min", *FUNCTIONS}

_lock = threading.RLock()
if hasattr(os, "register_at_fork"):  # Windows has no fork.
    # A fork must not copy the lock while another thread holds it.
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work at `bits`. Arb's precision is global, so other threads wait: keep the block short."""
    with _lock, ctx.workprec(bits):
        yield


def to_ball(value: Value) -> arb:
    return arb(fmpq(value.numerator, value.denominator)) if isinstance(value, Fraction) else value


def _length(value: Fraction) -> int:
    return value.numerator.bit_length() + value.denominator.bit_length()


def _increasing(function: Callable[[arb], arb], x: arb) -> arb:
    """The image of a ball under an increasing function; the ends give a tighter one than Arb's default."""
    return function(x) if x.is_exact() else function(x.lower()).union(function(x.upper()))


def _exact(op: str, args: list[Fraction], degree: int) -> Fraction | None:
    """The result of an operator on rationals, if it is a rational of moderate length."""
    if sum(map(_length, args)) * (degree if op == "pow" else 1) > EXACT_BITS:
        return None
    match op, args:
        case "add", _:
            return sum(args, Fraction(0))
        case "mul", _:
            return math.prod(args, start=Fraction(1))
        case "div", [x, y] if y:
            return x / y
        case "neg", [x]:
            return -x
        case "abs", [x]:
            return abs(x)
        case "max" | "min", _:
            return max(args) if op == "max" else min(args)
        case "pow", [x]:
            return Fraction(x.numerator**degree, x.denominator**degree)
        case "root", [x] if x >= 0 and degree < EXACT_BITS:
            root = Fraction(*(int(fmpz(part).root(degree)) for part in x.as_integer_ratio()))
            return root if root**degree == x else None
        case _, [x] if op in FUNCTIONS and (function := FUNCTIONS[op].on_rationals):
            return Fraction(function(x))
        case _, [x] if op in FUNCTIONS and x == FUNCTIONS[op].exact[0]:
            return Fraction(FUNCTIONS[op].exact[1])
    return None


def _inexact(op: str, args: list[arb], degree: int) -> arb:
    """A ball that contains the result of an operator on balls; nan if it may be undefined."""
    match op, args:
        case "add", _:
            return sum(args, arb(0))
        case "mul", _:
            return reduce(arb.__mul__, args, arb(1))
        case "div", [x, y]:
            return x / y
        case "neg", [x]:
            return -x
        case "abs", [x]:
            return abs(x)
        case "max" | "min", [x, y]:
            return x.max(y) if op == "max" else x.min(y)
        case "pow", [x] if degree % 2:
            return _increasing(lambda end: end**degree, x)
        case "pow", [x]:
            # Arb's own power is nan for a ball around zero.
            return (x.abs_lower() ** degree).union(x.abs_upper() ** degree)
        case "root", [x] if degree < EXACT_BITS and (degree % 2 or x >= 0):
            return _increasing(lambda end: end.sgn() * abs(end).root(degree) if end != 0 else end, x)
        case _, [x] if op in FUNCTIONS:
            return _increasing(FUNCTIONS[op].ball, x) if FUNCTIONS[op].increasing else FUNCTIONS[op].ball(x)
    return arb.nan()


class Evaluation:
    """Values at one point and at the current precision. None stands for undefined or undecided."""

    def __init__(self, values: Mapping[Term, Value] = _NOTHING) -> None:
        self._values: dict[Term, Value | None] = dict(values)
        self._truths: dict[Term, bool | None] = {}

    def value(self, term: Term) -> Value | None:
        if term not in self._values:
            seconds_left()
            self._values[term] = self._compute(term)
        return self._values[term]

    def _compute(self, term: Term) -> Value | None:
        if term.op == "num":
            return Fraction(term.data)
        if term.op == "pi":
            return arb.pi()
        if term.op == "ite":
            holds = self.truth(term.args[0])
            return None if holds is None else self.value(term.args[1 if holds else 2])
        if term.op not in _STRICT:
            return None
        args = [value for value in map(self.value, term.args) if value is not None]
        if len(args) < len(term.args):
            return None
        rationals = [value for value in args if isinstance(value, Fraction)]
        if len(rationals) == len(args) and (exact := _exact(term.op, rationals, term.data)) is not None:
            return exact
        if term.op == "pow" and term.data.bit_length() > 64:
            raise GaveUp("an exponent is above the limit of 2^64")
        balls = [to_ball(value) for value in args]
        result = _inexact(term.op, balls, term.data)
        if result.abs_lower() > _LARGEST or (term.op == "exp" and balls[0] > LARGEST_BITS):
            raise GaveUp(f"a number is above the limit of 2^{LARGEST_BITS:,}")
        if result.is_zero():
            return Fraction(0)
        return result if result.is_finite() else None

    def truth(self, formula: Term) -> bool | None:
        if formula not in self._truths:
            self._truths[formula] = (
                self._compare(formula) if formula.op in RELATIONS else self._connect(formula)
            )
        return self._truths[formula]

    def _compare(self, relation: Term) -> bool | None:
        left, right = map(self.value, relation.args)
        if left is None or right is None:
            return None
        if relation.args[0] is relation.args[1]:
            return relation.op != "lt"
        if isinstance(left, Fraction) and isinstance(right, Fraction):
            below, equal, above = left < right, left == right, left > right
        else:
            # Each of these is true only if it holds for all points of the ball.
            gap = to_ball(left) - to_ball(right)
            below, equal, above = gap < 0, gap.is_zero(), gap > 0
        if not (below or equal or above):
            return None
        return {"lt": below, "le": not above, "eq": equal}[relation.op]

    def _connect(self, formula: Term) -> bool | None:
        match formula.op, formula.args:
            case "and" | "or", parts:
                decisive, undecided = formula.op == "or", False
                for holds in map(self.truth, parts):
                    if holds is decisive:
                        return decisive
                    undecided |= holds is None
                return None if undecided else not decisive
            case "not", [part]:
                return None if (holds := self.truth(part)) is None else not holds
            case "implies", [premise, conclusion]:
                return self.truth(Term("or", Term("not", premise), conclusion))
            case "iff", [left, right]:
                truths = {self.truth(left), self.truth(right)}
                return None if None in truths else len(truths) == 1
        return None


_LARGEST = arb(2) ** LARGEST_BITS


def ball(term: Term, values: Mapping[Term, Value] = _NOTHING) -> arb:
    """A ball that holds the term's value wherever its symbols lie in `values`; nan if it may be undefined."""
    with _lock:
        value = Evaluation(values).value(term)
        return arb.nan() if value is None or not to_ball(value).is_finite() else to_ball(value)


def decide(formula: Term) -> bool | None:
    """The truth of a formula, if the parts of it that are closed and defined settle it."""
    for bits in PRECISIONS:
        seconds_left()
        with precision(bits):
            if (holds := Evaluation().truth(formula)) is not None:
                return holds
    return None


def _sharp(term: Term, bits: int) -> Value | None:
    """The value of a closed term, accurate to `bits` bits if any working precision achieves that."""
    for working in PRECISIONS:
        with precision(working):
            value = Evaluation().value(term)
        if isinstance(value, Fraction) or (value is not None and value.rel_accuracy_bits() >= bits):
            break
    return value


def approximate(term: Term) -> float:
    """A float near the value of a closed term, or nan."""
    value = _sharp(term, 53)
    with precision(PRECISIONS[0]):
        return math.nan if value is None else float(to_ball(value))


def bounds(term: Term, bits: int) -> tuple[Fraction, Fraction] | None:
    """Short rationals below and above a closed term, about `bits` apart; None if it is huge or undefined."""
    value = _sharp(term, bits)
    if value is None or isinstance(value, Fraction):
        return None if value is None else (value, value)
    with precision(PRECISIONS[-1]):
        if not abs(value) < 2**1000:
            return None
        size = math.frexp(float(value.abs_upper() + 2.0**-1000))[1]
        unit = Fraction(2) ** (size - bits)
        scaled = value / to_ball(unit)
        low, high = scaled.lower().floor().fmpz(), scaled.upper().ceil().fmpz()
        return int(low) * unit, int(high) * unit


@rule(Oracle.BALLS)
def evaluated(formula: Term) -> Sequent:
    """A formula or its negation, whichever its closed parts show to be true. If neither, just `TRUE`."""
    holds = decide(formula)
    return (), TRUE if holds is None else formula if holds else negate(formula)


@rule(Oracle.BALLS)
def enclosure(term: Term, bits: int) -> Sequent:
    """Rational bounds on a closed term."""
    if (found := bounds(term, bits)) is None:
        return (), TRUE
    low, high = found
    return (), eq(term, low) if low == high else all_of([le(low, term), le(term, high)])
