"""The proved claims on the audited model: which apply, and what their own statements do there."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor

from farcheck.checks.claim_evaluation import ExampleResult, evaluate_claim, statement_and_setting
from farcheck.checks.numeric.evaluator import Evaluator
from farcheck.commands.audit.methods import Methods
from farcheck.commands.audit.symbols import Symbols
from farcheck.impl.model.rays import outer_region
from farcheck.support.errors import InputError
from farcheck.support.progress import track
from farcheck.theorems import catalog
from farcheck.theorems.language import Claim
from farcheck.theorems.notation.network import NO_BIASES

Status = Literal["held", "failed", "undecided", "inapplicable", "unchecked"]

MOST_CLASSES = 100
MOST_PARAMETERS = 300
_MOST_DISTANCES = 100_000

# The statements are evaluated term by term, so each of these four sets marks a cost.
_PAIRS_OF_CLASSES = {"map.temperature", "multiclass.pooled", "multiclass.scaling.repaired"}
_DEFINED_BY_PAIRS = {"spread", "zk", "zk_t", "zk_pooled", "p_probit_t", "p_pooled"}
_DENSE = {"laplace.limit", "laplace.not-extreme.repaired"}
_ONLY_WHEN_TINY = {"g_data", "gk_data", "Q", "tilt", "root", "J", "repaired_mass"}
# Taken as computed. The hidden layers are not read, and far away the logits' rounding blurs a softmax.
_NEVER_UNFOLDED = {"h", "dh", "rate", "offset", "drate", "doffset", "p_map", "top_map", "top_T"}


@dataclass(frozen=True)
class ClaimCheck:
    """The counts are of inputs; at the others the hypotheses were not met. `reason` is None if it held."""

    id: str
    title: str
    status: Status
    reason: str | None
    inputs: int = 0
    held: int = 0
    undecided: int = 0


def check_claims(methods: Methods, inputs: Tensor, train: Tensor, eps: float) -> list[ClaimCheck]:
    """Each of `inputs` serves as the x of a statement, be it a point or the start of a ray."""
    claims = [claim for claim in catalog.claims() if catalog.recorded_verdict(claim) == "proved"]
    # TensorFloat-32 rounds far more than the float32 that the tolerances assume.
    with torch.backends.cudnn.flags(enabled=torch.backends.cudnn.enabled, allow_tf32=False):
        try:
            symbols = Symbols(methods, inputs, train, eps)
        except InputError as error:
            return [ClaimCheck(claim.id, claim.title, "unchecked", str(error)) for claim in claims]
        lacks = _what_the_model_lacks(methods, symbols)
        return [_check(claim, symbols, lacks) for claim in track(claims, "Checking the claims")]


def _what_the_model_lacks(methods: Methods, symbols: Symbols) -> dict[str, str]:
    """Why a claim that mentions a symbol does not apply, by the symbol's name. The first reason counts."""
    lacks = dict.fromkeys(["Nw", "Pw"], "about inactive units, which an audit does not add")
    if symbols.outputs > 1:
        one = f"stated for one logit, and this model has {symbols.outputs:,}"
        lacks |= dict.fromkeys(["f", "f_data", "p_out"], one)
    lacks.setdefault("p_out", "about tuning on outliers, which an audit does not do")
    if not methods.plain.limit_is_exact:
        lacks["W"] = "stated for ReLU networks, and this model is not piecewise affine as far as can be told"
    else:
        beta, _, offset = outer_region(methods.plain.model, symbols.inputs)
        if beta.any() or offset.any() or "bias" in symbols.fit.subset.layout.shapes:
            lacks["no biases"] = "stated for networks without biases"
    if not symbols.fit.head_is_separate:
        lacks["a"] = "stated for a head that shares no weights with the features"
    if not symbols.has_bounded_features:
        lacks["pre"] = "stated for tanh features"
    return lacks


def _check(claim: Claim, symbols: Symbols, lacks: dict[str, str]) -> ClaimCheck:
    names = {*statement_and_setting(claim)[0].signature(), *["no biases"] * (NO_BIASES in claim.assume)}
    if reason := next((why for name, why in lacks.items() if name in names), None):
        return ClaimCheck(claim.id, claim.title, "inapplicable", reason)
    if reason := _too_costly(claim, names, symbols):
        return ClaimCheck(claim.id, claim.title, "unchecked", reason)
    try:
        judgements = [_judge(claim, symbols, index, "k" in names) for index in range(len(symbols.inputs))]
    except InputError as error:
        return ClaimCheck(claim.id, claim.title, "unchecked", str(error))
    counts = Counter(judgement.outcome for judgement in judgements)
    undecided = counts["tied"] + counts["undecided"]
    status: Status = "held"
    if reason := next((each.summary for each in judgements if each.kind), None):
        status = "failed"
    elif undecided and not counts["held"]:
        status, reason = "undecided", "too little precision was left to tell"
    elif not counts["held"]:
        status, reason = "inapplicable", "with hypotheses that none of the inputs met"
    return ClaimCheck(claim.id, claim.title, status, reason, len(judgements), counts["held"], undecided)


def _too_costly(claim: Claim, names: set[str], symbols: Symbols) -> str | None:
    if names & _ONLY_WHEN_TINY:
        return "in need of every gradient, a dense factorisation or an integral in many dimensions"
    if claim.id in _PAIRS_OF_CLASSES and symbols.classes > MOST_CLASSES:
        return f"about all pairs of classes, which are gone through for up to {MOST_CLASSES} classes"
    if claim.id in _DENSE and symbols.parameters > MOST_PARAMETERS:
        return f"in need of the dense covariance, which is used for up to {MOST_PARAMETERS} parameters"
    return None


def _judge(claim: Claim, symbols: Symbols, index: int, by_class: bool) -> ExampleResult:
    extra: dict[str, Any] = {}
    if claim.id in _DENSE:
        extra = symbols.posterior
    elif claim.id == "multiclass.pooled":
        extra = symbols.whitened(index)
    elif claim.id == "dpt.t-bounds" and len(symbols.train) <= _MOST_DISTANCES:
        extra = symbols.distances(index)
    taken_as_computed = _NEVER_UNFOLDED | (_DEFINED_BY_PAIRS if symbols.classes > MOST_CLASSES else set())
    definitions = [
        each for each in statement_and_setting(claim)[0].definitions if each.name not in taken_as_computed
    ]
    return evaluate_claim(
        claim, Evaluator(definitions, symbols.sources(index, by_class, extra)), partial=True
    )
