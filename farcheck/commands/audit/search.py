"""Hill-climbing on a predictor's confidence. What it finds is a lower bound on the highest there is."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from farcheck.checks.far_confidence import lengths
from farcheck.commands.audit.effort import Effort
from farcheck.impl.data.inputs import by_row
from farcheck.impl.model import likelihood
from farcheck.impl.model.network import Classifier
from farcheck.support.progress import track

_STEP_DECADES = 2.5
# At these log-odds the confidence rounds to 1 in float64, so nothing higher can be reported.
_CERTAIN = 38.0


@dataclass(frozen=True)
class Climber:
    network: Classifier
    train: Tensor
    effort: Effort
    generator: torch.Generator

    def climb(
        self,
        starts: Tensor,
        log_proba: Callable[[Tensor], Tensor],
        settle: Callable[[Tensor], Tensor],
        stride: float,
        description: str,
    ) -> Tensor:
        """The best points reached from the best of `starts`.

        `settle` takes a point back to the allowed set, and `stride` is the length of the longest step.
        """
        scores, best = log_odds(log_proba(starts)).topk(min(self.effort.parents, len(starts)))
        points, index = starts[best], torch.arange(len(best))
        for _ in track(range(self.effort.rounds), description):
            if scores.max() > _CERTAIN:
                break
            steps = stride * self._steps(points)
            children = settle(points.repeat_interleave(self.effort.brood, dim=0) + steps)
            top, which = log_odds(log_proba(children)).reshape(len(points), -1).max(dim=1)
            better = top > scores
            points[better] = children[index * self.effort.brood + which][better]
            scores = torch.maximum(top, scores)
        return points

    def _steps(self, points: Tensor) -> Tensor:
        """A third each: up the network's margin, as one training input lies from another, and at random."""
        count = len(points) * self.effort.brood
        first, second = torch.randint(len(self.train), (2, count), generator=self.generator)
        steps = torch.randn(count, *points.shape[1:], generator=self.generator, dtype=points.dtype)
        steps[1::3] = self.train[first[1::3]] - self.train[second[1::3]]
        if (uphill := self._margin_gradient(points)) is not None:
            steps[2::3] = uphill.repeat_interleave(self.effort.brood, dim=0)[2::3]
        sizes = 10 ** (-_STEP_DECADES * torch.rand(count, generator=self.generator, dtype=torch.float64))
        return (steps * by_row(sizes / lengths(steps), steps)).nan_to_num(0, 0, 0).to(points.dtype)

    def _margin_gradient(self, points: Tensor) -> Tensor | None:
        with self.network.evaluating(), torch.inference_mode(False), torch.enable_grad():
            leaf = points.clone().requires_grad_()
            try:
                logits = self.network.through_head(self.network.prepare(leaf)).output
                margin = log_odds(likelihood.columns(logits.reshape(len(points), -1)))
                return torch.autograd.grad(margin.sum(), leaf)[0]
            except (RuntimeError, ValueError):
                # A model need not be differentiable in its input; the other steps remain.
                return None


def log_odds(log_proba: Tensor) -> Tensor:
    """Of the top class. It orders points as the confidence does, but does not round to a constant."""
    top, index = log_proba.max(dim=1, keepdim=True)
    return (top[:, 0] - log_proba.scatter(1, index, -math.inf).logsumexp(dim=1)).cpu()
