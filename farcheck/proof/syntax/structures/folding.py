"""Finds the construct that a term spells out, so that a printer can show it as its author wrote it.

Each guess is tested by building the construct again. So a wrong guess cannot misstate a term.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from farcheck.proof.kernel.logic.terms import Term, subterms
from farcheck.proof.syntax.structures import calculus, chance, ranges, vectors
from farcheck.proof.syntax.structures.calculus import UnknownFunction
from farcheck.proof.syntax.structures.rewriting import nameless
from farcheck.support.errors import InputError

Arguments = Sequence[Term | UnknownFunction]
_Guess = Callable[[Term], Iterable[Arguments]]


class Folded(NamedTuple):
    construct: str
    """The name of the function that builds it."""
    arguments: Arguments


def _one_matrix(term: Term) -> Iterator[Arguments]:
    """The first few matrices in the term that stand by themselves."""

    def found(node: Term, depth: int) -> Iterator[Arguments]:
        for arg in node.args[:3] if depth else ():
            if vectors.is_matrix(arg) and not arg.loose:
                yield [arg]
            yield from found(arg, depth - 1)

    return islice(found(term, 8), 4)


def _one(guess: Callable[[Term], Arguments]) -> _Guess:
    return lambda term: [guess(term)]


def _function(term: Term) -> UnknownFunction:
    size, (use,) = term.args[0], term.args[1].args
    return UnknownFunction(use.data, None if use.args[0].op == "component" else size)


def _gradient(partial: Term) -> Arguments:
    function, coordinate = _function(partial), partial.args[2].args[1].args[0]
    return function, coordinate if function.size is None else coordinate.args[0]


def _negated(term: Term) -> tuple[Term, Term]:
    """The size and the λ of a maximum."""
    size, body = term.args[0].args
    return size, body.with_args(body.args[0].args)


def _averaged(term: Term) -> Term:
    return chance.at_an_outcome(term).args[1]


def _unknown(term: Term) -> Arguments:
    return [UnknownFunction(next(node.data for node in subterms(term) if node.op == "real"))]


_WITH_A_CONSTANT = _one(lambda term: (_function(term), term.args[2]))
_PLAIN_FUNCTION = _one(lambda term: [_function(term)])
_RANGE = _one(lambda term: ranges.ends(*term.args))
_BY_OPERATOR: dict[str, dict[Callable[..., Term], _Guess]] = {
    "entry": {
        vectors.squared_norm: _one_matrix,
        vectors.dot: _one(lambda term: (term.args[0].args[0].args[0], term.args[0].args[1])),
    },
    "root": dict.fromkeys(
        [vectors.euclidean_norm, vectors.frobenius_norm, vectors.spectral_norm], _one_matrix
    ),
    "sum": dict.fromkeys([vectors.sum_norm, vectors.squared_frobenius], _one_matrix),
    "neg": {
        vectors.max_norm: _one_matrix,
        vectors.lambda_min: _one_matrix,
        ranges.range_maximum: _one(lambda term: ranges.ends(*_negated(term))),
        vectors.maximum: _one(_negated),
    },
    "log": {vectors.logsumexp: _one_matrix},
    "determinant": {vectors.determinant: _one_matrix},
    "eigenvalue": {vectors.lambda_max: _one_matrix},
    "matrix_eq": {vectors.symmetric: _one_matrix},
    "minimum": {ranges.range_minimum: _RANGE},
    "forall_index": {ranges.range_forall: _RANGE},
    "point_of": {calculus.point_of: _one_matrix},
    "matrix": {
        vectors.softmax: _one_matrix,
        calculus.gradient: _one(lambda term: _gradient(term.args[2].args[0].args[0])),
        calculus.derivative: _one(calculus.differentiated),
    },
    "gradient": {calculus.gradient: _one(_gradient)},
    "differentiable": {calculus.differentiable: _PLAIN_FUNCTION},
    "convex": {calculus.convex: _PLAIN_FUNCTION, calculus.strongly_convex: _WITH_A_CONSTANT},
    "smooth": {calculus.smooth: _WITH_A_CONSTANT},
    "lipschitz": {calculus.lipschitz: _WITH_A_CONSTANT},
    "forall": {calculus.increasing: _one(_unknown)},
}
_OF_CHANCE: dict[str, dict[Callable[..., Term], _Guess]] = {
    "sum": {
        chance.variance: _one(lambda term: [_averaged(term).args[0].args[0]]),
        chance.probability: _one(lambda term: [_averaged(term).args[0]]),
        chance.expectation: _one(lambda term: [_averaged(term)]),
    },
    "forall_index": {chance.almost_surely: _one(lambda term: [chance.at_an_outcome(term)])},
}


def folded(term: Term, has_chance: bool) -> Folded | None:
    """`has_chance` says that the term's statement assumes a probability space."""
    over_outcomes = has_chance and term.args[:1] == (chance.OUTCOMES,)
    for build, guess in (_OF_CHANCE if over_outcomes else _BY_OPERATOR).get(term.op, {}).items():
        for arguments in _attempts(guess, term):
            if _gives(build, arguments, term):
                return Folded(build.__name__, arguments)
    return None


def squared(number: Term) -> Term:
    """The square of a number. That of a Euclidean or a Frobenius norm is what stands under its root."""
    found = folded(number, has_chance=False) if number.op == "root" else None
    is_norm = found is not None and found.construct in {"euclidean_norm", "frobenius_norm"}
    return number.args[0] if is_norm else number**2


_MISFITS = (InputError, LookupError, ValueError, AttributeError, StopIteration)
"""What comes of taking a term apart that has another form than the guess expects."""


def _attempts(guess: _Guess, term: Term) -> list[Arguments]:
    try:
        return list(guess(term))
    except _MISFITS:
        return []


def _gives(build: Callable[..., Term], arguments: Arguments, term: Term) -> bool:
    try:
        return nameless(build(*arguments)) is nameless(term)
    except _MISFITS:
        return False
