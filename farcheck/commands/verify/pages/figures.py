"""Plots of a claim's witness. The curves are Torch's; the radii and bounds come from the claim."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from matplotlib.axes import Axes
from torch import Tensor

import farcheck as fc
from farcheck import strategies
from farcheck.impl.predictors.base import Predictor
from farcheck.proof.syntax.claim import Claim
from farcheck.proof.syntax.from_sympy import convert
from farcheck.proof.syntax.operators import Expr
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.tactics.points.certify import counterexample
from farcheck.proof.tactics.results import Point
from farcheck.reporting.markdown.points import as_float
from farcheck.support import plotting
from farcheck.support.plotting import GUIDE, PALETTE, line
from farcheck.theorems.dpt import theorem1
from farcheck.theorems.language import sigmoid, sqrt
from farcheck.theorems.laplace.bound import REPAIRED_LOGIT
from farcheck.theorems.witnesses.exact import NetworkWitness

_NETWORK, _LAPLACE, _TEMPERED = line(0), line(2), line(3)


def draw(claim: Claim) -> bytes:
    """The PNG file for one of the claims in `CAPTIONS`."""
    [witness] = claim.witnesses
    assert isinstance(witness, NetworkWitness)
    with plotting.style():
        figure = plotting.new_figure(6.4, 3.1)
        axes = figure.subplots()
        _PLOTS[claim.id](axes, _TorchWitness(claim, witness))
        return plotting.to_png(figure)


@dataclass(frozen=True)
class _TorchWitness:
    """A claim's exact witness, rebuilt with floating-point tensors and Torch predictors."""

    claim: Claim
    witness: NetworkWitness

    def given(self, name: str) -> float:
        return as_float(self.witness.values[name])

    def tensor(self, name: str) -> Tensor:
        return torch.tensor(_rounded(self.witness.values[name]), dtype=torch.float64)

    @cached_property
    def _point(self) -> Point:
        point = counterexample(statement_of(self.claim), self.witness)
        assert point is not None
        return point

    def exact(self, quantity: Expr) -> float:
        """The checker's value for a side of the goal, or for a quantity that the witness shows."""
        return self._point.values[convert(quantity)]

    @cached_property
    def laplace(self) -> fc.Laplace:
        network = self.witness.network
        model = strategies.Network(_rounded(network.weights), _rounded(network.biases or ())).model()
        return fc.Laplace.from_covariance(model, self.tensor("Sigma"), subset_of_weights=network.subset)

    @cached_property
    def tempered(self) -> fc.DynamicTempering:
        return fc.DynamicTempering(self.laplace, self.given("ell")).fit(
            (self.tensor("X"), self.tensor("y").long())
        )


def _rounded(value: Expr) -> Any:
    return [_rounded(each) for each in value] if isinstance(value, list | tuple) else as_float(value)


def _confidence(predictor: Predictor, inputs: Tensor) -> Tensor:
    return predictor.predict_proba(inputs).amax(1)


def _spaced(start: float, end: float, count: int = 400) -> Tensor:
    return torch.linspace(start, end, count, dtype=torch.float64)


def _level(axes: Axes, height: float, label: str, colour: str = GUIDE, start: float = 0.01) -> None:
    """Draw a labelled horizontal line. The label begins at the fraction `start` of the plot's width."""
    axes.axhline(height, color=colour, linewidth=1)
    axes.text(start, height, label, color=colour, va="bottom", transform=axes.get_yaxis_transform())


def _radius(axes: Axes, radius: float, name: str, colour: str) -> None:
    """Draw a labelled vertical line."""
    axes.axvline(radius, color=colour, linewidth=1)
    label = f" {name}\n radius {radius:.2f}"
    axes.text(radius, 0.99, label, color=colour, va="top", transform=axes.get_xaxis_transform())


def _theorem1(axes: Axes, source: _TorchWitness) -> None:
    distance, printed = source.exact(theorem1.d), source.exact(theorem1.PRINTED_RADIUS)
    repaired = source.exact(sqrt(theorem1.REPAIRED_SQUARED_RADIUS))
    confidence, promised = map(source.exact, source.claim.goal.args)
    ray = _spaced(1, 5)[:, None] * source.tensor("x")
    along, found = source.tempered.distance(ray), _confidence(source.tempered, ray)
    axes.plot(along, found, **_TEMPERED)
    broken = ((along >= printed) & (found > promised)).tolist()
    axes.fill_between(along, promised, found, where=broken, color=PALETTE[0], alpha=0.25, linewidth=0)
    axes.plot(distance, confidence, "ko")
    axes.annotate("witness", (distance, confidence), (3, 4), textcoords="offset points")
    _level(axes, promised, "½ + ε", start=0.93)
    _radius(axes, printed, "printed", PALETTE[0])
    _radius(axes, repaired, "repaired", PALETTE[2])
    axes.set(
        xlabel="Distance from the training input",
        ylabel="Tempered confidence",
        xlim=(0, 4),
        ylim=(0.49, 0.76),
    )


def _near_data(axes: Axes, source: _TorchWitness) -> None:
    inputs, datum = _spaced(0, 5)[:, None], source.tensor("x")
    curves = {"Network": fc.MAP(source.laplace.model), "Tempered": source.tempered, "Laplace": source.laplace}
    for (label, predictor), style in zip(curves.items(), [_NETWORK, _TEMPERED, _LAPLACE], strict=True):
        axes.plot(inputs, _confidence(predictor, inputs), label=label, **style)
        axes.plot(datum, _confidence(predictor, datum[None]), "o", color=style["color"])
    axes.axvline(datum.item(), color=GUIDE, linewidth=1)
    axes.text(datum.item(), 0.5, " training input", color=GUIDE)
    axes.set(xlabel="Input x", ylabel="Confidence", xlim=(0, 5))
    axes.legend(loc="upper right", bbox_to_anchor=(1, 0.93))


def _laplace_bound(axes: Axes, source: _TorchWitness) -> None:
    repaired, printed = source.exact(sigmoid(REPAIRED_LOGIT)), source.exact(source.claim.goal.rhs)
    scales = 10 ** _spaced(0, 3)
    axes.semilogx(scales, _confidence(source.laplace, scales[:, None] * source.tensor("x")), **_TEMPERED)
    _level(axes, printed, f"printed bound {printed:.4f}", PALETTE[0])
    _level(axes, repaired, f"repaired bound {repaired:.4f}", PALETTE[2])
    axes.set(xlabel="Scale δ of the input", ylabel="Laplace confidence", xlim=(1, 1000), ylim=(0.55, 0.79))


def _certificate(axes: Axes, source: _TorchWitness) -> None:
    certificate = source.tempered.certificate(source.given("eps"))
    reach, data = 1.5 * certificate.radius, source.tensor("X")
    sides = (
        _spaced(low - reach, high + reach, 130) for low, high in zip(data.amin(0), data.amax(0), strict=True)
    )
    grid, distances = torch.cartesian_prod(*sides), _spaced(0, reach)
    found = _confidence(source.tempered, grid)
    axes.scatter(source.tempered.distance(grid), found, 3, _TEMPERED["color"], linewidths=0, label="Inputs")
    axes.plot(distances, certificate.confidence_bound(distances), label="Bound", **_LAPLACE)
    _level(axes, certificate.bound, "½ + ε", start=0.93)
    _radius(axes, certificate.radius, "certified", PALETTE[2])
    axes.set(xlabel="Distance from the nearest training input", ylabel="Tempered confidence", xlim=(0, reach))
    axes.legend(loc="center right", markerscale=3)


_PLOTS = {
    "dpt.theorem1": _theorem1,
    "dpt.near-data": _near_data,
    "laplace.bound": _laplace_bound,
    "far.radius": _certificate,
}
