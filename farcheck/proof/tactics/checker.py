"""The checker, which gives each claim its verdict."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache

from farcheck.proof.kernel.logic.budget import GaveUp, deadline
from farcheck.proof.kernel.logic.conditions import defined
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.statement import Statement, side_conditions
from farcheck.proof.kernel.logic.terms import FALSE, TRUE, Term, all_of, implies
from farcheck.proof.syntax.claim import Claim, Fact, Have, Witness
from farcheck.proof.syntax.from_sympy import convert
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.tactics.points.certify import counterexample, example
from farcheck.proof.tactics.points.proposals import points_to_try
from farcheck.proof.tactics.proving.context import Context
from farcheck.proof.tactics.proving.steps import Prover, Rejected, explained
from farcheck.proof.tactics.results import Obstacle, Point, Result, StepResult, Verdict
from farcheck.support.errors import InputError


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
        self._judged: dict[Claim, Result] = {}
        self._read = cache(statement_of)
        self._open: list[Claim] = []

    def check(self, claim: Claim) -> Result:
        """The claim's verdict, with a point for it where one can be certified, and its printed proof."""
        self._read(claim)  # Bad input is an error however short the time is.
        with deadline(self._timeout):
            result = self._judge(claim)
            try:
                if result.verdict == Verdict.PROVED:
                    result = self._undefined_hypothesis(result) or self._check_not_vacuous(result)
                return replace(result, printed=self._printed(claim, result.statement))
            except GaveUp as error:
                reason, obstacle = explained(error)
                unchecked = (
                    StepResult(
                        type(step).__name__, Verdict.UNKNOWN, method=reason, note=step.note, obstacle=obstacle
                    )
                    for step in claim.printed
                )
                result = replace(result, printed=tuple(unchecked))
                if result.verdict == Verdict.PROVED and result.point is None:
                    reason += " in the test for vacuity"
                    return replace(result, verdict=Verdict.UNKNOWN, reason=reason, obstacle=obstacle)
                return result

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
        if refuted := self._refuted(result):
            return refuted
        return result if claim.proof else self._try_to_prove(result, claim.effort)

    def _try_to_prove(self, result: Result, effort: int) -> Result:
        proof = self._prove(result.claim, result.statement, effort)
        if proof[-1].verdict == Verdict.PROVED:
            cited = (found.lemma for step in proof for found in step.walk() if found.lemma)
            return self._citing(Result(result.claim, result.statement, Verdict.PROVED, proof=proof), cited)
        *_, failed = (found for found in proof[-1].walk() if found.verdict != Verdict.PROVED)
        return replace(result, proof=proof, reason=failed.method, obstacle=failed.obstacle)

    def _prove(self, claim: Claim, statement: Statement, effort: int) -> tuple[StepResult, ...]:
        context = _context(statement, effort)
        prover = self._prover(claim, statement)
        findings = prover.conclude(context, lower(statement.goal), claim.proof)
        if findings[-1].verdict == Verdict.PROVED:
            context.assume(lower(statement.goal))
            findings.append(prover.require(context, statement.side_conditions()))
        if findings[-1].verdict == Verdict.PROVED:
            parts = all_of(map(lower, statement.hypotheses))
            provisos = {
                part: statement.provisos(part, always=not claim.proof)
                for part in (parts.args if parts.op == "and" else [parts])
            }
            if (conditions := all_of(provisos.values())) is not TRUE:
                weakened = tuple(implies(proviso, part) for part, proviso in provisos.items())
                found = prover.require(_context(statement, effort, weakened), conditions)
                findings[-1] = replace(found, scripts=findings[-1].scripts + found.scripts)
        return tuple(findings)

    def _prover(self, claim: Claim, statement: Statement) -> Prover:
        def refute(formula: Term, context: Context) -> Point | None:
            if formula.names & context.scope.keys():  # a value that a step has named is not arbitrary
                return None
            definitions = tuple(context.definitions.values())
            with suppress(Rejected):
                return self._against(Statement(definitions, statement.hypotheses, formula), claim.witnesses)
            return None

        return Prover(self._lemma, refute if self._explain else None)

    def _lemma(self, claim: Claim) -> Statement:
        if claim in self._open:
            raise Rejected("circular dependency: " + " → ".join(each.id for each in [*self._open, claim]))
        result = self._judge(claim)
        if result.verdict != Verdict.PROVED and not isinstance(claim, Fact):
            raise Rejected(f"{claim.id} is {result.verdict}, so it cannot be used")
        return result.statement

    def _citing(self, result: Result, cited: Iterable[Claim]) -> Result:
        uses = tuple(dict.fromkeys(cited))
        behind = ([each] if isinstance(each, Fact) else self._judged[each].facts for each in uses)
        facts = sorted(dict.fromkeys(fact for each in behind for fact in each), key=lambda fact: fact.id)
        return replace(result, uses=uses, facts=tuple(facts), rests_on=tuple(fact.id for fact in facts))

    def _refuted(self, result: Result) -> Result | None:
        point = self._against(result.statement, result.claim.witnesses) if self._explain else None
        if point is None:
            return None
        verdict = Verdict.REFUTED if point.condition is None else Verdict.UNDEFINED
        proof = result.proof if result.claim.proof else ()
        refuted = Result(result.claim, result.statement, verdict, proof=proof, point=point)
        return self._citing(refuted, point.witness.using)

    def _against(self, statement: Statement, witnesses: Iterable[Witness]) -> Point | None:
        """A counterexample, or failing that a point where something is undefined."""
        undefined = None
        for witness in witnesses or points_to_try(statement, against=True):
            point = counterexample(statement, witness, [self._lemma(each) for each in witness.using])
            if point is not None and point.condition is None:
                return point
            undefined = undefined or point
        return undefined

    def _undefined_hypothesis(self, result: Result) -> Result | None:
        """Search for a point at which a hypothesis is undefined.

        Only a claim with steps needs this. For any other claim it has been proved that there is no such
        point.
        """
        claim, statement = result.claim, result.statement
        if claim.witnesses or not claim.proof:
            return None
        partial = (statement.provisos(lower(each), always=True) is not TRUE for each in statement.hypotheses)
        return self._refuted(result) if any(partial) else None

    def _check_not_vacuous(self, result: Result) -> Result:
        """Add a point that meets the hypotheses.

        If they contradict each other, the verdict becomes vacuous.
        """
        for witness in result.claim.witnesses or points_to_try(result.statement, against=False):
            if point := example(result.statement, witness):
                return replace(result, point=point)
        context = _context(result.statement, result.claim.effort)
        if context.settle(FALSE, local=context.facts) is not None:
            return replace(result, verdict=Verdict.VACUOUS, reason="the hypotheses contradict each other")
        return result

    def _printed(self, claim: Claim, statement: Statement) -> tuple[StepResult, ...]:
        """Check every printed step. A false one is left out of what later steps may use."""
        context, prover = _context(statement, claim.effort), self._prover(claim, statement)
        findings = []
        for step in claim.printed:
            formula = convert(step.formula) if isinstance(step, Have) else None
            stated = StepResult(type(step).__name__, Verdict.UNKNOWN, formula, note=step.note)
            found = prover.against(stated, context) or prover.step(context, step)
            if found.verdict == Verdict.PROVED and formula is not None:
                # A proof may pass through an entry outside its matrix; a step that is on show may not.
                ranged = side_conditions(context.read(formula), context.definitions.values())
                plain = defined(lower(context.read(formula)))
                if ranged is not plain and prover.require(context, ranged).verdict != Verdict.PROVED:
                    found = replace(
                        found,
                        verdict=Verdict.UNKNOWN,
                        method="a side condition was not shown",
                        obstacle=Obstacle.SIDE_CONDITION,
                    )
            findings.append(found)
        return tuple(findings)


def _context(statement: Statement, effort: int, instead: Iterable[Term] = ()) -> Context:
    """What a proof starts from. Core formulas given `instead` take the place of the hypotheses."""
    context = Context(effort)
    for definition in statement.definitions:
        context.define(definition)
    for hypothesis in instead or map(lower, statement.hypotheses):
        context.assume(hypothesis)
    context.read(statement.goal)
    return context
