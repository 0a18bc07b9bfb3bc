"""The strategy for a claim's inputs: what the user's own draws, and a value for what that leaves out.

Sizes are drawn first, then plain numbers, and last the vectors, matrices and functions that depend on them.
"""

import zlib
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import SearchStrategy

from farcheck.checks.claim_evaluation import entry_of
from farcheck.checks.numeric.evaluator import Evaluator, Missing, Sources
from farcheck.checks.numeric.functions import Undefined
from farcheck.checks.numeric.quadratics import quadratics_in
from farcheck.checks.numeric.tolerance import Precision
from farcheck.commands.prove.testing.arrays import KINDS, ArrayDraw
from farcheck.commands.prove.testing.claim_tests import ClaimTest
from farcheck.commands.prove.testing.draws import sizes_of, values_of
from farcheck.commands.prove.testing.functions import DrawnQuadratic, quadratic
from farcheck.commands.prove.testing.user_code import Inputs, UserCode
from farcheck.proof.kernel.logic.binders import substitute
from farcheck.proof.kernel.logic.terms import Term, conjuncts, lift, subterms
from farcheck.proof.syntax.printing.scope import Scope
from farcheck.proof.syntax.structures import chance
from farcheck.proof.syntax.structures.vectors import is_vector, matrix_symbol
from farcheck.support.errors import InputError

DIMENSIONS, RANGE_ENDS = 5, 32
"""How many values are drawn for a dimension, and for the end of a sum, from the least allowed one on."""


class InputDraws:
    """Knows which of a claim's free symbols can be drawn, and how."""

    def __init__(self, test: ClaimTest, code: UserCode) -> None:
        self._test, self._statement = test, code.statement
        formulas = self._statement.formulas
        free = {name: use for name, use in code.free.items() if name not in code.functions}
        self._has_chance = chance.SPACE in self._statement.hypotheses
        self.arrays = {name: each for name, each in _arrays(Scope(*formulas)).items() if name in free}
        self.functions = quadratics_in(*formulas)
        for name in self.functions.keys() - free.keys():
            raise _not_a_quadratic(name)
        self._plain = {name: Term(kind, data=name) for name, (kind, arity) in free.items() if arity == 0}
        shapes = [size for node in subterms(*formulas) if node.op == "matrix" for size in node.shape]
        shapes += [*self.functions.values(), *(each.shape[0] for each in self.arrays.values())]
        ends = [end for node in subterms(*formulas) if node.op == "range_sum" for end in node.args[:2]]
        self.dimensions = [name for name in self._plain if any(name in size.names for size in shapes)]
        self._sizes = {
            name: sizes_of(symbol, self._statement.hypotheses, DIMENSIONS if is_dimension else RANGE_ENDS)
            for name, symbol in self._plain.items()
            if (is_dimension := name in self.dimensions) or any(name in end.names for end in ends)
            if symbol.op == "integer"
        }
        self._numbers = cache(self._numbers_at)
        self.drew_structures = False
        """Whether a vector, a matrix or a function has been drawn here, and not by the user's strategy."""

    def strategy(self) -> SearchStrategy[Inputs]:
        own = self._test.inputs
        return self._completed({}) if own is None else own.flatmap(self._completed)

    def _completed(self, given: Inputs) -> SearchStrategy[Inputs]:
        if not isinstance(given, Mapping):
            raise InputError("inputs must draw dictionaries; wrap it in st.fixed_dictionaries({name: …})")
        for name in self.functions.keys() & given.keys():
            raise _not_a_quadratic(name)
        known = {**self._sizes_in(given), **given}
        if self._sizes.keys() <= known.keys():
            return self._with_numbers(known)
        return _added(known, self._sizes).flatmap(self._with_numbers)

    def _sizes_in(self, given: Inputs) -> dict[str, int]:
        """The sizes that can be read off the user's own vectors and matrices."""
        sizes = {}
        for name in self.arrays.keys() & given.keys():
            value = given[name]
            for size in self.arrays[name].shape[: 1 if is_vector(self.arrays[name]) else 2]:
                with suppress(TypeError, LookupError):
                    if size.data in self._sizes:
                        sizes[size.data] = len(value)
                    value = value[0]
        return sizes

    def _with_numbers(self, known: Inputs) -> SearchStrategy[Inputs]:
        sizes = tuple((name, known[name]) for name in self._sizes if isinstance(known[name], int))
        numbers = _added(known, self._numbers(sizes))
        lacking = [name for name in (*self.arrays, *self.functions) if name not in known]
        if not lacking:
            return numbers
        self.drew_structures = True
        choice = st.tuples(st.integers(0, KINDS - 1), st.integers(0, 2**16))
        return st.builds(
            self._with_structures, numbers, st.fixed_dictionaries(dict.fromkeys(lacking, choice))
        )

    def _numbers_at(self, sizes: tuple[tuple[str, int], ...]) -> dict[str, SearchStrategy[float]]:
        hypotheses = self._hypotheses_at(dict(sizes))
        numbers = (each for each in self._plain.items() if each[0] not in self._sizes)
        return {name: values_of(symbol, hypotheses, self._test.dtype) for name, symbol in numbers}

    def _hypotheses_at(self, known: Inputs) -> list[Term]:
        """The hypotheses with the values of the plain numbers put in, so that more bounds are constant."""
        values = {
            name: lift(Fraction(known[name]))
            for name, symbol in self._plain.items()
            if type(known.get(name)) is int or (symbol.op == "real" and _is_finite_float(known.get(name)))
        }
        return [substitute(each, values) for each in self._statement.hypotheses]

    def _with_structures(self, known: Inputs, choices: Mapping[str, tuple[int, int]]) -> Inputs:
        """Add the arrays and the functions. Each choice is a kind of draw and a seed."""
        inputs, dtype = dict(known), self._test.dtype
        # The sizes stay symbols, since a vector is recognised together with its shape.
        hypotheses = self._hypotheses_at({k: v for k, v in known.items() if k not in self.dimensions})
        for name, (kind, seed) in choices.items():
            random = np.random.default_rng([seed, zlib.crc32(name.encode())])
            if name in self.functions:
                inputs[name] = self._function(name, inputs, random)
                continue
            symbol = self.arrays[name]
            shape = tuple(self._size(size, known) for size in symbol.shape[: 1 if is_vector(symbol) else 2])
            if self._has_chance and name == chance.WEIGHT.data:
                array = np.full(shape, 1 / max(shape[0], 1))
            else:
                array = ArrayDraw(symbol, name, hypotheses)(shape, kind, random, dtype)
            inputs[name] = array.astype(dtype).tolist()
        return inputs

    def _function(self, name: str, known: Inputs, random: np.random.Generator) -> DrawnQuadratic:
        constants: dict[str, float] = {}
        for each in conjuncts(*self._statement.hypotheses):
            if each.op in {"convex", "smooth", "lipschitz"} and name in each.args[1].names:
                with suppress(Missing, Undefined):
                    value = float(self._value(each.args[2], known))
                    stricter = max if each.op == "convex" else min
                    constants[each.op] = stricter(constants.get(each.op, value), value)
        return quadratic(self._size(self.functions[name], known), constants, random, self._test.dtype)

    def _size(self, size: Term, known: Inputs) -> int:
        return max(int(self._value(size, known)), 0)

    def _value(self, term: Term, known: Inputs) -> Any:
        sources = Sources(
            lambda name, at: entry_of(known, name, at), lambda *_: None, Precision.of("float64")
        )
        return Evaluator(self._statement.definitions, sources).evaluate(term)


def _arrays(scope: Scope) -> dict[str, Term]:
    """Each real symbol that is a whole vector or matrix. A random variable is a vector over the outcomes."""
    arrays = {
        name: matrix_symbol(name, whole.rows, whole.columns)
        for name, use in scope.uses.items()
        if use.op == "real" and (whole := scope.whole_matrix(name))
    }
    random = [*sorted(scope.random), chance.WEIGHT.data] if scope.has_chance else []
    return arrays | {name: matrix_symbol(name, chance.OUTCOMES) for name in random}


def _added(known: Inputs, strategies: Mapping[str, SearchStrategy[Any]]) -> SearchStrategy[Inputs]:
    rest = st.fixed_dictionaries({name: each for name, each in strategies.items() if name not in known})
    return rest.map(lambda drawn: {**known, **drawn})


def _is_finite_float(value: object) -> bool:
    return isinstance(value, float) and bool(np.isfinite(value))


def _not_a_quadratic(name: str) -> InputError:
    return InputError(
        f"the claim takes the gradient or the class of {name}, or its value at a vector, and numbers cannot "
        f"test these for a function of yours. Leave {name} out of inputs and implementation, so that "
        "quadratics are drawn for it, or write its formula into the claim"
    )
