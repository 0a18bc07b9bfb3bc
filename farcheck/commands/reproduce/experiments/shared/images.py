"""The draft's methods on a set of images, against noise, scaled inputs and held-out classes."""

from functools import partial

import torch
from matplotlib.figure import Figure

from farcheck import metrics
from farcheck.commands.reproduce.data import tasks
from farcheck.commands.reproduce.data.fashion_files import CLASSES
from farcheck.commands.reproduce.experiment import Experiment
from farcheck.commands.reproduce.experiments.shared import lengthscales, questions
from farcheck.commands.reproduce.lab import methods
from farcheck.commands.reproduce.lab.workbench import Lab
from farcheck.commands.reproduce.measures import scores
from farcheck.commands.reproduce.pages import figures
from farcheck.commands.reproduce.pages.labels import label
from farcheck.commands.reproduce.results.measurements import Measurements, MeasurementsBySeed
from farcheck.support.plotting import GUIDE, new_figure

# The factors by which test images are multiplied, to show the confidence as they leave the data.
_SCALES = (1, 1.25, 1.5, 2, 3, 5, 10, 30, 100)


def _measure(name: str, lab: Lab, seed: int) -> Measurements:
    """Score each method on the whole data set, and again with two classes held out as outliers."""
    record, sizes, whole = Measurements(), lab.sizes, lab.task(name, seed)
    for task in (whole, tasks.hold_out(whole, sizes.probes)):
        by_name, tempering = methods.lineup(lab, task)
        for method, tuned in by_name.items():
            scores.add_scores(record, f"{task.name}/{method}", tuned, task, sizes)
            if task is whole:
                starts = task.test.inputs[: sizes.rays]
                along = [
                    metrics.confidence(tuned.predictor.predict_proba(s * starts)).mean() for s in _SCALES
                ]
                record.add(f"{name}/{method}", {}, along=torch.stack(along))
        lengthscales.sweep(record, tempering, task, sizes)
    far = task.field.is_far(task.outliers["held-out"][: sizes.probes // 3])
    record.add(f"{task.name}/tempered", {"beyond_reach": float(far.double().mean())})
    return record


def _draw(name: str, results: MeasurementsBySeed) -> dict[str, Figure]:
    rays = new_figure(6.4, 3.4)
    axes = rays.subplots()
    for row, series in zip(results.rows(f"{name}/"), (0, 1, 2, 4, 3), strict=True):
        figures.band(axes, _SCALES, results.stacked(f"{row}/along"), series, label(row.split("/")[1]))
    # The curve of temperature scaling nearly hides that of MAP, so MAP gets larger markers.
    axes.lines[0].set_markersize(8)
    axes.axhline(1 / CLASSES, color=GUIDE, linewidth=0.8, label="uniform", zorder=0)
    axes.set(xscale="log", xlabel="factor δ on the test images", ylabel="mean confidence", ylim=(0, 1.03))
    axes.set_title(label(name))
    figures.plain_ticks(axes.xaxis)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    sweeps, (panels,) = figures.panels(1, 3, width=3)
    lengthscales.draw(panels, results, [name, f"{name}-held-out"])
    figures.legend_below(sweeps)
    return {f"{name}-scaling": rays, f"{name}-lengthscale": sweeps}


def on_images(name: str) -> Experiment:
    """The experiment on the data set `name`."""
    return Experiment(
        f"The draft's methods on {label(name)}",
        partial(_measure, name),
        partial(_draw, name),
        questions=(
            *questions.about_fit(name),
            questions.detects(name, "noise"),
            questions.detects(name, "scaled"),
            questions.helps(name, "tempered", "map", "held-out"),
            *(questions.helps(name, "inactive", "laplace", kind) for kind in ("noise", "scaled", "held-out")),
        ),
    )
