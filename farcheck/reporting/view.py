"""A result as a headline with labelled rows, which `farcheck prove` and `farcheck show` both print."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.terms import Term, all_of, implies
from farcheck.proof.syntax.claim import Fact
from farcheck.proof.syntax.printing.tex import LatexPrinter, latex
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.tactics.results import Closing, Obstacle, Point, Result, StepResult, Verdict
from farcheck.reporting.declarations import declarations
from farcheck.reporting.medium import BRIEF, Medium, notebook, terminal
from farcheck.reporting.notes import misreadings, notes
from farcheck.reporting.side_conditions import SideConditions
from farcheck.reporting.steps import broken
from farcheck.reporting.whole_values import WholeValues
from farcheck.reporting.witnesses import TEXT, defining_values, in_latex

_Row = tuple[str, str]
"""A label and its text. A row with an empty label continues the one above."""
_COLUMN = 9
"""The least width of the column of labels, and of the column of the steps' verdicts."""


@dataclass(frozen=True)
class ResultView:
    """The verdict, the statement as the checker read it, the steps, and the grounds for the verdict."""

    result: Result
    steps: Sequence[StepResult] = ()
    """The author's own derivation or printed proof, each step of which has been judged by itself."""
    gap: str = ""
    """Why these steps do not lead to the claim, although each of them holds."""
    before: Mapping[str, str] = field(default_factory=dict)
    """Further rows of plain text, by label, to stand before the statement. Empty ones are left out."""
    after: Mapping[str, str] = field(default_factory=dict)
    """Likewise, to stand at the end."""
    full: bool = False
    """Whether to add the checker's proof, every inner step, and how each step was decided.

    A full view describes a witness by what defines it, such as a network, and gives each value a line.
    """
    was_read: bool = True
    """If not, the result's statement is only a placeholder, and is not shown."""

    def as_text(self) -> str:
        rows = list(_Rows(self, terminal()))
        width = max(_COLUMN, *(len(label) for label, _ in rows))
        return "\n".join([self._headline(), *(f"  {label:<{width}} {text}" for label, text in rows)])

    def as_markdown(self) -> str:
        rows = (
            f"\n- **{label}** {text}" if label else f"\\\n  {text}" for label, text in _Rows(self, notebook())
        )
        return f"**{self._headline()}**\n{''.join(rows)}"

    @property
    def is_fact(self) -> bool:
        """Whether the claim is shown as an assumed fact, and not as a question that stayed open."""
        return self.full and isinstance(self.result.claim, Fact)

    def _headline(self) -> str:
        if self.is_fact:
            return "taken on trust"
        read = " and ".join(misreadings(self.result.statement))
        return f"{self._verdict()}, with {read}" if read else self._verdict()

    def _verdict(self) -> str:
        verdict = self.result.verdict
        if failed := broken(self.steps):
            first = min(failed)
            verb = "stalls" if failed[first].verdict == Verdict.UNKNOWN else "breaks"
            fault = f"the {'printed proof' if self.full else 'derivation'} {verb} at step {first}"
        elif self.gap:
            fault = "the steps do not lead to it"
        else:
            return f"{verdict}, given facts taken on trust" if self.result.facts else verdict.value
        return f"{verdict}, {'but' if verdict == Verdict.PROVED else 'and'} {fault}"


class _Rows:
    """The rows of a view, in one medium."""

    def __init__(self, view: ResultView, medium: Medium) -> None:
        self.view, self.result = view, view.result
        steps = [*view.steps, *view.result.proof]
        self.medium = medium.about(view.result.statement, steps if view.full else view.steps)
        self.conditions = SideConditions(view.result.statement, self.medium, steps)

    def __iter__(self) -> Iterator[_Row]:
        yield from _worded({"title": self.result.claim.title, **self.view.before}, self.medium)
        if self.view.was_read:
            yield from self._statement()
        if self.view.full:
            yield from self._all_steps("printed ", self.view.steps)
            yield from self._all_steps("proof ", self.result.proof)
        else:
            for number, step in enumerate(self.view.steps, start=1):
                yield from self._step(f"step {number}", step)
        yield from _worded({"gap": self.view.gap}, self.medium)
        if not self.view.is_fact:
            yield from self._grounds()
        yield from (("trusting", fact_text(fact, self.medium)) for fact in self.result.facts)
        yield from _worded({"oracles": ", ".join(self.result.oracles)}, self.medium)
        yield from _worded(self.view.after, self.medium)

    def _statement(self) -> Iterator[_Row]:
        statement = self.result.statement
        yield "claim", self.medium.formula(statement.goal)
        yield from (("where", self.medium.formula(definition.shown)) for definition in statement.definitions)
        yield from (("assuming", self.medium.formula(hypothesis)) for hypothesis in statement.hypotheses)
        declared = declarations(statement, self.medium)
        yield from (("for all", phrase) for phrase in declared.free)
        yield from (("defining", phrase) for phrase in declared.defined)
        yield from (("note", self.medium.words(note)) for note in notes(statement, self.medium))

    def _step(self, label: str, step: StepResult) -> Iterator[_Row]:
        """One step, followed by the reason for which it fails, if it does."""
        yield label, _step_line(step, step_text(step, self.medium), self.medium)
        if step.point is not None:
            yield from self._step_point(step.point)
        elif step.verdict != Verdict.PROVED:
            yield _under_step(self.medium.words(step.method))
            if step.stuck is not None and step.obstacle is Obstacle.SIDE_CONDITION:
                yield _under_step(self.conditions.words(step.stuck))
            for inner in broken(step.steps).values():
                yield from self._step("", inner)

    def _step_point(self, point: Point) -> Iterator[_Row]:
        yield _under_step(f"at {self._point_line(point)}")
        if point.condition is not None:
            yield _under_step(self.conditions.words(point.condition, point.witness))

    def _all_steps(self, prefix: str, steps: Sequence[StepResult]) -> Iterator[_Row]:
        """Every step with its method. The steps inside step 4 are numbered 4.1, 4.2 and so on."""
        for number, step in enumerate(steps, start=1):
            text = step_text(step, self.medium)
            if step.lemma is not None and step.formula is not None:
                text += f": {self.medium.for_a_lemma().formula(step.formula)}"
            yield (
                f"{prefix}{number}",
                _step_line(step, text + "  " + self.medium.words(f"[{step.method}]"), self.medium),
            )
            if step.point is not None:
                yield from self._step_point(step.point)
            yield from self._all_steps(f"{prefix}{number}.", step.steps)

    def _grounds(self) -> Iterator[_Row]:
        result, point = self.result, self.result.point
        if result.verdict == Verdict.PROVED:
            if not self.view.full:  # A full view has shown this as a step of the proof.
                last = next(step for step in result.proof if step.rule == Closing.GOAL)
                yield (
                    "by",
                    self.medium.words("the steps" if last.was_known and self.view.steps else last.method),
                )
            if result.statement.hypotheses and point is not None:
                yield from self._point("example", point)
            elif result.statement.hypotheses:
                yield "example", "none found that meets the assumptions"
        elif point is not None:
            yield from self._point("at", point)
            if point.condition is not None:
                yield "because", self.conditions.words(point.condition, point.witness)
        else:
            yield "because", self.medium.words(result.reason)
            stuck = [(step.stuck, step.obstacle) for step in result.proof if step.stuck is not None]
            for formula, obstacle in stuck[-1:]:
                if obstacle is Obstacle.SIDE_CONDITION:
                    yield "stuck at", self.conditions.words(formula)
                elif formula is not lower(result.statement.goal):
                    yield "stuck at", self.medium.brief(formula)

    def _point(self, label: str, point: Point) -> Iterator[_Row]:
        if not self.view.full:
            yield label, self._point_line(point)
            return
        first, *others = self._assignments(point)
        yield label, first
        yield from (("", assignment) for assignment in others)
        yield from (("there", finding) for finding in self._found_at(point))
        yield from _worded({"note": point.witness.note}, self.medium)

    def _point_line(self, point: Point) -> str:
        place = ", ".join(self._assignments(point))
        found = self._found_at(point)
        return f"{place}, where {' and '.join(found)}" if found else place

    def _assignments(self, point: Point) -> list[str]:
        witness = point.witness
        values = defining_values(witness, self.result.statement) if self.view.full else witness.values
        whole = WholeValues(values, self.result.statement, self.view.steps)
        printer, notation, set_off = self.medium.printer, TEXT, self.medium.words
        if not all(isinstance(value, Term) for value in values.values()):
            # An author's values may be lists, or descriptions under names that are no symbols.
            return list(whole.phrases(str, notation, set_off))
        if isinstance(printer, LatexPrinter):
            notation, set_off = in_latex(latex), self.medium.set_off
        phrases = whole.phrases(lambda name: printer.show(Term("real", data=name), BRIEF), notation, set_off)
        return list(phrases) or ["any point"]

    def _found_at(self, point: Point) -> list[str]:
        """The side condition that fails at the point, or else the values that were computed there."""
        if point.condition is not None:
            return [f"{self.conditions.formula(point.condition, point.witness)} fails"]
        return [
            f"{self.medium.formula(term)} is {value:.10g}"
            for term, value in point.values.items()
            if term.args or term.data not in point.witness.values
        ]


def step_text(step: StepResult, medium: Medium) -> str:
    """What a step says: the lemma that it uses, or else its formula, or else the name of its rule."""
    if step.lemma is not None:
        return medium.words(f"use {step.lemma.id}")
    return step.rule if step.formula is None else medium.formula(step.formula)


def fact_text(fact: Fact, medium: Medium) -> str:
    """A fact's id with its whole statement. The id is not enough, as anyone can write a fact under any id."""
    statement = statement_of(fact)
    premises = all_of([*(each.shown for each in statement.definitions), *statement.hypotheses])
    medium = medium.about(statement)
    text = f"{medium.words(fact.id)}: {medium.formula(implies(premises, statement.goal))}"
    declared = declarations(statement, medium)
    if declared.free:
        text += f", for all {'; '.join(declared.free)}"
    return f"{text}, defining {'; '.join(declared.defined)}" if declared.defined else text


def _worded(rows: Mapping[str, str], medium: Medium) -> Iterator[_Row]:
    return ((label, medium.words(text)) for label, text in rows.items() if text)


def _step_line(step: StepResult, text: str, medium: Medium) -> str:
    note = f"  ({medium.words(step.note)})" if step.note else ""
    return f"{step.verdict:<{_COLUMN}} {text}{note}"


def _under_step(text: str) -> _Row:
    return "", f"{'':<{_COLUMN}} {text}"
