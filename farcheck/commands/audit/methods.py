"""The four methods, each tuned, and how each does on held-out data."""

from dataclasses import dataclass

import torch
from torch import Tensor

from farcheck import metrics
from farcheck.commands.audit.subject import Subject
from farcheck.impl.predictors.base import Predictor
from farcheck.impl.predictors.laplace import Laplace
from farcheck.impl.predictors.point import MAP, TemperatureScaling
from farcheck.impl.predictors.tempering.predictor import DynamicTempering

TITLES = {
    "map": "Plain network",
    "temperature": "Temperature scaling",
    "laplace": "Laplace",
    "tempered": "Tempered Laplace",
}

# Each point tried costs a kernel sum over all training inputs for every length-scale.
_MOST_FOR_LENGTHSCALE = 2000


@dataclass(frozen=True)
class Methods:
    plain: MAP
    scaled: TemperatureScaling
    laplace: Laplace
    tempered: DynamicTempering

    def by_name(self) -> dict[str, Predictor]:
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
class HeldOut:
    """`changed` counts the points whose class is not the plain network's; `auroc` needs outliers."""

    accuracy: float
    nll: float
    ece: float
    mean_confidence: float
    changed: int
    auroc: float | None
    reliability: list[metrics.Bin]


def tune(subject: Subject, generator: torch.Generator) -> Methods:
    """All are tuned on the validation NLL. None sees the outliers, so their AUROC is a fair test."""
    model, train, val = subject.network.model, subject.train, subject.val
    laplace = Laplace(model).fit(train).optimize_prior_precision("gridsearch", val=val)
    tempered = DynamicTempering(laplace).fit(train, val.sample(_MOST_FOR_LENGTHSCALE, generator))
    return Methods(MAP(model), TemperatureScaling(model).fit(val), laplace, tempered)


def held_out(predictor: Predictor, subject: Subject, plain_classes: Tensor) -> HeldOut:
    inputs, labels = subject.test
    log_probabilities = predictor.predict_log_proba(inputs).cpu()
    probabilities, classes = log_probabilities.exp(), predictor.predict(inputs).cpu()
    confidence = metrics.confidence(probabilities)
    auroc = None
    if subject.ood is not None:
        auroc = metrics.auroc(confidence, metrics.confidence(predictor.predict_proba(subject.ood)).cpu())
    return HeldOut(
        accuracy=metrics.accuracy(classes, labels),
        nll=float(torch.nn.functional.nll_loss(log_probabilities, labels)),
        ece=metrics.calibration_error(probabilities, labels),
        mean_confidence=float(confidence.mean()),
        changed=int((classes != plain_classes).sum()),
        auroc=auroc,
        reliability=metrics.reliability(probabilities, labels),
    )
