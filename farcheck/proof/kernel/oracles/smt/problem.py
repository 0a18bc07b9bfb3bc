"""One question for the solver: can the facts hold and the goal fail?"""

from collections.abc import Callable, Iterable
from fractions import Fraction

from farcheck.proof.kernel.logic.terms import TRUE, Term, negate
from farcheck.proof.kernel.oracles.smt import solver
from farcheck.proof.kernel.oracles.smt.encoding import Script, visible
from farcheck.proof.kernel.oracles.smt.laws import LAWS


class Problem:
    """Holds the facts and the negated goal, and grows only by instances of `laws`.

    The solver sees each `hidden` term as a constant, about which it knows nothing.
    """

    def __init__(self, facts: Iterable[Term], goal: Term, hidden: Iterable[Term] = ()) -> None:
        self.facts, self.goal = tuple(facts), goal
        self.terms: list[Term] = []
        """The subterms that the solver can learn about, in order of first use."""
        self.lemmas: dict[Term, Callable[..., Term]] = {}
        self.values: dict[Term, list[Fraction]] = {}
        """The atoms in the latest model, each as `z3_process.describe` gives it."""
        self.refutation: str | None = None
        """The script that Z3 found unsatisfiable, once there is one."""
        self._seen = set(hidden)
        self._script = Script(frozenset(self._seen))
        for formula in (negate(goal), *self.facts):
            self._assert(formula)

    def _assert(self, formula: Term) -> None:
        self._script.add(formula)
        self.terms.extend(visible([formula], self._seen))

    def use(self, lemma: Callable[..., Term], *arguments: object) -> bool:
        """Add an instance of a lemma, and say whether it is new."""
        if lemma not in LAWS:
            raise ValueError(f"{lemma} is not a lemma")
        formula = lemma(*arguments)
        if formula is TRUE or formula in self.lemmas:
            return False
        self.lemmas[formula] = lemma
        self._assert(formula)
        return True

    def check(self, strategy: str, seconds: float) -> str:
        text = str(self._script)
        reply = solver.check(text, strategy, seconds)
        if reply.status == "unsat":
            self.refutation = text
        elif reply.status == "sat":
            atoms = self._script.constants.items()
            self.values = {atom: [Fraction(x) for x in reply.model.get(name, ["0"])] for name, atom in atoms}
        return reply.status
