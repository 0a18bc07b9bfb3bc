"""What an audit found, as plain data, and the rule for its verdicts. audit.json has the same fields."""

import math
from dataclasses import dataclass
from typing import Literal

from farcheck.commands.audit.claims import ClaimCheck
from farcheck.commands.audit.methods import HeldOutScores
from farcheck.commands.audit.outliers.detection import OutlierResult
from farcheck.commands.audit.outliers.tradeoff import TradeOff
from farcheck.commands.audit.search.certificate import CheckedCertificate
from farcheck.commands.audit.search.rays import FarConfidence
from farcheck.commands.audit.units import Scaling

MethodVerdict = Literal["fixed", "overconfident", "unsure", "worse"]

# A method is overconfident if its confidence on some ray is more than this above uniform.
FAR_SLACK = 0.05
# It is worse if its NLL exceeds the plain network's times this factor, plus this slack.
NLL_FACTOR = 1.1
NLL_SLACK = 0.01
# It is unsure if its mean held-out confidence is less than this share of the way from uniform to 1.
# Its confidence then hardly tells ordinary inputs from far ones.
UNSURE_SHARE = 0.1


@dataclass(frozen=True)
class MethodResult(HeldOutScores):
    """One method's held-out scores, with what else the audit found about it.

    Attributes:
        far_confidence: Its confidence on rays that leave the data.
        verdict: See `judge`.
        settings: What tuning chose, under the names of the predictor's arguments.
    """

    far_confidence: FarConfidence
    verdict: MethodVerdict
    settings: dict[str, float | str | None]


@dataclass(frozen=True)
class AuditSetup:
    """The data and the rays that an audit used.

    Attributes:
        sources: Where each of "train", "val", "test" and "ood" came from, if it was given.
        examples: The number of examples in each of those parts. "ood" stands for all outliers together.
        measured_on: "test" or "val", or "train" if the scores are those of a part held out of it.
        input_shape: The shape of one input.
        columns: The names of the features, if the data was a table with a header.
        classes: The number of classes.
        class_names: Their names in the order of the model's outputs, if they have names.
        rays: The number of rays in each family.
        ray_length: The length of the x with which each ray starts.
        near_distance: A point within this distance of a training input does not count as far.
        seed: The seed of the audit.
        scales: The unit of every length and distance: each column's standard deviation ("std"), the scales
            that the user gave ("given"), or those of the inputs themselves ("none").
        diameter: The greatest distance that was found between two training inputs.
        common_length: The length of every training input, if they all have about the same.
        lengthscale_from: Whether the length-scale was "tuned", "given", or chosen by "max_nll".
        max_nll: The highest validation NLL that the user accepted, if they set one.
    """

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
    scales: Scaling
    diameter: float
    common_length: float | None
    lengthscale_from: Literal["tuned", "given", "max_nll"]
    max_nll: float | None


@dataclass(frozen=True)
class AuditRecord:
    """Everything that an audit found. If no `certificate` can be given, it is None and a note says why."""

    methods: dict[str, MethodResult]
    outliers: dict[str, OutlierResult]
    lengthscales: list[TradeOff]
    certificate: CheckedCertificate | None
    claims: list[ClaimCheck]
    setting: AuditSetup
    notes: list[str]


def judge(scores: HeldOutScores, plain: HeldOutScores, far: FarConfidence, classes: int) -> MethodVerdict:
    """A method's verdict far away. Low confidence there counts only if held-out predictions stay good."""
    uniform = 1 / classes
    if far.worst > uniform + FAR_SLACK:
        return "overconfident"
    if scores.mean_confidence < uniform + UNSURE_SHARE * (1 - uniform) or scores.nll >= math.log(classes):
        return "unsure"
    if scores.nll > NLL_FACTOR * plain.nll + NLL_SLACK:
        return "worse"
    return "fixed"
