"""The scores by which an input can be taken for an outlier. A higher score means a more ordinary input."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn.functional import normalize

from farcheck import metrics
from farcheck.checks.far_confidence import nearest
from farcheck.commands.audit.methods import TITLES, TunedMethods
from farcheck.commands.audit.subject import AuditSubject
from farcheck.impl.data.inputs import Inputs
from farcheck.impl.predictors.base import in_chunks

BASELINES = {
    "energy": "Energy score",
    "distance": "Distance to the training inputs",
    "mahalanobis": "Mahalanobis distance of the features",
    "neighbour": "Nearest neighbour of the features",
}
SCORE_TITLES = TITLES | BASELINES

# The baselines on the features use a sample of the training examples if these have more features in all.
_MOST_NUMBERS = 10**7
# This share of the features' mean variance is added to each, since dead units make the covariance singular.
_RIDGE = 1e-3


class Scorer:
    """Computes all scores. The methods' score is their confidence, as log-odds so that it is not rounded."""

    def __init__(self, subject: AuditSubject, methods: TunedMethods, generator: torch.Generator) -> None:
        self._network, self._methods = subject.network, methods
        most = max(1, _MOST_NUMBERS // subject.network.head.in_features)
        inputs, labels = subject.train.sample(most, generator)
        features = in_chunks(inputs, lambda chunk: [self._network.features(chunk).cpu()])
        self._directions = normalize(features)
        classes = torch.unique(labels, return_inverse=True)[1]
        sums = features.new_zeros(int(classes.max()) + 1, features.shape[1]).index_add_(0, classes, features)
        means = sums / classes.bincount()[:, None]
        _, singular, self._axes = torch.linalg.svd(features - means[classes], full_matrices=False)
        variances = singular.square() / len(features)
        self._ridge = _RIDGE * float(variances.sum()) / features.shape[1] or 1.0
        self._shrinkage = 1 - (self._ridge / (variances + self._ridge)).sqrt()
        self._means = self._whitened(means)

    def __call__(self, inputs: Tensor) -> dict[str, Tensor]:
        """Each score of each input, by the keys of `SCORE_TITLES`."""
        return dict(zip(SCORE_TITLES, in_chunks(inputs, self._of_chunk).T, strict=True))

    def _of_chunk(self, inputs: Inputs) -> Iterator[Tensor]:
        features, logits = (part.cpu() for part in self._network.features_and_logits(inputs))
        # One logit f stands for the two logits ±f/2, which treats both classes alike.
        logits = torch.cat([-logits, logits], 1) / 2 if logits.shape[1] == 1 else logits
        predictors = self._methods.by_name().values()
        scores = [metrics.log_odds(predictor.predict_log_proba(inputs)).cpu() for predictor in predictors]
        scores += [
            logits.logsumexp(1),
            -self._methods.tempered.distance(inputs).cpu(),
            -nearest(self._whitened(features), self._means)[0],
            -nearest(normalize(features), self._directions)[0],
        ]
        yield torch.stack(scores, 1)

    def _whitened(self, features: Tensor) -> Tensor:
        """The features in coordinates in which the covariance within the classes, with its ridge, is I."""
        shrunk: Tensor = features - (features @ self._axes.T * self._shrinkage) @ self._axes
        return shrunk.div_(self._ridge**0.5)
