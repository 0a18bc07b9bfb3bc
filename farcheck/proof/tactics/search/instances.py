"""Chooses the instances of `laws` that the form of a problem suggests."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from flint import fmpq, fmpq_mat, fmpq_mpoly, fmpz

from farcheck.proof.kernel.logic import laws
from farcheck.proof.kernel.logic.budget import GaveUp, seconds_left
from farcheck.proof.kernel.logic.functions import INCREASING
from farcheck.proof.kernel.logic.terms import ONE, RELATIONS, SYMBOLS, ZERO, Term, lift, lt
from farcheck.proof.kernel.oracles.balls import enclosure, evaluated
from farcheck.proof.kernel.oracles.field import Field, factorise, generators, rational
from farcheck.proof.kernel.oracles.smt.encoding import is_atom
from farcheck.proof.tactics.search.algebra import LARGEST_WEIGHT, normal, summands
from farcheck.proof.tactics.search.problem import Problem
from farcheck.proof.tactics.search.waves import WAVES, additions

LARGEST_FAMILY = 24
"""Beyond this many values of one function, pairs are related only once a model calls for it."""

Vector = Mapping[Hashable, Fraction]


def dependencies(vectors: Sequence[Vector]) -> Iterator[dict[int, Fraction]]:
    """For each vector in the span of the earlier ones, weights by position that sum them to zero."""
    keys = list(dict.fromkeys(key for vector in vectors for key in vector))
    entries = [fmpq(*vector.get(key, Fraction(0)).as_integer_ratio()) for key in keys for vector in vectors]
    echelon, rank = fmpq_mat(len(keys), len(vectors), entries).rref()
    pivots = [next(j for j in range(len(vectors)) if echelon[i, j]) for i in range(rank)]
    for j in range(len(vectors)):
        if j not in pivots:
            yield {j: Fraction(1)} | {
                p: -rational(echelon[i, j]) for i, p in enumerate(pivots) if echelon[i, j]
            }


def _whole(weights: Mapping[Term, Fraction]) -> dict[Term, int]:
    """The least whole numbers in the same proportion, or nothing if they are large."""
    scale = Fraction(
        math.lcm(*(k.denominator for k in weights.values())),
        math.gcd(*(k.numerator for k in weights.values())),
    )
    whole = {atom: int(k * scale) for atom, k in weights.items()}
    return whole if max(map(abs, whole.values())) <= LARGEST_WEIGHT else {}


def _coefficients(polynomial: fmpq_mpoly) -> Vector:
    return {exponents: rational(coefficient) for exponents, coefficient in polynomial.terms()}


def _sums(points: Sequence[Term]) -> Iterator[dict[Term, int]]:
    """Find products of exponentials whose exponents add up to a constant, as weights for `laws.product`.

    Each of `points` is an exp or a log, seen as a point (u, eᵘ). The constant c, if it is not 0, adds the
    point exp(c).
    """
    exponents = [ONE, *(laws.point(atom)[0] for atom in points)]
    field = Field(generators(*exponents))
    quotients, common = [field.quotient(u) for u in exponents], field.one
    for _, bottom in quotients:
        common *= bottom / bottom.gcd(common)
    for found in dependencies([_coefficients(top * (common / bottom)) for top, bottom in quotients]):
        constant = found.pop(0, 0)
        weights = _whole({points[i - 1]: k for i, k in found.items()})
        if weights and constant:
            scale = weights[points[max(found) - 1]]
            if (extra := Term("exp", lift(constant * scale))) not in weights:
                yield weights | {extra: 1}
        elif weights:
            yield weights


def _products(points: Sequence[Term]) -> Iterator[dict[Term, int]]:
    """Find sums of logarithms whose arguments multiply to a constant, as weights for `laws.product`.

    The constant c, if it is not 1, adds the point log(c).
    """
    values = [laws.point(atom)[1] for atom in points]
    field = Field(generators(*values))
    vectors: list[Vector] = []
    constants = []
    for value in values:
        powers, constant = Counter[Hashable](), Fraction(1)
        for sign, polynomial in zip((1, -1), field.quotient(value), strict=True):
            content, factors = factorise(polynomial)
            constant *= abs(rational(content) or Fraction(1)) ** sign
            powers.update({str(factor): sign * int(k) for factor, k in factors})
        if not powers and max(constant.as_integer_ratio()) < 2**48:
            for sign, part in zip((1, -1), constant.as_integer_ratio(), strict=True):
                powers.update({int(prime): sign * int(k) for prime, k in fmpz(part).factor()})
        vectors.append({key: Fraction(k) for key, k in powers.items()})
        constants.append(constant)
    for found in dependencies(vectors):
        if weights := _whole({points[i]: k for i, k in found.items()}):
            rest = math.prod((constants[i] ** weights[points[i]] for i in found), start=Fraction(1))
            extra = Term("log", lift(max(rest, 1 / rest)))
            yield weights if rest == 1 or extra in weights else weights | {extra: -1 if rest > 1 else 1}


def _exponentiated(relation: Term) -> dict[Term, int]:
    """Weights for `laws.product` that turn the comparison of Σ k·log a + r with 0 into that of Π aᵏ·eʳ with
    1.
    """
    gap = relation.args[0] - relation.args[1]
    field = Field(generators(gap))
    logs = {i: part for i, part in enumerate(field.generators) if part.op == "log"}
    if not logs:
        return {}
    top, _ = field.quotient(gap)
    slopes = {atom: top.derivative(i) for i, atom in logs.items() if top.degrees()[i] > 0}
    if not slopes or not all(slope.is_constant() for slope in slopes.values()):
        return {}
    weights = _whole({atom: rational(slope.leading_coefficient()) for atom, slope in slopes.items()})
    if not weights:
        return {}
    first = next(iter(weights))
    rest = field.term(top.subs(dict.fromkeys(logs, 0)) * weights[first] / slopes[first])
    return weights if rest is ZERO else weights | {Term("exp", rest): 1}


class Instances:
    """Gives a problem the basic laws of each of its atoms, and of the atoms that those laws bring in."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.families: dict[Hashable, list[Term]] = defaultdict(list)
        self._done = 0
        self._has_angles = False
        comparisons = [term for term in problem.terms if term.op in RELATIONS]
        for relation in comparisons:
            problem.use(laws.whole(relation))
            if not relation.names:
                problem.use(evaluated(relation))
        self.catch_up()
        if self.atoms("log"):
            for relation in comparisons:
                with suppress(GaveUp):
                    if weights := _exponentiated(relation):
                        problem.use(laws.product(tuple(weights.items())))
        if self.atoms("exp", "log"):
            self.expand_sigmoids()

    def atoms(self, *ops: str) -> list[Term]:
        return [term for term in self.problem.terms if term.op in ops and is_atom(term)]

    def catch_up(self) -> None:
        """Add the laws of the atoms that have arrived since the last call."""
        while self._done < len(self.problem.terms):
            term = self.problem.terms[self._done]
            self._done += 1
            if is_atom(term):
                self._introduce(term)

    def _introduce(self, atom: Term) -> None:
        seconds_left()
        use = self.problem.use
        use(laws.meaning(atom))
        if not atom.names:
            with suppress(GaveUp):
                use(enclosure(atom, 32))
        if not atom.args:
            return
        if atom.op == "floor":
            with suppress(GaveUp):  # A quotient of whole numbers by d is at least 1/d below the next one.
                scale = math.lcm(*(part.denominator for part in summands(atom.args[0]).values()))
                use(laws.whole(lt(normal(atom.args[0] * scale), (atom + 1) * scale)))
        family = self.families[atom.op, atom.data]
        if (atom.op in SYMBOLS or atom.op in INCREASING) and len(family) < LARGEST_FAMILY:
            for other in family:
                self.relate(other, atom)
        family.append(atom)

    def relate(self, first: Term, second: Term) -> bool:
        """Add the laws that link two values of one function, and say whether that is new."""
        if not first.names and not second.names:
            return False
        if first.op in SYMBOLS:
            pairs = [(a, b) for a, b in zip(first.args, second.args, strict=False) if a is not b]
            if any(a.op == b.op == "num" for a, b in pairs):
                return False
        self.problem.use(laws.mirrored(first, second))
        return self.problem.use(laws.related(first, second))

    def expand_sigmoids(self) -> bool:
        """Write each σ in terms of exp, and add the evident laws of products. Say whether anything is new."""
        before = len(self.problem.laws)
        for atom in self.atoms("sigmoid"):
            self.problem.use(laws.through_exp(atom))
        # Logs come first, so that exp(2·log x) is expressed by log x and not the other way round.
        points = sorted(self.atoms("exp", "log"), key=lambda atom: (atom.op == "exp", len(atom.names)))
        for search in (_sums, _products) if self.atoms("log") else (_sums,):
            with suppress(GaveUp):
                for weights in search(points):
                    self.problem.use(laws.product(tuple(weights.items())))
        self.catch_up()
        return len(self.problem.laws) > before

    def expand_angles(self) -> bool:
        """Add, once, what links the sines and cosines of different angles. Say whether anything is new."""
        if self._has_angles or not self.atoms(*WAVES):
            return False
        self._has_angles, before = True, len(self.problem.laws)
        for atom in self.atoms("asin", "atan"):
            self.problem.use(laws.arc(atom))
        with suppress(GaveUp):
            for law in additions([atom.args[0] for atom in self.atoms(*WAVES)]):
                self.problem.use(law)
        self.catch_up()
        return len(self.problem.laws) > before
