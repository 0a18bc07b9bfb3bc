"""The claims' symbols at a few inputs, as the tuned predictors compute them.

The network is read at its logits only, which count as layer L = 0. One logit f counts as the two, (0, f).
"""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np
import torch
from flint import arb
from torch import Tensor

from farcheck.checks.far_confidence import squared_distances
from farcheck.checks.numeric.environment import Scope
from farcheck.checks.numeric.evaluator import Sources
from farcheck.checks.numeric.limit_estimates import FAR
from farcheck.checks.numeric.tolerance import Precision
from farcheck.checks.symbols.lookup import REALS
from farcheck.commands.audit.methods import Methods
from farcheck.impl.model.jacobians import HeadJacobian
from farcheck.impl.model.likelihood import columns
from farcheck.impl.model.subsets import Linearisation
from farcheck.impl.predictors.gaussian import GaussianPredictor

_DELTAS = list(dict.fromkeys([*REALS, *FAR]))
# Whatever the network's type, everything after its features is computed in this one.
_DOUBLE = Precision.of(torch.float64)
# These do not vary with δ, and the predictors compute them.
_CONSTANTS = {"K", "rate", "offset", "V_far", "s", "o", "G", "G0"}

Rows = Callable[[int], Any]
"""Nested lists of balls, for one row of a batch."""


class Symbols:
    """Asks each predictor once, about every input at every δ."""

    def __init__(self, methods: Methods, inputs: Tensor, train: Tensor, eps: float) -> None:
        self.inputs, self.fit = inputs, methods.laplace._fit
        self._methods, self.train, self._eps = methods, train, eps
        self._rounding = Precision.of(self.fit.subset.network.dtype)
        self._batch = torch.cat([delta * inputs for delta in _DELTAS])
        self._near = self.fit.subset.linearise(self._batch)
        self.outputs, self.parameters = self.fit.subset.layout.outputs, self.fit.subset.layout.size
        self.classes = max(self.outputs, 2)
        self._tables = {name: (indices, cache(read)) for name, (indices, read) in self._readings().items()}

    @cached_property
    def far(self) -> tuple[Linearisation, Linearisation]:
        """The slope and the offset along each input's ray. The network must be piecewise affine."""
        return next(self.fit.subset.along_rays(self.inputs))

    @property
    def has_bounded_features(self) -> bool:
        """Then they are the tanh of something."""
        return bool(_largest_feature(self._near).max() <= 1)

    def sources(self, index: int, by_class: bool, extra: dict[str, Any]) -> Sources:
        """For the input of this index. With `by_class`, the last layer has a unit for each class."""
        first = 0 if by_class else self.classes - self.outputs
        given = self._given(index, first) | extra

        @cache
        def value(name: str) -> Any:
            return given[name]() if callable(given.get(name)) else given.get(name)

        def computed(name: str, arguments: Scope) -> Any:
            if name == "h":
                return computed("fk", (arguments[0], first + arguments[2]))
            if name not in self._tables:
                return _entry(value(name), arguments) if name in _CONSTANTS else None
            indices, read = self._tables[name]
            on_ray = len(arguments) - indices
            delta = arguments[0] if on_ray else 1
            return _entry(read()(_DELTAS.index(delta) * len(self.inputs) + index), arguments[on_ray:])

        return Sources(lambda name, at: _entry(value(name), at), computed, _DOUBLE, FAR, REALS)

    def distances(self, index: int) -> dict[str, Any]:
        """From plain differences, so that t and d are held to their definitions."""
        return {"D": list(map(_DOUBLE.rounded, squared_distances(self.inputs[index], self.train).tolist()))}

    @cached_property
    def posterior(self) -> dict[str, Any]:
        """The dense covariance, so that v and K are held to their definitions."""
        covariance = self._methods.laplace.posterior_covariance
        return {
            "Sigma": _matrices(covariance[None], _DOUBLE)(0),
            "lam": float(torch.linalg.eigvalsh(covariance)[0]) / 2,
        }

    def whitened(self, index: int) -> dict[str, Any]:
        """The logits' gradients in as many coordinates as there are classes, in which Σ = I."""
        values, vectors = torch.linalg.eigh(self._covariance(self._near)[index])
        root = vectors * values.clamp_min(0).sqrt()
        identity = torch.eye(self.classes).tolist()
        gradients = _balls(root[None], _DOUBLE, values.abs().max().sqrt())(0)
        return {"P": self.classes, "Sigma": identity, "gk": gradients, "dshift": identity[0], "shift": 1.0}

    def _given(self, index: int, first: int) -> dict[str, Any]:
        methods, head = self._methods, self.fit.subset.network.head_parameters()
        given: dict[str, Any] = {
            "n": self.inputs[index].numel(),
            "x": self.inputs[index].flatten().tolist,
            "m": len(self.train),
            "k": self.classes,
            "L": 0,
            "N": [None, self.classes - first],
            "ell": methods.tempered.lengthscale,
            "T": methods.scaled.temperature,
            "eps": self._eps,
            "delta": REALS[1],
            "value": 1.0,
            "K": lambda: _DOUBLE.rounded(methods.tempered.certificate(self._eps).K),
            "best": lambda: int(columns(self.far[0].logits)[index].argmax()),
            "rate": lambda: [self._logits(self.far[0])(index)[first:]],
            "offset": lambda: [self._logits(self.far[1])(index)[first:]],
            "V_far": lambda: _matrices(self._covariance(self.far[0]), self._rounding)(index),
        }
        if self.outputs > 1:
            return given
        below_one = 1 - torch.finfo(torch.float64).eps
        return given | {
            "P": self.parameters,
            # Only the claims about networks without biases read these, and only on such a network.
            "b": [[0]],
            "db": [[[0] * self.parameters]],
            "a": lambda: self.fit.subset.head_vector().tolist(),
            "s": lambda: self._logits(self.far[0])(index)[1],
            "o": lambda: self._logits(self.far[1])(index)[1],
            "G": lambda: self._gradient(self.far[0])(index),
            "G0": lambda: self._gradient(self.far[1])(index),
            "width": head["weight"].numel(),
            "w": head["weight"][0].tolist,
            "bias": head["bias"].item() if "bias" in head else 0,
            "pre": lambda: (
                self._near.jacobian.dense()[index, 0].clamp(-below_one, below_one).atanh().tolist()
            ),
        }

    def _readings(self) -> dict[str, tuple[int, Callable[[], Rows]]]:
        """The symbols that vary with δ, each with its number of indices."""
        methods = self._methods
        plain, scaled, laplace, tempered = methods.plain, methods.scaled, methods.laplace, methods.tempered
        x, logits = self._batch, self._logits(self._near)

        def proba(predictor: Any, top: bool = False, **options: str) -> Rows:
            logs = predictor.predict_log_proba(x, **options)
            return _by_row(self._rounding.from_log, logs.amax(1) if top else logs)

        def second(rows: Rows) -> Rows:
            return lambda row: rows(row)[1]

        return {
            "t": (0, lambda: _by_row(_DOUBLE.from_log, tempered.log_t(x))),
            "d": (0, lambda: _balls(tempered.distance(x), _DOUBLE)),
            "f": (0, lambda: second(logits)),
            "g": (1, lambda: self._gradient(self._near)),
            "v": (0, lambda: _balls(laplace.logit_moments(x)[1][:, 0], self._rounding)),
            "z": (0, lambda: second(self._corrected(laplace, "probit"))),
            "z_t": (0, lambda: second(self._corrected(tempered, "probit"))),
            "conf_map": (0, lambda: proba(plain, top=True)),
            "conf": (0, lambda: proba(laplace, top=True)),
            "conf_t": (0, lambda: proba(tempered, top=True)),
            "fk": (1, lambda: logits),
            "V": (2, lambda: _matrices(self._covariance(self._near), self._rounding)),
            "zk": (1, lambda: self._corrected(laplace, "probit")),
            "zk_t": (1, lambda: self._corrected(tempered, "probit")),
            "zk_pooled": (1, lambda: self._corrected(tempered, "pooled")),
            "p_map": (1, lambda: proba(plain)),
            "p_probit_t": (1, lambda: proba(tempered, link_approx="probit")),
            "p_pooled": (1, lambda: proba(tempered, link_approx="pooled")),
            "top_map": (0, lambda: proba(plain, top=True)),
            "top_T": (0, lambda: proba(scaled, top=True)),
        }

    def _logits(self, at: Linearisation) -> Rows:
        """Every feature's rounding error may reach a logit, even where their terms cancel."""
        sizes = self.fit.subset.mean.abs()[self.fit.subset.layout.by_class(at.logits.device)].sum(1)
        return _balls(columns(at.logits), self._rounding, columns(_largest_feature(at) * sizes))

    def _gradient(self, at: Linearisation) -> Rows:
        return _balls(at.jacobian.dense()[:, 0], self._rounding, _largest_feature(at))

    def _covariance(self, at: Linearisation) -> Tensor:
        missing = self.classes - self.outputs
        return torch.nn.functional.pad(self.fit.posterior.logit_covariance(at.jacobian), (missing, 0) * 2)

    def _corrected(self, predictor: GaussianPredictor, link: str) -> Rows:
        signs, logs = predictor.corrected_logits(self._batch, link_approx=link)
        return _by_row(self._rounding.from_log, columns(logs), columns(signs))


def _largest_feature(at: Linearisation) -> Tensor:
    """A small feature may be a difference of large terms, so errors are taken relative to this."""
    assert isinstance(at.jacobian, HeadJacobian)
    return at.jacobian.features.abs().amax(1, keepdim=True)


def _by_row(ball: Callable[..., arb], *arguments: Tensor) -> Rows:
    each = np.frompyfunc(ball, len(arguments), 1)
    return cache(lambda row: np.asarray(each(*(part[row].numpy(force=True) for part in arguments))).tolist())


def _balls(values: Tensor, precision: Precision, scale: Tensor | None = None) -> Rows:
    """Errors are relative to `scale`, by default to each number itself."""
    return _by_row(precision.rounded, values, (values if scale is None else scale).expand_as(values))


def _matrices(covariances: Tensor, precision: Precision) -> Rows:
    deviations = covariances.diagonal(dim1=1, dim2=2).sqrt()
    return _balls(covariances, precision, deviations[:, :, None] * deviations[:, None])


def _entry(value: Any, indices: Scope) -> Any:
    for index in () if value is None else indices:
        value = value[index]
    return value
