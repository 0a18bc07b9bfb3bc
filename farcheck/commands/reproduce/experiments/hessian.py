"""The review's section 5: the indefinite Hessian, damping, the GGN, and diagonal posteriors."""

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import Tensor

from farcheck import metrics
from farcheck.commands.reproduce.data.tasks import TOYS, LearningTask
from farcheck.commands.reproduce.experiment import Experiment
from farcheck.commands.reproduce.lab import methods
from farcheck.commands.reproduce.lab.networks import ACTIVATIONS, WEIGHT_DECAY
from farcheck.commands.reproduce.lab.workbench import Lab
from farcheck.commands.reproduce.measures import scores
from farcheck.commands.reproduce.pages import figures
from farcheck.commands.reproduce.pages.labels import label
from farcheck.commands.reproduce.results.criteria import Criterion, Quantity, difference
from farcheck.commands.reproduce.results.measurements import Measurements, MeasurementsBySeed, PerSeed
from farcheck.commands.reproduce.sizes import RunSizes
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
# The posteriors whose objective is plotted against the prior, and at how many priors.
_CURVES = ("all/hessian", "all/ggn", "all/hessian/diag")
_CURVE_PRIORS = 12
_MAP_SIDE = 20
_LABELS = {
    "hessian": "exact Hessian",
    "ggn": "GGN",
    "diag": "diagonal",
    "training_prior": "τ of training",
    "negative": "negative eigenvalues",
    "damping": "least τ that mends it",
    "refused": "share of the search refused",
    "negative_variance": "share of the map with v < 0",
    "undefined": "share with 1 + πv/8 ≤ 0",
    "negative_ggn": "negative, GGN",
    "negative_last_layer": "negative, last layer",
}


def measure(lab: Lab, seed: int) -> Measurements:
    """Fit each posterior on both toy sets, and compare their spectra and their scores."""
    record, sizes = Measurements(), lab.sizes
    for task in (lab.task(name, seed) for name in TOYS):
        for activation in ACTIVATIONS:
            network = lab.network(task, activation)
            fits = {
                name: methods.untuned_laplace(
                    network, task, sizes, subset, curvature=curvature, structure=structure
                )
                for name, (subset, curvature, structure) in _POSTERIORS.items()
            }
            _add_spectrum(record, f"spectrum/{task.name}/{activation}", fits, task, sizes)
            if activation == "relu":
                _add_remedies(record, fits, task, sizes)
    return record


def _curvature(laplace: Laplace) -> Tensor:
    """The posterior precision without the prior's part."""
    precision = laplace.posterior_precision
    return precision - laplace.prior_precision * torch.eye(len(precision), dtype=precision.dtype)


def _add_spectrum(
    record: Measurements, row: str, fits: dict[str, Laplace], task: LearningTask, sizes: RunSizes
) -> None:
    """Add how indefinite the exact Hessian is at the prior of training, and what that does to variances."""
    # Weight decay on the mean loss is equivalent to this prior precision on the summed loss.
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
        "refused": np.mean([tried <= -exact[0] for tried in methods.review_priors(sizes)]),
        "negative_variance": (least_variance < 0).double().mean(),
        "undefined": (1 + PROBIT_SCALE * least_variance <= 0).double().mean(),
        "negative_ggn": (ggn + prior < 0).sum(),
        "negative_last_layer": (last + prior < 0).sum(),
    }
    record.add(row, {name: float(number) for name, number in numbers.items()}, hessian=exact, ggn=ggn)


def _add_remedies(
    record: Measurements, fits: dict[str, Laplace], task: LearningTask, sizes: RunSizes
) -> None:
    """Add each posterior's scores at its tuned prior, and for some the objective at a range of priors."""
    priors = torch.logspace(-4, methods.LOG10_PRIORS[1], _CURVE_PRIORS, dtype=torch.float64)
    for name, laplace in fits.items():
        row = f"{task.name}/{name}"
        if name in _CURVES:
            least = -torch.linalg.eigvalsh(_curvature(laplace))[0]
            curve = [_objective(laplace, task, p) if p > least else np.nan for p in priors.tolist()]
            record.add(row, {}, priors=priors, objective=torch.tensor(curve))
        scores.add_scores(record, row, methods.tune_prior(laplace, task, sizes), task, sizes)


def _objective(laplace: Laplace, task: LearningTask, prior: float) -> float:
    """The review's objective on validation data. This leaves `laplace` at the precision `prior`."""
    laplace.prior_precision = prior
    inside = metrics.nll(laplace.predict_proba(task.val.inputs), task.val.labels)
    return inside - float(laplace.predict_log_proba(task.tuning_outliers).mean())


def draw(results: MeasurementsBySeed) -> dict[str, Figure]:
    figure, (spectra, curves) = figures.panels(2, 2, width=3.6)
    for task, spectrum, curve in zip(TOYS, spectra, curves, strict=True):
        row = f"spectrum/{task}/relu"
        for series, name in enumerate(("hessian", "ggn")):
            values = results.first_arrays[f"{row}/{name}"]
            spectrum.plot(range(1, len(values) + 1), values, **line(2 * series))
        prior = results.values(row, "training_prior")[0]
        spectrum.axhline(-prior, color=GUIDE, linewidth=1, label="−τ of training")
        spectrum.set_yscale("symlog", linthresh=0.01)
        spectrum.set(title=f"{label(task)}, ReLU", xlabel="rank", ylabel="eigenvalue of the curvature")
        for series, name in ((2, "all/ggn"), (3, "all/hessian/diag"), (0, "all/hessian")):
            priors, objective = (
                results.first_arrays[f"{task}/{name}/priors"],
                results.stacked(f"{task}/{name}/objective"),
            )
            figures.band(curve, priors.tolist(), objective, series, label(name.removeprefix("all/"), _LABELS))
        edge = max(results.values(row, "damping").max(), float(priors[0]))
        curve.axvspan(float(priors[0]), edge, color=GUIDE, alpha=0.12, lw=0, label="indefinite in some seed")
        curve.set(xscale="log", xlabel="prior precision τ", ylabel="objective on validation data")
    figures.legend_below(figure)
    return {"hessian": figure}


def _mean_over_networks(text: str, column: str) -> Quantity:
    """The mean of `column` over the four networks: two data sets, each with two activations."""

    def of(results: MeasurementsBySeed) -> PerSeed:
        return np.asarray(np.mean([results.values(row, column) for row in results.rows("spectrum")], axis=0))

    return Quantity(text, of)


def _diagonal_is_worse(task: str, dense: str, name: str) -> Criterion:
    loss = difference("rise in the objective", f"{task}/{dense}/diag", f"{task}/{dense}", "objective")
    return Criterion("§5", f"A diagonal posterior is worse: {label(task)}, {name}", loss, ">", 0)


EXPERIMENT = Experiment(
    "The indefinite Hessian: the review's section 5",
    measure,
    draw,
    statements=(
        Criterion(
            "§5",
            "The full Hessian need not be positive definite",
            _mean_over_networks(
                "negative eigenvalues at training's prior, mean of four networks", "negative"
            ),
            ">",
            0,
        ),
        Criterion(
            "§5",
            "The variance can turn negative and stop the closed form",
            _mean_over_networks("share of the map where it is undefined, mean of four networks", "undefined"),
            ">",
            0,
        ),
        *(
            _diagonal_is_worse(task, *pair)
            for task in TOYS
            for pair in (("last_layer", "last layer"), ("all/hessian", "full"))
        ),
    ),
    questions=tuple(
        Criterion(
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
    labels=_LABELS,
    skewed_columns=("damping",),
)
