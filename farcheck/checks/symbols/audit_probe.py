"""The probe of an audit, which reads a user's model through farcheck's own tuned predictors.

The model may be large. So only its logits are read, which count as layer L = 0 of a network without hidden
layers, and a dense array is made only for a claim that states its need for one.
"""

from collections.abc import Callable, Set
from enum import Enum
from functools import cache, cached_property
from typing import Any, Protocol

import numpy as np
import torch
from flint import arb
from torch import Tensor

from farcheck.checks.far_confidence import squared_distances
from farcheck.checks.numeric.limit_estimates import FAR
from farcheck.checks.numeric.tolerance import Precision
from farcheck.checks.symbols.probe import REALS, PredictorName, Probe, RayPart
from farcheck.impl.model.jacobians import HeadJacobian
from farcheck.impl.model.likelihood import columns
from farcheck.impl.model.subsets import Linearisation
from farcheck.impl.predictors.gaussian import fit_of
from farcheck.impl.predictors.laplace import Laplace
from farcheck.impl.predictors.point import MAP, TemperatureScaling
from farcheck.impl.predictors.tempering.predictor import DynamicTempering
from farcheck.theorems.notation.needs import Needs

_DELTAS = list(dict.fromkeys([*REALS, *FAR]))
_DOUBLE = Precision.of(torch.float64)
"""Whatever the network's type, everything after its features is computed in float64."""

BallsByRow = Callable[[int], Any]
"""Takes the index of a row of a batch, and gives nested lists of balls."""


class TunedPredictors(Protocol):
    """The four predictors of an audit."""

    @property
    def plain(self) -> MAP: ...
    @property
    def scaled(self) -> TemperatureScaling: ...
    @property
    def laplace(self) -> Laplace: ...
    @property
    def tempered(self) -> DynamicTempering: ...


class AuditedModel:
    """What the predictors compute on one batch, which holds each of a few inputs at each δ.

    Each quantity is computed once, when a claim first needs it. The probes of all claims share it.
    """

    def __init__(self, predictors: TunedPredictors, inputs: Tensor, train: Tensor, eps: float) -> None:
        self.predictors, self.inputs, self.train, self.eps = predictors, inputs, train, eps
        scales = predictors.tempered.scales
        self.scales = None if scales is None else scales.cpu()
        """The claims know no scales, so they are read as claims about the inputs divided by these."""
        self.fit = fit_of(predictors.laplace)
        self.rounding = Precision.of(self.fit.subset.network.coarsest_dtype())
        """The precision of the network's own arithmetic."""
        self.batch = torch.cat([delta * inputs for delta in _DELTAS])
        self.linearised = self.fit.subset.linearise(self.batch)
        self.outputs, self.parameters = self.fit.subset.layout.outputs, self.fit.subset.layout.size
        self.classes = max(self.outputs, 2)
        self._known: dict[tuple[object, ...], Any] = {}

    @property
    def has_bounded_features(self) -> bool:
        """Whether every feature lies between -1 and 1, so that it is the tanh of something."""
        return bool(_largest_feature(self.linearised).max() <= 1)

    @cached_property
    def far(self) -> dict[RayPart, Linearisation]:
        """The slope and the offset along each input's ray. The network must be piecewise affine."""
        slope, offset = next(self.fit.subset.along_rays(self.inputs))
        return {"slope": slope, "offset": offset}

    def once(self, compute: Callable[..., Any], *arguments: object) -> Any:
        """The result of `compute(self, *arguments)`, which is kept for the next time."""
        if (key := (compute, *arguments)) not in self._known:
            self._known[key] = compute(self, *arguments)
        return self._known[key]


class AuditProbe(Probe):
    """Reads the model at the input with this index, for a claim with these needs."""

    def __init__(self, model: AuditedModel, index: int, needs: Set[Enum]) -> None:
        self.model, self._index, self._needs = model, index, needs
        self.precision, self.outputs, self.classes = _DOUBLE, model.outputs, model.classes
        self.parameters = model.classes if Needs.CLASS_GRADIENTS in needs else model.parameters
        x = model.inputs[index] if model.scales is None else model.inputs[index] / model.scales
        self.x, self.training_size = x.flatten(), len(model.train)
        self.lengthscale = model.predictors.tempered.lengthscale
        self.last_width = model.outputs if Needs.ONE_LOGIT in needs else model.classes
        """The number of units in the last layer. A claim about classes sees one unit for each class."""

    # What every probe answers.

    def logits(self) -> Any:
        return self.model.once(_logits, None)(self._row)

    def units(self) -> list[Any]:
        return self.as_last_layer(self.logits())

    def as_last_layer(self, values: Any) -> list[Any]:
        return [values if len(values) == self.last_width else [arb(0), *values]]

    def far_logits(self, part: RayPart) -> Any:
        return self.model.once(_logits, part)(self._index)

    def gradient(self) -> Any:
        return self.model.once(_gradient, None)(self._row)

    def class_gradients(self) -> Any:
        """The gradients in coordinates in which Σ = I, with only as many coordinates as there are classes."""
        if Needs.CLASS_GRADIENTS not in self._needs:
            return None
        values, vectors = torch.linalg.eigh(self.model.once(_class_covariance, None)[self._row])
        root = vectors * values.clamp_min(0).sqrt()
        return _balls(root[None], _DOUBLE, values.abs().max().sqrt())(0)

    def posterior_covariance(self) -> Any:
        if Needs.CLASS_GRADIENTS in self._needs:
            return [list(map(arb, row)) for row in torch.eye(self.classes).tolist()]
        return self.model.once(_dense_covariance) if Needs.DENSE_COVARIANCE in self._needs else None

    def variance(self) -> Any:
        return self.model.once(_variance)(self._row)

    def logit_covariance(self) -> Any:
        return self.model.once(_logit_covariance, None)(self._row)

    def corrected_logits(self, predictor: PredictorName, link: str) -> list[arb]:
        return list(self.model.once(_corrected_logits, predictor, link)(self._row))

    def probabilities(self, predictor: PredictorName, link: str | None = None) -> list[arb]:
        return list(self.model.once(_probabilities, predictor, link)(self._row))

    def scaling_temperature(self) -> arb:
        return arb(self.model.predictors.scaled.temperature)

    def log_t(self) -> float:
        return float(self.model.once(_log_t)[self._row])

    def distance(self) -> float:
        return float(self.model.once(_distance)[self._row])

    def certificate_constant(self) -> float:
        return float(self.model.once(_certificate_constant))

    # The definitions that go through all training inputs. They use nothing of the predictor but its settings.

    def t_by_definition(self) -> arb:
        assert self.lengthscale is not None
        exponents = -self.model.once(_squared_distances)[self._row] / (2 * self.lengthscale**2)
        return self.precision.from_log(float(exponents.logsumexp(0)))

    def distance_by_definition(self) -> arb:
        return self.precision.rounded(float(self.model.once(_squared_distances)[self._row].min().sqrt()))

    # What a drawn example works out from its weights, and an audit has to read.

    def far_gradient(self, part: RayPart) -> Any:
        """The gradient of the first logit's slope or offset far along the ray."""
        return self.model.once(_gradient, part)(self._index)

    def far_covariance(self) -> Any:
        """The covariance of the logits' slopes, by class."""
        return self.model.once(_logit_covariance, "slope")(self._index)

    def steepest_class(self) -> int:
        """The class whose logit has the greatest slope far along the ray."""
        return int(columns(self.model.far["slope"].logits)[self._index].argmax())

    def head_parameters(self) -> Tensor | None:
        """The last layer's parameters, if there is one logit. With more, no claim can afford to use them."""
        return self.model.fit.subset.head_vector() if self.outputs == 1 else None

    def head_weights(self) -> Tensor:
        """The first logit's weights in the last layer."""
        return self.model.fit.subset.network.head_parameters()["weight"][0]

    def head_bias(self) -> float:
        """The bias of the only logit, or 0 if it has none."""
        head = self.model.fit.subset.network.head_parameters()
        return head["bias"].item() if "bias" in head else 0

    def before_tanh(self) -> Tensor:
        """The numbers whose tanh the features are."""
        below_one = 1 - torch.finfo(torch.float64).eps
        return self.model.linearised.jacobian.dense()[self._row, 0].clamp(-below_one, below_one).atanh()

    def below_least_eigenvalue(self) -> float | None:
        """Half of the least eigenvalue of the posterior covariance."""
        return self.model.once(_least_eigenvalue) / 2 if Needs.DENSE_COVARIANCE in self._needs else None

    @property
    def _row(self) -> int:
        """The row of the model's batch that holds this probe's input."""
        return _DELTAS.index(1 if self.delta is None else self.delta) * len(self.model.inputs) + self._index


# The quantities that `AuditedModel.once` keeps. A `part` of None means the batch itself, and not far away.


def _linearisation(model: AuditedModel, part: RayPart | None) -> Linearisation:
    return model.linearised if part is None else model.far[part]


def _logits(model: AuditedModel, part: RayPart | None) -> BallsByRow:
    """A logit's error is that of all its terms together, since those errors remain if the terms cancel."""
    at, subset = _linearisation(model, part), model.fit.subset
    sizes = subset.mean.abs()[subset.layout.by_class(at.logits.device)].sum(1)
    return _balls(at.logits, model.rounding, _largest_feature(at) * sizes)


def _gradient(model: AuditedModel, part: RayPart | None) -> BallsByRow:
    at = _linearisation(model, part)
    return _balls(at.jacobian.dense()[:, 0], model.rounding, _largest_feature(at))


def _class_covariance(model: AuditedModel, part: RayPart | None) -> Tensor:
    covariance = model.fit.posterior.logit_covariance(_linearisation(model, part).jacobian)
    return torch.nn.functional.pad(covariance, (model.classes - model.outputs, 0) * 2)


def _logit_covariance(model: AuditedModel, part: RayPart | None) -> BallsByRow:
    return _matrices(model.once(_class_covariance, part), model.rounding)


def _variance(model: AuditedModel) -> BallsByRow:
    return _balls(model.predictors.laplace.logit_moments(model.batch)[1][:, 0], model.rounding)


def _dense_covariance(model: AuditedModel) -> Any:
    return _matrices(model.predictors.laplace.posterior_covariance[None], _DOUBLE)(0)


def _least_eigenvalue(model: AuditedModel) -> float:
    return float(torch.linalg.eigvalsh(model.predictors.laplace.posterior_covariance)[0])


def _corrected_logits(model: AuditedModel, predictor: PredictorName, link: str) -> BallsByRow:
    signs, logs = getattr(model.predictors, predictor).corrected_logits(model.batch, link_approx=link)
    return _by_row(model.rounding.from_log, columns(logs), columns(signs))


def _probabilities(model: AuditedModel, predictor: PredictorName, link: str | None) -> BallsByRow:
    options = {"link_approx": link} if link else {}
    logs = getattr(model.predictors, predictor).predict_log_proba(model.batch, **options)
    return _by_row(model.rounding.from_log, logs)


def _log_t(model: AuditedModel) -> Tensor:
    return model.predictors.tempered.log_t(model.batch)


def _distance(model: AuditedModel) -> Tensor:
    return model.predictors.tempered.distance(model.batch)


def _squared_distances(model: AuditedModel) -> Tensor:
    return squared_distances(model.batch, model.train, model.scales)


def _certificate_constant(model: AuditedModel) -> float:
    return model.predictors.tempered.certificate(model.eps).K


# From tensors to balls.


def _largest_feature(at: Linearisation) -> Tensor:
    """A small feature may be a difference of large terms, so errors are taken relative to the largest."""
    assert isinstance(at.jacobian, HeadJacobian)
    return at.jacobian.features.abs().amax(1, keepdim=True)


def _by_row(ball: Callable[..., arb], *arguments: Tensor) -> BallsByRow:
    """Apply `ball` to each entry of a row of the tensors, when that row is first asked for."""
    each = np.frompyfunc(ball, len(arguments), 1)
    return cache(lambda row: np.asarray(each(*(part[row].numpy(force=True) for part in arguments))).tolist())


def _balls(values: Tensor, precision: Precision, scale: Tensor | None = None) -> BallsByRow:
    """The errors are relative to `scale`, or by default to each number itself."""
    return _by_row(precision.rounded, values, (values if scale is None else scale).expand_as(values))


def _matrices(covariances: Tensor, precision: Precision) -> BallsByRow:
    """The error of a covariance's entry is relative to the diagonal."""
    deviations = covariances.diagonal(dim1=1, dim2=2).sqrt()
    return _balls(covariances, precision, deviations[:, :, None] * deviations[:, None])
