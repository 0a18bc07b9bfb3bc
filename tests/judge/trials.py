"""Puts generated statements to the checker, has each verdict judged, and counts the results."""

import traceback
from collections import Counter
from itertools import chain, islice
from typing import NamedTuple

from tests.judge.claims import ask_checker, can_be_written, reproduction
from tests.judge.meaning.verdicts import DECIDED, Opinion, assess, assess_printed
from tests.judge.statements.generator import FAMILIES, statements
from tests.judge.structures import asking, generator, verdicts
from tests.judge.structures.shapes import Problem

TIMEOUT = 1.0
ALL_FAMILIES = (*FAMILIES, *generator.FAMILIES)
_FOR_EACH_STRUCTURED = 14
"""How many other statements a mixed run takes for each structured one, which costs as much as they all do."""


class Trial(NamedTuple):
    """What became of one statement. All of it can be stored as JSON."""

    family: str
    verdict: str
    opinion: str | None
    """The judge's opinion, if the checker has decided the statement."""
    printed_opinions: list[str]
    proved_steps: list[str]
    complaint: str
    """For a wrong verdict or an exception, what went wrong and a program that reproduces it."""

    @property
    def is_wrong(self):
        return Opinion.WRONG in [self.opinion, *self.printed_opinions]


def writable_statements(seed, families=tuple(FAMILIES)):
    """Those of the generated statements that the checker's input languages can express."""
    for family, each in statements(seed, families):
        if all(map(can_be_written, [each.goal, *each.assume, *each.define, *each.proof, *each.printed])):
            yield family, each


def mixed_statements(seed, families=ALL_FAMILIES):
    """The statements of these families, whether structured or not."""
    structured = tuple(each for each in families if each not in FAMILIES)
    others = tuple(each for each in families if each in FAMILIES)
    problems, conjectures = generator.problems(seed, structured), writable_statements(seed, others)
    if not (structured and others):
        return problems if structured else conjectures
    return chain.from_iterable([*islice(conjectures, _FOR_EACH_STRUCTURED), each] for each in problems)


def run_trial(family, conjecture, timeout=TIMEOUT):
    """Ask the checker and then the judge. If either raises, the trial is recorded as crashed."""
    try:
        return _judged(family, conjecture, timeout)
    except Exception:
        lines = "".join(f"# {line}\n" for line in traceback.format_exc(limit=-6).splitlines())
        return Trial(family, "crashed", None, [], [], lines + _reproduction(conjecture))


def _reproduction(statement):
    return (asking.reproduction if isinstance(statement, Problem) else reproduction)(statement)


def _judged(family, conjecture, timeout):
    ask, judge = (
        (asking.ask_checker, verdicts.assess) if isinstance(conjecture, Problem) else (ask_checker, assess)
    )
    answer = ask(conjecture, timeout)
    own = judge(conjecture, answer.verdict, answer.point) if answer.verdict in DECIDED else None
    printed = list(assess_printed(conjecture, answer.printed)) if answer.printed else []
    problems = [f"# Wrong verdict on a printed step: {each.evidence}" for each in printed if each.evidence]
    if own is not None and own.evidence:
        problems.append(f"# Wrong verdict: {own.evidence}")
    if answer.checker_error:
        problems.append(f"# No wrong verdict, but {answer.checker_error!r}")
    return Trial(
        family,
        answer.verdict,
        None if own is None else own.opinion,
        [each.opinion for each in printed],
        list(answer.proved_steps),
        "\n".join([*problems, _reproduction(conjecture)]) if problems else "",
    )


def summary(trials):
    """A table of the verdicts and the judge's opinions by family, and the counts for steps."""
    columns = [*DECIDED, "unknown", "refused", "crashed", *Opinion]

    def row(name, cells):
        return f"{name:<15}" + "".join(f"{cell:>12}" for cell in cells)

    def counted(name, group):
        counts = Counter(label for each in group for label in (each.verdict, each.opinion))
        return row(name, [len(group), *(counts[column] for column in columns)])

    def listed(counts):
        return ", ".join(f"{name} {count}" for name, count in sorted(counts.items())) or "none"

    by_family = {name: [each for each in trials if each.family == name] for name in ALL_FAMILIES}
    printed = Counter(opinion for each in trials for opinion in each.printed_opinions)
    steps = Counter(kind for each in trials for kind in each.proved_steps)
    return "\n".join(
        [
            row("family", ["statements", *columns]),
            *(counted(name, group) for name, group in by_family.items() if group),
            counted("all", trials),
            f"Verdicts on printed steps: {listed(printed)}",
            f"Statements in which a step of this kind was accepted: {listed(steps)}",
        ]
    )
