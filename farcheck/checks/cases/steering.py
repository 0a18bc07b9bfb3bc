"""Strategies that steer cases towards a claim's hypotheses. The hypotheses themselves are still evaluated."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy
from scipy.special import expit

from farcheck.checks.numeric.tolerance import NEAR_KINK
from farcheck.strategies import Case, Network, Posterior, networks

Cases = SearchStrategy[Case]

_GRID = 0.25
"""If all weights are multiples of this, a small network computes without rounding."""
_NEWTON_STEPS = 30
_STEPS = st.sampled_from([1.0, -0.5, 0.0, 2.0])


def having(cases: Cases, **values: SearchStrategy[Any] | Callable[[Case], SearchStrategy[Any]]) -> Cases:
    """Give each case values for further symbols. Each comes from a strategy, or a function that makes one."""

    @st.composite
    def case(draw: DrawFn) -> Case:
        drawn = draw(cases)
        more = {name: draw(each(drawn) if callable(each) else each) for name, each in values.items()}
        return replace(drawn, values={**drawn.values, **more})

    return case()


def parameter_vectors(case: Case) -> SearchStrategy[list[float]]:
    """Vectors with one entry for each parameter of the case's posterior."""
    size = len(case.network.positions((case.posterior or Posterior()).subset_of_weights))
    return st.lists(_STEPS, min_size=size, max_size=size)


def slopes(case: Case) -> list[float]:
    """The logits' slopes far along the ray, which the biases do not affect."""
    values: list[float] = replace(case.network, biases=None).layers(case.x)[-1].tolist()
    return values


def alive(case: Case) -> bool:
    """Whether some logit keeps changing far along the ray."""
    return any(slopes(case))


def clear_of_kinks(case: Case) -> bool:
    """Whether every ReLU is clearly on or clearly off.

    Where rounding decides that, correct code may have another gradient than the reference.
    """
    network = case.network
    rows = [*(row for weight in network.weights for row in weight), *filter(None, network.biases or ())]
    if all(value % _GRID == 0 for row in rows for value in row):
        return True
    for layer, below in enumerate(network.layers([case.x, *case.inputs])[:-2]):
        weight, bias = np.transpose(network.weights[layer]), np.array(network.bias(layer) or 0)
        if (abs(below @ weight + bias) < NEAR_KINK * (abs(below) @ abs(weight) + abs(bias))).any():
            return False
    return True


def mostly(cases: Cases, wanted: Callable[[Case], bool]) -> Cases:
    """Keep to the wanted cases seven times in eight. The rest test the edge of the hypotheses."""
    return st.sampled_from([cases.filter(wanted)] * 7 + [cases]).flatmap(lambda chosen: chosen)


def with_best(cases: Cases, scores: Callable[[Case], Sequence[float]]) -> Cases:
    """Set the symbol `best` to the class with the highest score. Most cases have no tie for it."""
    untied = mostly(cases, lambda case: list(scores(case)).count(max(scores(case))) == 1)
    return having(untied, best=lambda case: st.just(int(np.argmax(scores(case)))))


@st.composite
def at_distance(draw: DrawFn, cases: Cases, lengthscales: Sequence[float]) -> Case:
    """Set the length-scale so that the input is about one of these many length-scales from the data."""
    case = draw(cases.filter(lambda each: each.distance > 0))
    return replace(case, lengthscale=float(f"{case.distance / draw(st.sampled_from(lengthscales)):.3g}"))


@st.composite
def at_datum(draw: DrawFn, cases: Cases) -> Case:
    """Make one of the training inputs the test input."""
    case = draw(cases)
    return replace(case, x=draw(st.sampled_from(case.inputs)))


def with_frozen_bias(cases: Cases) -> Cases:
    """Leave everything but the last layer's weights out of the posterior."""
    return cases.map(lambda case: replace(case, network=replace(case.network, frozen=True)))


@st.composite
def stationary(
    draw: DrawFn, subset: str, min_depth: int = 1, max_depth: int = 2, curvature: str = "ggn"
) -> Case:
    """A chain of single units with equal weights, under the prior that makes the loss stationary there."""
    depth, copies = draw(st.integers(min_depth, max_depth)), draw(st.integers(1, 3))
    weight, datum = (draw(st.sampled_from([1.0, 0.5, 1.5])) for _ in range(2))
    logit = weight ** (depth + 1) * datum
    prior = copies * logit / weight**2 / (1 + math.exp(logit))
    chain = Network([[[weight]]] * (depth + 1))
    return Case(chain, [1.0], [[datum]] * copies, [1] * copies, Posterior(subset, "full", curvature, prior))


def with_stationary_head(cases: Cases) -> Cases:
    """Move the one-logit head to the least point of the regularised loss, by Newton's method."""

    def moved(case: Case) -> Case:
        assert case.posterior is not None
        network, prior = case.network, case.posterior.prior_precision
        features, has_bias = network.layers(case.inputs)[-2], network.bias(-1) is not None
        features = np.pad(features, [(0, 0), (0, int(has_bias))], constant_values=1)
        head = np.zeros(features.shape[1])
        for _ in range(_NEWTON_STEPS):
            ones = expit(features @ head)
            curvature = features.T * (ones * (1 - ones)) @ features + prior * np.eye(len(head))
            head -= np.linalg.solve(curvature, (ones - case.labels) @ features + prior * head)
        weights = [*network.weights[:-1], [head[: network.widths[-2]].tolist()]]
        biases = [*network.biases[:-1], head[-1:].tolist()] if network.biases and has_bias else network.biases
        return replace(case, network=replace(network, weights=weights, biases=biases))

    return cases.map(moved)


def with_neighbour(cases: Cases) -> Cases:
    """Give each case a second input, which mostly has the same active units as x, and a share of it."""

    def nearby(case: Case) -> SearchStrategy[list[float]]:
        steps = st.lists(_STEPS, min_size=len(case.x), max_size=len(case.x))
        return steps.map(lambda step: (np.array(case.x) + np.array(step) / 8).tolist())

    return having(cases, other=nearby, mix=st.sampled_from([0.5, 0.25, 0.875, 1.0]))


@st.composite
def with_units(draw: DrawFn, cases: Cases, before_head: bool = False) -> Case:
    """Add inactive units to the hidden layers, with at least one in the last of them.

    With `before_head`, the units are sometimes given as one number, which adds them just before the head.
    """
    case = draw(cases)
    last, depth = draw(st.integers(1, 2)), len(case.network.weights) - 1
    if before_head and (depth == 0 or draw(st.booleans())):
        return replace(case, units=last)
    return replace(case, units=[*(draw(st.integers(0, 1)) for _ in range(depth - 1)), last])


def new_weights(case: Case) -> SearchStrategy[int]:
    """The index, among the widened network's parameters, of a weight or bias that feeds a new unit."""
    assert isinstance(case.units, Sequence)
    old = case.network.widths
    wide = [width + more for width, more in zip(old, [0, *case.units, 0], strict=True)]
    shape = replace(
        case.network, weights=[np.zeros(size).tolist() for size in zip(wide[1:], wide, strict=False)]
    )
    places = enumerate(shape.positions("all"))
    return st.sampled_from([index for index, (layer, unit, _) in places if unit >= old[layer + 1]])


@st.composite
def widened_as_printed(draw: DrawFn) -> Case:
    """A network with one new unit, widened exactly as the draft prints it.

    The draft's index sets the wrong columns to 0. No implementation does that, so the case holds the result.
    """
    network = draw(networks(features=1, min_depth=1, max_depth=1, biases=False))
    first, (last,) = network.weights
    wide = Network([[*first, [draw(_STEPS)]], [[last[0], *[0.0] * len(last)]]])
    return Case(network, [draw(_STEPS)], wide=wide)
