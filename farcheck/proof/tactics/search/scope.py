"""The facts in force at one step of a search, with random points that meet them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from farcheck.proof.kernel.logic import laws, rules
from farcheck.proof.kernel.logic.budget import seconds_left
from farcheck.proof.kernel.logic.terms import FALSE, RELATIONS, Term, any_of, le, lt
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.smt.encoding import visible
from farcheck.proof.tactics import derived
from farcheck.proof.tactics.search import scalar_rules
from farcheck.proof.tactics.search.portfolio import Portfolio
from farcheck.proof.tactics.search.problem import Problem
from farcheck.proof.tactics.search.refinement import TRANSCENDENTAL
from farcheck.proof.tactics.search.sampling import Cloud, PointSearch, constants_in, unknowns

POINTS = 600
FEW_POINTS = 60


class DeadEnd(Exception):
    """This way of proving a step fails; another may not."""


class Exhausted(Exception):
    """The search has used up its allowance."""


@dataclass
class Allowance:
    """The effort that one search has left, and the results that all of its steps share."""

    seconds: float
    """The CPU time that is left. It is estimated, not measured, so that every run takes the same course."""
    proved: dict[Term, list[Theorem]] = field(default_factory=dict)

    def spend(self, seconds: float) -> None:
        seconds_left()
        self.seconds -= seconds
        if self.seconds < 0:
            raise Exhausted


def signed(term: Term, sign: int, strict: bool) -> Term:
    """The formula that the term is above zero (`sign` is 1) or below it (−1)."""
    relation = lt if strict else le
    return relation(0, term) if sign > 0 else relation(term, 0)


def restated(equation: Theorem, proof: Theorem, sign: int) -> Theorem:
    """Turn a proof of the sign of an equation's right side into one for its left side."""
    return scalar_rules.transport(equation, proof, side=1 if sign > 0 else 0)


def size(term: Term) -> int:
    return sum(1 for _ in visible([term], set()))


def calls(*terms: Term) -> list[Term]:
    """The values of transcendental functions in some terms, except those that are just numbers."""
    return [part for part in visible(terms, set()) if part.op in TRANSCENDENTAL and part.names]


def sides(*formulas: Term) -> list[Term]:
    """The terms that some formulas compare."""
    return [side for part in visible(formulas, set()) if part.op in RELATIONS for side in part.args]


def linked(facts: Sequence[Term], goal: Term) -> list[Term]:
    """The facts that share unknowns with the goal, directly or through other facts."""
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
    search = PointSearch(facts, variables, constants_in(visible(facts, set())))
    cloud = search.climb(search.draw(4 * POINTS), rounds=25, enough=POINTS // 3)
    return cloud.where(np.flatnonzero(search.score(cloud) == 0)[:POINTS])


def may_have_sign(cloud: Cloud, term: Term, sign: int) -> bool:
    """Whether the term is often finite, and nowhere clearly of the other sign."""
    value, error = cloud.value(term)
    finite = np.isfinite(value) & np.isfinite(error)
    return bool(5 * finite.sum() > cloud.size and not (finite & (sign * value < -4 * error)).any())


@dataclass(frozen=True)
class SearchScope:
    """The facts that one step of a search may use, and random points that meet them."""

    facts: tuple[Term, ...]
    cloud: Cloud
    work: Allowance
    depth: int = 0
    """How many derivatives and splits led here."""

    def assuming(self, *facts: Term, cloud: Cloud | None = None) -> SearchScope:
        """A narrower scope. Without a `cloud`, it keeps the points that meet the new facts."""
        every = tuple(dict.fromkeys(self.facts + facts))
        if cloud is None:
            cloud = self.cloud.where(self.cloud.margin(Term("and", *facts)) > 0)
            if 0 < cloud.size < FEW_POINTS:
                self.work.spend(0.03)
                cloud = max(cloud, sample(every, list(cloud.columns)), key=lambda found: found.size)
        return SearchScope(every, cloud, self.work, self.depth)

    def deeper(self) -> SearchScope:
        return SearchScope(self.facts, self.cloud, self.work, self.depth + 1)

    def sign_of(self, term: Term) -> int:
        """The sign that the term has at all points, or 0."""
        return next((sign for sign in (1, -1) if may_have_sign(self.cloud, term, sign)), 0)

    def recall(self, goal: Term) -> Theorem | None:
        """An earlier or an evident proof of the goal from these facts."""
        known = (proof for proof in self.work.proved.get(goal, []) if proof.hypotheses.issubset(self.facts))
        return next(known, None) or scalar_rules.evident(self.facts, goal)

    def remember(self, proof: Theorem) -> Theorem:
        self.work.proved.setdefault(proof.goal, []).append(proof)
        return proof

    def attempt(
        self, goal: Term, *premises: Theorem, alone: bool = False, stage: str = "quick"
    ) -> Theorem | None:
        """Ask Z3 for the goal, going as far as the named `stage` of `Portfolio`.

        It is given the premises and the scope's facts, or with `alone` only the premises.
        """
        if (proof := self.recall(goal)) is not None:
            return proof
        facts = [premise.goal for premise in premises] + ([] if alone else linked(self.facts, goal))
        portfolio = Portfolio(facts, goal)
        if not portfolio.quick() and stage != "quick" and not portfolio.light() and stage == "moderate":
            portfolio.moderate()
        self.work.spend(portfolio.spent)
        proof = portfolio.problem.theorem
        return None if proof is None else self.remember(derived.cut(proof, *premises))

    def solve(self, goal: Term, *premises: Theorem, alone: bool = False, stage: str = "quick") -> Theorem:
        """Like `attempt`, but raise `DeadEnd` if it fails."""
        if (proof := self.attempt(goal, *premises, alone=alone, stage=stage)) is None:
            raise DeadEnd
        return proof

    def combine(
        self,
        goal: Term,
        premises: Sequence[Theorem],
        hidden: Iterable[Term],
        uses: Iterable[Theorem] = (),
    ) -> Theorem:
        """Derive the goal from the premises and some laws, treating the `hidden` terms as unknown numbers."""
        for premise in premises:
            if premise.goal is goal:
                return premise
        opaque = [term for term in hidden if term.op != "num" and term.args]
        problem = Problem([premise.goal for premise in premises], goal, opaque)
        for law in [*uses, *(laws.meaning(term) for term in problem.terms if term.op == "div")]:
            problem.use(law)
        self.work.spend(0.01)
        if problem.check("nlsat", 0.1) == "unknown":
            problem.check("core", 0.1)
        if (proof := problem.theorem) is None:
            raise DeadEnd
        return derived.cut(proof, *premises)

    def by_cases(self, goal: Term, cases: Sequence[tuple[Term, Theorem]]) -> Theorem:
        """Join proofs of one goal under conditions that together cover all cases."""
        conditions = [condition for condition, _ in cases]
        covered = self.combine(any_of(conditions), [], sides(*conditions))
        branches = [rules.discharge(proof, condition) for condition, proof in cases]
        return self.combine(goal, [covered, *branches], [goal])
