"""Tune the four methods that an audit compares, and score them on held-out data."""

from dataclasses import dataclass

import torch
from torch import Tensor

from farcheck import metrics
from farcheck.commands.audit.subject import AuditSubject
from farcheck.impl.predictors.base import Predictor
from farcheck.impl.predictors.gaussian import fit_of
from farcheck.impl.predictors.laplace import Laplace
from farcheck.impl.predictors.point import MAP, TemperatureScaling
from farcheck.impl.predictors.tempering.predictor import DynamicTempering

TITLES = {
    "map": "Plain network",
    "temperature": "Temperature scaling",
    "laplace": "Laplace",
    "tempered": "Tempered Laplace",
}

# The length-scale is tuned on at most this many validation examples. Each of them costs a sum over all
# training inputs, for every length-scale that is tried.
_MOST_FOR_LENGTHSCALE = 2000


@dataclass(frozen=True)
class TunedMethods:
    """The four tuned predictors."""

    plain: MAP
    scaled: TemperatureScaling
    laplace: Laplace
    tempered: DynamicTempering

    def by_name(self) -> dict[str, Predictor]:
        """The predictors under the keys of `TITLES`, which are also those of audit.json."""
        return dict(zip(TITLES, (self.plain, self.scaled, self.laplace, self.tempered), strict=True))

    def settings(self) -> dict[str, dict[str, float | str | None]]:
        """What tuning chose, under the names of the constructors' arguments."""
        posterior: dict[str, float | str | None] = {
            "subset_of_weights": self.laplace.subset_of_weights,
            "hessian_structure": self.laplace.hessian_structure,
            "link_approx": self.laplace.link_approx,
            "prior_precision": self.laplace.prior_precision,
        }
        return {
            "map": {},
            "temperature": {"temperature": self.scaled.temperature},
            "laplace": posterior,
            "tempered": posterior | {"lengthscale": self.tempered.lengthscale},
        }


@dataclass(frozen=True)
class HeldOutScores:
    """How one method does on the held-out examples.

    Attributes:
        accuracy: The share of the examples that it classifies correctly.
        nll: The mean negative log-likelihood, in nats.
        ece: The expected calibration error.
        mean_confidence: The mean of the highest probability.
        changed: The number of examples whose predicted class differs from the plain network's.
        auroc: How well the confidence tells the examples from all outliers together, or None without any.
        reliability: The bins of the reliability diagram.
    """

    accuracy: float
    nll: float
    ece: float
    mean_confidence: float
    changed: int
    auroc: float | None
    reliability: list[metrics.Bin]


@dataclass(frozen=True)
class TemperingOptions:
    """The arguments of `DynamicTempering` and of its `fit`."""

    scales: Tensor | str | None
    lengthscale: float | None
    max_nll: float | None


def tune(subject: AuditSubject, options: TemperingOptions, generator: torch.Generator) -> TunedMethods:
    """Tune each method on the validation NLL. None sees the outliers, so the AUROC is a fair test."""
    model, train, val = subject.network.model, subject.train, subject.val
    laplace = Laplace(model).fit(train).optimize_prior_precision("gridsearch", val=val)
    # The predictors got arrays, and must still match a data frame to the table's columns.
    fit_of(laplace).subset.network.columns = subject.columns
    tempered = DynamicTempering(laplace, options.lengthscale, scales=options.scales)
    tempered.fit(train, val.sample(_MOST_FOR_LENGTHSCALE, generator), max_nll=options.max_nll)
    return TunedMethods(MAP(model), TemperatureScaling(model).fit(val), laplace, tempered)


def held_out_scores(
    predictor: Predictor, subject: AuditSubject, plain_classes: Tensor, auroc: float | None
) -> HeldOutScores:
    """Score `predictor` on the test data. `plain_classes` are the plain network's predictions there."""
    inputs, labels = subject.test
    log_probabilities = predictor.predict_log_proba(inputs).cpu()
    probabilities, classes = log_probabilities.exp(), predictor.predict(inputs).cpu()
    confidence = metrics.confidence(probabilities)
    return HeldOutScores(
        accuracy=metrics.accuracy(classes, labels),
        nll=metrics.nll_from_logs(log_probabilities, labels),
        ece=metrics.calibration_error(probabilities, labels),
        mean_confidence=float(confidence.mean()),
        changed=int((classes != plain_classes).sum()),
        auroc=auroc,
        reliability=metrics.reliability(probabilities, labels),
    )
