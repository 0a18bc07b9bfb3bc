"""The review's section 5: the indefinite Hessian, damping, the GGN, and diagonal posteriors."""

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import Tensor

from farcheck import metrics
from farcheck.commands.reproduce import figures, methods, scores
from farcheck.commands.reproduce.checkpoints import Record
from farcheck.commands.reproduce.experiment import Experiment
from farcheck.commands.reproduce.lab import Lab
from farcheck.commands.reproduce.labels import label
from farcheck.commands.reproduce.networks import ACTIVATIONS, WEIGHT_DECAY
from farcheck.commands.reproduce.plan import Plan
from farcheck.commands.reproduce.results import Measure, Results, Statement, Values, difference
from farcheck.commands.reproduce.tasks import TOYS, Task
from farcheck.impl.predictors.laplace import Laplace
from farcheck.impl.predictors.links.closed_forms import PROBIT_SCALE
from farcheck.support.plotting import GUIDE, line

# Each is (subset, curvature, structure). For the last layer the exact Hessian is the GGN.
_POSTERIORS = {
    "all/hessian": ("all", "hessian", "full"),
    "all/ggn": ("all", "ggn", "full"),
    "all/hessian/diag": ("all", "hessian", "diag"),
    "last_layer": ("last_layer", "hessian", "full"),
    "last_layer/diag": ("last_layer", "hessian", "diag"),
}
_CURVES = ("all/hessian", "all/ggn", "all/hessian/diag")
_CURVE_PRIORS = 12
_MAP_SIDE = 20


def measure(lab: Lab, seed: int) -> Record:
    record, plan = Record(), lab.plan
    for task in (lab.task(name, seed) for name in TOYS):
        for activation in ACTIVATIONS:
            network = lab.network(task, activation)
            fits = {
                name: methods.untuned(network, task, plan, subset, curvature=curvature, structure=structure)
                for name, (subset, curvature, structure) in _POSTERIORS.items()
            }
            _spectrum(record, f"spectrum/{task.name}/{activation}", fits, task, plan)
            if activation == "relu":
                _remedies(record, fits, task, plan)
    return record


def _curvature(laplace: Laplace) -> Tensor:
    precision = laplace.posterior_precision
    return precision - laplace.prior_precision * torch.eye(len(precision), dtype=precision.dtype)


def _spectrum(record: Record, row: str, fits: dict[str, Laplace], task: Task, plan: Plan) -> None:
    # Weight decay on the mean loss is this prior precision on the summed loss.
    prior = WEIGHT_DECAY * len(task.train.labels)
    exact, vectors = torch.linalg.eigh(_curvature(fits["all/hessian"]))
    ggn, last = (torch.linalg.eigvalsh(_curvature(fits[name])) for name in ("all/ggn", "last_layer"))
    # Laplace refuses an indefinite precision, so invert it here, as the review does.
    jacobian = fits["all/hessian"].jacobian(task.grid(_MAP_SIDE))
    least_variance = ((jacobian @ vectors).square() / (exact + prior)).sum(dim=2).amin(dim=1)
    numbers = {
        "weights": len(exact),
        "training_prior": prior,
        "negative": (exact + prior < 0).sum(),
        "damping": max(0, -exact[0]),
        "refused": np.mean([tried <= -exact[0] for tried in methods.review_priors(plan)]),
        "negative_variance": (least_variance < 0).double().mean(),
        "undefined": (1 + PROBIT_SCALE * least_variance <= 0).double().mean(),
        "negative_ggn": (ggn + prior < 0).sum(),
        "negative_last_layer": (last + prior < 0).sum(),
    }
    record.add(row, {name: float(number) for name, number in numbers.items()}, hessian=exact, ggn=ggn)


def _remedies(record: Record, fits: dict[str, Laplace], task: Task, plan: Plan) -> None:
    priors = torch.logspace(-4, methods.LOG10_PRIORS[1], _CURVE_PRIORS, dtype=torch.float64)
    for name, laplace in fits.items():
        row = f"{task.name}/{name}"
        if name in _CURVES:
            least = -torch.linalg.eigvalsh(_curvature(laplace))[0]
            curve = [_objective(laplace, task, p) if p > least else np.nan for p in priors.tolist()]
            record.add(row, {}, priors=priors, objective=torch.tensor(curve))
        scores.score(record, row, methods.tune_prior(laplace, task, plan), task, plan)


def _objective(laplace: Laplace, task: Task, prior: float) -> float:
    laplace.prior_precision = prior
    inside = metrics.nll(laplace.predict_proba(task.val.inputs), task.val.labels)
    return inside - float(laplace.predict_log_proba(task.tuning_outliers).mean())


def draw(results: Results) -> dict[str, Figure]:
    figure, (spectra, curves) = figures.panels(2, 2, width=3.6)
    for task, spectrum, curve in zip(TOYS, spectra, curves, strict=True):
        row = f"spectrum/{task}/relu"
        for series, name in enumerate(("hessian", "ggn")):
            values = results.shown[f"{row}/{name}"]
            spectrum.plot(range(1, len(values) + 1), values, **line(2 * series))
        prior = results.values(row, "training_prior")[0]
        spectrum.axhline(-prior, color=GUIDE, linewidth=1, label="−τ of training")
        spectrum.set_yscale("symlog", linthresh=0.01)
        spectrum.set(title=f"{label(task)}, ReLU", xlabel="rank", ylabel="eigenvalue of the curvature")
        for series, name in ((2, "all/ggn"), (3, "all/hessian/diag"), (0, "all/hessian")):
            priors, objective = (
                results.shown[f"{task}/{name}/priors"],
                results.stacked(f"{task}/{name}/objective"),
            )
            figures.band(curve, priors.tolist(), objective, series, label(name).partition(", ")[2])
        edge = max(results.values(row, "damping").max(), float(priors[0]))
        curve.axvspan(float(priors[0]), edge, color=GUIDE, alpha=0.12, lw=0, label="indefinite in some seed")
        curve.set(xscale="log", xlabel="prior precision τ", ylabel="objective on validation data")
    figures.legend_below(figure)
    return {"hessian": figure}


def _mean_over_networks(text: str, column: str) -> Measure:
    def of(results: Results) -> Values:
        return np.asarray(np.mean([results.values(row, column) for row in results.rows("spectrum")], axis=0))

    return Measure(text, of)


def _degrades(task: str, dense: str, name: str) -> Statement:
    loss = difference("rise in the objective", f"{task}/{dense}/diag", f"{task}/{dense}", "objective")
    return Statement("§5", f"A diagonal posterior is worse: {label(task)}, {name}", loss, ">", 0)


EXPERIMENT = Experiment(
    "The indefinite Hessian: the review's section 5",
    measure,
    draw,
    statements=(
        Statement(
            "§5",
            "The full Hessian need not be positive definite",
            _mean_over_networks(
                "negative eigenvalues at training's prior, mean of four networks", "negative"
            ),
            ">",
            0,
        ),
        Statement(
            "§5",
            "The variance can turn negative and stop the closed form",
            _mean_over_networks("share of the map where it is undefined, mean of four networks", "undefined"),
            ">",
            0,
        ),
        *(
            _degrades(task, *pair)
            for task in TOYS
            for pair in (("last_layer", "last layer"), ("all/hessian", "full"))
        ),
    ),
    questions=tuple(
        Statement(
            label(task),
            text,
            difference("lead in the objective", f"{task}/all/{rival}", f"{task}/{row}", "objective"),
            ">",
            0,
        )
        for text, row, rival in (
            ("Is the GGN better than the damped exact Hessian?", "all/ggn", "hessian"),
            ("Does the last layer beat full Laplace with the exact Hessian?", "last_layer", "hessian"),
            ("Does the last layer beat full Laplace with the GGN?", "last_layer", "ggn"),
        )
        for task in TOYS
    ),
)
