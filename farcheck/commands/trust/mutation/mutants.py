"""Makes mutants of a proved claim. The proof is changed along with the statement, so the two still fit."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, fields, replace
from typing import Any

from farcheck.commands.trust.mutation.edits import Edit, edits
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.syntax.claim import Claim, Define, Have, MeanValue, Obtain, Step
from farcheck.proof.syntax.from_sympy import convert
from farcheck.proof.syntax.statements import statement_of

KINDS = {
    "constant": "A constant in the goal",
    "relation": "A relation in the goal",
    "operator": "An operator in the goal",
    "hypothesis": "A hypothesis, dropped or changed",
    "definition": "A definition",
    "step": "A step of the proof, which then ends there",
}
_EXPRESSIONS = frozenset(
    {"formula", "body", "start", "end", "margin", "using", "links", "by", "base", "where"}
)


@dataclass(frozen=True)
class Mutant:
    """A claim with one change."""

    kind: str
    """What was changed, as a key of `KINDS`."""
    before: Term
    """The goal, hypothesis, definition or step as it was."""
    after: Term | None
    """The same part after the change, or None for a hypothesis that was dropped."""
    edit: Edit | None
    """The change that is still to be made in the proof, if any."""
    statement: Claim
    """The changed statement, with the proof as it is before `edit`."""

    def claim(self) -> Claim:
        """The changed statement with the changed proof."""
        if self.edit is None:
            return self.statement
        return replace(self.statement, proof=_edited(self.statement.proof, self.edit))


def unchanged(original: Claim) -> Claim:
    """The claim, rebuilt as its mutants are but with no change. It must still be proved."""
    statement = statement_of(original)
    return replace(
        original,
        id=f"mutant of {original.id}",
        goal=statement.goal,
        setting=(),
        assume=statement.hypotheses,
        proof=_edited(original.proof, Edit("none", statement.goal, statement.goal)),
        printed=(),
        witnesses=(),
    )


def mutants(original: Claim) -> Iterator[Mutant]:
    """Every mutant of the claim, whether it is true, false or malformed."""
    claim, statement = unchanged(original), statement_of(original)
    goal, hypotheses = statement.goal, statement.hypotheses
    for edit in edits(goal):
        yield Mutant(edit.kind, goal, edit(goal), edit, replace(claim, goal=edit(goal)))
    for position, hypothesis in enumerate(hypotheses):
        yield Mutant(
            "hypothesis", hypothesis, None, None, replace(claim, assume=_spliced(hypotheses, position))
        )
        for edit in edits(hypothesis):
            assume = _spliced(hypotheses, position, edit(hypothesis))
            yield Mutant("hypothesis", hypothesis, edit(hypothesis), edit, replace(claim, assume=assume))
    for position, old in enumerate(claim.define):
        for edit in edits(value := convert(old.value)):
            define = _spliced(claim.define, position, Define(old.symbol, edit(value), *old.ranges))
            yield Mutant("definition", value, edit(value), edit, replace(claim, define=define))
    yield from _changed_steps(claim, statement.signature().keys())


def _changed_steps(claim: Claim, names: Set[str]) -> Iterator[Mutant]:
    """Mutants that change one step, end the proof there, and claim what the changed step says."""
    for position, step in enumerate(claim.proof):
        if isinstance(step, Obtain | MeanValue):
            return  # Later steps speak of a value that no witness knows.
        if isinstance(step, Have) and (formula := convert(step.formula)).names <= names:
            for edit in edits(formula):
                shorter = replace(
                    claim, goal=edit(formula), proof=[*claim.proof[:position], _edited(step, edit)]
                )
                yield Mutant("step", formula, edit(formula), None, shorter)


def _spliced(items: Sequence[Any], position: int, *new: Any) -> list[Any]:
    """The items, with the one at `position` replaced by `new`, or dropped."""
    return [*items[:position], *new, *items[position + 1 :]]


def _edited(part: Any, edit: Edit) -> Any:
    """Make the edit throughout a proof, a step or an expression."""
    if isinstance(part, Step):
        names = [each.name for each in fields(part) if each.name in _EXPRESSIONS]
        return replace(part, **{name: _edited(getattr(part, name), edit) for name in names})
    if isinstance(part, list | tuple):
        return [_edited(each, edit) for each in part]
    if isinstance(part, dict):
        return {symbol: _edited(value, edit) for symbol, value in part.items()}
    return edit(convert(part))
