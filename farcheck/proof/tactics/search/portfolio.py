"""Decides which facts, laws and strategies Z3 gets, and for how long."""

from collections.abc import Iterator, Sequence

from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.kernel.oracles.smt.encoding import is_atom, visible
from farcheck.proof.tactics.search.instances import Instances
from farcheck.proof.tactics.search.problem import Problem
from farcheck.proof.tactics.search.refinement import Refinement

_FEW_ATOMS = 7
"""Up to here nlsat tends to be the quicker engine; beyond, most problems are nearly linear."""


def _atoms(formula: Term) -> set[Term]:
    return {term for term in visible([formula], set()) if is_atom(term) and term.names}


def _selections(facts: Sequence[Term], goal: Term) -> Iterator[list[Term]]:
    """Growing proper subsets of the facts, from those nearest to the goal."""
    atoms = {fact: _atoms(fact) for fact in facts}
    near = _atoms(goal)
    wider = near.union(*(found for found in atoms.values() if len(found - near) == 1 < len(found)))
    widest = near.union(*(found for found in atoms.values() if found & near))
    sizes = {len(facts)}
    for reach in (near, wider, widest):
        chosen = [fact for fact in facts if atoms[fact] <= reach]
        if len(chosen) not in sizes:
            sizes.add(len(chosen))
            yield chosen


class Portfolio:
    """A series of attempts by Z3 on one goal. Each method says whether the goal is now proved."""

    def __init__(self, facts: Sequence[Term], goal: Term, hidden: Sequence[Term] = ()) -> None:
        self.problem = Problem(facts, goal, hidden)
        self.spent = 0.0
        """CPU seconds, estimated so that the count is the same on every run."""
        self.instances = Instances(self.problem)
        self.status = "unknown"
        self.hopeless = False
        """Whether the goal is known to fail somewhere, so that more work is wasted."""

    def run(self, seconds: float) -> bool:
        """Give each of Z3's two engines `seconds`."""
        self.instances.catch_up()
        engines = (
            ["nlsat", "core"] if sum(map(is_atom, self.problem.terms)) <= _FEW_ATOMS else ["core", "nlsat"]
        )
        for strategy in engines:
            self.status = self.problem.check(strategy, seconds)
            self.spent += seconds if self.status == "unknown" else 0.01
            if self.status != "unknown":
                break
        return self.status == "unsat"

    def narrow(self, seconds: float, rounds: int = 0, most: int = 3) -> bool:
        """When the whole problem is too hard, try it with fewer facts, and refine each try `rounds` times."""
        if self.status == "unknown":
            for facts in list(_selections(self.problem.facts, self.problem.goal))[:most]:
                smaller = Portfolio(facts, self.problem.goal)
                solved = smaller.run(seconds) or smaller.refine(seconds, rounds)
                self.spent += smaller.spent
                if solved:
                    self.problem, self.status = smaller.problem, "unsat"
                    break
        return self.status == "unsat"

    def refine(self, seconds: float, rounds: int, thorough: bool = True) -> bool:
        """While Z3 finds a spurious counterexample, add laws that rule it out, and ask again."""
        for _ in range(rounds):
            if self.status != "sat" or self.hopeless or not self._cut_off(thorough):
                break
            self.run(seconds)
        return self.status == "unsat"

    def _cut_off(self, thorough: bool) -> bool:
        """Add laws that Z3's latest model breaks, and say whether there were any."""
        model = Refinement(self.instances)
        if model.congruences():
            return True
        self.hopeless = thorough and model.is_real()
        if not thorough or self.hopeless:
            return False
        if self.instances.expand_sigmoids() | self.instances.expand_angles():
            return True
        if model.products(only_equal=True) | model.tangents() | model.taylor_bounds():
            return True
        return model.products(only_equal=False) | model.anchors()

    def _is_open(self) -> bool:
        return self.status == "unknown" and not self.hopeless

    def quick(self) -> bool:
        """The first attempt, which takes about 0.2 CPU seconds at most."""
        return self.run(0.05) or self.refine(0.03, rounds=2, thorough=False) or self.narrow(0.025, most=2)

    def light(self) -> bool:
        """The first few laws that `moderate` would add, which are often enough."""
        return self.refine(0.04, rounds=2)

    def moderate(self) -> bool:
        """The attempt after `quick`, which takes about two CPU seconds at most."""
        if self._is_open() and (self.run(0.25) or self.narrow(0.08, rounds=2)):
            return True
        return self.refine(0.1, rounds=7)

    def patient(self) -> bool:
        """The attempt after `moderate`, which takes about six CPU seconds at most."""
        if self._is_open() and (self.run(1.2) or self.narrow(0.25, rounds=2)):
            return True
        return self.refine(0.25, rounds=8)
