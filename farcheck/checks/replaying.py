"""Rebuild an exact witness in Torch, and evaluate the claim there."""

from contextlib import suppress
from typing import Any

import numpy as np
from flint import arb

from farcheck.checks.case_check import CaseCheck
from farcheck.checks.cases.plans import PLANS
from farcheck.checks.claim_evaluation import statement_and_setting
from farcheck.checks.evidence import Replay
from farcheck.checks.numeric.evaluator import Missing
from farcheck.checks.numeric.functions import Undefined
from farcheck.checks.numeric.operators import RELATIONS
from farcheck.checks.numeric.tolerance import Truth, is_narrow
from farcheck.checks.protocol import resolve
from farcheck.checks.symbols.reference import numbers
from farcheck.proof.syntax.from_sympy import convert
from farcheck.strategies import Case, Network, Posterior, hessian_floor
from farcheck.theorems.language import Claim, Witness
from farcheck.theorems.witnesses import exact


def replay(claim: Claim, witness: Witness) -> Replay | None:
    """Evaluate the claim at a witness, with farcheck's own Torch code. None if the witness is no network."""
    if not isinstance(witness, exact.NetworkWitness):
        return None
    check = CaseCheck(claim, _as_case(witness), resolve(None))
    # A witness may lie on the very edge of a hypothesis, and the checker has certified that it meets it.
    result = check.run(PLANS[claim.id].extra_checks, met_from=Truth.TIED)
    goal = statement_and_setting(claim)[0].goal
    values = {}
    for term in [*map(convert, witness.show), *(goal.args if goal.op in RELATIONS else ())]:
        with suppress(Missing, Undefined):
            if term.names and is_narrow(value := arb(check.evaluator.evaluate(term))):
                values[term] = float(value)
    return Replay(result.outcome, values, check.script(result))


def _as_case(witness: exact.NetworkWitness) -> Case:
    source = witness.network
    network, inputs = _network(source), [_floats(point) for point, _ in source.data]
    values = {name: numbers(witness.values[name]) for name in witness.extra}
    subset = "last_layer" if source.subset == "last_layer" else "all"
    posterior = None
    if source.covariance is not None:
        posterior = Posterior(subset, covariance=_floats(source.covariance))
    elif inputs:
        prior = float(numbers(source.tau))
        if source.curvature == "hessian":
            # The fit needs a prior that makes the Hessian definite. The claim keeps the witness's own τ.
            values["tau"], prior = prior, prior + hessian_floor(network, inputs)
        posterior = Posterior(subset, "full", source.curvature, prior)
    labels, wide = [label for _, label in source.data], _network(witness.wide) if witness.wide else None
    lengthscale = float(values.pop("ell", numbers(source.lengthscale)))
    return Case(network, _floats(source.x), inputs, labels, posterior, lengthscale, wide=wide, values=values)


def _network(source: exact.ExactNetwork) -> Network:
    biases = source.biases and [bias and _floats(bias) for bias in source.biases]
    return Network(list(map(_floats, source.weights)), biases, frozen=source.subset == "last_weights")


def _floats(values: object) -> Any:
    return np.array(numbers(values), dtype=float).tolist()
