"""`prove`: hands a claim and its steps to the checker, within a time limit."""

import math
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from farcheck.commands.prove.answer import Answer
from farcheck.commands.prove.files import read_toml
from farcheck.commands.prove.reading import check_spellings, listed, read_claim, with_assumptions
from farcheck.proof.kernel.logic.budget import OutOfTime, deadline
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import FALSE, TRUE, Term, subterms
from farcheck.proof.syntax.claim import Chain, Claim, Have, Step
from farcheck.proof.syntax.operators import Expr
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.tactics.checker import Checker
from farcheck.proof.tactics.results import Obstacle, Result, StepResult, Verdict
from farcheck.support.errors import InputError

_LEAST_READING_SECONDS = 0.5
"""Reading may take this long whatever the time limit is, so that the answer can show a short claim."""
_UNREAD = Claim("unread", goal=FALSE)


def prove(
    claim: Expr,
    assume: Iterable[Expr] | Expr = (),
    *,
    define: Mapping[str, Expr] | None = None,
    steps: Iterable[Expr] = (),
    timeout: float = 60,
) -> Answer:
    """Is `claim` defined and true for all real values that meet `assume`?

    Args:
        claim: Text, a SymPy relation, a `Claim`, or the `Path` of a TOML derivation. Text is never executed.
        assume: One hypothesis or several, each as text or as a SymPy relation.
        define: Names for expressions, each given before its first use.
        steps: A derivation of the claim. Each step gets a verdict of its own.
        timeout: The seconds after which the answer is unknown. They include reading the claim.

    >>> prove("log(1+x) <= x", assume=["x > -1"]).verdict == "proved"
    True
    """
    if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not 0 < timeout < math.inf:
        raise InputError(f"the timeout must be a positive number of seconds, not {timeout!r}")
    start = time.monotonic()
    try:
        with deadline(max(timeout, _LEAST_READING_SECONDS)):
            read = assemble(claim, assume, define, steps)
            statement = statement_of(read)
            bound = (node.data for node in subterms(*statement.formulas) if node.op == "lambda")
            check_spellings([*statement.signature(), *(name for name in bound if "#" not in name)])
    except OutOfTime:
        result = _out_of_time(_UNREAD, statement_of(_UNREAD))
        result = replace(result, reason="the time limit was reached while the claim was being read")
        return Answer(result, timed_out=True, was_read=False)
    except RecursionError:
        raise InputError("the claim is nested too deeply") from None
    # Printing a large claim takes a fraction of the time that reading it took, and that is kept back.
    end = start + timeout - (time.monotonic() - start) / 2
    answer = _answer(read, statement, end)
    return replace(answer, timed_out=time.monotonic() >= end or answer.result.obstacle is Obstacle.TIME_LIMIT)


def assemble(claim: Expr, assume: Expr, define: Mapping[str, Expr] | None, steps: Iterable[Expr]) -> Claim:
    """The claim that the arguments of `prove` describe."""
    if not isinstance(claim, Claim | os.PathLike):
        return read_claim(claim, assume, define, steps)
    if define or steps:
        raise InputError("a Claim or a file brings its own definitions and steps")
    if isinstance(claim, os.PathLike):
        return read_toml(Path(claim), listed(assume)).claim
    return with_assumptions(claim, assume)


def _answer(claim: Claim, statement: Statement, end: float) -> Answer:
    """Check the steps and then the claim, each in a share of the time that is left until `end`."""

    def check(each: Claim, share: float = 1) -> Result:
        seconds = (end - time.monotonic()) * share
        if seconds > 0:
            with (
                suppress(OutOfTime),
                deadline(seconds),
            ):  # The checker reads the claim before its clock starts.
                return Checker(timeout=seconds).check(each)
        return _out_of_time(each, statement)

    if claim.printed or not claim.proof:
        result = check(claim)
        return Answer(result, result.printed or result.proof[: len(claim.proof)])
    # A proof stops at its first fault, but every step of a printed one gets a verdict.
    # The hypotheses as read include the signs that were declared on the symbols.
    hypotheses, printed = statement.hypotheses, list(_unchained(claim.proof))
    trivial = Term("or", TRUE, statement.goal)  # This keeps the goal's symbols, which the steps may use.
    steps = check(
        replace(claim, goal=trivial, setting=(), assume=hypotheses, proof=(), printed=printed), 0.7
    ).printed
    gap = ""
    if all(step.verdict == Verdict.PROVED for step in steps):
        result = check(claim, 0.7)
        if result.verdict != Verdict.UNKNOWN:
            return Answer(result, steps)
        gap = result.reason
    if time.monotonic() >= end:
        return Answer(replace(_out_of_time(claim, statement), printed=steps), steps)
    own = statement_of(replace(claim, proof=())).hypotheses
    alone = replace(
        claim, proof=(), assume=[*claim.assume, *(each for each in hypotheses if each not in own)]
    )
    return Answer(replace(check(alone), printed=steps), steps, gap)


def _out_of_time(claim: Claim, statement: Statement) -> Result:
    """The result for a claim that was read, and that there was no time to check."""
    reason, obstacle = str(OutOfTime()), Obstacle.TIME_LIMIT
    printed = tuple(
        StepResult(type(step).__name__, Verdict.UNKNOWN, method=reason, note=step.note, obstacle=obstacle)
        for step in claim.printed
    )
    return Result(claim, statement, Verdict.UNKNOWN, reason, printed=printed, obstacle=obstacle)


def _unchained(proof: Iterable[Step]) -> Iterator[Step]:
    """The steps, with each chain replaced by its links, so that each link gets a verdict."""
    for step in proof:
        if isinstance(step, Chain) and not (step.using or step.unfold):
            yield from (link if isinstance(link, Step) else Have(link) for link in step.links)
        else:
            yield step
