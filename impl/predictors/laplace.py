"""The Laplace approximation of a classifier's posterior."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain
from typing import Any, Self, Unpack

import torch
from torch import Tensor, nn

from farcheck.impl.data import arguments
from farcheck.impl.data.batches import batches
from farcheck.impl.data.inputs import Inputs, as_tensor, row_count, take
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

# Stands in place of a structure's name for a posterior from `from_covariance`.
_GIVEN = "given"
_LARGEST_RESULT = 2**28


class Laplace(GaussianPredictor):
    """A Gaussian posterior at the model's weights, with precision = curvature + prior_precision · I.

    The curvature is a sum over the data. Biases are in the posterior under the same prior, and each parameter
    tensor is flattened row by row. Call `fit` before predicting.

    Args:
        model: A trained classifier whose logits are the output of an `nn.Linear`. It is never changed.
        subset_of_weights: The weights that are uncertain: "last_layer", "all", or "trainable" for those that
            require a gradient.
        hessian_structure: How the curvature is stored: "full", "kron" (Kronecker factors) or "diag". "auto"
            takes "full" up to 4,096 parameters, then "kron", or "diag" if a factor would be too large.
        curvature: "ggn" for the generalised Gauss-Newton matrix, or "hessian" for the exact Hessian. The two
            are equal for the last layer.
        link_approx: How the logits' Gaussian becomes probabilities. "pooled" shrinks all logits by one
            factor, and so keeps the network's class. "probit" shrinks each by its own variance. "mc" averages
            over samples.
        prior_precision: The inverse of the prior variance of each weight.
        n_samples: The number of samples for "mc". The default is 100.
        generator: The source of randomness for "mc". Without one, every call draws the same samples.
        pred_type: What "mc" samples: "glm" (the default) for the linearised logits, or "nn" for whole
            networks.

    >>> import torch, farcheck as fc
    >>> model, train = torch.nn.Linear(2, 3), (torch.eye(2), [0, 1])
    >>> laplace = fc.Laplace(model, prior_precision=0.5).fit(train)
    >>> far = [[100.0, -100.0]]
    >>> laplace.predict_proba(far).max() < fc.MAP(model).predict_proba(far).max()
    tensor(True)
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
        self._stored_network = Classifier(model)
        self._subset_name = arguments.choice("subset_of_weights", subset_of_weights, list(SUBSETS))
        self._structure = arguments.choice("hessian_structure", hessian_structure, ["auto", *STRUCTURES])
        self._curvature = arguments.choice("curvature", curvature, ("ggn", "hessian"))
        self._prior = arguments.positive("prior_precision", prior_precision)
        self._stored_link = Link(link_approx).overridden(
            {"n_samples": n_samples, "generator": generator, "pred_type": pred_type}
        )
        self._stored_fit: Fit | None = None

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
        """A predictor with a given covariance in place of a fitted one.

        Args:
            model: A trained classifier whose logits are the output of an `nn.Linear`. It is never changed.
            covariance: A positive definite matrix with one row for each uncertain weight, in the order of
                `mean`.
            subset_of_weights: The weights that are uncertain: "last_layer", "all" or "trainable".
            link_approx: "pooled", "probit" or "mc", as for `Laplace`.
            example: A batch of inputs. It is needed only if their shape cannot be read from the first layer.

        >>> import torch, farcheck as fc
        >>> laplace = fc.Laplace.from_covariance(torch.nn.Linear(2, 1), torch.eye(3))
        >>> _, variance = laplace.logit_moments([[2.0, 0.0]])
        >>> round(variance.item(), 6)
        5.0
        """
        laplace = cls(model, subset_of_weights, link_approx=link_approx)
        network = laplace._network
        if example is None:
            network.guess_example()
        else:
            network.features(network.read_training(example))
        matrix = as_tensor(covariance, "the covariance").to(network.device, torch.float64, copy=True)
        laplace._adopt(network, _GIVEN, {"covariance": matrix}, None)
        return laplace

    def fit(self, train: Any) -> Self:
        """Sum the curvature over `train` in one pass, and return this predictor.

        A second fit replaces the first.

        Args:
            train: The labelled data that the model was trained on: `(X, y)`, a Dataset, a DataLoader or a
                list of batches.

        >>> import torch, farcheck as fc
        >>> train = [{"x": torch.eye(2), "y": torch.tensor([0, 1])}]
        >>> fc.Laplace(torch.nn.Linear(2, 3)).fit(train).hessian_structure
        'full'
        """
        network = Classifier(self.model)
        with closing(batches(train, "train", network.read_training)) as data:
            first = next(data)
            network.features(take(first.inputs, slice(2)))
            subset = SUBSETS[self._subset_name](network)
            if self._subset_name == "all":
                _warn_of_frozen_weights(self.model)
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
        """Search for the best `prior_precision`, set it, and return this predictor.

        It warns if the best value lies at an end of the range.

        Args:
            method: "marglik" maximises the marginal likelihood. "gridsearch" minimises the negative
                log-likelihood of `val`. "ood" adds to that the cross-entropy between the uniform distribution
                and the predictions on `ood`.
            val: Labelled held-out data, for "gridsearch" and "ood".
            ood: Inputs unlike the training data, for "ood". They need no labels.
            ood_weight: The weight of the loss on `ood`.
            log_prior_prec_min: The base-10 logarithm of the smallest value to try.
            log_prior_prec_max: The base-10 logarithm of the largest value to try.
            grid_size: The number of values to try.
            **options: `link_approx`, `n_samples`, `generator` or `pred_type`, for this call only. `Laplace`
                describes them.

        >>> import torch, farcheck as fc
        >>> laplace = fc.Laplace(torch.nn.Linear(2, 3)).fit((torch.eye(2), [0, 1]))
        >>> before = laplace.log_marginal_likelihood()
        >>> laplace.optimize_prior_precision().log_marginal_likelihood() >= before
        True
        """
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
        """The Laplace estimate of log p(training data), at the present prior precision.

        >>> import torch, farcheck as fc
        >>> laplace = fc.Laplace(torch.nn.Linear(2, 3)).fit((torch.eye(2), [0, 1]))
        >>> laplace.log_marginal_likelihood() < 0
        True
        """
        return prior.log_marginal_likelihood(self._fit, self._prior)

    def logit_moments(self, x: Any) -> tuple[Tensor, Tensor]:
        """The mean and the variance of the linearised logits, each shaped (N, outputs).

        Args:
            x: A batch of N inputs: a tensor, an array, or a dict of them.

        >>> import torch, farcheck as fc
        >>> laplace = fc.Laplace(torch.nn.Linear(2, 3)).fit((torch.eye(2), [0, 1]))
        >>> mean, variance = laplace.logit_moments([[1.0, 0.0], [100.0, 0.0]])
        >>> (variance[1] > variance[0]).all()
        tensor(True)
        """
        posterior = self._fit.posterior

        def moments(at: Linearisation) -> Tensor:
            jacobian, scale = at.jacobian.normalised()
            variance = posterior.variance(jacobian, pooled=False) * scale[:, None] * scale[:, None]
            return torch.stack([at.logits, variance], 1)

        mean, variance = self._linearised(x, moments).unbind(1)
        return mean, variance

    def logit_covariance(self, x: Any) -> Tensor:
        """The covariance V = JΣJᵀ of the linearised logits, shaped (N, outputs, outputs).

        Args:
            x: A batch of N inputs: a tensor, an array, or a dict of them.

        >>> import torch, farcheck as fc
        >>> laplace = fc.Laplace(torch.nn.Linear(2, 3)).fit((torch.eye(2), [0, 1]))
        >>> laplace.logit_covariance(torch.ones(5, 2)).shape
        torch.Size([5, 3, 3])
        """
        posterior = self._fit.posterior
        return self._linearised(
            x, lambda at: posterior.logit_covariance(at.jacobian), posterior.layout.outputs**2
        )

    def jacobian(self, x: Any) -> Tensor:
        """The Jacobian J of the logits in the uncertain weights, shaped (N, outputs, parameters).

        Args:
            x: A batch of N inputs: a tensor, an array, or a dict of them.

        >>> import torch, farcheck as fc
        >>> laplace = fc.Laplace(torch.nn.Linear(2, 3)).fit((torch.eye(2), [0, 1]))
        >>> laplace.jacobian([[2.0, 3.0]])[0, 0].tolist()
        [2.0, 3.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0]
        """
        layout = self._fit.subset.layout
        return self._linearised(x, lambda at: at.jacobian.dense(), layout.outputs * layout.size)

    @property
    def prior_precision(self) -> float:
        """The inverse of each weight's prior variance. Setting it needs no new fit."""
        return self._prior

    @prior_precision.setter
    def prior_precision(self, value: float) -> None:
        value = arguments.positive("prior_precision", value)
        if self._stored_fit is not None:
            posterior = prior.laplace_posterior(self._stored_fit).with_prior(value)
            self._stored_fit = replace(self._stored_fit, posterior=posterior)
        self._prior = value

    @property
    def mean(self) -> Tensor:
        """The posterior's mean: the uncertain weights of the model, as one vector."""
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
        """The weights that are uncertain: "last_layer", "all" or "trainable"."""
        return self._subset_name

    @property
    def hessian_structure(self) -> str:
        """How the curvature is stored. After a fit, "auto" is replaced by what it chose."""
        return self._structure if self._stored_fit is None else self._stored_fit.structure

    @property
    def curvature(self) -> str:
        """The curvature that was asked for: "ggn" or "hessian"."""
        return self._curvature

    @property
    def link_approx(self) -> str:
        """The link that is used unless a call names another."""
        return self._link.link_approx

    @property
    def _exact_hessian(self) -> bool:
        return _needs_exact_hessian(self._curvature, self._subset_name)

    @property
    def _network(self) -> Classifier:
        return self._stored_network

    @property
    def _link(self) -> Link:
        return self._stored_link

    @property
    def _fit(self) -> Fit:
        if self._stored_fit is None:
            raise InputError("this Laplace is not fitted; call fit(train) first")
        self._stored_fit.fingerprint.check()
        if self._stored_fit.posterior.device != self._network.device:
            # The model has moved to another device since the fit, so the posterior follows it.
            fit = self._stored_fit
            tensors = {
                name: tensor.to(self._network.device) for name, tensor in fit.posterior.tensors.items()
            }
            subset = SUBSETS[self._subset_name](self._network, list(fit.subset.layout.shapes))
            self._adopt(self._network, fit.structure, tensors, fit.log_likelihood, subset)
        return self._stored_fit

    def _adopt(
        self,
        network: Classifier,
        structure: str,
        tensors: dict[str, Tensor],
        log_likelihood: float | None,
        subset: Subset | None = None,
    ) -> None:
        """Build the posterior from its tensors, and make it this predictor's fit."""
        subset = subset or SUBSETS[self._subset_name](network)
        posterior: WeightPosterior
        if structure == _GIVEN:
            posterior = GivenCovariance(subset.layout, tensors)
        else:
            posterior = STRUCTURES[structure](subset.layout, tensors, self._prior, not self._exact_hessian)
        self._stored_fit = Fit(subset, posterior, structure, Fingerprint(network.model), log_likelihood)
        self._stored_network = network

    def _linearised(self, x: Any, read: Callable[[Linearisation], Tensor], numbers: int = 1) -> Tensor:
        """Apply `read` to each linearised piece of `x`, and join the results.

        `numbers` is the size of the result for one input. A result that is too large is refused.
        """
        subset, inputs = self._fit.subset, self._inputs(x)
        if row_count(inputs) * numbers > _LARGEST_RESULT:
            raise InputError(
                f"the result takes {row_count(inputs) * numbers * 8 / 2**30:,.1f} GiB, and the limit is "
                f"{_LARGEST_RESULT * 8 // 2**30}; pass fewer inputs, or use logit_moments"
            )
        return in_chunks(inputs, lambda chunk: (read(at) for _, at in subset.pieces(chunk, numbers)))

    def _log_t(self, inputs: Inputs) -> None:
        return None

    def _has_exact_limit(self, link: Link) -> bool:
        return is_piecewise_affine(self._fit.subset.network) and not link.is_monte_carlo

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
        record: dict[str, Any] = {
            "settings": settings,
            "structure": fit.structure,
            "log_likelihood": fit.log_likelihood,
        }
        if self._subset_name == "trainable":
            record["parameters"] = list(fit.subset.layout.shapes)
        return Saved(record, {f"posterior.{name}": tensor for name, tensor in fit.posterior.tensors.items()})

    @classmethod
    def _restore(cls, network: Classifier, saved: Saved) -> Self:
        record = saved.record
        laplace = cls(network.model, **record["settings"])
        subset = SUBSETS[laplace._subset_name](network, record.get("parameters"))
        laplace._adopt(
            network, record["structure"], saved.under("posterior."), record["log_likelihood"], subset
        )
        return laplace


def _needs_exact_hessian(curvature: str, subset_of_weights: str) -> bool:
    # The logits are linear in the last layer's weights, so for those the exact Hessian equals the GGN.
    return curvature == "hessian" and subset_of_weights != "last_layer"


def _warn_of_frozen_weights(model: nn.Module) -> None:
    """A model that is frozen as a whole has merely been readied for prediction, and gets no warning."""
    total = sum(weight.numel() for weight in model.parameters())
    trainable = sum(weight.numel() for weight in model.parameters() if weight.requires_grad)
    if 0 < trainable < total:
        warnings.warn(
            f"subset_of_weights='all' covers all {total:,} weights, though {total - trainable:,} are "
            f"frozen; pass 'trainable' for just the other {trainable:,}, as laplace-torch does",
            stacklevel=3,
        )
