"""The checker, which tries the tactics on each claim and reports the kernel's ruling."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from farcheck.proof.kernel.logic import rules
from farcheck.proof.kernel.logic.budget import GaveUp, OutOfTime, deadline, seconds_left
from farcheck.proof.kernel.logic.statement import Statement, declare, reached
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.kernel.verdicts import Ruling
from farcheck.proof.syntax.claim import Chain, Claim, Fact, Have, Let, Step, Witness
from farcheck.proof.syntax.hidden_variables import refuse_hidden_variables
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.tactics.points.certify import example, ruling_at
from farcheck.proof.tactics.points.proposals import (
    first_points,
    further_points,
    has_further_points,
    points_to_try,
)
from farcheck.proof.tactics.proving.citation import Lemma
from farcheck.proof.tactics.proving.claims import ClaimProof, Hypotheses, prove_claim, vacuity
from farcheck.proof.tactics.proving.context import Context
from farcheck.proof.tactics.proving.steps import Prover, Rejected, explained
from farcheck.proof.tactics.proving.structured import textbook
from farcheck.proof.tactics.results import Point, Result, StepResult, Verdict
from farcheck.support.errors import InputError

_Search = Callable[[Statement], Iterable[Witness]]
_EVERY_POINT: _Search = partial(points_to_try, against=True)
_SEARCH_SECONDS = 5
"""What a proof must leave for the further search for a counterexample, unless that is much of its time."""


class Checker:
    """Checks claims. It remembers each verdict, so a lemma that several claims cite is proved once.

    Args:
        timeout: The seconds that one claim may take, after which its verdict is unknown.
        explain: Whether to look for a counterexample. If not, a claim that is not proved is unknown.

    >>> from sympy import Symbol
    >>> print(Checker().check(Claim("square", goal=Symbol("x") ** 2 >= 0)).verdict)
    proved
    """

    def __init__(self, timeout: float = 600, explain: bool = True) -> None:
        self._timeout, self._explain = timeout, explain
        self._read = cache(statement_of)
        self._judged: dict[Claim, Result] = {}
        self._proofs: dict[Claim, ClaimProof] = {}
        self.rulings: dict[Claim, Ruling] = {}
        """The kernel's ruling behind each verdict so far, for `record_of`. It is not in the public API."""
        self._open: list[Claim] = []

    def check(self, claim: Claim) -> Result:
        """The claim's verdict, with a point for it where one can be certified, and its printed proof."""
        try:
            self._read(claim)  # This comes before the claim's own deadline, so bad input is always an error.
        except RecursionError:
            raise InputError("the claim is nested too deeply") from None
        with deadline(self._timeout):
            result = self._judge(claim)
            if result.verdict == Verdict.PROVED:
                result = self._check_not_vacuous(result)
            return replace(result, printed=self._printed(claim, result.statement))

    def _judge(self, claim: Claim) -> Result:
        if claim not in self._judged:
            result = Result(claim, self._read(claim), Verdict.UNKNOWN)
            self._open.append(claim)
            try:
                result = (
                    replace(result, reason="taken on trust")
                    if isinstance(claim, Fact)
                    else self._decide(result)
                )
            except InputError:
                raise
            except Exception as error:  # An error in the checker must never look like a verdict.
                reason, obstacle = explained(error)
                result = replace(result, reason=reason, obstacle=obstacle)
            finally:
                self._open.pop()
            self._judged[claim] = result
        return self._judged[claim]

    def _decide(self, result: Result) -> Result:
        """Look for a proof and for a counterexample, in the order that tends to find one soonest."""
        claim = result.claim
        if claim.proof:
            result = self._try_to_prove(result, claim.effort)
        elif not claim.witnesses:
            result = self._try_to_prove(result, effort=0)
        if result.verdict == Verdict.PROVED:
            return result
        # With no proof to follow, a counterexample turns up sooner than the solver gives up.
        if found := self._try_to_refute(result, first_points):
            return found
        searches_on = self._explain and not claim.witnesses and has_further_points(result.statement)
        if not claim.proof:
            left = seconds_left()
            with deadline(max(left - _SEARCH_SECONDS, left * 3 / 4) if searches_on else left):
                result = self._try_to_prove(result, claim.effort)
        if searches_on and result.verdict != Verdict.PROVED:
            with suppress(OutOfTime):  # The result says where the proof stopped, which tells more.
                return self._try_to_refute(result, further_points) or result
        return result

    def _try_to_refute(self, result: Result, search: _Search) -> Result | None:
        claim, statement = result.claim, result.statement
        found = self._explain and self._against(statement, claim.witnesses or search(statement), any_gap=True)
        if not found:
            return None
        ruling, point = found
        proof = result.proof if claim.proof else ()
        unproved = Result(claim, statement, Verdict.UNKNOWN, proof=proof, point=point)
        return self._ruled(unproved, ruling, point.witness.using)

    def _try_to_prove(self, result: Result, effort: int) -> Result:
        claim, statement = result.claim, result.statement
        steps, found = prove_claim(self._prover(claim, statement), statement, claim.proof, effort)
        if found is None:
            *_, failed = (each for each in steps[-1].walk() if each.verdict != Verdict.PROVED)
            return replace(result, proof=tuple(steps), reason=failed.method, obstacle=failed.obstacle)
        self._proofs[claim] = found
        cited = (each.lemma for step in steps for each in step.walk() if each.lemma)
        return self._ruled(Result(claim, statement, Verdict.UNKNOWN, proof=tuple(steps)), found.ruling, cited)

    def _ruled(self, result: Result, ruling: Ruling, cited: Iterable[Claim]) -> Result:
        """The result with the ruling's verdict. This is the only place where a claim gets one."""
        uses = tuple(dict.fromkeys(cited))
        behind = ([each] if isinstance(each, Fact) else self._judged[each].facts for each in uses)
        own = filter(None, map(textbook.stating, dict.fromkeys(ruling.trusted)))
        facts = sorted(
            dict.fromkeys(fact for each in (*behind, own) for fact in each), key=lambda fact: fact.id
        )
        if not set(ruling.trusted) <= {self._read(fact) for fact in facts}:
            raise Rejected("the proof rests on a fact that it does not cite")
        self.rulings[result.claim] = ruling
        return replace(
            result,
            verdict=ruling.verdict,
            oracles=ruling.oracles,
            uses=uses,
            facts=tuple(facts),
            rests_on=tuple(fact.id for fact in facts),
        )

    def _prover(self, claim: Claim, statement: Statement, search: _Search = _EVERY_POINT) -> Prover:
        def refute(formula: Term, context: Context) -> Point | None:
            definitions = reached(context.definitions, *statement.hypotheses, formula)
            # A value that a step has named or a lemma has defined is not arbitrary, and no witness gives it.
            hidden = {*context.scope, *context.equations} - {each.name for each in definitions}
            with suppress(Rejected, InputError):
                step = Statement(definitions, statement.hypotheses, formula)
                if hidden.isdisjoint(step.signature()):
                    found = self._against(step, claim.witnesses or search(step))
                    return None if found is None else found[1]
            return None

        return Prover(self._lemma, refute if self._explain else None)

    def _lemma(self, claim: Claim) -> Lemma:
        if claim in self._open:
            raise Rejected("circular dependency: " + " → ".join(each.id for each in [*self._open, claim]))
        result = self._judge(claim)
        if isinstance(claim, Fact):
            return Lemma(result.statement, rules.trust(claim.id, result.statement))
        if result.verdict != Verdict.PROVED:
            raise Rejected(f"{claim.id} is {result.verdict}, so it cannot be used")
        return self._proofs[claim].lemma

    def _whole(self, claim: Claim) -> Lemma:
        """Like `_lemma`, with the side conditions that were proved of the claim, such as
        that an integral exists.
        """
        lemma = self._lemma(claim)
        return (
            lemma if isinstance(claim, Fact) else lemma._replace(theorem=self._proofs[claim].ruling.theorem)
        )

    def _against(
        self, statement: Statement, witnesses: Iterable[Witness], any_gap: bool = False
    ) -> tuple[Ruling, Point] | None:
        """A counterexample, or failing that a point where something is undefined."""
        undefined = None
        try:
            for witness in witnesses:
                found = ruling_at(statement, witness, list(map(self._whole, witness.using)), any_gap)
                if found is not None and found[0].verdict == Verdict.REFUTED:
                    return found
                undefined = undefined or found
        except OutOfTime:
            if undefined is None:
                raise
        return undefined

    def _check_not_vacuous(self, result: Result) -> Result:
        """Add a point that meets the hypotheses.

        If they contradict each other, the verdict becomes vacuous.
        """
        claim = result.claim
        try:
            for witness in claim.witnesses or points_to_try(result.statement, against=False):
                if point := example(result.statement, witness):
                    return replace(result, point=point)
            ruling = vacuity(self._proofs[claim], claim.effort)
        except Exception as error:
            if isinstance(error, InputError):
                raise
            reason, obstacle = explained(error)
            self.rulings.pop(claim, None)
            return replace(
                result,
                verdict=Verdict.UNKNOWN,
                reason=f"{reason} in the test for vacuity",
                obstacle=obstacle,
                oracles=(),
            )
        if ruling is None:
            return result
        return self._ruled(
            replace(result, reason="the hypotheses contradict each other"), ruling, result.uses
        )

    def _printed(self, claim: Claim, statement: Statement) -> tuple[StepResult, ...]:
        """Check every printed step. A false one is left out of what later steps may use."""
        results: list[StepResult] = []
        try:
            if claim.printed:
                hypotheses, prover = Hypotheses(statement, claim.effort), self._prover(claim, statement)
                hasty = self._prover(claim, statement, first_points)
                results.extend(
                    _shown_step(prover, hasty, hypotheses, statement, step) for step in claim.printed
                )
        except GaveUp as error:
            reason, obstacle = explained(error)
            for step in claim.printed[len(results) :]:
                results.append(
                    StepResult(
                        type(step).__name__, Verdict.UNKNOWN, method=reason, note=step.note, obstacle=obstacle
                    )
                )
        return tuple(results)


def _shown_step(
    prover: Prover, hasty: Prover, hypotheses: Hypotheses, statement: Statement, step: Step
) -> StepResult:
    """Judge a printed step. It may use a hypothesis only once that is known to be defined.

    `hasty` makes only the search for a counterexample that is worth making before a proof.
    """
    context = hypotheses.context
    formula = context.converter().term(step.formula) if isinstance(step, Have) else None
    if formula is not None:
        # This raises if the step and the claim mean different things by a name.
        declare(dict(context.names), context.in_scope(formula))
    stated = StepResult(type(step).__name__, Verdict.UNKNOWN, formula, note=step.note)
    result = hasty.against(stated, context) or hypotheses.step(prover, step)
    shown = [
        each.formula
        for each in (result, *(result.steps if isinstance(step, Chain) else ()))
        if each.lemma is None
    ]
    lets = context.definitions[len(statement.definitions) :]
    refuse_hidden_variables(
        statement, *(each for each in shown if each is not None and not isinstance(step, Let)), lets=lets
    )
    return result
