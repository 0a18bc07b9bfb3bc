"""Proves a whole claim: its goal, its side conditions, and that no hypothesis hides a point
where it is undefined.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from farcheck.proof.kernel.logic import rules
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.statement import Statement, declare
from farcheck.proof.kernel.logic.terms import FALSE, TRUE, Term, conjuncts
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.verdicts import Ruling, Verdict
from farcheck.proof.syntax.claim import Step
from farcheck.proof.tactics.derived import cut, follows
from farcheck.proof.tactics.proving.automatic import Justification, settle
from farcheck.proof.tactics.proving.citation import Lemma
from farcheck.proof.tactics.proving.context import Context
from farcheck.proof.tactics.proving.steps import OpenStep, Prover, Rejected
from farcheck.proof.tactics.results import Closing, Obstacle, StepResult


@dataclass(frozen=True)
class ClaimProof:
    ruling: Ruling
    lemma: Lemma
    """The form in which another proof cites the claim."""
    hypotheses: tuple[Theorem, ...]
    """That each hypothesis is true at every point that the statement allows."""


def context_of(statement: Statement, effort: int, assumed: Sequence[Term] | None = None) -> Context:
    """What a proof starts from: the definitions, and the hypotheses or the core formulas `assumed`."""
    context = Context(effort)
    for definition in statement.definitions:
        context.define(definition.equation, definition)
    declare(context.names, *statement.hypotheses, statement.goal)
    for formula in map(lower, statement.provisos) if assumed is None else assumed:
        context.learn(rules.assume(formula))
    return context.child()


def prove_claim(
    prover: Prover, statement: Statement, proof: Sequence[Step], effort: int
) -> tuple[list[StepResult], ClaimProof | None]:
    """The result of each step, then of the goal and of the side conditions, as far as they hold."""
    context = context_of(statement, effort)
    results, goal = prover.conclude(context, lower(statement.goal), proof)
    if goal is None:
        return results, None
    context.learn(goal)
    work = OpenStep(context, StepResult(Closing.SIDE_CONDITIONS, Verdict.UNKNOWN))
    hypotheses: list[Theorem] = []

    def promised() -> Theorem:
        theorem = context.leave(follows(statement.promised, work.side_conditions(statement.conditions), goal))
        hypotheses.extend(_hypotheses(work, prover, statement, proof))
        return cut(theorem, *hypotheses)

    result, theorem = work.attempt(promised)
    if theorem is None:
        return [*results, result], None
    ruling, lemma = Ruling(Verdict.PROVED, statement, theorem), Lemma(statement, context.leave(goal))
    return [*results, result], ClaimProof(ruling, lemma, tuple(hypotheses))


class Hypotheses:
    """Derives the hypotheses from `statement.allowed`, which gives each only where it is defined.

    A hypothesis may not help to show that it is itself defined, or x·(1/x) = 1 would rule out x = 0. So they
    are established one by one, and `context` knows only those that have been.
    """

    def __init__(self, statement: Statement, effort: int) -> None:
        self._allowed = dict(zip(map(lower, statement.provisos), statement.allowed, strict=True))
        # Two hypotheses can have one core form. Then it is known if either is defined everywhere.
        provisos = {lower(part): proviso for part, proviso in statement.provisos.items()}
        provisos |= {
            lower(part): TRUE for part, proviso in statement.provisos.items() if lower(proviso) is TRUE
        }
        self.pending = {part: proviso for part, proviso in provisos.items() if lower(proviso) is not TRUE}
        self.context = context_of(statement, effort, [part for part in provisos if part not in self.pending])
        self.established: list[Theorem] = []
        self.shown: dict[Term, Justification] = {}
        """The side conditions of hypotheses that have been shown so far."""

    def advance(self, effort: int) -> bool:
        """Establish one more hypothesis, if the solver can show at this effort that one is defined."""
        context = self.context.child()
        context.effort = effort
        for hypothesis in self.pending:  # Each may exclude the points at which another is undefined.
            context.learn(rules.assume(self._allowed[hypothesis]))

        def is_shown(condition: Term) -> bool:
            if condition not in self.shown and (found := settle(context, lower(condition))):
                self.shown[condition] = found
            return condition in self.shown

        for hypothesis, proviso in self.pending.items():
            if all(map(is_shown, conjuncts(proviso))):
                proofs = (self.shown[condition].theorem for condition in conjuncts(proviso))
                given = rules.assume(self._allowed[hypothesis])
                self.established.append(follows(hypothesis, follows(lower(proviso), *proofs), given))
                self.context.learn(self.established[-1])
                del self.pending[hypothesis]
                return True
        return False

    def advance_all(self, effort: int) -> bool:
        """Establish as many as can be, and say whether there were any."""
        before = len(self.pending)
        while self.advance(effort):
            pass
        return len(self.pending) < before

    def step(self, prover: Prover, step: Step) -> StepResult:
        """Check a printed step. Pending hypotheses are established only if it seems to need them."""
        context, effort = self.context, self.context.effort
        if self.pending:
            context.effort = 0
            quick = Prover(prover.lemma).step(context, step, on_show=True)
            context.effort = effort
            if quick.verdict == Verdict.PROVED:
                return quick
            self.advance_all(0)
        result = prover.step(context, step, on_show=True)
        if result.verdict == Verdict.UNKNOWN and self.advance_all(effort):
            return prover.step(context, step, on_show=True)
        return result


def _hypotheses(work: OpenStep, prover: Prover, statement: Statement, proof: Sequence[Step]) -> list[Theorem]:
    """Establish all hypotheses, with the help of what the proof in `work` has drawn from the earlier ones."""
    if all(lower(proviso) is TRUE for proviso in statement.provisos.values()):
        return []
    main, hypotheses, steps = work.context, Hypotheses(statement, 0), list(proof)
    context = hypotheses.context
    given = {*map(lower, statement.provisos), *(each.equation.formula for each in statement.definitions)}
    while hypotheses.pending:
        usable = given - hypotheses.pending.keys()
        for theorem in [*(main.proofs[fact] for fact in main.facts), *work.theorems]:
            is_new = theorem.goal not in context.proofs and theorem.goal.names <= context.names.keys()
            if is_new and theorem.hypotheses <= usable:
                context.learn(cut(theorem, *hypotheses.established))
        if hypotheses.advance(0):
            continue
        # The proof's steps may have leant on a pending hypothesis without need. Try them again without it.
        count = len(steps)
        steps = [step for step in steps if Prover(prover.lemma).step(context, step).verdict != Verdict.PROVED]
        if len(steps) == count and not hypotheses.advance(main.effort):
            conditions = conjuncts(*hypotheses.pending.values())
            work.record(stuck=next(each for each in conditions if each not in hypotheses.shown))
            raise Rejected("a side condition was not shown", Obstacle.SIDE_CONDITION)
    work.scripts += [script for each in hypotheses.shown.values() for script in each.scripts]
    return [context.leave(theorem) for theorem in hypotheses.established]


def vacuity(found: ClaimProof, effort: int) -> Ruling | None:
    """The ruling that a proved claim's hypotheses contradict each other, if the solver finds so."""
    statement = found.ruling.statement
    context = context_of(statement, effort)
    absurd = settle(context, FALSE, local=context.facts)
    return (
        None if absurd is None else Ruling(Verdict.VACUOUS, statement, cut(absurd.theorem, *found.hypotheses))
    )
