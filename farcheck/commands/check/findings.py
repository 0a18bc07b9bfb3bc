"""What `check` returns."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field

from farcheck.support.console import fit_to_stdout
from farcheck.support.output import to_json
from farcheck.support.text import counted, listing, printable

VERDICTS = ("refuted", "undefined", "vacuous", "open", "unknown", "unread", "proved")
PROBLEMS = VERDICTS[:2]


@dataclass(frozen=True)
class ListedPremise:
    """A hypothesis or an earlier step, as it was read. What the notation implies has the step's own line."""

    file: str
    line: int
    reading: str


@dataclass(frozen=True)
class CheckedStep:
    """The verdict on one displayed relation.

    Attributes:
        verdict: One of the five verdicts of `prove`, `open` or `unread`.
        reading: The step in the syntax of `prove`. It is empty if the step is unread.
        source: Its LaTeX, with the macros expanded and the layout removed.
        reason: What stopped the reading or the proof, or why the verdict is what it is.
        symbols: What its symbols were taken for, such as `real vectors x, y of length n`.
        hypotheses: What it was checked under.
        earlier: The steps before it that it was checked under.
        counterexample: Values at which it fails or is undefined, as text by name.
        needs: Further assumptions under which it is proved, if it is open or undefined.
        rests_on: The textbook facts that its proof takes on trust.
    """

    file: str
    line: int
    verdict: str
    source: str
    reading: str = ""
    reason: str = ""
    symbols: tuple[str, ...] = ()
    hypotheses: tuple[ListedPremise, ...] = ()
    earlier: tuple[ListedPremise, ...] = ()
    counterexample: Mapping[str, str] | None = None
    needs: tuple[str, ...] = ()
    rests_on: tuple[str, ...] = ()

    def place_of(self, premise: ListedPremise) -> str:
        return f"line {premise.line}" if premise.file == self.file else f"{premise.file}:{premise.line}"

    @property
    def headline(self) -> str:
        places = dict.fromkeys(map(self.place_of, self.earlier if self.verdict == "proved" else ()))
        return f"{self.verdict}, given {listing(places)}" if places else self.verdict

    def details(self) -> Iterator[tuple[str, str]]:
        """Each with a label."""
        yield from (
            ("assuming", f"{x.reading}  ({self.place_of(x)})") for x in (*self.hypotheses, *self.earlier)
        )
        yield from [("for all", "; ".join(self.symbols))] * bool(self.symbols)
        if self.counterexample is not None:
            yield (
                "fails at",
                ", ".join(f"{name} = {x}" for name, x in self.counterexample.items()) or "any point",
            )
        yield from [("holds if", listing(self.needs))] * bool(self.needs)
        yield from [("note" if self.verdict == "proved" else "because", self.reason)] * bool(
            self.reason and self.reading
        )
        yield from [("trusting", ", ".join(self.rests_on))] * bool(self.rests_on)

    def lines(self, in_full: bool) -> Iterator[str]:
        yield f"{self.file}:{self.line}: {self.headline}: {self.reading or self.reason}"
        for label, text in self.details():
            if in_full or self.verdict in PROBLEMS or label in {"holds if", "fails at", "note"}:
                yield f"    {label:9} {text}"


@dataclass(frozen=True)
class Display:
    file: str
    line: int
    steps: tuple[CheckedStep, ...]
    is_hypothesis: bool = False
    """Whether it defines or assumes something. That part of it is no step."""


@dataclass(frozen=True, repr=False)
class Findings:
    """The verdicts on a paper's displayed steps. It counts as true if none is refuted or undefined.

    That does not make the paper right: `counts` says how many steps are open, unknown or unread.
    """

    file: str
    displays: tuple[Display, ...]
    notes: tuple[str, ...] = field(default=())

    @property
    def steps(self) -> list[CheckedStep]:
        return [step for display in self.displays for step in display.steps]

    @property
    def counts(self) -> dict[str, int]:
        """How many steps have each verdict."""
        found = Counter(step.verdict for step in self.steps)
        return {verdict: found[verdict] for verdict in VERDICTS}

    @property
    def summary(self) -> str:
        counts, steps = self.counts, self.steps
        parts = [
            f"{counts[x]} {x}"
            for x in ("proved", *VERDICTS[:-1])
            if counts[x] or x in {"proved", "refuted", "unread"}
        ]
        sentences = [
            f"{counted(len(steps), 'step')} in {counted(len(self.displays), 'display')}: {', '.join(parts)}."
        ]
        proved = {(step.file, step.line) for step in steps} - {
            (x.file, x.line) for x in steps if x.verdict != "proved" or x.earlier
        }
        if leaning := sum(
            x.verdict == "proved" and any((y.file, y.line) not in proved for y in x.earlier) for x in steps
        ):
            sentences.append(
                f"Of the proofs, {leaning} may lean on earlier steps that are not proved outright."
            )
        if lacking := sum(step.verdict == "open" and bool(step.needs) for step in steps):
            sentences.append(f"Of the open steps, {lacking} would hold under the further assumptions shown.")
        if given := sum(display.is_hypothesis for display in self.displays):
            sentences.append(
                f"Definitions and hypotheses, in {counted(given, 'display')}, are not counted as steps."
            )
        return " ".join(sentences)

    def as_text(self, in_full: bool = False) -> str:
        lines = [line for step in self.steps for line in step.lines(in_full)]
        return "\n".join(map(printable, [*lines, *(f"note: {note}" for note in self.notes), self.summary]))

    def as_json(self) -> str:
        return to_json({**asdict(self), "counts": self.counts})

    def __bool__(self) -> bool:
        return not any(step.verdict in PROBLEMS for step in self.steps)

    def __repr__(self) -> str:
        return self.as_text()

    def __str__(self) -> str:
        return fit_to_stdout(repr(self))
