"""Proves a whole claim: its goal, its side conditions, and that no hypothesis hides a point
where it is undefined.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from farcheck.proof.kernel.logic import rules
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.statement import Statement, declare
from farcheck.proof.kernel.logic.terms import FALSE, TRUE, Term
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.verdicts import Ruling, Verdict
from farcheck.proof.syntax.claim import Step
from farcheck.proof.tactics.derived import cut, follows
from farcheck.proof.tactics.proving.automatic import settle
from farcheck.proof.tactics.proving.citation import Lemma
from farcheck.proof.tactics.proving.context import Context
from farcheck.proof.tactics.proving.steps import OpenStep, Prover
from farcheck.proof.tactics.results import Closing, StepResult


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


def _hypotheses(work: OpenStep, prover: Prover, statement: Statement, proof: Sequence[Step]) -> list[Theorem]:
    """Derive each hypothesis from `statement.allowed`, which gives it only where it is defined.

    A hypothesis may not help to show that it is itself defined, or x·(1/x) = 1 would rule out x = 0. So they
    are established one by one, each from those before it and from what the proof has drawn from those alone.
    """
    pending = {
        lower(part): proviso for part, proviso in statement.provisos.items() if lower(proviso) is not TRUE
    }
    if not pending:
        return []
    main, established = work.context, []
    context = context_of(statement, 0, statement.allowed)
    usable = {
        *map(lower, statement.provisos),
        *(each.equation.formula for each in statement.definitions),
    } - set(pending)
    steps = list(proof)

    def establish(hypothesis: Term, defined: Theorem) -> None:
        established.append(
            follows(hypothesis, defined, *(context.proofs[each] for each in statement.allowed))
        )
        context.learn(established[-1])
        usable.add(hypothesis)
        del pending[hypothesis]

    def advance(effort: int) -> bool:
        """Take over what the proof has shown from usable hypotheses, and establish one more
        if that will do.
        """
        shown = [*(main.proofs[fact] for fact in main.facts), *work.theorems]
        for theorem in shown:
            if (
                theorem.hypotheses <= usable
                and theorem.goal not in context.proofs
                and theorem.goal.names <= context.names.keys()
            ):
                context.learn(cut(theorem, *established))
        context.effort = effort
        for hypothesis, proviso in pending.items():
            if found := settle(context, lower(proviso)):
                work.scripts += found.scripts
                establish(hypothesis, found.theorem)
                return True
        return False

    while pending:
        if advance(0):
            continue
        # The proof's steps may have leant on a pending hypothesis without need. Try them again without it.
        context.effort, count = 0, len(steps)
        steps = [step for step in steps if Prover(prover.lemma).step(context, step).verdict != Verdict.PROVED]
        if len(steps) == count and not advance(main.effort):
            hypothesis, proviso = next(iter(pending.items()))
            attempt = OpenStep(context, work.result)
            try:
                establish(hypothesis, attempt.side_conditions([proviso]))
            finally:
                work.record(stuck=attempt.result.stuck)
    return [context.leave(theorem) for theorem in established]


def vacuity(found: ClaimProof, effort: int) -> Ruling | None:
    """The ruling that a proved claim's hypotheses contradict each other, if the solver finds so."""
    statement = found.ruling.statement
    context = context_of(statement, effort)
    absurd = settle(context, FALSE, local=context.facts)
    return (
        None if absurd is None else Ruling(Verdict.VACUOUS, statement, cut(absurd.theorem, *found.hypotheses))
    )
