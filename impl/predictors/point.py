"""Predictors without a posterior: the plain network, and its logits divided by a temperature."""

import math
import warnings
from collections.abc import Iterator
from typing import Any, Self

import torch
from scipy.optimize import minimize
from torch import Tensor, nn

from farcheck.impl.data import arguments
from farcheck.impl.data.batches import batches
from farcheck.impl.model import likelihood
from farcheck.impl.model.fingerprint import Fingerprint
from farcheck.impl.model.headless import AnyClassifier
from farcheck.impl.model.network import Classifier
from farcheck.impl.model.rays.region import follow_rays, is_piecewise_affine
from farcheck.impl.predictors.base import Predictor, in_chunks
from farcheck.impl.predictors.links.far_limits import estimated_limit, point_limit
from farcheck.impl.predictors.storage import Saved
from farcheck.support.errors import InputError, NoBestTemperature

_TEMPERATURE_RANGE = 1e6


class MAP(Predictor):
    """The network's own softmax, or its sigmoid if it has one logit.

    MAP stands for maximum a posteriori: the trained weights are taken as certain. It needs no fit.

    Args:
        model: A trained classifier that returns logits, from a last layer of any kind. It is never changed.

    >>> import torch, farcheck as fc
    >>> fc.MAP(torch.nn.Linear(2, 1)).predict_proba(torch.ones(5, 2)).shape
    torch.Size([5, 2])
    """

    kind = "map"

    def __init__(self, model: nn.Module) -> None:
        self._stored_network: Classifier = AnyClassifier(model)

    def logits(self, x: Any) -> Tensor:
        """The logits, shaped (N, outputs), divided by the temperature if there is one.

        Args:
            x: A batch of N inputs: a tensor, an array, or a dict of them.

        >>> import torch, farcheck as fc
        >>> plain = fc.MAP(torch.nn.Linear(2, 3))
        >>> plain.logits(torch.ones(5, 2)).shape
        torch.Size([5, 3])
        """
        temperature = self._temperature()
        return self._raw_logits(x) / temperature

    def predict_log_proba(self, x: Any) -> Tensor:
        return likelihood.log_proba(self.logits(x))

    def predict(self, x: Any) -> Tensor:
        self._temperature()  # Raises if a fit is missing. The value cannot change the class.
        return likelihood.columns(self._raw_logits(x)).argmax(1)

    def limit_proba(self, x: Any) -> Tensor:
        return self._along_rays(x, self._limit)

    @property
    def limit_is_exact(self) -> bool:
        return is_piecewise_affine(self._network)

    @property
    def _network(self) -> Classifier:
        return self._stored_network

    def _temperature(self) -> float:
        return 1.0

    def _raw_logits(self, x: Any) -> Tensor:
        return in_chunks(self._inputs(x), lambda chunk: [self._network.logits(chunk)])

    def _limit(self, rays: Tensor) -> Iterator[Tensor]:
        temperature = self._temperature()
        if self._network.example is None:
            self._network.logits(rays)
        if not self.limit_is_exact:
            yield estimated_limit(self.predict_proba, rays)
            return
        _, logits, _ = follow_rays(self._network, rays)
        yield point_limit(logits.slope, logits.offset / temperature)

    def _state(self) -> Saved:
        return Saved({}, {})

    @classmethod
    def _restore(cls, network: Classifier, saved: Saved) -> Self:
        predictor = cls(network.model)
        predictor._stored_network = network
        return predictor


class TemperatureScaling(MAP):
    """The logits divided by one positive number, the temperature. Call `fit` before predicting.

    Args:
        model: A trained classifier that returns logits, from a last layer of any kind. It is never changed.

    >>> import torch, farcheck as fc
    >>> model = torch.nn.Linear(1, 1, bias=False)
    >>> _ = torch.nn.init.constant_(model.weight, 5.0)
    >>> val = (torch.ones(4, 1), [1, 1, 1, 0])
    >>> round(fc.TemperatureScaling(model).fit(val).predict_proba([[1.0]])[0, 1].item(), 3)
    0.75
    """

    kind = "temperature"
    _fitted: tuple[float, Fingerprint] | None = None

    def fit(self, val: Any) -> Self:
        """Find the temperature that minimises the negative log-likelihood, and return this predictor.

        It warns if no finite temperature is best, as when every label is predicted correctly.

        Args:
            val: Labelled held-out data: `(X, y)`, a Dataset, a DataLoader or a list of batches.

        >>> import torch, farcheck as fc
        >>> model = torch.nn.Linear(1, 1, bias=False)
        >>> _ = torch.nn.init.constant_(model.weight, 5.0)
        >>> val = (torch.ones(4, 1), [1, 1, 1, 0])
        >>> round(fc.TemperatureScaling(model).fit(val).temperature, 2)
        4.55
        """
        network = AnyClassifier(self.model)
        logits, classes = [], []
        for batch in batches(val, "val", network.read_training):
            logits.append(network.logits(batch.inputs))
            classes.append(batch.classes(logits[-1]))
        temperature = _best_temperature(torch.cat(logits), torch.cat(classes))
        self._stored_network, self._fitted = network, (temperature, Fingerprint(self.model))
        return self

    @property
    def temperature(self) -> float:
        """The fitted temperature. Above 1 it makes the predictions less confident."""
        return self._temperature()

    def _temperature(self) -> float:
        if self._fitted is None:
            raise InputError("this TemperatureScaling is not fitted; call fit(val) first")
        temperature, fingerprint = self._fitted
        fingerprint.check()
        return temperature

    def _verified_weights(self) -> str:
        assert self._fitted is not None
        return self._fitted[1].verify()

    def _state(self) -> Saved:
        return Saved({"temperature": self.temperature}, {})

    @classmethod
    def _restore(cls, network: Classifier, saved: Saved) -> Self:
        predictor = super()._restore(network, saved)
        temperature = arguments.positive("temperature", saved.record["temperature"])
        predictor._fitted = temperature, Fingerprint(network.model)
        return predictor


def _best_temperature(logits: Tensor, classes: Tensor) -> float:
    """Minimise the negative log-likelihood by L-BFGS.

    The search is over the inverse temperature, in which the loss is convex. The logits are first divided by
    their typical distance from the true class's logit, so that its range suits any scale.
    """
    logits = likelihood.columns(logits)
    margins = logits - logits.gather(1, classes[:, None])
    unit = margins.abs().mean().item()
    if unit == 0:
        return 1.0
    margins = margins / unit

    def loss_and_slope(point: Any) -> tuple[float, float]:
        scaled = margins * float(point[0])
        return scaled.logsumexp(1).mean().item(), (scaled.softmax(1) * margins).sum(1).mean().item()

    bounds = (1 / _TEMPERATURE_RANGE, _TEMPERATURE_RANGE)
    options = {"ftol": 0.0, "gtol": 1e-12}
    found = minimize(loss_and_slope, [1.0], jac=True, method="L-BFGS-B", bounds=[bounds], options=options)  # type: ignore[call-overload]
    sharpness = float(found.x[0])
    if margins.max() <= 0 or math.isclose(sharpness, bounds[0]):
        warnings.warn(
            "no finite temperature is best: the validation labels are all predicted correctly, "
            "or no better than by chance; use more validation data",
            NoBestTemperature,
            stacklevel=3,
        )
    return unit / sharpness if loss_and_slope([sharpness])[0] < loss_and_slope([unit])[0] else 1.0
