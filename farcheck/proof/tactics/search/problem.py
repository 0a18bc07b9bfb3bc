"""One question for Z3, which grows as the search adds laws to it."""

from collections.abc import Iterable
from fractions import Fraction

from farcheck.proof.kernel.logic.terms import TRUE, Term, negate
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.smt import solver
from farcheck.proof.kernel.oracles.smt.encoding import Script, visible
from farcheck.proof.kernel.oracles.smt.refutation import Query, by_z3


class Problem:
    """Can the facts hold and the goal fail? Z3 sees each `hidden` term as a constant of unknown value."""

    def __init__(self, facts: Iterable[Term], goal: Term, hidden: Iterable[Term] = ()) -> None:
        self.facts, self.goal, self._hidden = tuple(facts), goal, frozenset(hidden)
        self.terms: list[Term] = []
        """The subterms that Z3 can learn about, in order of first use."""
        self.laws: dict[Term, Theorem] = {}
        self.values: dict[Term, list[Fraction]] = {}
        """The atoms in the latest model, each as `z3_process.describe` gives it."""
        self.theorem: Theorem | None = None
        """That the goal follows from the facts, once Z3 has found so."""
        self._seen, self._script = set(self._hidden), Script(self._hidden)
        for formula in (negate(goal), *self.facts):
            self._assert(formula)

    def _assert(self, formula: Term) -> None:
        self._script.add(formula)
        self.terms.extend(visible([formula], self._seen))

    def use(self, law: Theorem) -> bool:
        """Add an instance of a law, and say whether it is new."""
        if law.goal is TRUE or law.goal in self.laws:
            return False
        self.laws[law.goal] = law
        self._assert(law.goal)
        return True

    def check(self, strategy: str, seconds: float) -> str:
        """Ask Z3, and return its status.

        The kernel asks again after `unsat`, and gets the remembered reply.
        """
        reply = solver.check(str(self._script), strategy, seconds)
        if reply.status == "unsat":
            query = Query(self.goal, self.facts, self._hidden, strategy, seconds)
            self.theorem = by_z3(query, *self.laws.values())
        elif reply.status == "sat":
            atoms = self._script.constants.items()
            self.values = {atom: [Fraction(x) for x in reply.model.get(name, ["0"])] for name, atom in atoms}
        return reply.status
