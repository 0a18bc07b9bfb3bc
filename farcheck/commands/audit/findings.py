"""What an audit found, as plain data. audit.json is this, field for field."""

import math
from dataclasses import dataclass
from typing import Literal

from farcheck.commands.audit.claims import ClaimCheck
from farcheck.commands.audit.far import FarConfidence
from farcheck.commands.audit.guarantee import Guarantee
from farcheck.commands.audit.methods import HeldOut

Verdict = Literal["fixed", "overconfident", "unsure", "worse"]

# A method has fixed the network if it is within this of uniform on every ray, at a small cost in NLL.
FAR_SLACK = 0.05
NLL_FACTOR = 1.1
NLL_SLACK = 0.01
# Below this share of the way from uniform to certain, held-out confidence tells nothing from far away.
UNSURE_SHARE = 0.1


@dataclass(frozen=True)
class Method(HeldOut):
    far_confidence: FarConfidence
    verdict: Verdict
    settings: dict[str, float | str | None]


@dataclass(frozen=True)
class Setting:
    """The data and the rays. `measured_on` is "test", "val", or "train" for a part held out of it."""

    sources: dict[str, str]
    examples: dict[str, int]
    measured_on: str
    input_shape: list[int]
    columns: list[str]
    classes: int
    class_names: list[str] | None
    rays: dict[str, int]
    ray_length: float
    near_distance: float
    seed: int


@dataclass(frozen=True)
class Findings:
    """`certificate` is None where none can be given; a note then says why."""

    methods: dict[str, Method]
    certificate: Guarantee | None
    claims: list[ClaimCheck]
    setting: Setting
    notes: list[str]


def judge(scores: HeldOut, plain: HeldOut, far: FarConfidence, classes: int) -> Verdict:
    """Low confidence far away is a success only beside held-out predictions that are still of use."""
    uniform = 1 / classes
    if far.worst > uniform + FAR_SLACK:
        return "overconfident"
    if scores.mean_confidence < uniform + UNSURE_SHARE * (1 - uniform) or scores.nll >= math.log(classes):
        return "unsure"
    return "worse" if scores.nll > NLL_FACTOR * plain.nll + NLL_SLACK else "fixed"
