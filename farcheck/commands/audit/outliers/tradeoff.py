"""What other length-scales would cost in held-out NLL, and gain in the detection of outliers."""

from dataclasses import dataclass

import torch
from torch import Tensor

from farcheck import metrics
from farcheck.commands.audit.subject import AuditSubject, sample_rows
from farcheck.impl.predictors.tempering.predictor import DynamicTempering, log_proba_by_lengthscale

FACTORS = (0.35, 0.5, 0.6, 0.7, 0.85, 1.0, 1.2, 1.4, 2.0)
# Each input costs a sum over all training inputs for each length-scale, so larger sets are sampled.
MOST_INPUTS = 2000


@dataclass(frozen=True)
class TradeOff:
    """Tempered Laplace at one length-scale.

    Attributes:
        lengthscale: The length-scale.
        factor: Its ratio to the length-scale of the saved predictor.
        nll: The held-out negative log-likelihood.
        auroc: The AUROC against each set of outliers, by its name.
    """

    lengthscale: float
    factor: float
    nll: float
    auroc: dict[str, float]


def trade_off(
    tempered: DynamicTempering, subject: AuditSubject, generator: torch.Generator
) -> list[TradeOff]:
    """The results at multiples of the predictor's length-scale, in rising order."""
    assert tempered.lengthscale is not None
    lengthscales = [factor * tempered.lengthscale for factor in FACTORS]

    def predictions(inputs: Tensor) -> Tensor:
        return log_proba_by_lengthscale(tempered, inputs, lengthscales).cpu()

    inputs, labels = subject.test.sample(MOST_INPUTS, generator)
    inside = predictions(inputs)
    outside = {
        name: [
            *map(metrics.log_odds, predictions(outliers[sample_rows(len(outliers), MOST_INPUTS, generator)]))
        ]
        for name, outliers in subject.outliers.items()
    }
    return [
        TradeOff(
            lengthscales[at],
            factor,
            metrics.nll_from_logs(inside[at], labels),
            {name: metrics.auroc(metrics.log_odds(inside[at]), odds[at]) for name, odds in outside.items()},
        )
        for at, factor in enumerate(FACTORS)
    ]
