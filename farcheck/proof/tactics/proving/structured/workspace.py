"""What is known while one goal is worked on, with indices that stand for any place in a range."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from farcheck.proof.kernel.logic import axioms, rules
from farcheck.proof.kernel.logic.binders import apply, bind, replace
from farcheck.proof.kernel.logic.budget import GaveUp, unless_given_up
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import (
    CONNECTIVES,
    RELATIONS,
    TRUE,
    ZERO,
    Term,
    eq,
    le,
    subterms,
    within,
)
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.field import same_quotient
from farcheck.proof.kernel.oracles.smt.encoding import visible
from farcheck.proof.tactics.derived import conclude, cut, follows, needs, parts
from farcheck.proof.tactics.proving.context import Context
from farcheck.proof.tactics.proving.structured.arithmetic import factors, law
from farcheck.proof.tactics.proving.structured.points import moderate_points, with_columns
from farcheck.proof.tactics.search.sampling import Cloud, unknowns
from farcheck.proof.tactics.search.scalar import entails
from farcheck.proof.tactics.search.scope import linked

Derivation = Callable[[], Theorem | None]
Show = Callable[[Context, Term], Theorem | None]
"""Proves a further goal by all methods, or gives None."""


def is_plain(formula: Term) -> bool:
    """Whether the formula is made of relations between numbers, with no quantifier."""
    return formula.op in RELATIONS or (formula.op in CONNECTIVES and all(map(is_plain, formula.args)))


class Candidate:
    """A simplified formula that is probably true. It is derived only once it turns out to be of use."""

    def __init__(self, formula: Term, derive: Derivation) -> None:
        self.formula, self._derive = formula, derive

    @cached_property
    def theorem(self) -> Theorem | None:
        with unless_given_up():
            theorem = self._derive()
            return theorem if theorem is not None and theorem.goal is self.formula else None
        return None


class Workspace:
    """Simplified facts, and candidates for more.

    A `free index` stands for any place in a range. A fact about one cannot help with the goal until it has
    been summed over that range.
    """

    def __init__(self, context: Context, show: Show) -> None:
        self.context, self._show = context, show
        self.known: dict[Term, Theorem] = {}
        """The plain facts."""
        self.universal: dict[Term, Theorem] = {}
        self.candidates: dict[Term, Candidate] = {}
        self.free_indices: dict[Term, Term] = {}
        """Each with its size."""
        self._values: dict[Term, Theorem | None] = {}
        self._shown: dict[tuple[Term, int], Theorem] = {}
        self._clouds: dict[tuple[Term, ...], Cloud] = {}

    # Indices

    def index(self, size: Term, *beside: Term) -> Term:
        """The first free index below this size that does not occur in these terms."""
        size, taken = self.context.normal(size), {name for term in beside for name in term.names}
        for index, own in self.free_indices.items():
            if own is size and index.data not in taken:
                return index
        index = self.context.new_index(size)
        self.free_indices[index] = size
        for part in parts(rules.assume(within(index, size))):
            self.known[part.goal] = part
        return index

    def indices_in(self, term: Term) -> list[Term]:
        """The free indices that occur in the term, or in the sizes of those that do."""
        names = set(term.names)
        for index, size in reversed(self.free_indices.items()):
            names |= size.names if index.data in names else set()
        return [index for index in self.free_indices if index.data in names]

    def inside(self, value: Term, size: Term) -> Theorem | None:
        """That 0 ≤ value < size."""
        if self.free_indices.get(value) is size:
            return rules.assume(within(value, size))
        if value in self.free_indices and not any(
            each.op == "add" for each in (size, self.free_indices[value])
        ):
            return None
        return self.solve(within(value, size))

    def opened(self, term: Term) -> tuple[Term, Term]:
        """A free index for a sum or a minimum, and the body there."""
        index = self.index(term.args[0], term, *self.indices_in(term))
        return index, apply(term.args[1], index)

    def parts_of(self, *terms: Term) -> list[Term]:
        """All parts of these terms, inner ones first. Those under a sum or a minimum have a free index."""
        found: dict[Term, None] = {}

        def visit(term: Term) -> None:
            if term not in found and term.op != "lambda":
                is_binder = term.op in {"sum", "minimum", "forall_index", "point_of"}
                for part in [self.opened(term)[1]] if is_binder else term.args:
                    visit(part)
                found[term] = None

        for term in terms:
            visit(term)
        return list(found)

    def network(self, atoms: Sequence[Term]) -> tuple[list[Term], list[Term]]:
        """The free indices to sum over, and the entries to multiply, for a product in normal form."""
        indices: list[Term] = []
        waiting, entries = list(atoms), []
        for part in waiting:  # The list grows as it is read.
            if part.op == "sum":
                indices.append(self.index(part.args[0], *indices))
                waiting += factors(apply(part.args[1], indices[-1]))
            else:
                entries.append(part)
        return indices, entries

    def sums_in_use(self, goal: Term) -> set[Term]:
        """The sums in the simplified goal, the facts and the candidates."""
        return {part for part in visible([goal, *self.known, *self.candidates], set()) if part.op == "sum"}

    def sum_over(self, body: Term, *indices: Term) -> Term:
        """The first index is the outermost."""
        for index in reversed(indices):
            body = body if body is ZERO else Term("sum", self.free_indices[index], bind(index, body))
        return body

    def summed_formula(self, relation: Term, *indices: Term) -> Term:
        """The relation summed over these indices. A strict one stays so if no range is empty."""
        has_terms = relation.op != "lt" or all(self.solve(le(1, self.free_indices[each])) for each in indices)
        return Term(
            relation.op if has_terms else "le", *(self.sum_over(side, *indices) for side in relation.args)
        )

    def summed(self, theorem: Theorem, *indices: Term) -> Theorem:
        """The theorem for `summed_formula`."""
        for index in reversed(indices):
            goal = self.summed_formula(theorem.goal, index)
            if goal.op != theorem.goal.op:
                theorem = law(
                    "Implies(a < b, a <= b)", theorem, a=theorem.goal.args[0], b=theorem.goal.args[1]
                )
            axiom = axioms.compare_sums(goal)
            has_a_term, each = needs(axiom)
            theorem = conclude(
                axiom, rules.generalise(each, index, theorem), *filter(None, [self.solve(has_a_term)])
            )
        return theorem

    # Simplifying

    def simplified(self, term: Term) -> Term:
        """The normal form, with each sum of known value replaced by that."""
        normal = self.context.normal(term)
        equations = self._equations(normal)
        changes = {each.goal.args[0]: each.goal.args[1] for each in equations}
        return self.context.normal(replace(normal, changes)) if changes else normal

    def simplification(self, term: Term) -> list[Theorem]:
        """Equations or equivalences that lead from the term to its simplified form."""
        links = [self.context.normal_equation(term)]
        if equations := self._equations(normal := links[0].goal.args[1]):
            links.append(rules.rewrite(normal, *equations))
            links.append(self.context.normal_equation(links[-1].goal.args[1]))
        return links

    def simplify(self, theorem: Theorem) -> Theorem:
        goal = self.simplified(theorem.goal)
        return theorem if goal is theorem.goal else follows(goal, theorem, *self.simplification(theorem.goal))

    def restated(self, theorem: Theorem, formula: Term) -> Theorem:
        """A formula that has the same simplified form as the theorem's goal."""
        if formula is theorem.goal:
            return theorem
        if self.simplified(formula) is not self.simplified(theorem.goal):
            raise GaveUp("two formulas have different normal forms")
        return follows(formula, self.simplify(theorem), *self.simplification(formula))

    def cancelled(self, theorem: Theorem, formula: Term) -> Theorem | None:
        """A relation whose right side is the same rational function as that of the theorem's goal."""
        same = self.meet(same_quotient(theorem.goal.args[1], formula.args[1]))
        return same and rules.chain(formula, theorem, same)

    def _equations(self, normal: Term) -> list[Theorem]:
        for part in (found := list(visible([normal], set()))):
            if (
                part.op == "max"
                and ZERO in part.args
                and part.sort is Sort.INTEGER
                and part not in self._values
            ):
                self._values[part] = None  # This is the number of terms of a sum.
                self._values[part] = self._entailed(eq(part, part.args[part.args[0] is ZERO]), 0)
        return [theorem for part in found if (theorem := self._values.get(part)) is not None]

    # Growing

    def take_values(self, theorems: Iterable[Theorem]) -> None:
        """From now on, replace each sum that one of these theorems sets equal to a number."""
        for theorem in map(self.context.normalised, theorems):
            if theorem.goal.op == "eq":
                atom, value = sorted(theorem.goal.args, key=lambda side: side.op == "num")
                if atom.op == "sum" and value.op == "num":
                    self._values.setdefault(atom, rules.chain(eq(atom, value), theorem))

    def learn(self, theorem: Theorem) -> None:
        for part in parts(self.simplify(theorem)):
            if part.goal.op in rules.QUANTIFIERS:
                self.universal.setdefault(part.goal, part)
            elif is_plain(part.goal):
                self.known.setdefault(part.goal, part)
                if part.goal.op == "le" and part.goal.args[0].op == "abs":
                    (inside,), bound = part.goal.args[0].args, part.goal.args[1]
                    self.learn(law("Implies(abs(a) <= b, a <= b and -b <= a)", part, a=inside, b=bound))

    def learn_everywhere(self, theorem: Theorem) -> None:
        """Learn a theorem for all values of its free indices."""
        self.learn(theorem)
        for index in reversed(self.indices_in(theorem.goal)):
            universal = Term("forall_index", self.free_indices[index], bind(index, theorem.goal))
            theorem = rules.generalise(universal, index, theorem)
        self.learn(theorem)

    def obtain(self, existence: Theorem) -> Term:
        """Name a value that a theorem says exists, and learn what it says of that."""
        known = len(self.context.facts)
        witness = self.context.obtain(existence)
        for fact in self.context.facts[known:]:
            self.learn(self.context.proofs[fact])
        return witness

    def propose(self, formula: Term, derive: Derivation) -> None:
        """Add a candidate. `derive` gives a theorem from which the formula follows by logic alone."""

        def derived() -> Theorem | None:
            return None if (theorem := derive()) is None else self.simplify(follows(formula, theorem))

        with unless_given_up():
            simple = self.simplified(formula)
            if simple is not TRUE and simple not in self.known:
                self.candidates.setdefault(simple, Candidate(simple, derived))

    def propose_summed(
        self, relation: Term, derive: Derivation, indices: Sequence[Term] | None = None
    ) -> None:
        """Add a relation as a candidate, summed over these free indices or else over all of its own."""
        over = self.indices_in(relation) if indices is None else indices

        def derived() -> Theorem | None:
            return None if (theorem := derive()) is None else self.summed(follows(relation, theorem), *over)

        self.propose(self.summed_formula(relation, *over), derived)

    def propose_everywhere(self, relation: Term, derive: Derivation) -> None:
        """Add a relation as a candidate, or as a fact if it has a free index, so that it is summed later."""
        if not self.indices_in(relation):
            self.propose(relation, derive)
        elif (theorem := derive()) is not None:
            self.learn(follows(relation, theorem))

    # Proving

    def facts_for(self, goal: Term) -> list[Term]:
        """The plain facts that bear on the goal, and have no free index that it lacks."""
        others = {index.data for index in self.free_indices} - {index.data for index in self.indices_in(goal)}
        return linked([fact for fact in self.known if others.isdisjoint(fact.names)], goal)

    def _entailed(self, goal: Term, effort: int) -> Theorem | None:
        facts = self.facts_for(goal)
        if goal.names and all(each.sort is Sort.INTEGER for each in unknowns(goal)):
            facts = [fact for fact in facts if all(each.sort is Sort.INTEGER for each in unknowns(fact))]
        theorem = entails(facts, goal, effort).theorem
        return theorem and cut(theorem, *(self.known[fact] for fact in facts))

    def solve(self, goal: Term, effort: int = 0) -> Theorem | None:
        """Prove a plain formula from the known facts, by the solver for numbers."""
        if (goal, effort) not in self._shown:
            simple = self.simplified(goal)
            theorem = (
                follows(TRUE) if simple is TRUE else self.known.get(simple) or self._entailed(simple, effort)
            )
            if theorem is None:
                return None
            self._shown[goal, effort] = follows(goal, theorem, *self.simplification(goal))
        return self._shown[goal, effort]

    def show(self, goal: Term) -> Theorem | None:
        """Prove any formula by all methods. Its free indices are fixed for that."""
        context = self.context.child()
        for index in self.indices_in(goal):
            context.fixed[index] = self.free_indices[index]
            context.learn(rules.assume(within(index, self.free_indices[index])))
        return self._show(context, goal)

    def meet(self, theorem: Theorem) -> Theorem | None:
        """An instance of a fact without the hypotheses that it brings, if they can be shown."""
        proofs = []
        for hypothesis in sorted(theorem.hypotheses, key=lambda each: (not is_plain(each), each.op)):
            if any(hypothesis is within(*each) for each in self.free_indices.items()):
                continue
            proof = self.context.proofs.get(hypothesis) or self.context.by_normal_form(hypothesis)
            proof = proof or (self.solve(hypothesis) if is_plain(hypothesis) else None)
            if not proof and any(part.op == "lambda" for part in subterms(hypothesis)):
                proof = self.show(hypothesis)
            if proof is None:
                return None
            proofs.append(proof)
        return cut(theorem, *proofs)

    def points_for(self, *terms: Term) -> Cloud:
        """Random values for the unknowns of these simplified terms, at which the known facts hold."""
        whole = Term("and", *(le(0, term) if term.sort.fits(Sort.REAL) else term for term in terms))
        facts = tuple(self.facts_for(whole))
        if facts not in self._clouds:
            self._clouds[facts] = moderate_points(facts)
        self._clouds[facts] = with_columns(self._clouds[facts], unknowns(whole))
        return self._clouds[facts]

    def is_plausible(self, formula: Term) -> bool:
        """Whether no random point shows that the formula fails to follow from the known facts."""
        with unless_given_up():
            simple = self.simplified(formula)
            return not (self.points_for(simple).margin(simple) < -1).any()
        return False
