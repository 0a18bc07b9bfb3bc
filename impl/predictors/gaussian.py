"""A network with a Gaussian posterior over some of its weights, and the predictors built on one."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias, Unpack

import torch
from torch import Tensor

from farcheck.impl.data.inputs import Inputs
from farcheck.impl.model.derivatives import Wiring
from farcheck.impl.model.fingerprint import Fingerprint
from farcheck.impl.model.subsets import Linearisation, Subset
from farcheck.impl.posterior import WeightPosterior
from farcheck.impl.predictors.base import Predictor, in_chunks
from farcheck.impl.predictors.links.closed_forms import ClosedForm, Link, LinkOptions, SignedLog
from farcheck.impl.predictors.links.far_limits import estimated_limit
from farcheck.impl.predictors.links.monte_carlo import Sampled, draw_seed, warn_of_strays
from farcheck.support.errors import InputError

Predictive: TypeAlias = ClosedForm | Sampled

# If a variance lies between this and its inverse, no square that matters to it has left float64's range.
_SAFE_VARIANCE = 1e80


@dataclass(frozen=True)
class Fit:
    """The result of a fit. A predictor replaces it as a whole, so that a failed call changes nothing."""

    subset: Subset
    posterior: WeightPosterior
    structure: str
    fingerprint: Fingerprint
    log_likelihood: float | None = None

    def closed_form(self, at: Linearisation, link: Link) -> ClosedForm:
        """The logits at some inputs, with the variance that a closed-form link needs."""
        pooled = link.pools(self.subset.layout.outputs)
        variance = self.posterior.variance(at.jacobian, pooled)
        low, high = variance.aminmax()
        if low.item() > 1 / _SAFE_VARIANCE and high.item() < _SAFE_VARIANCE:
            return ClosedForm(at.logits, variance)
        jacobian, scale = at.jacobian.normalised()
        return ClosedForm(at.logits, self.posterior.variance(jacobian, pooled), scale)

    def predictive(self, at: Linearisation, link: Link, seed: int) -> Predictive:
        """The distribution of the logits at some inputs, in the form that `link` asks for."""
        return (
            Sampled(self.subset, self.posterior, at, link, seed)
            if link.is_monte_carlo
            else self.closed_form(at, link)
        )

    def pieces(self, inputs: Inputs, link: Link) -> Iterator[tuple[slice, Linearisation]]:
        """Linearise `inputs` in pieces that fit in memory together with the link's samples."""
        return self.subset.pieces(
            inputs, link.n_samples * self.subset.layout.outputs if link.is_monte_carlo else 1
        )

    @cached_property
    def head_is_separate(self) -> bool:
        """Whether the head's weights are uncertain parameters of their own, which the features do not use.

        Only then is a logit f = aᵀg, with a those weights and g its gradient, as the certificate assumes.
        """
        network = self.subset.network
        assert network.example is not None
        return self.subset.covers_head and Wiring(network, network.example).head_is_separate


class GaussianPredictor(Predictor):
    """A predictor whose logits have a Gaussian distribution, which a link turns into probabilities."""

    def predict_log_proba(self, x: Any, **options: Unpack[LinkOptions]) -> Tensor:
        """Log-probabilities, shaped (N, classes). They stay accurate where probabilities round to 0.

        Args:
            x: A batch of N inputs: a tensor, an array, or a dict of them.
            **options: `link_approx`, `n_samples`, `generator` or `pred_type`, for this call only. `Laplace`
                describes them.

        >>> import torch, farcheck as fc
        >>> laplace = fc.Laplace(torch.nn.Linear(2, 3)).fit((torch.eye(2), [0, 1]))
        >>> laplace.predict_log_proba(torch.ones(5, 2)).shape
        torch.Size([5, 3])
        """
        return self._read(x, options, lambda predictive, log_t: predictive.log_proba(log_t))

    def predict_proba(self, x: Any, **options: Unpack[LinkOptions]) -> Tensor:
        """Probabilities, shaped (N, classes). A model with one logit gives two columns.

        Args:
            x: A batch of N inputs: a tensor, an array, or a dict of them.
            **options: `link_approx`, `n_samples`, `generator` or `pred_type`, for this call only. `Laplace`
                describes them.

        >>> import torch, farcheck as fc
        >>> laplace = fc.Laplace(torch.nn.Linear(2, 3)).fit((torch.eye(2), [0, 1]))
        >>> laplace.predict_proba(torch.ones(5, 2), link_approx="mc", n_samples=10).shape
        torch.Size([5, 3])
        """
        return self.predict_log_proba(x, **options).exp()

    def predict(self, x: Any, **options: Unpack[LinkOptions]) -> Tensor:
        """Classes, shaped (N,). They are taken from the logits, never from rounded probabilities.

        Args:
            x: A batch of N inputs: a tensor, an array, or a dict of them.
            **options: `link_approx`, `n_samples`, `generator` or `pred_type`, for this call only. `Laplace`
                describes them.

        >>> import torch, farcheck as fc
        >>> laplace = fc.Laplace(torch.nn.Linear(2, 3)).fit((torch.eye(2), [0, 1]))
        >>> x = torch.randn(5, 2)
        >>> torch.equal(laplace.predict(x), fc.MAP(laplace.model).predict(x))
        True
        """
        return self._read(x, options, lambda predictive, log_t: predictive.classes(log_t))

    def corrected_logits(self, x: Any, *, link_approx: str | None = None) -> SignedLog:
        """The logits z of a closed-form link, whose softmax is the prediction (z_t with tempering).

        They are given as `sign` and `log_abs`, each shaped (N, outputs), so that tiny values do not round to
        0. `value` multiplies them out.

        Args:
            x: A batch of N inputs: a tensor, an array, or a dict of them.
            link_approx: "pooled" or "probit", for this call only. By default the predictor's own link is
                used.

        >>> import torch, farcheck as fc
        >>> laplace = fc.Laplace(torch.nn.Linear(2, 3)).fit((torch.eye(2), [0, 1]))
        >>> x = torch.ones(5, 2)
        >>> torch.allclose(laplace.corrected_logits(x).value.softmax(1), laplace.predict_proba(x))
        True
        """

        def read(predictive: Predictive, log_t: Tensor | None) -> Tensor:
            if not isinstance(predictive, ClosedForm):
                raise InputError("Monte Carlo has no corrected logits; pass link_approx='pooled' or 'probit'")
            return torch.stack(predictive.corrected(log_t), 1)

        return SignedLog(*self._read(x, {"link_approx": link_approx}, read).unbind(1))

    def limit_proba(self, x: Any, **options: Unpack[LinkOptions]) -> Tensor:
        """The limit of `predict_proba(delta * x)` as delta grows, shaped (N, classes).

        `limit_is_exact` says whether it is computed exactly or estimated at one very far point.

        Args:
            x: The directions of N rays, as one floating-point tensor or array.
            **options: `link_approx`, `n_samples`, `generator` or `pred_type`, for this call only. `Laplace`
                describes them.

        >>> import torch, farcheck as fc
        >>> laplace = fc.Laplace(torch.nn.Linear(2, 3)).fit((torch.eye(2), [0, 1]))
        >>> laplace.limit_proba([[1.0, 2.0]]).max() < 1
        tensor(True)
        """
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
        """The fit. Raises `InputError` if there is none, or if the weights have changed since."""

    @property
    @abstractmethod
    def _link(self) -> Link: ...

    @abstractmethod
    def _log_t(self, inputs: Inputs) -> Tensor | None:
        """The log of t, by which each input's variance is divided. It is None without tempering."""

    @abstractmethod
    def _has_exact_limit(self, link: Link) -> bool: ...

    @abstractmethod
    def _exact_limit(self, rays: Tensor, link: Link) -> Iterator[Tensor]:
        """The limits along `rays`, in pieces. Called only if `_has_exact_limit(link)`."""

    def _verified_weights(self) -> str:
        return self._fit.fingerprint.verify()

    def _read(
        self, x: Any, options: LinkOptions, read: Callable[[Predictive, Tensor | None], Tensor]
    ) -> Tensor:
        """Apply `read` to the logits' distribution and log t, for each piece of `x`, and join the results."""
        fit, link = self._fit, self._link.overridden(options)
        seed = draw_seed(link.generator) if link.is_monte_carlo else 0
        strayed: list[Tensor] = []

        def of_chunk(chunk: Inputs) -> Iterator[Tensor]:
            log_t = self._log_t(chunk)
            for rows, at in fit.pieces(chunk, link):
                predictive = fit.predictive(at, link, seed)
                if isinstance(predictive, Sampled) and predictive.samples_networks:
                    strayed.append(predictive.strays())
                yield read(predictive, None if log_t is None else log_t[rows])

        result = in_chunks(self._inputs(x), of_chunk)
        if strayed:
            warn_of_strays(torch.cat(strayed))
        return result


def fit_of(predictor: GaussianPredictor) -> Fit:
    """The weights and the posterior behind a fitted predictor. This is for farcheck's own code, not users.

    Raises `InputError` if the predictor is not fitted, or if the model's weights have changed since.
    """
    return predictor._fit
