"""`check`: reads a paper, and has each of its steps judged on one of the cores."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from farcheck.commands.check.findings import PROBLEMS, CheckedStep, Display, Findings
from farcheck.commands.check.judging import judge
from farcheck.commands.check.paper import steps
from farcheck.commands.check.paper.outline import sections_of
from farcheck.commands.check.paper.passages import passages_of
from farcheck.commands.check.paper.premises import assumption_in
from farcheck.commands.check.paper.sources import project_of
from farcheck.commands.check.paper.steps import Question
from farcheck.proof.syntax.latex.tokens import DIRECTIVE
from farcheck.support.errors import InputError
from farcheck.support.processes.pool import run_jobs

MAX_STEPS = 10_000


def read_paper(path: Path) -> tuple[list[steps.DisplayedSteps], list[str]]:
    """The displays of this file and of those that it includes, and notes on the reading."""
    project, own = project_of(path)
    sections = [
        section
        for section in sections_of(project.tokens, project.theorems)
        if any(own in project.chain(each.start.file) for each in section)
    ]
    everywhere = list(map(assumption_in, project.comments))
    for comment in (
        x for x in project.tokens if x.text.startswith(DIRECTIVE) and x.text != f"{DIRECTIVE}skip"
    ):
        assumption_in(comment)
    displays = steps.displays_of(
        passages_of(sections, [str(each.formula) for each in everywhere]), everywhere
    )
    return [each for each in displays if own in project.chain(each.file)], project.notes


def _judged(questions: Mapping[str, Question], timeout: float) -> dict[str, CheckedStep]:
    jobs = {name: partial(judge, each, timeout) for name, each in questions.items() if each.goal is not None}
    found = run_jobs("steps", jobs) if jobs else {}
    return {name: found.get(name) or judge(each, timeout) for name, each in questions.items()}


def _without(question: Question, false: Iterable[object]) -> Question:
    return replace(question, earlier=[each for each in question.earlier if each.formula not in false])


def check(path: str | os.PathLike[str], *, timeout: float = 20) -> Findings:
    """Check each displayed step of a paper in LaTeX or Markdown. TeX is never run.

    Args:
        path: The paper's main file, or a file that it includes.
        timeout: The seconds after which one step is unknown.
    """
    if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not 0 < timeout < math.inf:
        raise InputError(f"the timeout must be a positive number of seconds, not {timeout!r}")
    displays, notes = read_paper(Path(path))
    names = [
        [f"step {n + 1} of display {m + 1}" for n in range(len(x.questions))] for m, x in enumerate(displays)
    ]
    questions = {
        name: x
        for own, each in zip(names, displays, strict=True)
        for name, x in zip(own, each.questions, strict=True)
    }
    if len(questions) > MAX_STEPS:
        raise InputError(f"{path} has more than the limit of {MAX_STEPS:,} steps")
    found = _judged(questions, timeout)
    # A step may not lean on one that is false.
    false = {questions[name].goal for name, step in found.items() if step.verdict in PROBLEMS}
    again = {name: _without(x, false) for name, x in questions.items() if found[name].headline != "proved"}
    found |= _judged({name: x for name, x in again.items() if x != questions[name]}, timeout)
    shown = (
        Display(each.file, each.line, tuple(found[name] for name in own), each.is_hypothesis)
        for own, each in zip(names, displays, strict=True)
    )
    return Findings(str(path), tuple(shown), tuple(notes))
