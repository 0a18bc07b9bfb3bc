"""The drawing that the experiments share. Call it inside `farcheck.support.plotting.style()`."""

from collections.abc import Iterable, Sequence
from string import ascii_lowercase
from typing import Any

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter
from torch import Tensor

from farcheck.commands.reproduce.pages.labels import label
from farcheck.commands.reproduce.results.measurements import MeasurementsBySeed
from farcheck.support.plotting import MARKERS, line, new_figure

_PANEL_INCHES = 2.5


def panels(
    rows: int, columns: int, *, width: float = _PANEL_INCHES, shared: bool = False
) -> tuple[Figure, list[list[Axes]]]:
    """A figure and its axes, row by row. `width` is a panel's, in inches. `shared` axes have one range."""
    figure = new_figure(width * columns + 0.8, (_PANEL_INCHES + 0.1) * rows + 0.55)
    grid = figure.subplots(rows, columns, squeeze=False, sharex=shared, sharey=shared)
    return figure, grid.tolist()


def confidence_maps(
    figure: Figure, grid: Sequence[Sequence[Axes]], results: MeasurementsBySeed, tasks: dict[str, str]
) -> None:
    """Fill `grid` with the first seed's confidence maps. `tasks` gives each row to draw, and its data set.

    The figure has one colour scale, from the uniform confidence of the task with most classes up to 1.
    """
    arrays = results.first_arrays
    most = max(int(arrays[f"{task}/labels"].max()) + 1 for task in tasks.values())
    for letter, axes, key in zip(ascii_lowercase, (a for row in grid for a in row), tasks, strict=False):
        inputs, labels, side = (arrays[f"{tasks[key]}/{name}"] for name in ("inputs", "labels", "half_side"))
        half, classes = float(side), int(labels.max()) + 1
        confidence = arrays[f"{key}/confidence"]
        edge = half * (1 + 1 / (len(confidence) - 1))
        image = axes.imshow(
            confidence.numpy(),
            origin="lower",
            extent=(-edge, edge, -edge, edge),
            vmin=1 / most,
            vmax=1,
            interpolation="bilinear",
        )
        for index in range(classes):
            x, y = inputs[labels == index][:30].T
            face, rim = ("white", "black") if index % 2 else ("black", "white")
            axes.scatter(x, y, s=6, marker=MARKERS[index], c=face, edgecolors=rim, linewidths=0.3)
        if f"{key}/margins" in arrays:
            for margin in arrays[f"{key}/margins"].unbind(-1):
                outline(axes, margin, 0, half, colors="black", linewidths=0.4)
        axes.set(xlabel="$x_1$", ylabel="$x_2$", xlim=(-half, half), ylim=(-half, half))
        group, method = key.split("/", 1)
        axes.set_title(f"({letter}) {label(group)}\n{label(method)}", fontsize=9)
        if len(set(tasks.values())) == 1:
            axes.label_outer()
    figure.colorbar(image, ax=np.array(grid), label="confidence", shrink=0.9, pad=0.015)


def outline(axes: Axes, heights: Tensor, level: float, half_side: float, **look: Any) -> None:
    """Draw the line on which a map's `heights` cross `level`, if they do. `look` goes to `Axes.contour`."""
    if heights.min() < level < heights.max():
        axis = np.linspace(-half_side, half_side, len(heights))
        axes.contour(axis, axis, heights.numpy(), [level], **look)


def band(axes: Axes, x: Iterable[float], by_seed: Tensor, series: int, name: str) -> None:
    """Plot the median over the seeds, in a band from the lowest to the highest value.

    `by_seed` has a row for each seed. `series` picks the colour and the marker, and `name` is for the legend.
    """
    places, values = list(x), by_seed.double()
    look = line(series)
    axes.plot(places, torch.quantile(values, 0.5, dim=0), marker=MARKERS[series], label=name, **look)
    axes.fill_between(places, values.amin(dim=0), values.amax(dim=0), color=look["color"], alpha=0.18, lw=0)


def legend_below(figure: Figure) -> None:
    """Put one legend below all the panels, with each name only once."""
    entries = {
        name: handle
        for axes in figure.axes
        for handle, name in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=min(len(entries), 5))


def plain_ticks(axis: Axis) -> None:
    """Label a logarithmic axis with ordinary numbers."""
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())
