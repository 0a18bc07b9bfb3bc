"""Refutes the denial of a goal with a few of the candidates.

Most sums occur only linearly. The other unknowns are `parameters`, and only they reach the solver. While some
values of the parameters meet all that it has been told, it is told a combination that rules these values out.
"""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from farcheck.proof.kernel.logic import rules
from farcheck.proof.kernel.logic.binders import replace
from farcheck.proof.kernel.logic.budget import unless_given_up
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import FALSE, Term, all_of, conjuncts, le, lt, negate
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.tactics.derived import cut, follows
from farcheck.proof.tactics.proving.structured.arithmetic import gap, is_relation, law, monomials
from farcheck.proof.tactics.proving.structured.multipliers import (
    LinearRelation,
    Value,
    combined,
    contradicting,
    exact_multipliers,
    row_of,
)
from farcheck.proof.tactics.proving.structured.points import moderate_points, most_ordinary, with_columns
from farcheck.proof.tactics.proving.structured.workspace import Candidate, Workspace
from farcheck.proof.tactics.search.portfolio import Portfolio
from farcheck.proof.tactics.search.sampling import Cloud, unknowns
from farcheck.proof.tactics.search.scalar import entails

MOST_ROUNDS = 16


def is_linear_kind(atom: Term) -> bool:
    """Whether the atom is of a kind that the candidates are linear in."""
    is_value = atom.op == "real" and any(arg.sort is Sort.POINT for arg in atom.args)
    return is_value or atom.op in {"sum", "gradient", "inverse"}


def by_combination(space: Workspace, goal: Term, is_linear: bool) -> Theorem | None:
    """Prove a plain goal. Unless it `is_linear`, the solver sees all of its sums."""
    simple = space.simplified(goal)
    if simple.op == "eq" and is_linear:
        a, b = simple.args
        rising = by_combination(space, le(a, b), is_linear)
        falling = rising and by_combination(space, le(b, a), is_linear)
        theorem = rising and falling and law("Implies(a <= b and b <= a, a = b)", rising, falling, a=a, b=b)
    elif simple.op in {"le", "lt"}:
        a, b = simple.args
        denial = lt(b, a) if simple.op == "le" else le(b, a)
        absurd = _Search(space, denial, is_linear).run()
        rule = "Implies(not b < a, a <= b)" if simple.op == "le" else "Implies(not b <= a, a < b)"
        theorem = absurd and law(rule, rules.discharge(absurd, denial), a=a, b=b)
    else:
        absurd = _Search(space, negate(simple), is_linear).run()
        theorem = absurd and rules.discharge(absurd, negate(simple))
    return theorem and follows(goal, theorem, *space.simplification(goal))


class _Search:
    def __init__(self, space: Workspace, denial: Term, is_linear: bool) -> None:
        self.space, self.is_linear = space, is_linear
        given = {fact: theorem for fact, theorem in space.known.items() if not space.indices_in(fact)}
        given |= {part: follows(part, rules.assume(denial)) for part in conjuncts(denial)}
        self.parameters: dict[Term, None] = {}
        self.norms: dict[Term, Term] = {}
        """For each root of a sum that is no parameter, a symbol that stands for it at the random points."""
        for fact in given:
            self._find_parameters(fact, everything=not is_linear and fact in conjuncts(denial))
        self.norms = {
            root: name for root, name in self.norms.items() if not self._is_computable(root.args[0])
        }
        self.is_parameter = cache(self._is_parameter)
        self.told = {fact: theorem for fact, theorem in given.items() if self.is_parameter(fact)}
        self.waiting = {
            fact: Candidate(fact, partial(follows, fact, theorem))
            for fact, theorem in given.items()
            if fact not in self.told
        }
        self.waiting |= {
            formula: each for formula, each in space.candidates.items() if not space.indices_in(formula)
        }
        self.told |= {sign.goal: sign for sign in map(self._sign, self.norms) if sign}
        self.rows = {
            formula: row_of(formula, self.is_parameter) for formula in self.waiting if is_relation(formula)
        }

    def _find_parameters(self, formula: Term, everything: bool) -> None:
        is_row = is_relation(formula) and not everything
        atoms = [atom for _, parts in monomials(gap(formula)) for atom in parts] if is_row else [formula]
        for atom in atoms:
            if not (is_row and is_linear_kind(atom)):
                self._add_parameters(atom)

    def _add_parameters(self, term: Term) -> None:
        if (
            term.op == "root"
            and term.data == 2
            and self.is_linear
            and any(map(is_linear_kind, unknowns(term)))
        ):
            self.norms.setdefault(term, Term("real", data=f"norm#n{len(self.norms)}"))
            self._find_parameters(le(0, term.args[0]), everything=False)
        elif unknowns(term) == [term]:
            self.parameters[term] = None
        else:
            for arg in term.args:
                self._add_parameters(arg)

    def _is_computable(self, term: Term) -> bool:
        return all(each in self.parameters for each in unknowns(term))

    def _is_parameter(self, atom: Term) -> bool:
        return (
            atom in self.norms
            or self._is_computable(atom)
            or (unknowns(atom) != [atom] and all(map(self._is_parameter, atom.args)))
        )

    def _sign(self, root: Term) -> Theorem | None:
        """That a root is not negative."""
        inside = self.space.known.get(le(0, root.args[0])) or self.space.solve(le(0, root.args[0]))
        return inside and law("Implies(0 <= u, 0 <= sqrt(u))", inside, u=root.args[0])

    def _as_sampled(self, term: Term) -> Term:
        return replace(term, self.norms) if self.norms else term

    def _points(self) -> Cloud:
        cloud = moderate_points([self._as_sampled(fact) for fact in self.told])
        return with_columns(cloud, [*self.parameters, *self.norms.values()])

    def run(self) -> Theorem | None:
        cloud = self._points()
        for _ in range(MOST_ROUNDS):
            if not cloud.size:
                portfolio = Portfolio(list(self.told), FALSE, list(self.norms))
                if portfolio.quick() and (theorem := portfolio.problem.theorem) is not None:
                    return cut(theorem, *self.told.values())
                if not (cloud := self._points()).size:
                    if portfolio.status != "sat" or not self._rule_out(self._model(portfolio)):
                        break
                    continue
            if not (found := self._rule_out(most_ordinary(cloud))):
                return None
            is_met = cloud.margin(self._as_sampled(found.goal)) > 0
            cloud = cloud.where(is_met & self.is_parameter(found.goal))
        if cloud.size:
            return None
        return self._with_effort()

    def _with_effort(self) -> Theorem | None:
        """Let the solver try longer. It sees each norm as a symbol."""
        names = {name.data: root for root, name in self.norms.items()}
        theorem = entails([self._as_sampled(fact) for fact in self.told], FALSE, 2).theorem
        return theorem and cut(rules.substitute(theorem, tuple(names.items())), *self.told.values())

    def _model(self, portfolio: Portfolio) -> Cloud:
        values = portfolio.problem.values
        columns = {self.norms.get(atom, atom): np.array([float(value[0])]) for atom, value in values.items()}
        return with_columns(Cloud(columns, 1), [*self.parameters, *self.norms.values()])

    def _rule_out(self, point: Cloud) -> Theorem | None:
        """Tell the solver something that fails at the point."""

        @cache
        def value(term: Term) -> float:
            return float(point.value(self._as_sampled(term))[0][0])

        for formula in list(self.waiting):
            fails = self.is_parameter(formula) and point.margin(self._as_sampled(formula))[0] < -1
            if fails and (theorem := self.waiting.pop(formula).theorem) is not None:
                return self._tell(theorem)
        while chosen := contradicting(
            [row for formula, row in self.rows.items() if formula in self.waiting], value
        ):
            theorems = {row.relation: self.waiting[row.relation].theorem for row, _ in chosen}
            if all(theorems.values()):
                # Where the relations cancel only at special values, the solver gets them whole.
                premises = list(filter(None, theorems.values()))
                return self._tell(
                    self._combination(chosen, premises, value) or follows(all_of(theorems), *premises)
                )
            self.waiting = {
                formula: each for formula, each in self.waiting.items() if theorems.get(formula, each)
            }
        return None

    def _combination(
        self, chosen: Sequence[tuple[LinearRelation, float]], premises: Sequence[Theorem], value: Value
    ) -> Theorem | None:
        with unless_given_up():
            if (exact := exact_multipliers([row for row, _ in chosen])) is not None:
                multipliers, left = exact
                if (
                    sum(value(each) * weight for each, (_, weight) in zip(multipliers, chosen, strict=True))
                    < 0
                ):
                    multipliers, left = [-each for each in multipliers], -left
                theorem = combined(premises, multipliers, left)
                return None if theorem is None or theorem.goal in self.told else theorem
        return None

    def _tell(self, theorem: Theorem) -> Theorem | None:
        if theorem.goal in self.told:
            return None
        self.told[theorem.goal] = theorem
        return theorem
