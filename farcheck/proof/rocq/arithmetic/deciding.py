"""Proves a formula from others by the connectives and the arithmetic of real polynomials."""

import time
from collections.abc import Collection, Sequence
from functools import cache, partial
from typing import NamedTuple

from farcheck.proof.kernel.logic.binders import replace
from farcheck.proof.kernel.logic.budget import deadline
from farcheck.proof.kernel.logic.terms import FALSE, Term, eq, le
from farcheck.proof.kernel.oracles.field import Field
from farcheck.proof.rocq.arithmetic.certificates import certificate
from farcheck.proof.rocq.arithmetic.cores import core
from farcheck.proof.rocq.arithmetic.linear import SignedPolynomial, contradiction
from farcheck.proof.rocq.arithmetic.signs import Later, SignSteps, by_lra, gap
from farcheck.proof.rocq.arithmetic.tableau import Judgement, StaysOpen, Tableau
from farcheck.proof.rocq.writing.equations import atoms_of, nameless
from farcheck.proof.rocq.writing.notation import NoTranslation, call
from farcheck.proof.rocq.writing.source import RocqSource, renamed

SPLITS_AT_FIRST, MOST_SPLITS = 12, 5000


class Lead(NamedTuple):
    """A true formula that a proof may use."""

    formula: Term
    proof: Later


class Arithmetic:
    """Decides formulas for one file, and remembers the contradictions that it has proved there.

    After `seconds`, it looks for no more certificates of nonlinear contradictions, and makes them premises.
    """

    def __init__(self, source: RocqSource, seconds: float) -> None:
        self.source, self._end = source, time.monotonic() + seconds
        self._proved: dict[tuple[tuple[Term, bool], ...], str] = {}

    def assumed(self, *formulas: Term) -> list[Lead]:
        return [Lead(formula, partial(self.source.hypothesis, formula)) for formula in formulas]

    def lemma(self, formula: Term, name: str, *arguments: Term | str) -> Lead:
        """That the formula is a lemma of the prelude at these arguments."""
        return Lead(formula, lambda: self.source.use(name, *arguments))

    def by_logic(self, goal: Term, leads: Sequence[Lead] = ()) -> str:
        """A proof by the connectives alone. Raises `NoTranslation` if there is none."""
        goal, leads = nameless(goal), [Lead(nameless(formula), proof) for formula, proof in leads]
        for lead in leads:
            if lead.formula is goal:
                return lead.proof()
        try:
            return self._by_contradiction(goal, Tableau(self.source, None, (), MOST_SPLITS), leads)
        except StaysOpen:
            raise NoTranslation("it is no matter of logic alone") from None

    def prove(self, goal: Term, leads: Sequence[Lead] = (), hidden: Collection[Term] = ()) -> str:
        """A proof that takes each `hidden` term as a variable. Raises `NoTranslation` if there is none.

        A contradiction between polynomial relations that Z3 sees, and that gets no certificate, is a premise.
        """
        goal, hidden = nameless(goal), frozenset(map(nameless, hidden))
        leads = [
            part for formula, proof in leads for part in parts_of(Lead(nameless(formula), proof), hidden)
        ]
        leads += self._choices([goal, *(lead.formula for lead in leads)], hidden)
        try:
            return self._with_theory(goal, leads, hidden, only_linear=True)
        except StaysOpen:
            kept = core([Term("not", goal), *(lead.formula for lead in leads)], hidden)
        try:
            if kept is not None:
                return self._with_theory(goal, [leads[n - 1] for n in kept if n], hidden, only_linear=False)
        except StaysOpen:
            pass
        raise NoTranslation("it does not follow by arithmetic")

    def _choices(self, formulas: list[Term], hidden: Collection[Term]) -> list[Lead]:
        """The two cases of each `ite`, `abs`, `max` and `min`."""
        leads: dict[Term, Lead] = {}
        while formulas:
            atoms, formulas = atoms_of(formulas, hidden), []
            for atom in atoms:
                if atom not in leads and atom not in hidden and (cases := _cases(atom)):
                    test, then, otherwise = cases
                    both = Term(
                        "and",
                        Term("implies", test, eq(atom, then)),
                        Term("implies", Term("not", test), eq(atom, otherwise)),
                    )
                    leads[atom] = self.lemma(both, f"{atom.op}_cases", *atom.args)
                    formulas.append(both)
        return list(leads.values())

    def _by_contradiction(self, goal: Term, tableau: Tableau, leads: Sequence[Lead]) -> str:
        name = self.source.new_name()
        known = [
            Judgement(goal, False, lambda: name),
            *(Judgement(f, True, cache(proof)) for f, proof in leads),
        ]
        return self.source.seal(
            goal, self.source.use("NNPP", goal, f"(fun {name} => {tableau.refute(known)})")
        )

    def _with_theory(
        self, goal: Term, leads: Sequence[Lead], hidden: Collection[Term], only_linear: bool
    ) -> str:
        field = Field(atoms_of([goal, *(lead.formula for lead in leads)], hidden))
        conflicts: list[list[tuple[Term, bool]]] = []

        @cache
        def constraint(relation: Term, value: bool) -> SignedPolynomial:
            (left, right), sign = relation.args if value else relation.args[::-1], gap(relation, value)[1]
            return SignedPolynomial(field.quotient(right)[0] - field.quotient(left)[0], sign)

        def theory(relations: list[Judgement], is_last: bool) -> Judgement | None:
            known = {each[:2]: each for each in relations if each.value or each.formula.op != "eq"}
            keys = list(known)
            conflict = next((each for each in conflicts if all(key in known for key in each)), None)
            if conflict is None:
                found = contradiction([constraint(*key) for key in keys])
                if found is None and is_last and not only_linear:
                    keys.sort(key=lambda key: constraint(*key).polynomial.total_degree())
                    found = core([known[key].stated for key in keys], hidden) if keys else None
                if found is None:
                    return None
                conflicts.append(conflict := [keys[place] for place in found])
            used = [known[key] for key in conflict]
            cases = frozenset().union(*(each.cases for each in used))
            return Judgement(FALSE, True, partial(self._conflict, used, hidden), cases)

        tableau = Tableau(self.source, theory, hidden, SPLITS_AT_FIRST if only_linear else MOST_SPLITS)
        return self._by_contradiction(goal, tableau, leads)

    def _conflict(self, relations: list[Judgement], hidden: Collection[Term]) -> str:
        """False, from relations that contradict each other. It is proved for all values of their atoms."""
        source, atoms = self.source, atoms_of([each.formula for each in relations], hidden)
        variables = [Term("real", data=f"x{place}#any") for place in range(len(atoms))]
        changes = dict(zip(atoms, variables, strict=True))
        general = [
            each._replace(
                formula=each.formula.with_args(replace(side, changes) for side in each.formula.args)
            )
            for each in relations
        ]
        key = tuple((each.formula, each.value) for each in general)
        if key not in self._proved:
            self._proved[key] = self._certified(general, variables)
        values = {source.symbol(variable): source.term(atom) for atom, variable in changes.items()}
        return renamed(
            self._proved[key], values | {source.hypothesis(each.stated): each.proof() for each in general}
        )

    def _certified(self, relations: list[Judgement], variables: list[Term]) -> str:
        source, steps = self.source, SignSteps(self.source, Field(variables))
        premises = [(each.stated, source.hypothesis(each.stated)) for each in relations]
        facts = [
            steps.of_relation(each.formula, each.value, source.hypothesis(each.stated)) for each in relations
        ]
        if contradiction([fact.constraint for fact in facts]):
            return by_lra(source, FALSE, premises)
        with deadline(self._end - time.monotonic()):
            found = certificate(steps, facts)
        if found:
            return found()
        return source.unchecked(
            "an answer of Z3 that polynomial relations contradict each other", [f for f, _ in premises], FALSE
        )


def parts_of(lead: Lead, hidden: Collection[Term] = ()) -> list[Lead]:
    """The lead with each `and` at its top taken apart."""
    formula, proof = lead
    if formula.op != "and" or formula in hidden:
        return [lead]
    if len(formula.args) < 2:
        return [part for only in formula.args for part in parts_of(Lead(only, proof), hidden)]
    first = Lead(formula.args[0], lambda: call("proj1", proof()))
    rest = Lead(formula.with_args(formula.args[1:]), lambda: call("proj2", proof()))
    return [*parts_of(first, hidden), *parts_of(rest, hidden)]


def _cases(atom: Term) -> tuple[Term, Term, Term] | None:
    match atom.op, atom.args:
        case "ite", (test, then, otherwise):
            return test, then, otherwise
        case "abs", (x,):
            return le(0, x), x, -x
        case "max", (a, b):
            return le(a, b), b, a
        case "min", (a, b):
            return le(a, b), a, b
    return None
