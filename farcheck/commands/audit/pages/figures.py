"""The audit's figures, as PNG bytes."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import torch
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator
from torch import Tensor

from farcheck import metrics
from farcheck.checks.far_confidence import FarField
from farcheck.commands.audit.methods import TITLES, TunedMethods
from farcheck.commands.audit.outliers.scores import SCORE_TITLES
from farcheck.commands.audit.pages.headline import UNITS
from farcheck.commands.audit.record import AuditRecord, MethodResult
from farcheck.commands.audit.search.curves import ConfidenceCurves
from farcheck.support import plotting

_GRID = 140
_MOST_DOTS = 500
# The confidences that may label an axis of log-odds, with their log-odds.
_CONFIDENCE_TICKS = {
    **{f"{p:g}": math.log(p / (1 - p)) for p in (0.01, 0.1, 0.5, 0.9, 0.999)},
    **{f"$1 - 10^{{-{digits}}}$": digits * math.log(10) for digits in (10, 100, 1000, 10**4, 10**5, 10**6)},
}


@dataclass(frozen=True)
class Plotted:
    """What the figures show besides the record: two kinds of curve, and every input's outlier scores."""

    leaving: ConfidenceCurves
    along_rays: ConfidenceCurves
    inside: Mapping[str, Tensor]
    outside: Mapping[str, Mapping[str, Tensor]]


def draw(record: AuditRecord, plotted: Plotted, field: FarField, methods: TunedMethods) -> dict[str, bytes]:
    """Each figure by its file name. There is a map only if the inputs have two dimensions."""
    with plotting.style():
        figures = {
            "confidence.png": _away_from_the_data(record, plotted),
            "lengthscale.png": _trade_off(record),
            "reliability.png": _reliability(record.methods),
        }
        if record.outliers:
            figures["outliers.png"] = _outlier_scores(record, plotted)
        if field.train[0].numel() == 2:
            figures["map.png"] = _map(record, field, methods)
        return {name: plotting.to_png(figure) for name, figure in figures.items()}


def _labels(names: Iterable[str], kind: str) -> list[str]:
    """The user's names for a figure. The font has few glyphs beyond Latin, so other names are numbered."""
    return [
        name[:30].replace("$", r"\$")
        if name.isprintable() and max(name, default="") < "ɐ"
        else f"{kind} {at + 1}"
        for at, name in enumerate(names)
    ]


def _away_from_the_data(record: AuditRecord, plotted: Plotted) -> Figure:
    figure = plotting.new_figure(9, 3.7)
    near, far = figure.subplots(1, 2)
    radius = record.certificate.radius if record.certificate else None
    _curves(near, plotted.leaving, record.setting.classes)
    _curves(far, plotted.along_rays, record.setting.classes)
    unit = UNITS[record.setting.scales]
    label = "Median distance to the training inputs" + (f", in{unit}" if unit else "")
    near.set(title="Leaving the data", xlabel=label, ylabel="Confidence")
    far.set(title="Along rays δ·x", xlabel="δ, in typical lengths of an input", xscale="log")
    if radius:
        near.axvline(radius, color="black", linestyle="--", linewidth=0.8, label="Certified radius")
    figure.legend(*near.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure


def _curves(axes: Axes, curves: ConfidenceCurves, classes: int) -> None:
    """Draw each method's curve. The axis is of log-odds, which tell confidences near 1 apart."""
    uniform, places = -math.log(classes - 1), curves.places
    levels = torch.tensor([0.1, 0.5, 0.9], dtype=torch.float64)
    for index, (name, log_odds) in enumerate(curves.log_odds.items()):
        low, median, high = (log_odds - uniform).quantile(levels, dim=1)
        axes.fill_between(places, low, high, color=plotting.PALETTE[index], alpha=0.12, linewidth=0)
        axes.plot(places, median, label=TITLES[name], **plotting.line(index))
    axes.set_yscale("asinh", linear_width=4)
    top = max(axes.get_ylim()[1], 3 - uniform)
    ticks, height = {"uniform": 0.0}, math.asinh(top / 4)
    for label, log_odds_at in _CONFIDENCE_TICKS.items():
        place = log_odds_at - uniform
        if place < top and math.asinh(place / 4) - math.asinh(max(ticks.values()) / 4) > height / 14:
            ticks[label] = place
    axes.set_yticks(list(ticks.values()), list(ticks))
    axes.yaxis.set_minor_locator(NullLocator())
    axes.set_ylim(-4 * math.sinh(height / 30), top)


def _outlier_scores(record: AuditRecord, plotted: Plotted) -> Figure:
    """A panel for each score, with a box for the held-out inputs and one for each set of outliers."""
    names = ["Held-out inputs", *_labels(plotted.outside, "Set")]
    figure = plotting.new_figure(9, 4 * (0.75 + 0.2 * len(names)))
    panels = figure.subplots(4, 2, sharey=True).T.flatten()
    for axes, (score, title) in zip(panels, SCORE_TITLES.items(), strict=True):
        # The distances are scores with their signs changed, and are drawn as they are.
        is_distance = score not in (*TITLES, "energy")
        sets = [
            (-each[score] if is_distance else each[score])
            for each in (plotted.inside, *plotted.outside.values())
        ]
        boxes = axes.boxplot(
            sets,
            orientation="horizontal",
            whis=(5, 95),
            showfliers=False,
            widths=0.6,
            patch_artist=True,
            medianprops={"color": "black"},
        )
        for index, box in enumerate(boxes["boxes"]):
            box.set(facecolor=_set_colour(index - 1) if index else "#CCCCCC", linewidth=0.6)
        if score == "distance" and record.certificate:
            axes.axvline(record.certificate.radius, color="black", linestyle="--", linewidth=0.8)
            title += " (dashed: certified radius)"
        low, high = axes.get_xlim()
        threshold = float(sets[0].quantile(0.95 if is_distance else 0.05))
        if max(-low, high) > 50 * (usual := float(sets[0].abs().median())) > 0:
            axes.set_xscale("symlog", linthresh=10 ** math.ceil(math.log10(usual)))
            axes.autoscale_view()
            low, high = axes.get_xlim()
        axes.axvspan(threshold, high if is_distance else low, color=plotting.GUIDE, alpha=0.1, linewidth=0)
        axes.axvline(threshold, color="black", linestyle=":", linewidth=0.8)
        axes.set(title=f"{title}: log-odds of the confidence" if score in TITLES else title, xlim=(low, high))
    panels[0].set_yticks(range(1, len(names) + 1), names)
    panels[0].invert_yaxis()
    return figure


def _set_colour(index: int) -> str:
    """The colour of a set of outliers. The palette's first four colours stand for the methods."""
    return plotting.PALETTE[(4 + index) % len(plotting.PALETTE)]


def _trade_off(record: AuditRecord) -> Figure:
    points, names = record.lengthscales, list(record.outliers)
    lengthscales = [point.lengthscale for point in points]
    figure = plotting.new_figure(9 if names else 5.5, 3.2)
    panels: list[Axes] = list(figure.subplots(1, 2 if names else 1, squeeze=False)[0])
    panels[0].plot(lengthscales, [point.nll for point in points], marker="o", color=plotting.PALETTE[3])
    panels[0].axhline(record.methods["map"].nll, color=plotting.GUIDE, linestyle=":", label="Plain network")
    panels[0].set(title="What it costs", ylabel="Held-out NLL")
    if min(point.nll for point in points) > 0:
        panels[0].set_yscale("log")
        panels[0].yaxis.set(
            major_locator=LogLocator(subs=(1, 2, 5)), major_formatter="{x:g}", minor_locator=NullLocator()
        )
    for index, (name, label) in enumerate(zip(names, _labels(names, "Set"), strict=True)):
        colour, marker = _set_colour(index), plotting.MARKERS[index % len(plotting.MARKERS)]
        aurocs = [point.auroc[name] for point in points]
        panels[1].plot(lengthscales, aurocs, marker=marker, color=colour, label=f" {label}")
        panels[1].axhline(record.outliers[name].scores["map"].auroc, color=colour, linestyle=":")
        panels[1].set(title="What it detects", ylabel="AUROC")
    saved = next(point.lengthscale for point in points if point.factor == 1)
    for axes in panels:
        axes.axvline(
            saved, color="black", linewidth=0.8, label="Saved predictor" if axes is panels[0] else None
        )
        axes.set(xscale="log", xlabel="Length-scale")
        axes.set_xticks(
            lengthscales, [f"{value:.2g}" if value < 10 else f"{value:.0f}" for value in lengthscales]
        )
        axes.xaxis.set_minor_locator(NullLocator())
    figure.legend(loc="outside lower center", ncols=4)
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


def _map(record: AuditRecord, field: FarField, methods: TunedMethods) -> Figure:
    """Each method's confidence over the plane, with the certified radius drawn on the tempered one."""
    radius = record.certificate.radius if record.certificate else None
    flat = field.in_units(field.train)
    low, high = flat.amin(dim=0), flat.amax(dim=0)
    span = float((high - low).max()) or 1.0
    margin = min(max(1.3 * (radius or 0), 0.5 * span), 3 * span)
    across, up = (
        torch.linspace(low[at] - margin, high[at] + margin, _GRID, dtype=flat.dtype) for at in (0, 1)
    )
    grid = field.from_units(torch.cartesian_prod(up, across).flip(1))
    across, up = field.from_units(torch.stack([across, up], 1)).flatten(1).T

    figure = plotting.new_figure(9, 2.7)
    panels: list[Axes] = list(figure.subplots(1, len(TITLES), sharex=True, sharey=True))
    scale = Normalize(1 / record.setting.classes, 1)
    dots = field.train.flatten(1)[:: math.ceil(len(flat) / _MOST_DOTS)].T
    first, second = _labels(record.setting.columns or ["Input 1", "Input 2"], "Input")
    for axes, (name, predictor) in zip(panels, methods.by_name().items(), strict=True):
        confidence = metrics.confidence(predictor.predict_proba(grid)).cpu().reshape(_GRID, _GRID)
        image = axes.pcolormesh(across, up, confidence, norm=scale)
        axes.scatter(dots[0], dots[1], 1.5, color="black", linewidths=0)
        axes.set_title(TITLES[name])
        axes.set_xlabel(first)
    panels[0].set_ylabel(second)
    distances = field.nearest(grid)[0].reshape(_GRID, _GRID)
    if radius and distances.min() < radius < distances.max():
        panels[-1].contour(across, up, distances, [radius], colors="white", linestyles="--", linewidths=1)
    figure.colorbar(image, ax=panels, label="Confidence")
    return figure
