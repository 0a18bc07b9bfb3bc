"""A result as a headline with labelled rows, which `farcheck prove` and `farcheck show` both print."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.terms import Term, all_of, eq, implies
from farcheck.proof.syntax.claim import Fact
from farcheck.proof.syntax.printing import latex, plain
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.tactics.results import Closing, Point, Result, StepResult, Verdict
from farcheck.reporting.steps import broken
from farcheck.reporting.witnesses import defining_values, spell
from farcheck.support.text import escape, printable

_Row = tuple[str, str]
"""A label and its text. A row with an empty label continues the one above."""
_COLUMN = 9
"""The least width of the column of labels, and of the column of the steps' verdicts."""


@dataclass(frozen=True)
class Medium:
    """How words and formulas are written for the place in which they will be read."""

    words: Callable[[str], str]
    formula: Callable[[Term], str]


TERMINAL = Medium(printable, plain)
NOTEBOOK = Medium(escape, lambda term: f"${latex(term)}$")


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

    def as_text(self) -> str:
        rows = list(self._rows(TERMINAL))
        width = max(_COLUMN, *(len(label) for label, _ in rows))
        return "\n".join([self._headline(), *(f"  {label:<{width}} {text}" for label, text in rows)])

    def as_markdown(self) -> str:
        rows = (
            f"\n- **{label}** {text}" if label else f"\\\n  {text}" for label, text in self._rows(NOTEBOOK)
        )
        return f"**{self._headline()}**\n{''.join(rows)}"

    @property
    def _is_fact(self) -> bool:
        """Whether the claim is shown as an assumed fact, and not as a question that stayed open."""
        return self.full and isinstance(self.result.claim, Fact)

    def _headline(self) -> str:
        if self._is_fact:
            return "taken on trust"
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

    def _rows(self, medium: Medium) -> Iterator[_Row]:
        yield from _worded({"title": self.result.claim.title, **self.before}, medium)
        yield from self._statement(medium)
        if self.full:
            yield from self._all_steps("printed ", self.steps, medium)
            yield from self._all_steps("proof ", self.result.proof, medium)
        else:
            for number, step in enumerate(self.steps, start=1):
                yield from self._step(f"step {number}", step, medium)
        yield from _worded({"gap": self.gap}, medium)
        if not self._is_fact:
            yield from self._grounds(medium)
        yield from (("trusting", fact_text(fact, medium)) for fact in self.result.facts)
        yield from _worded(self.after, medium)

    def _statement(self, medium: Medium) -> Iterator[_Row]:
        statement = self.result.statement
        yield "claim", medium.formula(statement.goal)
        yield from (("where", medium.formula(definition.shown)) for definition in statement.definitions)
        yield from (("assuming", medium.formula(hypothesis)) for hypothesis in statement.hypotheses)
        defined = {definition.name for definition in statement.definitions}
        free = {name: kind for name, (kind, _) in statement.signature().items() if name not in defined}
        for kind in ("real", "integer"):
            if names := [name for name in free if free[name] == kind]:
                yield "for all", f"{kind} " + ", ".join(medium.formula(Term(kind, data=n)) for n in names)
        if "e" in free:
            yield "note", "e is a variable here; write exp(1) for Euler's number"

    def _step(self, label: str, step: StepResult, medium: Medium) -> Iterator[_Row]:
        """One step, followed by the reason for which it fails, if it does."""
        yield label, _step_line(step, step_text(step, medium), medium)
        if step.point is not None:
            yield _under_step(f"at {self._point_line(step.point, medium)}")
        elif step.verdict != Verdict.PROVED:
            yield _under_step(medium.words(step.method))
            for inner in broken(step.steps).values():
                yield from self._step("", inner, medium)

    def _all_steps(self, prefix: str, steps: Sequence[StepResult], medium: Medium) -> Iterator[_Row]:
        """Every step with its method. The steps inside step 4 are numbered 4.1, 4.2 and so on."""
        for number, step in enumerate(steps, start=1):
            text = step_text(step, medium)
            if step.lemma is not None and step.formula is not None:
                text += f": {medium.formula(step.formula)}"
            yield (
                f"{prefix}{number}",
                _step_line(step, text + "  " + medium.words(f"[{step.method}]"), medium),
            )
            if step.point is not None:
                yield _under_step(f"at {self._point_line(step.point, medium)}")
            yield from self._all_steps(f"{prefix}{number}.", step.steps, medium)

    def _grounds(self, medium: Medium) -> Iterator[_Row]:
        result, point = self.result, self.result.point
        if result.verdict == Verdict.PROVED:
            if not self.full:  # A full view has shown this as a step of the proof.
                last = next(step for step in result.proof if step.rule == Closing.GOAL)
                yield "by", medium.words("the steps" if last.was_known and self.steps else last.method)
            if result.statement.hypotheses and point is not None:
                yield from self._point("example", point, medium)
            elif result.statement.hypotheses:
                yield "example", "none found that meets the assumptions"
        elif point is not None:
            yield from self._point("at", point, medium)
        else:
            yield "because", medium.words(result.reason)
            stuck = [step.stuck for step in result.proof if step.stuck is not None]
            if stuck and stuck[-1] is not lower(result.statement.goal):
                yield "stuck at", medium.formula(stuck[-1])

    def _point(self, label: str, point: Point, medium: Medium) -> Iterator[_Row]:
        if not self.full:
            yield label, self._point_line(point, medium)
            return
        first, *others = self._assignments(point, medium)
        yield label, first
        yield from (("", assignment) for assignment in others)
        yield from (("there", finding) for finding in _found_at(point, medium))
        yield from _worded({"note": point.witness.note}, medium)

    def _point_line(self, point: Point, medium: Medium) -> str:
        place = ", ".join(self._assignments(point, medium))
        found = _found_at(point, medium)
        return f"{place}, where {' and '.join(found)}" if found else place

    def _assignments(self, point: Point, medium: Medium) -> list[str]:
        witness = point.witness
        values = defining_values(witness, self.result.statement) if self.full else witness.values
        assignments = [
            medium.formula(eq(Term("real", data=name), value))
            if isinstance(value, Term)
            else medium.words(f"{name} = {spell(value)}")
            for name, value in values.items()
        ]
        return assignments or ["any point"]


def variable_first(condition: Term) -> Term:
    """Turn `0 < x` into `x > 0`, which is how people write a condition."""
    if condition.op in {"lt", "le"} and not condition.args[0].names and condition.args[1].names:
        return Term({"lt": "gt", "le": "ge"}[condition.op], *reversed(condition.args))
    return condition


def step_text(step: StepResult, medium: Medium) -> str:
    """What a step says: the lemma that it uses, or else its formula, or else the name of its rule."""
    if step.lemma is not None:
        return medium.words(f"use {step.lemma.id}")
    return step.rule if step.formula is None else medium.formula(step.formula)


def fact_text(fact: Fact, medium: Medium) -> str:
    """A fact's id with its whole statement. The id is not enough, as anyone can write a fact under any id."""
    statement = statement_of(fact)
    premises = all_of([*(each.shown for each in statement.definitions), *statement.hypotheses])
    return f"{medium.words(fact.id)}: {medium.formula(implies(premises, statement.goal))}"


def _worded(rows: Mapping[str, str], medium: Medium) -> Iterator[_Row]:
    return ((label, medium.words(text)) for label, text in rows.items() if text)


def _step_line(step: StepResult, text: str, medium: Medium) -> str:
    note = f"  ({medium.words(step.note)})" if step.note else ""
    return f"{step.verdict:<{_COLUMN}} {text}{note}"


def _under_step(text: str) -> _Row:
    return "", f"{'':<{_COLUMN}} {text}"


def _found_at(point: Point, medium: Medium) -> list[str]:
    """The side condition that fails at the point, or else the values that were computed there."""
    if point.condition is not None:
        return [f"{medium.formula(variable_first(point.condition))} fails"]
    return [
        f"{medium.formula(term)} is {value:.10g}"
        for term, value in point.values.items()
        if term.args or term.data not in point.witness.values
    ]
