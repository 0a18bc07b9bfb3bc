"""Mistakes that an implementation of these methods can easily make.

Each function below takes the place of one function or method of `farcheck.impl`. It receives the correct
function as `right`, followed by that function's own arguments.

It runs in a private copy of `farcheck.impl`, whose classes are not the ones imported here. So it must not
create objects of these classes, nor test for them with `isinstance`.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Concatenate, ParamSpec, TypeAlias, TypeVar

import torch
from torch import Tensor

from farcheck.checks.faults.planting import PlantedFault
from farcheck.impl.data.batches import Batch
from farcheck.impl.data.inputs import Inputs
from farcheck.impl.model import jacobians, likelihood
from farcheck.impl.model.jacobians import HeadJacobian, Layout
from farcheck.impl.model.rays import line
from farcheck.impl.model.rays.line import Kinks, Line
from farcheck.impl.model.subsets import Linearisation, Subset
from farcheck.impl.posterior import curvature, diag
from farcheck.impl.posterior.base import contrasts
from farcheck.impl.posterior.blockwise import Blockwise
from farcheck.impl.posterior.full import Full
from farcheck.impl.posterior.kron import Kronecker
from farcheck.impl.predictors import laplace, prior
from farcheck.impl.predictors.gaussian import Fit
from farcheck.impl.predictors.inactive import units
from farcheck.impl.predictors.inactive.units import InactiveHead
from farcheck.impl.predictors.links import closed_forms, far_limits, monte_carlo
from farcheck.impl.predictors.links.closed_forms import ClosedForm, Link, LinkOptions
from farcheck.impl.predictors.links.monte_carlo import Sampled
from farcheck.impl.predictors.point import MAP
from farcheck.impl.predictors.tempering import certificate, density
from farcheck.impl.predictors.tempering.certificate import Certificate
from farcheck.impl.predictors.tempering.density import Density, Distance
from farcheck.impl.predictors.tempering.predictor import DynamicTempering

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")
_LogT: TypeAlias = Callable[[Density, Tensor, Sequence[float], Tensor | None], Tensor]
_HeadJacobian: TypeAlias = Callable[[Tensor, Layout, float], HeadJacobian]

FAULTS: list[PlantedFault] = []
"""All faults, in the order of this file."""


def _fault(
    name: str, description: str, claim: str, target: Callable[Arguments, Returned]
) -> Callable[[Callable[Concatenate[Callable[Arguments, Returned], Arguments], Returned]], None]:
    """Add the decorated function to `FAULTS`. The annotations let mypy compare it with `target`."""

    def add(wrong: Callable[..., Returned]) -> None:
        FAULTS.append(PlantedFault(name, description, claim, target, wrong))

    return add


@_fault(
    "no-probit-constant", "π/8 is dropped from the probit formula", "probit.shrinks", ClosedForm._log_divisor
)
def _no_probit_constant(right: object, self: ClosedForm, log_t: Tensor | None) -> Tensor:
    return torch.logaddexp(self.mean.new_zeros(()) if log_t is None else log_t, self.log_variance) / 2


@_fault(
    "no-root", "The logit is divided by 1 + cv, not by its root", "probit.shrinks", ClosedForm._log_divisor
)
def _no_root(
    right: Callable[[ClosedForm, Tensor | None], Tensor], self: ClosedForm, log_t: Tensor | None
) -> Tensor:
    return 2 * right(self, log_t)


@_fault(
    "deviation-for-variance", "The probit formula takes √v for v", "probit.shrinks", closed_forms.unscaled_log
)
def _deviation_for_variance(
    right: Callable[[Tensor, Tensor | None], Tensor], variance: Tensor, scale: Tensor | None
) -> Tensor:
    return right(variance, scale) / 2


@_fault(
    "swapped-columns",
    "With one logit, the two classes' columns are swapped",
    "probit.shrinks",
    likelihood.log_proba,
)
def _swapped_columns(right: Callable[[Tensor], Tensor], logits: Tensor) -> Tensor:
    return right(-logits if logits.shape[-1] == 1 else logits)


@_fault("kernel-without-two", "The kernel has ℓ² for 2ℓ²", "dpt.t-bounds", density._exponent)
def _kernel_without_two(
    right: Callable[[Distance, float], Distance], distance: Distance, lengthscale: float
) -> Distance:
    return 2 * right(distance, lengthscale)


@_fault("t-as-mean", "t is a mean over the training inputs, not a sum", "dpt.t-bounds", density._log_row_sums)
def _t_as_mean(right: object, terms: Tensor) -> Tensor:
    return terms.mean(1).log()


@_fault(
    "nearest-point-only", "t counts only the nearest training input", "dpt.t-bounds", density._log_row_sums
)
def _nearest_point_only(right: object, terms: Tensor) -> Tensor:
    return terms.amax(1).log()


@_fault(
    "t-outside-log-space", "t is computed outside log space, and underflows", "dpt.t-bounds", Density.log_t
)
def _t_outside_log_space(
    right: _LogT, self: Density, x: Tensor, lengthscales: Sequence[float], left_out: Tensor | None = None
) -> Tensor:
    return right(self, x, lengthscales, left_out).exp().log()


@_fault("clamped-t", "t is kept above 1e-12 for safety", "dpt.lemma1.repaired", Density.log_t)
def _clamped_t(
    right: _LogT, self: Density, x: Tensor, lengthscales: Sequence[float], left_out: Tensor | None = None
) -> Tensor:
    return right(self, x, lengthscales, left_out).clamp_min(math.log(1e-12))


@_fault("squared-distance", "The distance to the data is left squared", "dpt.t-bounds", Density.nearest)
def _squared_distance(right: Callable[[Density, Tensor], Tensor], self: Density, x: Tensor) -> Tensor:
    return right(self, x).square()


@_fault(
    "uncentred-queries",
    "The training inputs are centred, and the queries are not",
    "dpt.t-bounds",
    Density._centred,
)
def _uncentred_queries(right: object, self: Density, queries: Tensor) -> Tensor:
    return queries


@_fault(
    "t-for-its-inverse", "The variance is multiplied by t, not divided", "far.ratio", DynamicTempering._log_t
)
def _t_for_its_inverse(
    right: Callable[[DynamicTempering, Inputs], Tensor], self: DynamicTempering, inputs: Inputs
) -> Tensor:
    return -right(self, inputs)


@_fault(
    "class-from-probabilities",
    "The class is read off rounded probabilities",
    "dpt.boundary",
    DynamicTempering._untempered_classes,
)
def _class_from_probabilities(right: object, self: DynamicTempering, x: Any, options: LinkOptions) -> Tensor:
    return self.predict_proba(x, **options).argmax(1)


@_fault(
    "curvature-as-mean",
    "The curvature is a mean over the data, not a sum",
    "laplace.precision",
    curvature._terms,
)
def _curvature_as_mean(
    right: Callable[[Subset, str, bool, Linearisation, Tensor], dict[str, Tensor]],
    subset: Subset,
    structure: str,
    exact: bool,
    at: Linearisation,
    classes: Tensor,
) -> dict[str, Tensor]:
    return {name: term / len(classes) for name, term in right(subset, structure, exact, at, classes).items()}


@_fault(
    "curvature-of-p",
    "The likelihood's curvature is p, not p(1 − p)",
    "laplace.precision",
    likelihood.hessian_diagonal,
)
def _curvature_of_p(right: object, logits: Tensor) -> Tensor:
    return likelihood.columns(logits).softmax(1)[:, -logits.shape[1] :]


@_fault(
    "ggn-for-hessian",
    "The exact Hessian is silently replaced by the GGN",
    "laplace.precision",
    laplace._needs_exact_hessian,
)
def _ggn_for_hessian(right: object, curvature: str, subset_of_weights: str) -> bool:
    return False


@_fault(
    "prior-left-out",
    "The prior is left out of the dense precision, but for a jitter",
    "laplace.precision",
    Full.precision,
)
def _prior_left_out(right: Callable[[Full], Tensor], self: Full) -> Tensor:
    changed = copy(self)
    if self.semidefinite:
        changed.prior = 1e-6
    return right(changed)


@_fault(
    "prior-as-variance",
    "The factored posteriors take τ for a variance",
    "laplace.ggn-definite",
    Blockwise._set_prior,
)
def _prior_as_variance(right: Callable[[Blockwise, float], None], self: Blockwise, prior: float) -> None:
    right(self, prior)
    self._variances = [1 / (basis.values + 1 / prior) for basis in self._bases]


@_fault(
    "classes-independent",
    "The softmax's curvature lacks the term −ppᵀ",
    "laplace.ggn-definite",
    likelihood.times_hessian_root,
)
def _classes_independent(
    right: Callable[[Tensor, Tensor], Tensor], logits: Tensor, gradients: Tensor
) -> Tensor:
    if logits.shape[1] == 1:
        return right(logits, gradients)
    return torch.einsum("nk,nk...->nk...", logits.softmax(1).sqrt(), gradients)


@_fault(
    "kron-counts-twice",
    "Both Kronecker factors are sums over the data",
    "laplace.ggn-definite",
    Kronecker._input_factor,
)
def _kron_counts_twice(right: object, self: Kronecker, name: str) -> Tensor:
    return self.tensors[f"{name}.inputs"]


@_fault(
    "diagonal-unsquared", "The diagonal curvature has |φ| for φ²", "laplace.ggn-definite", diag._head_diagonal
)
def _diagonal_unsquared(right: object, weights: Tensor, features: Tensor) -> Tensor:
    return (weights @ features.abs()).flatten()


@_fault(
    "bias-left-out",
    "The last layer's bias is left out of the gradient",
    "far.ratio",
    jacobians.head_jacobian,
)
def _bias_left_out(right: _HeadJacobian, features: Tensor, layout: Layout, constant: float) -> HeadJacobian:
    return right(features, layout, 0.0)


@_fault(
    "transposed-cholesky",
    "The inverse Cholesky factor is transposed",
    "laplace.ggn-definite",
    Full._inverse_of_upper,
)
def _transposed_cholesky(right: Callable[[Full, Tensor], Tensor], self: Full, upper: Tensor) -> Tensor:
    return right(self, upper).T


@_fault(
    "precision-for-covariance",
    "The factored variance uses the precision, not its inverse",
    "probit.shrinks",
    Blockwise._head_spread,
)
def _precision_for_covariance(
    right: Callable[[Blockwise, HeadJacobian], Tensor], self: Blockwise, jacobian: HeadJacobian
) -> Tensor:
    changed = copy(self)
    changed._variances = [1 / variances for variances in self._variances]
    return right(changed, jacobian)


@_fault(
    "variance-in-float32",
    "The variance is formed in float32, and overflows far away",
    "laplace.limit",
    closed_forms.unscaled_log,
)
def _variance_in_float32(right: object, variance: Tensor, scale: Tensor | None) -> Tensor:
    return (variance if scale is None else variance * scale[:, None] ** 2).float().log().double()


@_fault("pooled-without-two", "The pooled variance lacks its factor 2", "multiclass.pooled", contrasts)
def _pooled_without_two(right: Callable[[Tensor, int], Tensor], values: Tensor, axis: int) -> Tensor:
    return right(values, axis) / math.sqrt(2)


@_fault(
    "pooled-uncentred",
    "The pooled variance includes the logits' common shift",
    "multiclass.pooled",
    contrasts,
)
def _pooled_uncentred(right: object, values: Tensor, axis: int) -> Tensor:
    return values * math.sqrt(2 / (values.shape[axis] - 1))


@_fault(
    "samples-untempered", "Monte Carlo divides deviations by t, not by √t", "far.integral", Sampled.log_proba
)
def _samples_untempered(
    right: Callable[[Sampled, Tensor | None], Tensor], self: Sampled, log_t: Tensor | None
) -> Tensor:
    return right(self, None if log_t is None else 2 * log_t)


@_fault(
    "softmax-of-mean",
    "Monte Carlo averages the logits, not the probabilities",
    "probit.error",
    monte_carlo._log_mean_proba,
)
def _softmax_of_mean(right: object, logits: Tensor) -> Tensor:
    return likelihood.log_proba(logits.mean(0))


@_fault(
    "radius-as-printed",
    "The certified radius has ℓ² for 2ℓ², as the draft prints it",
    "far.radius",
    Certificate._distance_for_gap,
)
def _radius_as_printed(right: Callable[[Certificate, float], float], self: Certificate, gap: float) -> float:
    return right(self, gap) / math.sqrt(2)


@_fault(
    "radius-without-m",
    "The certificate ignores the number of training inputs",
    "far.radius",
    Certificate._log_gap_at_data,
)
def _radius_without_m(right: Callable[[Certificate], float], self: Certificate) -> float:
    return right(replace(self, m=1))


@_fault(
    "radius-of-other-link",
    "The review's link gets the pooled link's radius",
    "far.multiclass",
    Certificate._log_gap_at_data,
)
def _radius_of_other_link(right: Callable[[Certificate], float], self: Certificate) -> float:
    return right(replace(self, link_approx="pooled"))


@_fault(
    "k-from-covariance",
    "K is measured with Σ, not with its inverse",
    "far.constant",
    certificate._scaled_head,
)
def _k_from_covariance(right: object, fit: Fit) -> Tensor:
    return fit.posterior.whiten(fit.subset.head_vector())


@_fault(
    "leaking-unit",
    "An inactive unit's outgoing weights are 1e-9, not 0",
    "inactive.same-function.repaired",
    units._with_zero_columns,
)
def _leaking_unit(right: object, weight: Tensor, columns: int) -> Tensor:
    return torch.nn.functional.pad(weight, (0, columns), value=1e-9)


@_fault(
    "temperature-multiplies", "The logits are multiplied by the temperature", "map.temperature", MAP.logits
)
def _temperature_multiplies(right: object, self: MAP, x: Any) -> Tensor:
    return self._temperature() * self._raw_logits(x)


@_fault(
    "limit-ignores-offsets",
    "Classes with one slope share the limit equally",
    "map.limit.repaired",
    far_limits.point_limit,
)
def _limit_ignores_offsets(
    right: Callable[[Tensor, Tensor], Tensor], slope: Tensor, offset: Tensor
) -> Tensor:
    return right(slope, torch.zeros_like(offset))


@_fault(
    "dead-ray-is-uniform",
    "The Laplace limit on a dead ray is taken to be uniform",
    "laplace.limit",
    far_limits.closed_form_limit,
)
def _dead_ray_is_uniform(
    right: Callable[[ClosedForm, ClosedForm], Tensor], slope: ClosedForm, offset: ClosedForm
) -> Tensor:
    return right(slope, offset._replace(mean=torch.zeros_like(offset.mean)))


@_fault(
    "bias-in-the-slope",
    "The bias's constant feature grows along the ray",
    "laplace.limit",
    jacobians.head_jacobian,
)
def _bias_in_the_slope(
    right: _HeadJacobian, features: Tensor, layout: Layout, constant: float
) -> HeadJacobian:
    return right(features, layout, 1.0)


@_fault(
    "origin-is-far",
    "The tempered limit is uniform even at x = 0",
    "dpt.theorem2",
    DynamicTempering._exact_limit,
)
def _origin_is_far(
    right: Callable[[DynamicTempering, Tensor, Link], Iterator[Tensor]],
    self: DynamicTempering,
    rays: Tensor,
    link: Link,
) -> Iterator[Tensor]:
    return (torch.full_like(limit, 1 / limit.shape[1]) for limit in right(self, rays, link))


@_fault(
    "flat-units-are-off",
    "A unit with slope 0 counts as off, whatever its offset",
    "relu.outer-region",
    line._eventually_positive,
)
def _flat_units_are_off(right: object, slope: Tensor, offset: Tensor) -> Tensor:
    return slope > 0


@_fault(
    "onset-too-early",
    "β is the first kink along the ray, not the last",
    "relu.outer-region",
    line._last_crossing,
)
def _onset_too_early(right: object, crossings: Tensor) -> Tensor:
    return crossings.amin(1)


@_fault("last-batch-only", "A fit keeps only its last batch", "impl.curvature", curvature.accumulate)
def _last_batch_only(
    right: Callable[[Subset, str, bool, Iterable[Batch]], tuple[dict[str, Tensor], float]],
    subset: Subset,
    structure: str,
    exact: bool,
    data: Iterable[Batch],
) -> tuple[dict[str, Tensor], float]:
    return right(subset, structure, exact, list(data)[-1:])


@_fault(
    "ray-without-leak",
    "Along a ray, a leaky ReLU is taken for a plain one",
    "relu.outer-region.general",
    Kinks.choose,
)
def _ray_without_leak(
    correct: Callable[[Kinks, Line, Line, Line, Line], Line],
    self: Kinks,
    left: Line,
    right: Line,
    above: Line,
    otherwise: Line,
) -> Line:
    return correct(self, left, right, above, right)


@_fault(
    "units-without-relu", "The units before a head have no ReLU", "impl.inactive-units", InactiveHead.forward
)
def _units_without_relu(right: object, self: InactiveHead, features: Tensor) -> Tensor:
    return torch.as_tensor(self.head(torch.cat([features, self.units(features)], -1)))


@_fault(
    "outliers-rewarded",
    "The prior's outlier term has the wrong sign",
    "impl.prior-objective",
    prior.by_held_out_loss,
)
def _outliers_rewarded(
    right: Callable[[Fit, Link, Tensor, Any, Any, float], float],
    fit: Fit,
    link: Link,
    grid: Tensor,
    val: Any,
    ood: Any,
    ood_weight: float,
) -> float:
    return right(fit, link, grid, val, ood, -ood_weight)
