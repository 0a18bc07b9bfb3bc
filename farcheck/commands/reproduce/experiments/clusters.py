"""The review's Figure 2: four Gaussian clusters."""

from matplotlib.figure import Figure

from farcheck.commands.reproduce.experiment import Experiment
from farcheck.commands.reproduce.lab import methods
from farcheck.commands.reproduce.lab.workbench import Lab
from farcheck.commands.reproduce.measures import scores
from farcheck.commands.reproduce.pages import figures
from farcheck.commands.reproduce.results.criteria import Criterion, difference, ratio, value
from farcheck.commands.reproduce.results.measurements import Measurements, MeasurementsBySeed

# The Laplace panels of the figure, as (activation, subset of the weights, link).
_PANELS = (
    ("relu", "last_layer", "probit"),
    ("relu", "last_layer", "mc"),
    ("relu", "all", "probit"),
    ("relu", "all", "mc"),
    ("tanh", "last_layer", "mc"),
    ("tanh", "all", "mc"),
)
# Section 4.2 can also be read as tuning the prior on the validation loss alone, so both are run.
# The rows of that second reading start with this.
_SECOND_READING = "val-prior/"
# A peak of confidence counts as an island if its `island_height` is at least this.
_ISLAND = 0.1
_LABELS = {
    "val-prior": "validation-only prior",
    "class_gap": "gap between classes",
}


def measure(lab: Lab, seed: int) -> Measurements:
    """Score and map the two baselines, and each Laplace panel under both readings of the tuning."""
    record, task, sizes = Measurements(), lab.task("clusters", seed), lab.sizes
    for name, plain in methods.baselines(lab.network(task), task).items():
        scores.add_scores(record, f"relu/{name}", plain, task, sizes)
        scores.add_map(record, f"relu/{name}", plain.predictor, task, sizes)
    for activation, subset, link in _PANELS:
        laplace = methods.untuned_laplace(lab.network(task, activation), task, sizes, subset, link)
        for prefix, method in (("", "ood"), (_SECOND_READING, "gridsearch")):
            row = f"{prefix}{activation}/{subset}/{link}"
            scores.add_scores(record, row, methods.tune_prior(laplace, task, sizes, method), task, sizes)
            scores.add_map(record, row, laplace, task, sizes)
    return record


def draw(results: MeasurementsBySeed) -> dict[str, Figure]:
    figure, grid = figures.panels(2, 4, shared=True)
    rows = [*results.rows("relu"), *results.rows("tanh")]
    figures.confidence_maps(figure, grid, results, dict.fromkeys(rows, "clusters"))
    return {"clusters": figure}


def _about_laplace(prefix: str) -> tuple[Criterion, ...]:
    """The review's statements about Laplace, tested on the rows that start with `prefix`."""
    last, full, closed, tanh = (
        prefix + row
        for row in ("relu/last_layer/mc", "relu/all/mc", "relu/last_layer/probit", "tanh/last_layer/mc")
    )

    def mitigates(name: str, row: str) -> Criterion:
        drop = difference("drop in off-data confidence from MAP", "relu/map", row, "confidence_noise")
        return Criterion("§4.2", f"{name} Laplace clearly reduces overconfidence", drop, "≥", 0.1)

    def beats(text: str, better: str, worse: str) -> Criterion:
        return Criterion(
            "§4.2", text, difference("lead in the objective", worse, better, "objective"), ">", 0
        )

    islands = value("island height", last, "island_height")
    gap = difference("gap between the classes' confidence, full less last layer", full, last, "class_gap")
    smoother = ratio("ratio of the roughness", closed, "relu/temperature", "roughness")
    return (
        mitigates("Last-layer", last),
        mitigates("Full", full),
        Criterion("§4.2", "Last-layer Laplace forms islands of confidence", islands, "≥", _ISLAND),
        beats("The last layer beats full Laplace", last, full),
        Criterion("§4.2", "Full Laplace favours some classes", gap, ">", 0),
        beats("The closed form beats temperature scaling", closed, "relu/temperature"),
        Criterion("§4.2", "The closed form is smoother than temperature scaling", smoother, "<", 1),
        beats("Last-layer Monte Carlo beats the closed form", last, closed),
        beats("ReLU beats tanh under last-layer Monte Carlo", last, tanh),
        Criterion(
            "§4.2", "tanh forms no true islands", value("island height", tanh, "island_height"), "<", _ISLAND
        ),
    )


_ABOUT_LAPLACE = _about_laplace("")

EXPERIMENT = Experiment(
    "Four clusters: the review's Figure 2",
    measure,
    draw,
    statements=(
        Criterion(
            "§4.2",
            "With four classes, MAP is overconfident far from the data",
            value("mean far confidence", "relu/map", "far_mean"),
            "≥",
            0.9,
        ),
        Criterion(
            "§4.2",
            "Temperature scaling does a little better than MAP",
            difference("lead in test NLL", "relu/map", "relu/temperature", "nll"),
            ">",
            0,
        ),
        *_ABOUT_LAPLACE,
    ),
    variants=dict(zip(_ABOUT_LAPLACE, _about_laplace(_SECOND_READING), strict=True)),
    questions=(
        Criterion(
            "four clusters",
            "Does the last layer's closed form beat MAP as well?",
            difference("lead in the objective", "relu/map", "relu/last_layer/probit", "objective"),
            ">",
            0,
        ),
    ),
    labels=_LABELS,
)
