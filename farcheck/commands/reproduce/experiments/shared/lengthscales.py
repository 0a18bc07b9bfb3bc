"""What the length-scale does: the scores at multiples of the tuned value."""

from collections.abc import Sequence

import torch
from matplotlib.axes import Axes

from farcheck import metrics
from farcheck.commands.reproduce.data.tasks import LearningTask
from farcheck.commands.reproduce.measures import scores
from farcheck.commands.reproduce.pages import figures
from farcheck.commands.reproduce.pages.labels import label
from farcheck.commands.reproduce.results.measurements import Measurements, MeasurementsBySeed
from farcheck.commands.reproduce.sizes import RunSizes
from farcheck.impl.predictors.point import MAP
from farcheck.impl.predictors.tempering.predictor import DynamicTempering
from farcheck.support.plotting import GUIDE

FACTORS = (0.25, 0.5, 0.8, 1, 1.2, 2, 4, 8, 32)


def sweep(record: Measurements, tuned: DynamicTempering, task: LearningTask, sizes: RunSizes) -> None:
    """Add the scores at each of `FACTORS` times the tuned length-scale.

    Each length-scale costs a pass over the training inputs, so only a part of each set is used.
    """
    assert tuned.lengthscale is not None
    tempering = DynamicTempering(tuned.laplace, tuned.lengthscale).fit(task.train)
    inputs, labels = task.test.part(slice(sizes.probes // 3))
    name, outliers = next(iter(task.outliers.items()))
    plain = metrics.nll(MAP(tuned.model).predict_proba(inputs), labels)
    for factor in FACTORS:
        tempering.lengthscale = factor * tuned.lengthscale
        inside, outside = (tempering.predict_proba(x) for x in (inputs, outliers[: sizes.probes // 8]))
        numbers = {
            "nll_excess": metrics.nll(inside, labels) - plain,
            f"auroc_{name}": metrics.auroc(metrics.confidence(inside), metrics.confidence(outside)),
            "far_worst": float(scores.far_confidence(tempering, task, max(1, sizes.rays // 10)).max()),
        }
        record.add(f"sweep/{task.name}/{factor:g}", numbers)


def draw(row: Sequence[Axes], results: MeasurementsBySeed, tasks: Sequence[str]) -> None:
    """Plot the NLL, the AUROC and the far confidence against the length-scale, on the three axes of `row`.

    `tasks` names a data set and, if it has one, its version with classes held out.
    """
    loss, separation, far = row
    curves = [(loss, tasks[0], "nll_excess", 3), (far, tasks[0], "far_worst", 3)]
    curves += [
        (separation, *rest) for rest in zip(tasks, ("auroc_noise", "auroc_held-out"), (2, 0), strict=False)
    ]
    for axes, task, column, series in curves:
        values = [torch.from_numpy(results.values(f"sweep/{task}/{f:g}", column)) for f in FACTORS]
        # Matplotlib leaves a name that starts with an underscore out of the legend.
        name = label(column) if axes is separation else "_"
        figures.band(axes, FACTORS, torch.stack(values, dim=1), series, name)
    loss.axhline(0, color=GUIDE, linewidth=0.6)
    loss.set_ylabel("test NLL less MAP's")
    separation.set(ylabel="AUROC", ylim=(-0.03, 1.03))
    far.set(ylabel="worst far confidence", ylim=(-0.03, 1.03))
    for axes in row:
        axes.axvline(1, color=GUIDE, linestyle=":", linewidth=1, label="tuned ℓ")
        axes.set(xscale="log", xlabel="ℓ over the tuned ℓ", title=label(tasks[0]))
        axes.set_xticks([0.25, 1, 4, 16], ["1/4", "1", "4", "16"])
        axes.set_xticks([], minor=True)
