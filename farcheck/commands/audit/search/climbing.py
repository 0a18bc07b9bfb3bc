"""Hill-climbing on a predictor's confidence. What it finds is a lower bound on the highest there is."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from farcheck import metrics
from farcheck.checks.far_confidence import FarField
from farcheck.commands.audit.search.effort import SearchEffort
from farcheck.impl.data.inputs import by_row
from farcheck.impl.model import likelihood
from farcheck.impl.model.network import Classifier
from farcheck.support.progress import track

# The lengths of the steps spread over this many powers of ten.
_STEP_DECADES = 2.5
# At these log-odds the confidence rounds to 1 in float64, so nothing higher can be reported.
_CERTAIN = 38.0
# A climb ends once this share of its rounds in a row has found exactly the confidence that it started from.
# That happens where a prediction is uniform to the last digit, so that no direction leads uphill.
_FLAT_SHARE = 0.25


@dataclass(frozen=True)
class HillClimber:
    """Climbs by trying random steps from a few points, and keeping each step that raises the confidence."""

    network: Classifier
    field: FarField
    effort: SearchEffort
    generator: torch.Generator

    def climb(
        self,
        starts: Tensor,
        log_proba: Callable[[Tensor], Tensor],
        project: Callable[[Tensor], Tensor],
        stride: float,
        description: str,
    ) -> Tensor:
        """Climb from the most confident of `starts`, and return the points that are reached.

        `log_proba` gives the log-probabilities at some points. `project` moves points back into the allowed
        set. `stride` is the length of the longest step, and `description` labels the progress bar.
        """
        scores, best = metrics.log_odds(log_proba(starts).cpu()).topk(min(self.effort.starts, len(starts)))
        points, index = starts[best], torch.arange(len(best))
        flat_rounds = 0
        for _ in track(range(self.effort.rounds), description):
            if scores.max() > _CERTAIN or flat_rounds >= _FLAT_SHARE * self.effort.rounds:
                break
            steps = stride * self._propose_steps(points)
            tried = project(points.repeat_interleave(self.effort.tries, dim=0) + steps)
            top, which = metrics.log_odds(log_proba(tried).cpu()).reshape(len(points), -1).max(dim=1)
            better = top > scores
            flat_rounds = flat_rounds + 1 if torch.equal(top, scores) else 0
            points[better] = tried[index * self.effort.tries + which][better]
            scores = torch.maximum(top, scores)
        return points

    def _propose_steps(self, points: Tensor) -> Tensor:
        """Steps of random lengths up to 1, in three kinds of direction.

        A third are Gaussian, a third follow the difference of two training inputs, and a third follow the
        gradient of the network's margin.
        """
        field, count = self.field, len(points) * self.effort.tries
        first, second = torch.randint(len(field.train), (2, count), generator=self.generator)
        steps = field.from_units(torch.randn(points.shape[1:].numel() * count, generator=self.generator))
        steps[1::3] = field.train[first[1::3]] - field.train[second[1::3]]
        if (uphill := self._margin_gradient(points)) is not None:
            # The steepest direction in the field's units is the gradient times the squared scales.
            uphill = field.from_units(field.from_units(uphill))
            steps[2::3] = uphill.repeat_interleave(self.effort.tries, dim=0)[2::3]
        sizes = 10 ** (-_STEP_DECADES * torch.rand(count, generator=self.generator, dtype=torch.float64))
        return (steps * by_row(sizes / field.lengths(steps), steps)).nan_to_num(0, 0, 0).to(points.dtype)

    def _margin_gradient(self, points: Tensor) -> Tensor | None:
        """The gradient of the plain network's log-odds at each point, or None if it has no gradient."""
        with self.network.evaluating(), torch.inference_mode(False), torch.enable_grad():
            leaf = points.clone().requires_grad_()
            try:
                logits = self.network.through_head(self.network.prepare(leaf)).output
                margin = metrics.log_odds(likelihood.columns(logits.reshape(len(points), -1)))
                return torch.autograd.grad(margin.sum(), leaf)[0]
            except (RuntimeError, ValueError):
                # A model need not be differentiable in its input. The other kinds of step still work.
                return None
