"""The Laplace approximation of a classifier's posterior."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain
from typing import Any, Self, Unpack

import torch
from torch import Tensor, nn

from farcheck.impl.data import arguments
from farcheck.impl.data.batches import batches
from farcheck.impl.data.inputs import Inputs, as_inputs, as_tensor, row_count, take
from farcheck.impl.model.fingerprint import Fingerprint
from farcheck.impl.model.network import Classifier
from farcheck.impl.model.rays.region import is_piecewise_affine
from farcheck.impl.model.subsets import SUBSETS, Linearisation, Subset
from farcheck.impl.posterior import STRUCTURES, WeightPosterior
from farcheck.impl.posterior.curvature import accumulate, choose_structure
from farcheck.impl.posterior.dense import GivenCovariance
from farcheck.impl.predictors import prior
from farcheck.impl.predictors.base import in_chunks
from farcheck.impl.predictors.gaussian import Fit, GaussianPredictor
from farcheck.impl.predictors.links.closed_forms import Link, LinkOptions
from farcheck.impl.predictors.links.far_limits import closed_form_limit
from farcheck.impl.predictors.storage import Saved
from farcheck.support.errors import InputError

_GIVEN = "given"
_LARGEST_RESULT = 2**28


class Laplace(GaussianPredictor):
    """A Gaussian at the model's weights, with precision = curvature + prior_precision · I.

    The curvature is a sum over the data. Biases are in the posterior under the same prior, and each
    parameter tensor is flattened row by row.
    """

    kind = "laplace"

    def __init__(
        self,
        model: nn.Module,
        subset_of_weights: str = "last_layer",
        hessian_structure: str = "auto",
        curvature: str = "ggn",
        link_approx: str = "pooled",
        prior_precision: float = 1.0,
        *,
        n_samples: int | None = None,
        generator: torch.Generator | None = None,
        pred_type: str | None = None,
    ) -> None:
        self._own_network = Classifier(model)
        self._subset_name = arguments.choice("subset_of_weights", subset_of_weights, list(SUBSETS))
        self._structure = arguments.choice("hessian_structure", hessian_structure, ["auto", *STRUCTURES])
        self._curvature = arguments.choice("curvature", curvature, ("ggn", "hessian"))
        self._prior = arguments.positive("prior_precision", prior_precision)
        self._own_link = Link(link_approx).overridden(
            {"n_samples": n_samples, "generator": generator, "pred_type": pred_type}
        )
        self._own_fit: Fit | None = None

    @classmethod
    def from_covariance(
        cls,
        model: nn.Module,
        covariance: Any,
        subset_of_weights: str = "last_layer",
        link_approx: str = "pooled",
        *,
        example: Any = None,
    ) -> Self:
        """A predictor with any positive definite covariance in place of a fitted one.

        `example` is a batch of inputs, needed where their shape cannot be read from the first layer.
        """
        laplace = cls(model, subset_of_weights, link_approx=link_approx)
        network = laplace._network
        if example is None:
            network.guess_example()
        else:
            network.features(as_inputs(example))
        matrix = as_tensor(covariance, "the covariance").to(
            network.head.weight.device, torch.float64, copy=True
        )
        laplace._adopt(network, _GIVEN, {"covariance": matrix}, None)
        return laplace

    def fit(self, train: Any) -> Self:
        """Sum the curvature over `train`, in one pass. A second fit replaces the first."""
        network = Classifier(self.model)
        with closing(batches(train, "train")) as data:
            first = next(data)
            network.features(take(first.inputs, slice(2)))
            subset = SUBSETS[self._subset_name](network)
            structure = choose_structure(self._structure, subset.layout, self._exact_hessian)
            sums, log_likelihood = accumulate(subset, structure, self._exact_hessian, chain([first], data))
        self._adopt(network, structure, sums, log_likelihood, subset)
        return self

    def optimize_prior_precision(
        self,
        method: str = "marglik",
        *,
        val: Any = None,
        ood: Any = None,
        ood_weight: float = 1.0,
        log_prior_prec_min: float = -4,
        log_prior_prec_max: float = 4,
        grid_size: int = 100,
        **options: Unpack[LinkOptions],
    ) -> Self:
        """Set `prior_precision` by "marglik", by "gridsearch" on `val`, or by "ood" on `val` and `ood`."""
        fit, link = self._fit, self._link.overridden(options)
        needs = {"marglik": [], "gridsearch": ["val"], "ood": ["val", "ood"]}
        arguments.choice("method", method, list(needs))
        if [name for name, data in (("val", val), ("ood", ood)) if data is not None] != needs[method]:
            wanted = " and ".join(f"{name}=" for name in needs[method]) or "no data"
            raise InputError(f"method={method!r} takes {wanted}; 'gridsearch' takes val=, 'ood' also ood=")
        if arguments.finite("ood_weight", ood_weight) < 0:
            raise InputError(f"ood_weight must not be negative, not {ood_weight!r}")
        grid = prior.admissible(fit, prior.log_grid(log_prior_prec_min, log_prior_prec_max, grid_size))
        if method == "marglik":
            self.prior_precision = prior.by_marginal_likelihood(fit, grid)
        else:
            self.prior_precision = prior.by_held_out_loss(fit, link, grid, val, ood, float(ood_weight))
        return self

    def log_marginal_likelihood(self) -> float:
        """The Laplace estimate of the evidence at the present prior precision."""
        return prior.log_marginal_likelihood(self._fit, self._prior)

    def logit_moments(self, x: Any) -> tuple[Tensor, Tensor]:
        """The mean and the variance of the linearised logits, each shaped (N, outputs)."""
        posterior = self._fit.posterior

        def moments(at: Linearisation) -> Tensor:
            jacobian, scale = at.jacobian.normalised()
            variance = posterior.variance(jacobian, pooled=False) * scale[:, None] * scale[:, None]
            return torch.stack([at.logits, variance], 1)

        mean, variance = self._linearised(x, moments).unbind(1)
        return mean, variance

    def logit_covariance(self, x: Any) -> Tensor:
        """V = JΣJᵀ, shaped (N, outputs, outputs)."""
        posterior = self._fit.posterior
        return self._linearised(
            x, lambda at: posterior.logit_covariance(at.jacobian), posterior.layout.outputs**2
        )

    def jacobian(self, x: Any) -> Tensor:
        """The Jacobian of the logits in the posterior's parameters, shaped (N, outputs, parameters)."""
        layout = self._fit.subset.layout
        return self._linearised(x, lambda at: at.jacobian.dense(), layout.outputs * layout.size)

    @property
    def prior_precision(self) -> float:
        """Setting it needs no new fit."""
        return self._prior

    @prior_precision.setter
    def prior_precision(self, value: float) -> None:
        value = arguments.positive("prior_precision", value)
        if self._own_fit is not None:
            posterior = prior.laplace_posterior(self._own_fit).with_prior(value)
            self._own_fit = replace(self._own_fit, posterior=posterior)
        self._prior = value

    @property
    def mean(self) -> Tensor:
        """The posterior's parameters as one vector."""
        return self._fit.subset.mean

    @property
    def posterior_precision(self) -> Tensor:
        """The dense precision matrix, whatever the structure."""
        return self._fit.posterior.precision()

    @property
    def posterior_covariance(self) -> Tensor:
        """The dense covariance matrix, whatever the structure."""
        return self._fit.posterior.covariance()

    @property
    def subset_of_weights(self) -> str:
        return self._subset_name

    @property
    def hessian_structure(self) -> str:
        """The structure; a fit resolves "auto"."""
        return self._structure if self._own_fit is None else self._own_fit.structure

    @property
    def curvature(self) -> str:
        return self._curvature

    @property
    def link_approx(self) -> str:
        return self._link.link_approx

    @property
    def _exact_hessian(self) -> bool:
        return _needs_exact_hessian(self._curvature, self._subset_name)

    @property
    def _network(self) -> Classifier:
        return self._own_network

    @property
    def _link(self) -> Link:
        return self._own_link

    @property
    def _fit(self) -> Fit:
        if self._own_fit is None:
            raise InputError("this Laplace is not fitted; call fit(train) first")
        self._own_fit.fingerprint.check()
        if self._own_fit.posterior.device != self._network.device:
            fit = self._own_fit
            tensors = {
                name: tensor.to(self._network.device) for name, tensor in fit.posterior.tensors.items()
            }
            self._adopt(self._network, fit.structure, tensors, fit.log_likelihood)
        return self._own_fit

    def _adopt(
        self,
        network: Classifier,
        structure: str,
        tensors: dict[str, Tensor],
        log_likelihood: float | None,
        subset: Subset | None = None,
    ) -> None:
        subset = subset or SUBSETS[self._subset_name](network)
        posterior: WeightPosterior
        if structure == _GIVEN:
            posterior = GivenCovariance(subset.layout, tensors)
        else:
            posterior = STRUCTURES[structure](subset.layout, tensors, self._prior, not self._exact_hessian)
        self._own_fit = Fit(subset, posterior, structure, Fingerprint(network.model), log_likelihood)
        self._own_network = network

    def _linearised(self, x: Any, read: Callable[[Linearisation], Tensor], numbers: int = 1) -> Tensor:
        """Join what `read` gives, which is `numbers` numbers for each input."""
        subset, inputs = self._fit.subset, as_inputs(x)
        if row_count(inputs) * numbers > _LARGEST_RESULT:
            raise InputError(
                f"the result takes {row_count(inputs) * numbers * 8 / 2**30:,.1f} GiB, and the limit is "
                f"{_LARGEST_RESULT * 8 // 2**30}; pass fewer inputs, or use logit_moments"
            )
        return in_chunks(inputs, lambda chunk: (read(at) for _, at in subset.pieces(chunk, numbers)))

    def _log_t(self, inputs: Inputs) -> Tensor:
        return torch.zeros(row_count(inputs), dtype=torch.float64, device=self._network.device)

    def _has_exact_limit(self, link: Link) -> bool:
        return is_piecewise_affine(self._fit.subset.network) and not link.samples

    def _exact_limit(self, rays: Tensor, link: Link) -> Iterator[Tensor]:
        fit = self._fit
        for slope, offset in fit.subset.along_rays(rays):
            yield closed_form_limit(fit.closed_form(slope, link), fit.closed_form(offset, link))

    def _state(self) -> Saved:
        fit = self._fit
        settings = {
            "subset_of_weights": self._subset_name,
            "hessian_structure": self._structure,
            "curvature": self._curvature,
            "link_approx": self._link.link_approx,
            "prior_precision": self._prior,
            "n_samples": self._link.n_samples,
            "pred_type": self._link.pred_type,
        }
        record = {"settings": settings, "structure": fit.structure, "log_likelihood": fit.log_likelihood}
        return Saved(record, {f"posterior.{name}": tensor for name, tensor in fit.posterior.tensors.items()})

    @classmethod
    def _restore(cls, network: Classifier, saved: Saved) -> Self:
        laplace = cls(network.model, **saved.record["settings"])
        laplace._adopt(
            network, saved.record["structure"], saved.under("posterior."), saved.record["log_likelihood"]
        )
        return laplace


def _needs_exact_hessian(curvature: str, subset_of_weights: str) -> bool:
    # The logits are linear in the last layer's weights, so for those the exact Hessian equals the GGN.
    return curvature == "hessian" and subset_of_weights == "all"
