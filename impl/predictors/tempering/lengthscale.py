"""Choose the length-scale of dynamic tempering.

It is the smallest that keeps the negative log-likelihood (NLL) of held-out data about as low as it is without
tempering, or below a limit that the user sets.
"""

import math
import warnings
from collections.abc import Iterable

import torch
from torch import Tensor

from farcheck.impl.data.batches import Batch
from farcheck.impl.data.inputs import as_points, spans
from farcheck.impl.model import likelihood
from farcheck.impl.predictors.gaussian import Fit
from farcheck.impl.predictors.links.closed_forms import Link
from farcheck.impl.predictors.links.monte_carlo import draw_seed
from farcheck.impl.predictors.tempering.density import Density
from farcheck.support.errors import EdgeOfSearch, InputError
from farcheck.support.progress import track

MOST_LEFT_OUT = 2000
_OCTAVES = range(-12, 4)
_STEPS_PER_OCTAVE = 8
_RELATIVE_SLACK = 0.01
_ABSOLUTE_SLACK = 0.001
_WIDEST_MARGIN = 2**0.25
_ROWS_AT_ONCE = 512


def tune(
    fit: Fit,
    link: Link,
    density: Density,
    labels: Tensor | None,
    val: Iterable[Batch] | None,
    max_nll: float | None,
) -> float:
    """The tuned length-scale.

    First try the spread of the data times powers of two. Then try finer steps between the first of those
    whose loss is low enough and the one before it.
    """
    held_out = _held_out(density, labels, val)
    examples = sum(len(batch.inputs) for batch, _ in held_out)
    seed = draw_seed(link.generator) if link.is_monte_carlo else 0

    def losses(lengthscales: list[float]) -> Tensor:
        """The mean NLL of the plain network, of untempered Laplace, then at each length-scale."""
        totals = []
        for batch, left_out in track(held_out, "Tuning the length-scale"):
            log_t = density.log_t(as_points(batch.inputs, "tempering"), lengthscales, left_out)
            log_t = torch.cat([torch.zeros_like(log_t[:1]), log_t])
            for rows, at in fit.pieces(batch.inputs, link):
                predictive = fit.predictive(at, link, seed)
                curve = torch.stack(
                    [likelihood.log_proba(at.logits), *map(predictive.log_proba, log_t[:, rows])]
                )
                totals.append(likelihood.label_loss(curve, batch.classes(at.logits)[rows]))
        return torch.stack(totals).sum(0) / examples

    spread = density.spread() or 1.0
    coarse = [spread * 2.0**octave for octave in _OCTAVES]
    plain, untempered, *tempered = losses(coarse).tolist()
    target = max_nll or _with_slack(min(plain, untempered))
    if min(tempered) > target and max_nll:
        # The best length-scale may lie between two of the coarse ones.
        best = coarse[tempered.index(min(tempered))]
        around = [
            best * 2 ** (step / _STEPS_PER_OCTAVE) for step in range(-_STEPS_PER_OCTAVE, _STEPS_PER_OCTAVE)
        ]
        return _first_within(around, losses(around)[2:].tolist(), max_nll)
    if min(tempered) > target:
        target = _with_slack(min(tempered))
    index = next(index for index, loss in enumerate(tempered) if loss <= target)
    if index in (0, len(coarse) - 1):
        warnings.warn(
            EdgeOfSearch(
                f"the best length-scale, {coarse[index]:.3g}, lies at the edge of the search",
                "check that the held-out data is like the training data but not part of it, "
                "or set lengthscale=",
            ),
            stacklevel=3,
        )
        return coarse[index]
    fine = [coarse[index - 1] * 2 ** (step / _STEPS_PER_OCTAVE) for step in range(1, _STEPS_PER_OCTAVE)]
    kept = (value for value, loss in zip(fine, losses(fine)[2:].tolist(), strict=True) if loss <= target)
    return next(kept, coarse[index]) * (1 if max_nll else _margin(fit, examples, plain))


def _first_within(lengthscales: list[float], losses: list[float], max_nll: float) -> float:
    if min(losses) > max_nll:
        raise InputError(
            f"no length-scale keeps the held-out NLL within {max_nll:g}; the lowest is {min(losses):.4g}"
        )
    return next(value for value, loss in zip(lengthscales, losses, strict=True) if loss <= max_nll)


def _margin(fit: Fit, examples: int, loss: float) -> float:
    """A factor that widens the length-scale when the held-out set is small.

    A small set may lack the rare points that lie far from all others, for which tempering predicts the
    uniform distribution. If one such point would raise the loss by more than the allowed slack, the tuned
    length-scale is probably too small. Otherwise the factor is 1, since a wider one only helps outliers.
    """
    one_more = math.log(max(fit.subset.layout.outputs, 2)) / examples
    return math.pow(_WIDEST_MARGIN, min(max(one_more / (_with_slack(loss) - loss) - 1, 0), 1))


def _with_slack(loss: float) -> float:
    """The highest loss that still counts as being as good as `loss`."""
    return loss * (1 + _RELATIVE_SLACK) + _ABSOLUTE_SLACK


def _held_out(
    density: Density, labels: Tensor | None, val: Iterable[Batch] | None
) -> list[tuple[Batch, Tensor | None]]:
    """The labelled batches to tune on.

    Without `val` they are training points, and each batch comes with their indices, so that a point can be
    left out of its own t.
    """
    if val is not None:
        return [(batch, None) for batch in val]
    total = len(density.points)
    if labels is None or total < 2:
        raise InputError("tuning needs val=, or at least two labelled training points; or set lengthscale=")
    order = torch.randperm(total, generator=torch.Generator().manual_seed(0))
    chosen = order[:MOST_LEFT_OUT].to(density.points.device)
    groups = [chosen[rows] for rows in spans(len(chosen), _ROWS_AT_ONCE)]
    return [(Batch(density.points[group], labels[group]), group) for group in groups]
