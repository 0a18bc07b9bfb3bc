"""What the length-scale does: the scores at multiples of the tuned value."""

from collections.abc import Sequence

import torch
from matplotlib.axes import Axes

from farcheck import metrics
from farcheck.commands.reproduce import figures, scores
from farcheck.commands.reproduce.checkpoints import Record
from farcheck.commands.reproduce.labels import label
from farcheck.commands.reproduce.plan import Plan
from farcheck.commands.reproduce.results import Results
from farcheck.commands.reproduce.tasks import Task
from farcheck.impl.predictors.point import MAP
from farcheck.impl.predictors.tempering.predictor import DynamicTempering
from farcheck.support.plotting import GUIDE

FACTORS = (0.25, 0.5, 0.8, 1, 1.2, 2, 4, 8, 32)


def sweep(record: Record, tuned: DynamicTempering, task: Task, plan: Plan) -> None:
    """Each length-scale costs a pass over the training inputs, so this uses a part of each set."""
    assert tuned.lengthscale is not None
    tempering = DynamicTempering(tuned.laplace, tuned.lengthscale).fit(task.train)
    inputs, labels = task.test.part(slice(plan.probes // 3))
    name, outliers = next(iter(task.outliers.items()))
    plain = metrics.nll(MAP(tuned.model).predict_proba(inputs), labels)
    for factor in FACTORS:
        tempering.lengthscale = factor * tuned.lengthscale
        inside, outside = (tempering.predict_proba(x) for x in (inputs, outliers[: plan.probes // 8]))
        numbers = {
            "nll_excess": metrics.nll(inside, labels) - plain,
            f"auroc_{name}": metrics.auroc(metrics.confidence(inside), metrics.confidence(outside)),
            "far_worst": float(scores.far_confidence(tempering, task, max(1, plan.rays // 10)).max()),
        }
        record.add(f"sweep/{task.name}/{factor:g}", numbers)


def draw(row: Sequence[Axes], results: Results, tasks: Sequence[str]) -> None:
    """Three panels. `tasks` are a data set and, if it has one, its version with classes held out."""
    loss, separation, far = row
    curves = [(loss, tasks[0], "nll_excess", 3), (far, tasks[0], "far_worst", 3)]
    curves += [
        (separation, *rest) for rest in zip(tasks, ("auroc_noise", "auroc_held-out"), (2, 0), strict=False)
    ]
    for axes, task, column, series in curves:
        values = [torch.from_numpy(results.values(f"sweep/{task}/{f:g}", column)) for f in FACTORS]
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
