"""A network with a Gaussian posterior over some of its weights, and the predictors built on one."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias, Unpack

import torch
from torch import Tensor

from farcheck.impl.data.inputs import Inputs, as_inputs
from farcheck.impl.model.derivatives import Wiring
from farcheck.impl.model.fingerprint import Fingerprint
from farcheck.impl.model.subsets import Linearisation, Subset
from farcheck.impl.posterior import WeightPosterior
from farcheck.impl.predictors.base import Predictor, in_chunks
from farcheck.impl.predictors.links.closed_forms import ClosedForm, Link, LinkOptions, SignedLog
from farcheck.impl.predictors.links.far_limits import estimated_limit
from farcheck.impl.predictors.links.monte_carlo import Sampled, draw_seed
from farcheck.support.errors import InputError

Predictive: TypeAlias = ClosedForm | Sampled


@dataclass(frozen=True)
class Fit:
    """All that a fit yields. It is replaced as a whole, so that a failed call changes nothing."""

    subset: Subset
    posterior: WeightPosterior
    structure: str
    fingerprint: Fingerprint
    log_likelihood: float | None = None

    def closed_form(self, at: Linearisation, link: Link) -> ClosedForm:
        jacobian, scale = at.jacobian.normalised()
        variance = self.posterior.variance(jacobian, link.pools(self.subset.layout.outputs))
        return ClosedForm(at.logits, unscaled_log(variance, scale))

    def predictive(self, at: Linearisation, link: Link, seed: int) -> Predictive:
        return (
            Sampled(self.subset, self.posterior, at, link, seed)
            if link.samples
            else self.closed_form(at, link)
        )

    def pieces(self, inputs: Inputs, link: Link) -> Iterator[tuple[slice, Linearisation]]:
        return self.subset.pieces(inputs, link.n_samples * self.subset.layout.outputs if link.samples else 1)

    @cached_property
    def head_is_separate(self) -> bool:
        """Whether the head's weights are parameters that the features do not use, so that f = aᵀg."""
        network = self.subset.network
        assert network.example is not None
        return Wiring(network, network.example).head_is_separate


def unscaled_log(variance: Tensor, scale: Tensor) -> Tensor:
    """The log of a variance that was computed from a Jacobian divided by `scale`."""
    return variance.log() + 2 * scale.log()[:, None]


class GaussianPredictor(Predictor):
    """Every call takes `link_approx`, `n_samples`, `generator` and `pred_type`, to override the link."""

    def predict_log_proba(self, x: Any, **options: Unpack[LinkOptions]) -> Tensor:
        return self._read(x, options, lambda predictive, log_t: predictive.log_proba(log_t))

    def predict_proba(self, x: Any, **options: Unpack[LinkOptions]) -> Tensor:
        return self.predict_log_proba(x, **options).exp()

    def predict(self, x: Any, **options: Unpack[LinkOptions]) -> Tensor:
        return self._read(x, options, lambda predictive, log_t: predictive.classes(log_t))

    def corrected_logits(self, x: Any, *, link_approx: str | None = None) -> SignedLog:
        """The closed form's z, or z_t if tempered, as `sign` and `log_abs`, each shaped (N, outputs)."""

        def read(predictive: Predictive, log_t: Tensor) -> Tensor:
            if not isinstance(predictive, ClosedForm):
                raise InputError("Monte Carlo has no corrected logits; pass link_approx='pooled' or 'probit'")
            return torch.stack(predictive.corrected(log_t), 1)

        return SignedLog(*self._read(x, {"link_approx": link_approx}, read).unbind(1))

    def limit_proba(self, x: Any, **options: Unpack[LinkOptions]) -> Tensor:
        link = self._link.overridden(options)
        if self._has_exact_limit(link):
            return self._along_rays(x, lambda rays: self._exact_limit(rays, link))
        return self._along_rays(
            x, lambda rays: [estimated_limit(lambda far: self.predict_proba(far, **options), rays)]
        )

    @property
    def limit_is_exact(self) -> bool:
        return self._has_exact_limit(self._link)

    @property
    @abstractmethod
    def _fit(self) -> Fit:
        """The fit; refuses if there is none, or if the weights have changed since."""

    @property
    @abstractmethod
    def _link(self) -> Link: ...

    @abstractmethod
    def _log_t(self, inputs: Inputs) -> Tensor: ...

    @abstractmethod
    def _has_exact_limit(self, link: Link) -> bool: ...

    @abstractmethod
    def _exact_limit(self, rays: Tensor, link: Link) -> Iterator[Tensor]: ...

    def _read(self, x: Any, options: LinkOptions, read: Callable[[Predictive, Tensor], Tensor]) -> Tensor:
        fit, link = self._fit, self._link.overridden(options)
        seed = draw_seed(link.generator) if link.samples else 0

        def of_chunk(chunk: Inputs) -> Iterator[Tensor]:
            log_t = self._log_t(chunk)
            for rows, at in fit.pieces(chunk, link):
                yield read(fit.predictive(at, link, seed), log_t[rows])

        return in_chunks(as_inputs(x), of_chunk)


def fit_of(predictor: GaussianPredictor) -> Fit:
    """The weights and the posterior behind a fitted predictor. This is for farcheck's own code, not users.

    Raises `InputError` if the predictor is not fitted, or if the model's weights have changed since.
    """
    return predictor._fit
