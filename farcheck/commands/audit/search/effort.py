"""Decide how many points an audit can afford to try.

The cost is counted in operations and not in seconds, so that an audit gives the same result each time.
"""

from dataclasses import dataclass
from typing import Self

from torch import Tensor
from torch.utils.flop_counter import FlopCounterMode

from farcheck.impl.model.network import Classifier

_OPERATIONS = 2e10
_LEAST_RAYS, _MOST_RAYS = 8, 200


@dataclass(frozen=True)
class SearchEffort:
    """The sizes of an audit's searches."""

    rays: int
    """The number of rays in each family."""
    rounds: int
    """The number of rounds of hill-climbing."""
    starts: int
    """The number of points that climb at the same time."""
    tries: int
    """The number of steps that each of those points tries in a round."""
    curve_paths: int = 7
    """The number of paths that the figure of the confidence follows."""
    curve_steps: int = 2
    """How finely it samples them. This is the number of steps in two powers of ten."""

    @classmethod
    def affordable(cls, network: Classifier, train: Tensor) -> Self:
        """Choose by the cost of one tempered prediction: a pass of the network, and one over `train`."""
        with FlopCounterMode(display=False) as counter:
            # `logits` might answer from memory, and nothing would be counted.
            network.run(train[:1], [])
        points = int(_OPERATIONS / (counter.get_total_flops() + 2 * train.numel()))
        rays = min(max(points, _LEAST_RAYS), _MOST_RAYS)
        if points >= 10 * _MOST_RAYS:
            return cls(rays, rounds=40, starts=8, tries=18, curve_paths=49, curve_steps=8)
        if points >= 5 * _LEAST_RAYS:
            return cls(rays, rounds=16, starts=4, tries=12, curve_paths=9)
        return cls(rays, rounds=8, starts=2, tries=3)
