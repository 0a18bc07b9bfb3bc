"""The draft's methods on the review's toy sets, with the certified radius."""

from dataclasses import replace

from matplotlib.figure import Figure

from farcheck.commands.reproduce.data.tasks import TOYS
from farcheck.commands.reproduce.experiment import Experiment
from farcheck.commands.reproduce.experiments.shared import lengthscales, questions
from farcheck.commands.reproduce.lab import methods
from farcheck.commands.reproduce.lab.workbench import Lab
from farcheck.commands.reproduce.measures import scores
from farcheck.commands.reproduce.pages import figures
from farcheck.commands.reproduce.pages.labels import label
from farcheck.commands.reproduce.results.criteria import Criterion, value
from farcheck.commands.reproduce.results.measurements import Measurements, MeasurementsBySeed

_DRAWN = ("map", "laplace", "inactive", "tempered")
_LABELS = {
    "certified_share": "share of the map certified",
}


def measure(lab: Lab, seed: int) -> Measurements:
    """Score and map each method, and test the certificate's bound at each point of the tempered map."""
    record, sizes = Measurements(), replace(lab.sizes, map_side=2 * lab.sizes.map_side)
    for task in (lab.task(name, seed) for name in TOYS):
        by_name, tempering = methods.lineup(lab, task)
        row, certificate = f"{task.name}/tempered", tempering.certificate(methods.EPS)
        # These maps cover a larger area than the review's, so that the certified radius fits in.
        view = replace(task, half_side=1.05 * (float(task.train.inputs.abs().max()) + certificate.radius))
        for name, tuned in by_name.items():
            scores.add_scores(record, f"{task.name}/{name}", tuned, task, sizes)
            scores.add_map(record, f"{task.name}/{name}", tuned.predictor, view, sizes)
        confidence = record.arrays[f"{row}/confidence"]
        distance = tempering.distance(view.grid(sizes.map_side)).reshape_as(confidence)
        beyond = distance >= certificate.radius
        numbers = {
            "certified_share": float(beyond.double().mean()),
            "violations": float((confidence[beyond] > certificate.bound).sum()),
        }
        record.add(row, numbers, distance=distance)
        lengthscales.sweep(record, tempering, task, sizes)
    return record


def draw(results: MeasurementsBySeed) -> dict[str, Figure]:
    maps, grid = figures.panels(2, 4)
    rows = {f"{task}/{name}": task for task in TOYS for name in _DRAWN}
    figures.confidence_maps(maps, grid, results, rows)
    for task, (*_, axes) in zip(TOYS, grid, strict=True):
        half, distance = (
            float(results.first_arrays[f"{task}/half_side"]),
            results.first_arrays[f"{task}/tempered/distance"],
        )
        radius = results.values(f"{task}/tempered", "radius")[0]
        figures.outline(axes, distance, radius, half, colors="white", linestyles="--", linewidths=1.3)
    note = "Dashed: the certified radius. Beyond it, confidence is at most {} above uniform (1/2, 1/4)."
    maps.supxlabel(note.format(methods.EPS), fontsize=9)
    sweeps, grid = figures.panels(2, 3, width=3)
    for task, row in zip(TOYS, grid, strict=True):
        lengthscales.draw(row, results, [task])
    figures.legend_below(sweeps)
    return {"tempering": maps, "tempering-lengthscale": sweeps}


def _questions(task: str) -> tuple[Criterion, ...]:
    violations = value("points of the map above the bound", f"{task}/tempered", "violations")
    return (
        *questions.about_fit(task),
        questions.detects(task, "noise"),
        Criterion(
            label(task), "Does the map keep the bound beyond the certified radius?", violations, "≤", 0
        ),
        questions.helps(task, "inactive", "laplace", "noise"),
    )


EXPERIMENT = Experiment(
    "The draft's methods on the toy sets",
    measure,
    draw,
    questions=tuple(question for task in TOYS for question in _questions(task)),
    labels=_LABELS,
)
