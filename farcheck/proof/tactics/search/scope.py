"""The facts in force at one step of a search, with random points that meet them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from farcheck.proof.kernel.logic.budget import seconds_left
from farcheck.proof.kernel.logic.terms import FALSE, RELATIONS, Term, any_of, le, lt
from farcheck.proof.kernel.oracles import sequents
from farcheck.proof.kernel.oracles.sequents import Sequent
from farcheck.proof.kernel.oracles.smt import laws
from farcheck.proof.kernel.oracles.smt.encoding import visible
from farcheck.proof.kernel.oracles.smt.problem import Problem
from farcheck.proof.tactics.search.portfolio import Portfolio
from farcheck.proof.tactics.search.refinement import TRANSCENDENTAL
from farcheck.proof.tactics.search.sampling import Cloud, Search, marks, unknowns

POINTS = 600
FEW_POINTS = 60

Use = tuple[Callable[..., Term], object]
"""A lemma and its argument."""


class DeadEnd(Exception):
    """This way of proving a step fails; another may not."""


class Exhausted(Exception):
    """The search has used up its work."""


@dataclass
class Work:
    """What all steps of one search share."""

    seconds: float
    """What is left, by estimates that are the same on every run."""
    proved: dict[Term, list[Sequent]] = field(default_factory=dict)

    def spend(self, seconds: float) -> None:
        seconds_left()
        self.seconds -= seconds
        if self.seconds < 0:
            raise Exhausted


def signed(term: Term, sign: int, strict: bool) -> Term:
    """The formula that the term is above zero (sign 1) or below it (sign −1)."""
    relation = lt if strict else le
    return relation(0, term) if sign > 0 else relation(term, 0)


def restated(equation: Sequent, proof: Sequent, sign: int) -> Sequent:
    """The sign of an equation's left side, given a proof of that of its right side."""
    return sequents.transport(equation, proof, side=int(sign > 0))


def size(term: Term) -> int:
    return sum(1 for _ in visible([term], set()))


def calls(*terms: Term) -> list[Term]:
    """The values of transcendental functions in some terms, except those that are just numbers."""
    return [part for part in visible(terms, set()) if part.op in TRANSCENDENTAL and part.names]


def sides(*formulas: Term) -> list[Term]:
    """The terms that some formulas compare."""
    return [side for part in visible(formulas, set()) if part.op in RELATIONS for side in part.args]


def linked(facts: Sequence[Term], goal: Term) -> list[Term]:
    """The facts that shared unknowns link to the goal."""
    if goal is FALSE:
        return list(facts)
    reached, count = set(unknowns(goal)), -1
    held = {fact: set(unknowns(fact)) for fact in facts}
    while count < len(reached):
        count = len(reached)
        reached = reached.union(*(found for found in held.values() if found & reached))
    return [fact for fact, found in held.items() if found <= reached]


def sample(facts: Sequence[Term], variables: Sequence[Term]) -> Cloud:
    """Points that meet the facts."""
    search = Search(facts, variables, marks(visible(facts, set())))
    cloud = search.climb(search.draw(4 * POINTS), rounds=25, enough=POINTS // 3)
    return cloud.where(np.flatnonzero(search.score(cloud) == 0)[:POINTS])


def may_have_sign(cloud: Cloud, term: Term, sign: int) -> bool:
    """Whether the term is often finite, and nowhere clearly of the other sign."""
    value, error = cloud.value(term)
    finite = np.isfinite(value) & np.isfinite(error)
    return bool(5 * finite.sum() > cloud.size and not (finite & (sign * value < -4 * error)).any())


@dataclass(frozen=True)
class Scope:
    facts: tuple[Term, ...]
    cloud: Cloud
    work: Work
    depth: int = 0
    """How many derivatives and splits led here."""

    def assuming(self, *facts: Term, cloud: Cloud | None = None) -> Scope:
        """A narrower scope. Without a `cloud`, it keeps the points that meet the new facts."""
        every = tuple(dict.fromkeys(self.facts + facts))
        if cloud is None:
            cloud = self.cloud.where(self.cloud.margin(Term("and", *facts)) > 0)
            if 0 < cloud.size < FEW_POINTS:
                self.work.spend(0.03)
                cloud = max(cloud, sample(every, list(cloud.columns)), key=lambda found: found.size)
        return Scope(every, cloud, self.work, self.depth)

    def deeper(self) -> Scope:
        return Scope(self.facts, self.cloud, self.work, self.depth + 1)

    def sign_of(self, term: Term) -> int:
        """The sign that the term has at all points, or 0."""
        return next((sign for sign in (1, -1) if may_have_sign(self.cloud, term, sign)), 0)

    def recall(self, goal: Term) -> Sequent | None:
        known = (proof for proof in self.work.proved.get(goal, []) if proof.facts.issubset(self.facts))
        return next(known, None) or sequents.evident(self.facts, goal)

    def remember(self, proof: Sequent) -> Sequent:
        self.work.proved.setdefault(proof.goal, []).append(proof)
        return proof

    def attempt(
        self, goal: Term, *premises: Sequent, alone: bool = False, stage: str = "quick"
    ) -> Sequent | None:
        """Ask Z3, with the facts unless the premises are to do it `alone`, up to a stage of `Portfolio`."""
        if (proof := self.recall(goal)) is not None:
            return proof
        facts = [premise.goal for premise in premises] + ([] if alone else linked(self.facts, goal))
        portfolio = Portfolio(facts, goal)
        if not portfolio.quick() and stage != "quick" and not portfolio.light() and stage == "moderate":
            portfolio.moderate()
        self.work.spend(portfolio.spent)
        proof = sequents.solved(portfolio.problem)
        return None if proof is None else self.remember(sequents.cut(proof, *premises))

    def solve(self, goal: Term, *premises: Sequent, alone: bool = False, stage: str = "quick") -> Sequent:
        if (proof := self.attempt(goal, *premises, alone=alone, stage=stage)) is None:
            raise DeadEnd
        return proof

    def combine(
        self, goal: Term, premises: Sequence[Sequent], hidden: Iterable[Term], uses: Iterable[Use] = ()
    ) -> Sequent:
        """A goal that follows from the premises and some lemmas, whatever the hidden terms are."""
        for premise in premises:
            if premise.goal is goal:
                return premise
        opaque = [term for term in hidden if term.op != "num" and term.args]
        problem = Problem([premise.goal for premise in premises], goal, opaque)
        for lemma, argument in [*uses, *((laws.meaning, t) for t in problem.terms if t.op == "div")]:
            problem.use(lemma, argument)
        self.work.spend(0.01)
        if problem.check("nlsat", 0.1) == "unknown":
            problem.check("core", 0.1)
        if (proof := sequents.solved(problem)) is None:
            raise DeadEnd
        return sequents.cut(proof, *premises)

    def by_cases(self, goal: Term, cases: Sequence[tuple[Term, Sequent]]) -> Sequent:
        """Join proofs of one goal under conditions that cover the scope."""
        conditions = [condition for condition, _ in cases]
        covered = self.combine(any_of(conditions), [], sides(*conditions))
        branches = [sequents.discharge(proof, condition) for condition, proof in cases]
        return self.combine(goal, [covered, *branches], [goal])
