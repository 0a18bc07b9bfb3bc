"""The audit's figures, as PNG bytes."""

import math
from collections.abc import Mapping

import torch
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from farcheck import metrics
from farcheck.checks.far_confidence import nearest
from farcheck.commands.audit.methods import TITLES, TunedMethods
from farcheck.commands.audit.record import AuditRecord, MethodResult
from farcheck.commands.audit.search.rays import ConfidenceCurves
from farcheck.commands.audit.subject import AuditSubject
from farcheck.support import plotting

_GRID = 140
_MOST_DOTS = 500


def draw(
    record: AuditRecord, curves: ConfidenceCurves, subject: AuditSubject, methods: TunedMethods
) -> dict[str, bytes]:
    """Each figure by its file name. There is a map only if the inputs have two dimensions."""
    with plotting.style():
        figures = {
            "confidence.png": _against_delta(curves, subject.classes),
            "reliability.png": _reliability(record.methods),
        }
        if subject.train.inputs[0].numel() == 2:
            radius = record.certificate.radius if record.certificate else None
            figures["map.png"] = _map(subject, methods, radius)
        return {name: plotting.to_png(figure) for name, figure in figures.items()}


def _against_delta(curves: ConfidenceCurves, classes: int) -> Figure:
    figure = plotting.new_figure(8, 3.3)
    mean, worst = figure.subplots(1, 2, sharey=True)
    for index, (name, spreads) in enumerate(curves.spreads.items()):
        mean.plot(curves.deltas, [s.mean for s in spreads], label=TITLES[name], **plotting.line(index))
        worst.plot(curves.deltas, [s.worst for s in spreads], **plotting.line(index))
    for axes, title in ((mean, "Mean over rays"), (worst, "Highest over rays")):
        label = "Uniform" if axes is mean else None
        axes.axhline(1 / classes, color=plotting.GUIDE, linewidth=0.8, zorder=0, label=label)
        axes.set(title=title, xscale="log", xlabel="δ, in typical lengths of an input", ylim=(0, 1.03))
    mean.set_ylabel("Confidence at δ·x")
    figure.legend(loc="outside lower center", ncols=5)
    return figure


def _reliability(methods: Mapping[str, MethodResult]) -> Figure:
    figure = plotting.new_figure(8, 2.5)
    panels = figure.subplots(1, len(methods), sharex=True, sharey=True)
    for index, (axes, (name, method)) in enumerate(zip(panels, methods.items(), strict=True)):
        bins, total = method.reliability, sum(b.count for b in method.reliability)
        axes.plot([0, 1], [0, 1], color=plotting.GUIDE, linewidth=0.8, zorder=0)
        areas = [6 + 150 * (b.count / total) ** 0.5 for b in bins]
        points = [b.confidence for b in bins], [b.accuracy for b in bins]
        axes.scatter(*points, areas, color=plotting.PALETTE[index], alpha=0.8, linewidths=0, clip_on=False)
        axes.set(title=TITLES[name], xlabel="Confidence", xlim=(0, 1.05), ylim=(-0.04, 1.08), aspect="equal")
    panels[0].set_ylabel("Accuracy")
    return figure


def _map(subject: AuditSubject, methods: TunedMethods, radius: float | None) -> Figure:
    """Each method's confidence over the plane, with the certified `radius` drawn on the tempered one."""
    train = subject.train.inputs
    flat = train.flatten(1).double()
    low, high = flat.amin(dim=0), flat.amax(dim=0)
    span = float((high - low).max()) or 1.0
    margin = min(max(1.3 * (radius or 0), 0.5 * span), 3 * span)
    across, up = (
        torch.linspace(low[at] - margin, high[at] + margin, _GRID, dtype=flat.dtype) for at in (0, 1)
    )
    grid = torch.cartesian_prod(up, across).flip(1).reshape(-1, *train.shape[1:]).to(train.dtype)

    figure = plotting.new_figure(9, 2.7)
    panels: list[Axes] = list(figure.subplots(1, len(TITLES), sharex=True, sharey=True))
    scale = Normalize(1 / subject.classes, 1)
    dots = flat[:: math.ceil(len(flat) / _MOST_DOTS)].T
    # The font has few glyphs beyond Latin, so axes whose columns have other names are numbered instead.
    names = [name[:30] for name in subject.columns if name.isascii() and name.isprintable()]
    first, second = names if len(names) == 2 else ("Input 1", "Input 2")
    for axes, (name, predictor) in zip(panels, methods.by_name().items(), strict=True):
        confidence = metrics.confidence(predictor.predict_proba(grid)).cpu().reshape(_GRID, _GRID)
        image = axes.pcolormesh(across, up, confidence, norm=scale)
        axes.scatter(dots[0], dots[1], 1.5, color="black", linewidths=0)
        axes.set_title(TITLES[name])
        axes.set_xlabel(first, parse_math=False)
    panels[0].set_ylabel(second, parse_math=False)
    distances = nearest(grid, train)[0].reshape(_GRID, _GRID)
    if radius and distances.min() < radius < distances.max():
        panels[-1].contour(across, up, distances, [radius], colors="white", linestyles="--", linewidths=1)
    figure.colorbar(image, ax=panels, label="Confidence")
    return figure
