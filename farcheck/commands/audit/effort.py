"""How many points an audit can afford. It counts operations, not seconds, so that runs repeat exactly."""

from dataclasses import dataclass
from typing import Self

from torch import Tensor
from torch.utils.flop_counter import FlopCounterMode

from farcheck.impl.model.network import Classifier

_OPERATIONS = 2e10
_LEAST_RAYS, _MOST_RAYS = 8, 200


@dataclass(frozen=True)
class Effort:
    """`rays` in each family; a search takes `rounds`, each of `brood` tries from each of `parents`."""

    rays: int
    rounds: int
    parents: int
    brood: int

    @classmethod
    def affordable(cls, network: Classifier, train: Tensor) -> Self:
        with FlopCounterMode(display=False) as counter:
            network.logits(train[:1])
        points = int(_OPERATIONS / (counter.get_total_flops() + 2 * train.numel()))
        rays = min(max(points, _LEAST_RAYS), _MOST_RAYS)
        if points >= 10 * _MOST_RAYS:
            return cls(rays, rounds=40, parents=8, brood=18)
        return cls(rays, 16, 4, 12) if points >= 5 * _LEAST_RAYS else cls(rays, 8, 2, 3)
