"""The order in which the methods are tried."""

from collections.abc import Iterator
from functools import partial, reduce

from farcheck.proof.kernel.logic import axioms, rules
from farcheck.proof.kernel.logic.binders import substitute
from farcheck.proof.kernel.logic.budget import unless_given_up
from farcheck.proof.kernel.logic.definitions import Equation
from farcheck.proof.kernel.logic.sorts import FUNCTION_CLASSES
from farcheck.proof.kernel.logic.terms import TRUE, Term, le, subterms
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.tactics.derived import follows
from farcheck.proof.tactics.proving.context import Context
from farcheck.proof.tactics.proving.structured import (
    determinants,
    equations,
    functions,
    instances,
    matrices,
    ranges,
    rewording,
    termwise,
)
from farcheck.proof.tactics.proving.structured.arithmetic import is_relation, law
from farcheck.proof.tactics.proving.structured.combination import by_combination
from farcheck.proof.tactics.proving.structured.vectors import find_vectors
from farcheck.proof.tactics.proving.structured.workspace import Workspace, is_plain

MOST_DEPTH = 3
"""How many goals may be open at once, each for the sake of the one before."""
MOST_FACTS, MOST_DEFINITIONS = 60, 8
_STRUCTURES = {
    "sum",
    "forall_index",
    "minimum",
    "point_of",
    "whole_power",
    "inverse",
    "determinant",
    "eigenvalue",
    *matrices.DEFINITENESS,
    *FUNCTION_CLASSES,
}
_BEYOND = {*axioms.LIMITS, "integral", "expect", "integrable"}


def applies(context: Context, goal: Term) -> bool:
    """Whether the goal or a fact has a structure that these methods know, and the goal has no other."""
    values = [each.function for each in _plain_definitions(context)]
    return (
        _BEYOND.isdisjoint(part.op for part in subterms(goal))
        and len(context.facts) <= MOST_FACTS
        and any(part.op in _STRUCTURES for part in subterms(goal, *context.facts, *values))
    )


def _plain_definitions(context: Context) -> list[Equation]:
    """The definitions that can be written out, with the latest first."""
    found = [each for each in context.equations.values() if each.name not in each.function.names]
    return found[::-1] if len(found) <= MOST_DEFINITIONS else []


def prove_written_out(context: Context, goal: Term) -> Theorem | None:
    """Prove a core formula, with each defined name replaced by its value."""
    inner, definitions = context.child(), _plain_definitions(context)
    inner.unfolded = tuple(dict.fromkeys([*context.unfolded, *definitions]))

    def written_out(formula: Term) -> Term:
        value = reduce(lambda term, each: substitute(term, {each.name: each.function}), definitions, formula)
        return value if value is formula or inner.normal(value) is inner.normal(formula) else formula

    def restated(theorem: Theorem, formula: Term) -> Theorem:
        if formula is theorem.goal:
            return theorem
        return follows(formula, inner.normalised(theorem), inner.normal_equation(formula))

    with unless_given_up():
        changed = {fact: value for fact in context.facts if (value := written_out(fact)) is not fact}
        inner.facts = [fact for fact in context.facts if fact not in changed]
        for fact, value in changed.items():
            inner.learn(restated(context.proofs[fact], value))
        theorem = prove(inner, written_out(goal))
        return theorem and restated(theorem, goal)
    return None


def described(theorem: Theorem, context: Context) -> str:
    """A short phrase for readers. It leaves out how the facts of the context were proved."""
    earlier = {each for fact in context.facts for each in context.proofs[fact].history()}
    used = {each.rule for each in theorem.history() if each not in earlier}
    phrases = {
        axioms.induction.__name__: "induction",
        axioms.compare_sums.__name__: "sums compared term by term",
        axioms.form_sign.__name__: "quadratic forms",
        rules.trust.__name__: "textbook facts",
    }
    return (
        ", ".join([*(phrase for rule, phrase in phrases.items() if rule in used), "normal form"]) + " and Z3"
    )


def prove(context: Context, goal: Term, above: tuple[Term, ...] = ()) -> Theorem | None:
    """Prove a core formula. `above` are the goals that wait for this one."""
    if goal is TRUE or goal in context.facts:
        return context.proofs.get(goal) or follows(TRUE)
    with unless_given_up():
        if (theorem := context.by_normal_form(goal)) is not None:
            return theorem
        if goal.op == "and":
            proofs = []
            for part in goal.args:
                if (theorem := prove(context, part, above)) is None:
                    return None
                proofs.append(theorem)
            return follows(goal, *proofs)
        inner = context.child()
        matrices.forget_others(inner, goal)
        if (rest := inner.open(goal)) is not goal:
            theorem = prove(inner, rest, above)
        elif goal in above or len(above) > MOST_DEPTH:
            return None
        elif goal.op in matrices.DEFINITENESS:
            theorem = matrices.by_quadratic_form(inner, goal, partial(prove, above=(*above, goal)))
        else:
            theorem = _Attempt(inner, goal, (*above, goal)).run()
        return theorem and inner.leave(theorem)
    return None


class _Attempt:
    """One goal that has no quantifier at its top."""

    def __init__(self, context: Context, goal: Term, above: tuple[Term, ...]) -> None:
        self.goal, self.space = goal, Workspace(context, partial(prove, above=above))

    def _facts(self) -> list[Theorem]:
        context = self.space.context
        usable = (
            fact
            for fact in dict.fromkeys(context.facts)
            if _BEYOND.isdisjoint(part.op for part in subterms(fact))
        )
        return [context.proofs[fact] for fact in usable]

    def _learn(self) -> None:
        """Take in the hypotheses, and what follows from them at once."""
        space = self.space
        matrices.prepare(space, [self.goal, *(fact.goal for fact in self._facts())])
        space.take_values(self._facts())
        for fact in self._facts():
            space.learn(fact)
        self.written = [
            self.goal,
            *(fact.goal for fact in self._facts() if is_plain(fact.goal) or fact.goal.op == "forall_index"),
        ]
        instances.name_extrema(space, space.parts_of(*self.written))
        self._look()
        instances.instantiate(space, self.parts, functions.points(space, self.parts))
        instances.learn_signs(space, space.parts_of(*self.written))
        ranges.learn_powers(space, self.parts)

    def _look(self) -> None:
        space = self.space
        known = (fact for fact in space.known if not space.indices_in(fact))
        self.parts = space.parts_of(*self.written, *map(space.simplified, self.written), *known)

    def _propose(self) -> Iterator[bool]:
        """Add candidates, the likely ones first. After each batch, say whether all are linear in the sums."""
        space, goal = self.space, self.space.simplified(self.goal)
        inequalities = functions.learn_classes(space, self.parts)
        self.written += [*inequalities, *ranges.propose_splits(space, goal)]
        self._look()
        instances.instantiate(space, self.parts, functions.points(space, self.parts))
        functions.learn_equal_points(space, self.parts)
        instances.learn_signs(space, space.parts_of(*inequalities))
        roots = [part for part in self.parts if part.op == "root" and part is space.simplified(part)]
        for root in roots:
            _propose_square_of(space, root)
        for index in list(space.free_indices):
            termwise.propose_facts(space, index)
        determinants.propose_rules(space, self.written)
        equations.propose_equations(space, goal)
        yield True
        if self.goal.op == "eq":
            for _ in matrices.cleared_of_inverses(space, self.goal):
                yield True
        groups, used = find_vectors(space, self.parts), space.sums_in_use(goal)
        forms = [
            (group, form) for group in groups for form in group.inner_products(matrices.semidefinite(space))
        ]
        relations = [
            each
            for each in map(space.simplified, [goal, *self.written[1:]])
            if is_relation(each) and not space.indices_in(each)
        ]
        for group, form in forms:
            form.propose_squares(roots, used)
            form.propose_completed_squares(relations, group.basis)
        matrices.propose_traces(space, groups, used)
        termwise.propose_lines(space, self.parts)
        ranges.propose_closed_forms(space, space.parts_of(self.goal))
        if is_relation(self.goal):
            termwise.propose_remainders(space, self.goal, list(filter(is_relation, self.written[1:])))
        termwise.propose_cancellations(space, goal)
        equations.propose_equations(space, goal)
        yield True
        for _, form in forms:
            form.propose_cauchy_schwarz(used)
        yield False

    def run(self) -> Theorem | None:
        space, goal = self.space, self.goal
        for fact in self._facts():
            if not any(part.op == "lambda" for part in subterms(fact.goal)):
                space.learn(fact)
        matrices.prepare(space, [goal])
        if theorem := space.context.by_normal_form(goal):
            return theorem
        self._learn()
        if goal.op == "differentiable":
            return functions.is_differentiable(space, goal)
        if not is_plain(goal):
            return None
        if theorem := space.solve(goal):
            return theorem
        for is_linear in self._propose():
            if theorem := by_combination(space, goal, is_linear):
                return theorem
        return next(filter(None, self._reductions()), None)

    def _reductions(self) -> Iterator[Theorem | None]:
        space, goal = self.space, self.goal
        for end in ranges.upper_ends(goal)[:2]:
            yield ranges.by_induction(space, goal, end)
        if is_relation(goal):
            yield rewording.by_other_words(space, goal)
        if goal.op in {"le", "lt"} and termwise.by_rows(space, goal):
            yield by_combination(space, goal, is_linear=True)


def _propose_square_of(space: Workspace, root: Term) -> None:
    (inside,) = root.args

    def derive() -> Theorem | None:
        sign = space.solve(le(0, inside))
        return sign and law("Implies(0 <= u, sqrt(u)^2 = u)", sign, u=inside)

    if root.data == 2:
        space.propose(Term("eq", root**2, inside), derive)
