"""The review's Figure 2: four Gaussian clusters."""

from matplotlib.figure import Figure

from farcheck.commands.reproduce import figures, methods, scores
from farcheck.commands.reproduce.checkpoints import Record
from farcheck.commands.reproduce.experiment import Experiment
from farcheck.commands.reproduce.lab import Lab
from farcheck.commands.reproduce.results import Results, Statement, difference, ratio, value

_PANELS = (
    ("relu", "last_layer", "probit"),
    ("relu", "last_layer", "mc"),
    ("relu", "all", "probit"),
    ("relu", "all", "mc"),
    ("tanh", "last_layer", "mc"),
    ("tanh", "all", "mc"),
)
# Section 4.2 can also be read as tuning the prior on the validation loss alone, so both are run.
_SECOND_READING = "val-prior/"
_ISLAND = 0.1


def measure(lab: Lab, seed: int) -> Record:
    record, task, plan = Record(), lab.task("clusters", seed), lab.plan
    for name, plain in methods.baselines(lab.network(task), task).items():
        scores.score(record, f"relu/{name}", plain, task, plan)
        scores.survey(record, f"relu/{name}", plain.predictor, task, plan)
    for activation, subset, link in _PANELS:
        laplace = methods.untuned(lab.network(task, activation), task, plan, subset, link)
        for prefix, method in (("", "ood"), (_SECOND_READING, "gridsearch")):
            row = f"{prefix}{activation}/{subset}/{link}"
            scores.score(record, row, methods.tune_prior(laplace, task, plan, method), task, plan)
            scores.survey(record, row, laplace, task, plan)
    return record


def draw(results: Results) -> dict[str, Figure]:
    figure, grid = figures.panels(2, 4, shared=True)
    rows = [*results.rows("relu"), *results.rows("tanh")]
    figures.confidence_maps(figure, grid, results, dict.fromkeys(rows, "clusters"))
    return {"clusters": figure}


def _about_laplace(prefix: str) -> tuple[Statement, ...]:
    last, full, closed, tanh = (
        prefix + row
        for row in ("relu/last_layer/mc", "relu/all/mc", "relu/last_layer/probit", "tanh/last_layer/mc")
    )

    def mitigates(name: str, row: str) -> Statement:
        drop = difference("drop in off-data confidence from MAP", "relu/map", row, "confidence_noise")
        return Statement("§4.2", f"{name} Laplace clearly reduces overconfidence", drop, "≥", 0.1)

    def beats(text: str, better: str, worse: str) -> Statement:
        return Statement(
            "§4.2", text, difference("lead in the objective", worse, better, "objective"), ">", 0
        )

    islands = value("island height", last, "island_height")
    gap = difference("gap between the classes' confidence, full less last layer", full, last, "class_gap")
    smoother = ratio("ratio of the roughness", closed, "relu/temperature", "roughness")
    return (
        mitigates("Last-layer", last),
        mitigates("Full", full),
        Statement("§4.2", "Last-layer Laplace forms islands of confidence", islands, "≥", _ISLAND),
        beats("The last layer beats full Laplace", last, full),
        Statement("§4.2", "Full Laplace favours some classes", gap, ">", 0),
        beats("The closed form beats temperature scaling", closed, "relu/temperature"),
        Statement("§4.2", "The closed form is smoother than temperature scaling", smoother, "<", 1),
        beats("Last-layer Monte Carlo beats the closed form", last, closed),
        beats("ReLU beats tanh under last-layer Monte Carlo", last, tanh),
        Statement(
            "§4.2", "tanh forms no true islands", value("island height", tanh, "island_height"), "<", _ISLAND
        ),
    )


EXPERIMENT = Experiment(
    "Four clusters: the review's Figure 2",
    measure,
    draw,
    statements=(
        Statement(
            "§4.2",
            "With four classes, MAP is overconfident far from the data",
            value("mean far confidence", "relu/map", "far_mean"),
            "≥",
            0.9,
        ),
        Statement(
            "§4.2",
            "Temperature scaling does a little better than MAP",
            difference("lead in test NLL", "relu/map", "relu/temperature", "nll"),
            ">",
            0,
        ),
        *_about_laplace(""),
    ),
    variants=_about_laplace(_SECOND_READING),
    questions=(
        Statement(
            "four clusters",
            "Does the last layer's closed form beat MAP as well?",
            difference("lead in the objective", "relu/map", "relu/last_layer/probit", "objective"),
            ">",
            0,
        ),
    ),
)
