"""Small networks with exact weights, data and Laplace posteriors: the witnesses of claims about networks.

The kernel recomputes a network's logits and gradients from its weights. This module finds them a second way,
by SymPy's differentiation, and builds the posterior from them.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Literal

import sympy as sp

from farcheck.theorems.language import Claim, Expr, Witness, sigmoid

Rows = Sequence[Sequence[Expr]]
Position = tuple[int, int, int | None]
"""A layer, a unit and an input; None for the input means the bias."""


def logistic(value: Expr) -> Expr:
    """The sigmoid, with σ(0) written as ½ so that the posterior stays rational where it can."""
    return sp.Rational(1, 2) if value == 0 else sigmoid(value)


@dataclass(frozen=True, eq=False)
class ExactNetwork:
    """A ReLU network, its training data, its posterior and a test input. One output means one logit."""

    weights: Sequence[Rows]
    x: Sequence[Expr]
    biases: Sequence[Sequence[Expr] | None] | None = None
    data: Sequence[tuple[Sequence[Expr], int]] = ()
    subset: Literal["all", "last_layer", "last_weights"] = "last_layer"
    """`last_weights` leaves the last layer's bias out of the posterior."""
    tau: Expr = 1
    curvature: Literal["ggn", "hessian"] = "ggn"
    covariance: Rows | None = None
    """An arbitrary posterior, in place of the Laplace approximation."""
    lengthscale: Expr = 1

    def bias(self, layer: int) -> Sequence[Expr] | None:
        return self.biases[layer] if self.biases else None

    @cached_property
    def positions(self) -> list[Position]:
        """The posterior's parameters: by layer, the weights row by row and then the bias."""
        result: list[Position] = []
        for layer in range(0 if self.subset == "all" else len(self.weights) - 1, len(self.weights)):
            rows = self.weights[layer]
            result += [(layer, j, k) for j, row in enumerate(rows) for k in range(len(row))]
            if self.bias(layer) is not None and self.subset != "last_weights":
                result += [(layer, j, None) for j in range(len(rows))]
        return result

    def value(self, position: Position) -> Expr:
        """The weight or bias at this position. A bias that the layer does not have is 0."""
        layer, unit, source = position
        row = self.weights[layer][unit] if source is not None else self.bias(layer) or [0] * (unit + 1)
        return sp.sympify(row[unit if source is None else source])

    @cached_property
    def _symbols(self) -> dict[Position, Expr]:
        return {position: sp.Dummy() for position in self.positions}

    def _at_mean(self, expr: Expr) -> Expr:
        return expr.xreplace({symbol: self.value(position) for position, symbol in self._symbols.items()})

    def _logits(self, point: Sequence[Expr], decisive: Sequence[Expr] | None = None) -> Expr:
        """The logits as polynomials in the parameters, each unit on or off as it is at `decisive`."""
        units, probes = list(point), list(decisive or point)
        for layer, rows in enumerate(self.weights):

            def affine(inputs: list[Expr], j: int, layer: int = layer) -> Expr:
                places: list[Position] = [*((layer, j, k) for k in range(len(inputs))), (layer, j, None)]
                weights: list[Expr] = [self._symbols.get(place, self.value(place)) for place in places]
                return sp.Add(*(weight * value for weight, value in zip(weights, [*inputs, 1], strict=True)))

            units = [affine(units, j) for j in range(len(rows))]
            probes = [self._at_mean(affine(probes, j)) for j in range(len(rows))]
            if layer < len(self.weights) - 1:
                units = [unit if probe > 0 else 0 for unit, probe in zip(units, probes, strict=True)]
                probes = [sp.Max(probe, 0) for probe in probes]
        return sp.Matrix(units)

    def logits(self, point: Sequence[Expr]) -> Expr:
        return self._at_mean(self._logits(point))

    def jacobian(self, point: Sequence[Expr]) -> Expr:
        return self._at_mean(self._logits(point).jacobian(list(self._symbols.values())))

    def shares(self, point: Sequence[Expr]) -> list[Expr]:
        """The network's own class probabilities."""
        logits = self.logits(point)
        if len(logits) == 1:
            return [logistic(-logits[0]), logistic(logits[0])]
        return [1 / sum(sp.exp(other - own) for other in logits) for own in logits]

    def hessians(self, point: Sequence[Expr]) -> list[Expr]:
        """Each logit's second derivatives in the parameters."""
        return [
            self._at_mean(sp.hessian(logit, list(self._symbols.values()))) for logit in self._logits(point)
        ]

    def _residual_and_curvature(self, point: Sequence[Expr], label: int) -> tuple[Expr, Expr]:
        """The first and second derivatives of one datum's loss in the logits."""
        logits = self.logits(point)
        if len(logits) == 1:
            one, zero = logistic(logits[0]), logistic(-logits[0])
            return sp.Matrix([-zero if label else one]), sp.Matrix([one * zero])
        shares = sp.Matrix(self.shares(point))
        return shares - sp.eye(len(logits))[:, label], sp.diag(*shares) - shares * shares.T

    def _data(self) -> Iterator[tuple[int, Sequence[Expr], Expr, Expr]]:
        """For each distinct datum: how often it occurs, its input, and its loss's two derivatives."""
        for (point, label), count in Counter((tuple(point), label) for point, label in self.data).items():
            yield count, point, *self._residual_and_curvature(point, label)

    @cached_property
    def loss_gradient(self) -> Expr:
        """The regularised loss's gradient in the posterior's parameters. It is 0 at a stationary point."""
        terms = (count * self.jacobian(point).T * residual for count, point, residual, _ in self._data())
        return sum(terms, self.tau * sp.Matrix([self.value(position) for position in self.positions]))

    @cached_property
    def precision(self) -> Expr:
        """The prior precision plus the curvature of the data's loss, as a dense matrix."""
        result = self.tau * sp.eye(len(self.positions))
        for count, point, residual, curvature in self._data():
            result += count * self.jacobian(point).T * curvature * self.jacobian(point)
            if self.curvature == "hessian":
                for weight, hessian in zip(residual, self.hessians(point), strict=True):
                    result += count * weight * hessian
        return result

    @cached_property
    def posterior_covariance(self) -> Expr:
        if self.covariance is not None:
            return sp.Matrix(self.covariance)
        cells = sp.Matrix(*self.precision.shape, lambda i, j: sp.Symbol(f"h{min(i, j)}_{max(i, j)}"))
        inverse = cells.adjugate() / cells.det() if len(cells) > 1 else sp.Matrix([1 / cells[0]])
        return inverse.xreplace(dict(zip(cells, self.precision, strict=True)))

    def outer_map(self) -> tuple[Expr, Expr]:
        """u and J = ∂u/∂θ for the first logit, on the linear region that x lies in."""
        inputs = [sp.Dummy() for _ in self.x]
        u = self._logits(inputs, self.x)[:1, :].jacobian(inputs).T
        return self._at_mean(u), self._at_mean(u.jacobian(list(self._symbols.values())))

    def values(self) -> dict[str, Callable[[], object]]:
        """For each shared symbol, a function that gives its value.

        For the symbols that have an entry for each class, one logit f counts as the two logits (0, f).
        """
        depth, outputs = len(self.weights) - 1, len(self.weights[-1])

        def per_unit(value: Callable[[int, int], object]) -> Callable[[], object]:
            return lambda: [
                [value(layer, j) for j in range(len(rows))] for layer, rows in enumerate(self.weights)
            ]

        def selects(position: Position) -> list[int]:
            return [int(position == each) for each in self.positions]

        def by_class(rows: list[object], zero: object) -> list[object]:
            return [zero, *rows] if outputs == 1 else rows

        def gradients(point: Sequence[Expr]) -> object:
            return by_class(self.jacobian(point).tolist(), [0] * len(self.positions))

        def at_data(value: Callable[[Sequence[Expr]], object]) -> Callable[[], object]:
            return lambda: [value(point) for point, _ in self.data]

        return {
            "n": lambda: len(self.x),
            "m": lambda: len(self.data),
            "P": lambda: len(self.positions),
            "k": lambda: max(outputs, 2),
            "L": lambda: depth,
            "N": lambda: [len(self.x), *map(len, self.weights)],
            "W": lambda: self.weights,
            "b": per_unit(lambda layer, j: self.value((layer, j, None))),
            "leak": per_unit(lambda layer, j: 0),
            "dW": per_unit(
                lambda layer, j: [selects((layer, j, k)) for k in range(len(self.weights[layer][j]))]
            ),
            "db": per_unit(lambda layer, j: selects((layer, j, None))),
            "x": lambda: self.x,
            "X": lambda: [point for point, _ in self.data],
            "y": lambda: [label for _, label in self.data],
            "theta": lambda: [self.value(position) for position in self.positions],
            "a": lambda: [self.value(position) * int(position[0] == depth) for position in self.positions],
            "Sigma": lambda: self.posterior_covariance.tolist(),
            "tau": lambda: self.tau,
            "ell": lambda: self.lengthscale,
            "f": lambda: self.logits(self.x)[0],
            "g": lambda: self.jacobian(self.x).tolist()[0],
            "fk": lambda: by_class(list(self.logits(self.x)), 0),
            "gk": lambda: gradients(self.x),
            "f_data": at_data(lambda point: self.logits(point)[0]),
            "g_data": at_data(lambda point: self.jacobian(point).tolist()[0]),
            "f2_data": at_data(lambda point: self.hessians(point)[0].tolist()),
            "gk_data": at_data(gradients),
            "share": at_data(self.shares),
        }

    def witness(
        self, note: str = "", show: Sequence[Expr] = (), using: Sequence[Claim] = (), **extra: object
    ) -> "NetworkWitness":
        """This network as a witness. `extra` gives further symbols their values, or a function for each."""
        values = _OnDemand({**self.values(), **extra})
        return NetworkWitness(values, note, show, using, network=self, extra=tuple(extra))


@dataclass(frozen=True, eq=False)
class NetworkWitness(Witness):
    """A witness that can be replayed on Torch."""

    _: KW_ONLY
    network: ExactNetwork
    extra: Sequence[str]
    """The names in `values` that the network does not determine, such as δ and ε."""
    wide: ExactNetwork | None = None
    """The network with inactive units added, for the claims about those."""


class _OnDemand(Mapping[str, object]):
    """Values that are computed when first read, so that importing a claim costs no algebra."""

    def __init__(self, sources: Mapping[str, object]) -> None:
        self._sources = dict(sources)

    def __getitem__(self, name: str) -> object:
        source = self._sources[name]
        if callable(source) and not isinstance(source, sp.Basic):
            source = self._sources[name] = source()
        return source

    def __contains__(self, name: object) -> bool:
        return name in self._sources

    def __iter__(self) -> Iterator[str]:
        return iter(self._sources)

    def __len__(self) -> int:
        return len(self._sources)
