"""Strategies that steer cases towards a claim's hypotheses. The hypotheses themselves are still evaluated."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

from farcheck.strategies import Case, Network, Posterior, networks

Cases = SearchStrategy[Case]

_GRID = 0.25
"""With weights on this grid, a small network rounds nothing."""
_NEAR_KINK = 1e-4
_STEPS = st.sampled_from([1.0, -0.5, 0.0, 2.0])


def having(cases: Cases, **values: SearchStrategy[Any] | Callable[[Case], SearchStrategy[Any]]) -> Cases:
    """Draw further symbols, each from a strategy or from one that depends on the case."""

    @st.composite
    def case(draw: DrawFn) -> Case:
        drawn = draw(cases)
        more = {name: draw(each(drawn) if callable(each) else each) for name, each in values.items()}
        return replace(drawn, values={**drawn.values, **more})

    return case()


def parameter_vectors(case: Case) -> SearchStrategy[list[float]]:
    size = len(case.network.positions((case.posterior or Posterior()).subset_of_weights))
    return st.lists(_STEPS, min_size=size, max_size=size)


def slopes(case: Case) -> list[float]:
    """The logits' slopes far along the ray, which the biases do not affect."""
    values: list[float] = replace(case.network, biases=None).layers(case.x)[-1].tolist()
    return values


def alive(case: Case) -> bool:
    return any(slopes(case))


def clear_of_kinks(case: Case) -> bool:
    """Whether rounding cannot decide if a unit is on. If it can, code and reference may rightly differ."""
    network = case.network
    rows = [*(row for weight in network.weights for row in weight), *filter(None, network.biases or ())]
    if all(value % _GRID == 0 for row in rows for value in row):
        return True
    for layer, below in enumerate(network.layers([case.x, *case.inputs])[:-2]):
        weight, bias = np.transpose(network.weights[layer]), np.array(network.bias(layer) or 0)
        if (abs(below @ weight + bias) < _NEAR_KINK * (abs(below) @ abs(weight) + abs(bias))).any():
            return False
    return True


def mostly(cases: Cases, wanted: Callable[[Case], bool]) -> Cases:
    """One case in eight may be unwanted, so that the edge of the hypotheses is met too."""
    return st.sampled_from([cases.filter(wanted)] * 7 + [cases]).flatmap(lambda chosen: chosen)


def with_best(cases: Cases, scores: Callable[[Case], Sequence[float]]) -> Cases:
    """`best` is the class with the highest score, mostly without a tie."""
    untied = mostly(cases, lambda case: list(scores(case)).count(max(scores(case))) == 1)
    return having(untied, best=lambda case: st.just(int(np.argmax(scores(case)))))


@st.composite
def at_distance(draw: DrawFn, cases: Cases, lengthscales: Sequence[float]) -> Case:
    """The input lies about this many length-scales from the data, which is where radii end."""
    case = draw(cases.filter(lambda each: each.distance > 0))
    return replace(case, lengthscale=float(f"{case.distance / draw(st.sampled_from(lengthscales)):.3g}"))


@st.composite
def at_datum(draw: DrawFn, cases: Cases) -> Case:
    case = draw(cases)
    return replace(case, x=draw(st.sampled_from(case.inputs)))


def with_frozen_bias(cases: Cases) -> Cases:
    return cases.map(lambda case: replace(case, network=replace(case.network, frozen=True)))


@st.composite
def stationary(draw: DrawFn, subset: str, min_depth: int = 1) -> Case:
    """A chain of single units with equal weights, under the prior that makes the loss stationary there."""
    depth, copies = draw(st.integers(min_depth, 2)), draw(st.integers(1, 3))
    weight, datum = (draw(st.sampled_from([1.0, 0.5, 1.5])) for _ in range(2))
    logit = weight ** (depth + 1) * datum
    prior = copies * logit / weight**2 / (1 + math.exp(logit))
    chain = Network([[[weight]]] * (depth + 1))
    return Case(chain, [1.0], [[datum]] * copies, [1] * copies, Posterior(subset, prior_precision=prior))


@st.composite
def with_units(draw: DrawFn, cases: Cases, before_head: bool = False) -> Case:
    """Inactive units in the hidden layers, at least one in the last, or at times just `before_head`."""
    case = draw(cases)
    last, depth = draw(st.integers(1, 2)), len(case.network.weights) - 1
    if before_head and (depth == 0 or draw(st.booleans())):
        return replace(case, units=last)
    return replace(case, units=[*(draw(st.integers(0, 1)) for _ in range(depth - 1)), last])


def new_weights(case: Case) -> SearchStrategy[int]:
    """The places, among all of the widened network's parameters, of the new units' incoming ones."""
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
    """One new unit, with the columns that the draft's index sets to 0. No implementation offers that."""
    network = draw(networks(features=1, min_depth=1, max_depth=1, biases=False))
    first, (last,) = network.weights
    wide = Network([[*first, [draw(_STEPS)]], [[last[0], *[0.0] * len(last)]]])
    return Case(network, [draw(_STEPS)], wide=wide)
