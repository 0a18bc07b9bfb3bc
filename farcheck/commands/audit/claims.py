"""Find the proved claims that apply to the audited model, and evaluate their statements on it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from torch import Tensor

from farcheck.checks.claim_evaluation import (
    ExampleResult,
    evaluate_claim,
    result_of_mismatches,
    statement_and_setting,
)
from farcheck.checks.numeric.evaluator import Mismatch
from farcheck.checks.numeric.limit_estimates import FAR
from farcheck.checks.symbols.audit_probe import AuditedModel, AuditProbe
from farcheck.checks.symbols.lookup import SymbolValues
from farcheck.checks.symbols.table import (
    COSTLY_WITH_MANY_CLASSES,
    NOT_RECOMPUTED_IN_AUDITS,
    RECOMPUTED_IN_BULK,
)
from farcheck.commands.audit.arithmetic import full_precision
from farcheck.commands.audit.methods import TunedMethods
from farcheck.impl.model.rays import outer_region
from farcheck.support.errors import InputError
from farcheck.support.progress import track
from farcheck.theorems import catalog
from farcheck.theorems.language import Claim
from farcheck.theorems.notation.needs import Needs

Status = Literal["held", "failed", "undecided", "inapplicable", "unchecked"]

MOST_CLASSES = 100
MOST_PARAMETERS = 300


@dataclass(frozen=True)
class ClaimCheck:
    """How one claim fared on the model. `reason` explains any status but "held".

    `inputs` counts the inputs that were tried. `held` and `undecided` count those with that outcome.
    `not_recomputed` names the symbols whose values were taken from the predictors, although they have a
    definition with which they were not compared.
    """

    id: str
    title: str
    status: Status
    reason: str | None
    inputs: int = 0
    held: int = 0
    undecided: int = 0
    not_recomputed: list[str] = field(default_factory=list)


def check_claims(methods: TunedMethods, inputs: Tensor, train: Tensor, eps: float) -> list[ClaimCheck]:
    """Check every proved claim. Each of `inputs` serves in turn as x, or as the direction of the ray."""
    claims = [claim for claim in catalog.claims() if catalog.recorded_verdict(claim) == "proved"]
    with full_precision():
        try:
            model = AuditedModel(methods, inputs, train, eps)
        except InputError as error:
            return [ClaimCheck(claim.id, claim.title, "unchecked", str(error)) for claim in claims]
        lacking, too_costly = _what_the_model_lacks(model), _what_costs_too_much(model)
        return [_check(claim, model, lacking, too_costly) for claim in track(claims, "Checking the claims")]


def _what_the_model_lacks(model: AuditedModel) -> dict[Needs, str]:
    """The needs that this model does not meet, each with its reason. A claim is given the first that fits."""
    plain = model.predictors.plain
    lacking = {Needs.INACTIVE_UNITS: "about inactive units, which an audit does not add"}
    if model.outputs > 1:
        lacking[Needs.ONE_LOGIT] = f"stated for one logit, and this model has {model.outputs:,}"
    lacking[Needs.OUTLIERS] = "about tuning on outliers, which an audit does not do"
    if not plain.limit_is_exact:
        lacking[Needs.RELU] = (
            "stated for ReLU networks, and this model is not piecewise affine as far as can be told"
        )
    else:
        beta, _, offset = outer_region(plain.model, model.inputs)
        if beta.any() or offset.any() or "bias" in model.fit.subset.layout.shapes:
            lacking[Needs.NO_BIASES] = "stated for networks without biases"
    if not model.fit.head_is_separate:
        lacking[Needs.SEPARATE_HEAD] = "stated for a head that shares no weights with the features"
    if not model.has_bounded_features:
        lacking[Needs.TANH] = "stated for tanh features"
    return lacking


def _what_costs_too_much(model: AuditedModel) -> dict[Needs, str]:
    """The needs that would take too long on this model, since a statement is evaluated term by term."""
    costly = {
        Needs.TINY_MODEL: "in need of every gradient, a dense factorisation or an integral in many dimensions"
    }
    if model.classes > MOST_CLASSES:
        costly[Needs.PAIRS_OF_CLASSES] = (
            f"about all pairs of classes, which are gone through for up to {MOST_CLASSES} classes"
        )
    if model.parameters > MOST_PARAMETERS:
        costly[Needs.DENSE_COVARIANCE] = (
            f"in need of the dense covariance, which is used for up to {MOST_PARAMETERS} parameters"
        )
    return costly


def _first_reason(claim: Claim, reasons: dict[Needs, str]) -> str | None:
    return next((reason for need, reason in reasons.items() if need in claim.requires), None)


def _check(
    claim: Claim, model: AuditedModel, lacking: dict[Needs, str], too_costly: dict[Needs, str]
) -> ClaimCheck:
    if reason := _first_reason(claim, lacking):
        return ClaimCheck(claim.id, claim.title, "inapplicable", reason)
    if reason := _first_reason(claim, too_costly):
        return ClaimCheck(claim.id, claim.title, "unchecked", reason)
    recomputed: dict[tuple[str, int], bool] = {}
    try:
        results = [_evaluate(claim, model, index, recomputed) for index in range(len(model.inputs))]
    except InputError as error:
        return ClaimCheck(claim.id, claim.title, "unchecked", str(error))
    counts = Counter(result.outcome for result in results)
    undecided = counts["tied"] + counts["undecided"]
    status: Status = "held"
    if reason := next((result.summary for result in results if result.kind), None):
        status = "failed"
    elif undecided and not counts["held"]:
        status, reason = "undecided", "too little precision was left to tell"
    elif not counts["held"]:
        status, reason = "inapplicable", "with hypotheses that none of the inputs met"
    trusted = sorted({name for (name, _), done in recomputed.items() if not done})
    return ClaimCheck(claim.id, claim.title, status, reason, len(results), counts["held"], undecided, trusted)


def _evaluate(
    claim: Claim, model: AuditedModel, index: int, recomputed: dict[tuple[str, int], bool]
) -> ExampleResult:
    """Evaluate the claim at the input with this index.

    `recomputed` gains, for each symbol that has both a computed value and a definition, whether the two are
    compared. Its keys are the symbols' names and numbers of arguments.
    """
    ignored = {symbol.name for symbol in NOT_RECOMPUTED_IN_AUDITS}
    if model.classes > MOST_CLASSES:
        ignored |= {symbol.name for symbol in COSTLY_WITH_MANY_CLASSES}
    statement, _ = statement_and_setting(claim)
    definitions = [each for each in statement.definitions if each.name not in ignored]
    probe = AuditProbe(model, index, claim.requires)
    values = SymbolValues(probe)
    evaluator = values.evaluator(definitions, FAR)
    result = evaluate_claim(claim, evaluator, partial=True)
    defined = {each.name for each in statement.definitions}
    mismatches = []
    for use in evaluator.symbols:
        name, arguments = use[0], use[1:]
        if name in RECOMPUTED_IN_BULK:
            found, expected = (
                evaluator.value_of(use),
                RECOMPUTED_IN_BULK[name](probe.at(*arguments or [None])),
            )
            if not probe.precision.agree(found, expected):
                mismatches.append(Mismatch(use, found, expected))
        elif name in defined and (name, len(arguments)) not in recomputed:
            is_computed = values.computed(name, arguments) is not None
            recomputed[name, len(arguments)] = not is_computed or values.can_recompute(use, definitions, FAR)
    return result_of_mismatches([*mismatches, *evaluator.mismatches]) if mismatches else result
