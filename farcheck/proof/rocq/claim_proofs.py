"""Makes the Rocq proofs of one claim, apart from all other claims, so that several can be made at once."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.rocq.arithmetic.deciding import Lead
from farcheck.proof.rocq.definedness import definedness
from farcheck.proof.rocq.derivation import Derivation, RecordLine, linked
from farcheck.proof.rocq.replay.displayed import Lowering, displayed, with_limits
from farcheck.proof.rocq.replay.quantifiers import Logic
from farcheck.proof.rocq.replay.rules import RuleReplay, sequent
from farcheck.proof.rocq.writing.notation import NoTranslation
from farcheck.proof.rocq.writing.source import Given, RocqSource, free_names, renamed
from farcheck.proof.syntax.structures import chance
from farcheck.support.errors import InputError

_DEEPEST_CALLS = 20_000


class Proved(NamedTuple):
    """A closed formula, and a proof of it whose only free names stand for what is given."""

    formula: str
    proof: str
    givens: dict[str, Given]


class ClaimProofs(NamedTuple):
    theorems: dict[str, Proved]
    """`claim`, `claim_defined`, and `cited` if another file cites this one."""
    lemmas: str
    """The definitions and lemmas that the proofs use."""


def claim_proofs(derivation: Derivation, seconds: float = math.inf) -> ClaimProofs:
    """The proofs, with at most `seconds` for the search for certificates.

    Raises `InputError` if the claim or its proof speaks of something whose meaning Rocq is not told.
    """
    if chance.SPACE in derivation.statement.hypotheses:
        raise InputError(
            f"{derivation.id} cannot be exported: it is about random variables on any probability space, "
            "and Rocq would check it only on finite ones"
        )
    source = RocqSource()
    logic = Logic(source, seconds)
    replay, lines = RuleReplay(logic), linked(derivation.inferences)
    try:
        with _deep_recursion():
            found = _theorems(logic, replay, derivation.statement, lines[derivation.ruling])
            if derivation.cited_as is not None:
                found["cited"] = (
                    sequent(lines[derivation.cited_as])[2],
                    replay.closed(lines[derivation.cited_as]),
                )
    except NoTranslation as error:
        raise InputError(f"{derivation.id} cannot be exported: {error}") from None
    theorems = {}
    for name, (formula, proof) in found.items():
        proof = source.finished(proof)
        theorems[name] = Proved(
            formula, proof, {each: source.givens[each] for each in free_names(proof) if each in source.givens}
        )
    return ClaimProofs(theorems, source.text(*(each.proof for each in theorems.values())))


def _theorems(
    logic: Logic, replay: RuleReplay, statement: Statement, ruling: RecordLine
) -> dict[str, tuple[str, str]]:
    source, equations, shown = logic.source, logic.equations, displayed(statement)
    conditions = with_limits(definedness(statement))
    texts = shown.text(), shown.text(conditions)
    hypotheses: list[Lead] = []
    for formula in shown.hypotheses:
        same = Lowering(logic, list(hypotheses))(formula)
        hypotheses.append(Lead(same.right, partial(equations.transported, same, source.hypothesis(formula))))

    def from_hypotheses(allowed: Term) -> str:
        """The ruling assumes each hypothesis only where it is defined."""
        return logic.show("the kernel's reading of a hypothesis", allowed, hypotheses)

    proof = replay.proof(ruling)
    used = (each for each in ruling.hypotheses if source.uses(proof, each))
    proof = renamed(proof, {source.hypothesis(each): from_hypotheses(each) for each in used})
    known = [Lead(ruling.goal, source.seal(ruling.goal, proof).__str__), *hypotheses]

    def theorem(description: str, goal: Term) -> str:
        same = Lowering(logic, known)(goal)
        proof = equations.transported(equations.flipped(same), logic.show(description, same.right, known))
        return source.closing(shown.symbols, shown.hypotheses, proof)

    return {
        "claim": (texts[0], theorem("the kernel's reading of the goal", shown.goal)),
        "claim_defined": (texts[1], theorem("a side condition", conditions)),
    }


@contextmanager
def _deep_recursion() -> Iterator[None]:
    """The replay takes a few calls for each line on the longest path through a derivation."""
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _DEEPEST_CALLS))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
