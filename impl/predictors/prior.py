"""Choose the prior precision."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from farcheck.impl.data import arguments
from farcheck.impl.data.batches import Batch, batches
from farcheck.impl.model import likelihood
from farcheck.impl.model.subsets import Linearisation
from farcheck.impl.posterior import LaplacePosterior
from farcheck.impl.predictors.gaussian import Fit
from farcheck.impl.predictors.links.closed_forms import ClosedForm, Link
from farcheck.impl.predictors.links.monte_carlo import draw_seed
from farcheck.support.errors import EdgeOfSearch, InputError

_REFINEMENTS = 40
_LARGEST_GRID = 10_000


def laplace_posterior(fit: Fit) -> LaplacePosterior:
    """The fit's posterior. One that was made from a covariance has no prior, and is refused."""
    if not isinstance(fit.posterior, LaplacePosterior):
        raise InputError("this posterior was made from a covariance and has no prior; call fit first")
    return fit.posterior


def log_marginal_likelihood(fit: Fit, prior: float) -> float:
    """log p(D | θ) − τ‖θ‖²/2 − log det(I + H/τ)/2, for weights θ, curvature H and prior precision τ."""
    eigenvalues = laplace_posterior(fit).eigenvalues
    assert fit.log_likelihood is not None
    penalty = prior * fit.subset.mean.square().sum() + (eigenvalues / prior).log1p().sum()
    return fit.log_likelihood - penalty.item() / 2


def log_grid(lowest: float, highest: float, size: int) -> Tensor:
    """`size` values from 10^lowest to 10^highest."""
    lowest = arguments.finite("log_prior_prec_min", lowest)
    highest = arguments.finite("log_prior_prec_max", highest)
    if not -100 <= lowest < highest <= 100:
        raise InputError("log_prior_prec_min must be below log_prior_prec_max, both between -100 and 100")
    if arguments.count("grid_size", size, least=2) > _LARGEST_GRID:
        raise InputError(f"grid_size must be at most {_LARGEST_GRID:,}, not {size:,}")
    return torch.logspace(lowest, highest, size, dtype=torch.float64)


def admissible(fit: Fit, grid: Tensor) -> Tensor:
    """The part of `grid` at which the precision is positive definite."""
    posterior = laplace_posterior(fit)
    grid = grid.to(posterior.device)
    if not posterior.semidefinite:
        lowest = posterior.eigenvalues.min().item()
        grid = grid[grid > -lowest * (1 + 1e-6)]
        if len(grid) == 0:
            raise InputError(f"the exact Hessian needs a prior above {-lowest:.6g}; raise log_prior_prec_max")
    return grid


def by_marginal_likelihood(fit: Fit, grid: Tensor) -> float:
    """The prior precision with the largest marginal likelihood.

    Takes the best value of the grid, then bisects between its neighbours on the sign of the derivative.
    """
    eigenvalues, length = laplace_posterior(fit).eigenvalues, fit.subset.mean.square().sum()
    priors: list[float] = grid.tolist()
    best = _best(grid, -grid.new_tensor([log_marginal_likelihood(fit, prior) for prior in priors]))
    if best in (0, len(priors) - 1):
        return priors[best]
    low, high = priors[best - 1], priors[best + 1]
    for _ in range(_REFINEMENTS):
        middle = (low * high) ** 0.5
        rising = (eigenvalues / (eigenvalues + middle)).sum() > middle * length
        low, high = (middle, high) if rising else (low, middle)
    return low


def by_held_out_loss(fit: Fit, link: Link, grid: Tensor, val: Any, ood: Any, ood_weight: float) -> float:
    """The value of the grid with the lowest loss.

    The loss is the mean negative log-likelihood of `val`, plus `ood_weight` times the mean cross-entropy
    between the uniform distribution and the predictions on `ood`.
    """
    seed = draw_seed(link.generator) if link.is_monte_carlo else 0
    fitted_on_dicts = isinstance(fit.subset.network.example, dict)

    def mean_loss(data: Any, name: str, loss: Callable[[Tensor, Batch, slice], Tensor]) -> Tensor:
        total, seen = torch.zeros_like(grid), 0
        for batch in batches(data, name, fit.subset.network.read, model_takes_dicts=fitted_on_dicts):
            for rows, at in fit.subset.pieces(batch.inputs, _numbers_per_example(fit, link, grid)):
                total += loss(_log_proba_curve(fit, link, seed, at, grid), batch, rows)
                seen += len(at.logits)
        return total / seen

    losses = mean_loss(
        val, "val", lambda curve, b, rows: likelihood.label_loss(curve, b.classes(curve[0])[rows])
    )
    if ood is not None:
        losses += ood_weight * mean_loss(ood, "ood", lambda curve, _, __: -curve.mean(2).sum(1))
    return float(grid[_best(grid, losses)])


def _numbers_per_example(fit: Fit, link: Link, grid: Tensor) -> int:
    return fit.subset.layout.outputs * (len(grid) + (link.n_samples if link.is_monte_carlo else 0))


def _log_proba_curve(fit: Fit, link: Link, seed: int, at: Linearisation, grid: Tensor) -> Tensor:
    """The log-probabilities under each prior precision, shaped (len(grid), N, classes)."""
    posterior = laplace_posterior(fit)
    if link.is_monte_carlo:
        fits = (replace(fit, posterior=posterior.with_prior(prior)) for prior in grid.tolist())
        return torch.stack([other.predictive(at, link, seed).log_proba(None) for other in fits])
    jacobian, scale = at.jacobian.normalised()
    variances = posterior.variance_curve(jacobian, link.pools(fit.subset.layout.outputs), grid)
    return ClosedForm(at.logits, variances, scale).log_proba(None)


def _best(grid: Tensor, losses: Tensor) -> int:
    """The index of the lowest loss. Warns if it is at either end of the grid."""
    best = int(losses.argmin())
    if best in (0, len(grid) - 1):
        warnings.warn(
            EdgeOfSearch(
                f"the best prior precision, {grid[best]:.3g}, lies at the edge of the search",
                "log_prior_prec_min and log_prior_prec_max set the range",
            ),
            stacklevel=4,
        )
    return best
