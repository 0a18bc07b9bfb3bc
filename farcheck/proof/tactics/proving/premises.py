"""Picks the facts and instances that the solver sees for one goal, from few to all.

A quantified formula is an opaque atom to the solver. It gets a meaning only through the instances made here.
Most premises are never part of a proof, so each is derived only once the solver has succeeded with it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

from farcheck.proof.kernel.logic import axioms, rules
from farcheck.proof.kernel.logic.axioms import LIMITS, is_elementary
from farcheck.proof.kernel.logic.binders import apply, bind, fresh
from farcheck.proof.kernel.logic.budget import seconds_left
from farcheck.proof.kernel.logic.rules import QUANTIFIERS
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import SYMBOLS, TRUE, Term, all_of, eq, implies, subterms, within
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.series.limit_rules import advised_expansion
from farcheck.proof.kernel.oracles.sums.ordering import digest
from farcheck.proof.tactics.derived import (
    conclude,
    counterexample_or_none,
    cut,
    follows,
    needs,
    under_quantifiers,
    unfolding,
    without_witness,
)
from farcheck.proof.tactics.proving.context import Context

MAX_ROUNDS = 12
MAX_INSTANCES = 600
_APPLIED = {"inverse", "component", *SYMBOLS}

Derivation = Callable[[], Theorem]
"""Makes a theorem from which a certain formula follows by logic alone."""


class Premise(NamedTuple):
    formula: Term
    derive: Derivation


@lru_cache(maxsize=1 << 16)
def atoms(term: Term) -> tuple[Term, ...]:
    """The parts that the solver treats as unknowns."""
    if term.op == "component" or any(arg.op == "lambda" for arg in term.args):
        return (term,)
    inner = tuple(dict.fromkeys(atom for arg in term.args for atom in atoms(arg)))
    return (term, *inner) if term.op in SYMBOLS else inner


@lru_cache(maxsize=1 << 14)
def _arguments(term: Term) -> tuple[tuple[object, Term], ...]:
    """Each argument of each family in the term, with the place where it stands."""
    uses = (node for node in subterms(term) if node.op in _APPLIED)
    return tuple(
        ((node.data, place), arg) for node in uses for place, arg in enumerate(node.args) if not arg.loose
    )


@lru_cache(maxsize=1 << 14)
def _places(formula: Term) -> frozenset[object]:
    """The places at which a quantified formula's variable stands as an argument."""
    variable = fresh("x", formula.args[-1].variable)
    return frozenset(place for place, arg in _arguments(apply(formula.args[-1], variable)) if arg is variable)


def _proved(theorem: Theorem) -> Premise:
    return Premise(theorem.goal, lambda: theorem)


class PremisePool:
    """The premises for one goal. Unless they are to stay `as_written`, all are put in normal form.

    `answer` tries to prove the questions that the series oracle asks.
    """

    def __init__(
        self, context: Context, goal: Term, as_written: bool, answer: Callable[[Term], Theorem | None]
    ) -> None:
        self._context, self._original, self._as_written, self._answer = context, goal, as_written, answer
        self.goal = self._normal(goal)
        self._chosen: dict[Term, Derivation] = {}
        self._waiting: dict[Term, Derivation] = {}
        self._universal: dict[tuple[Term, Term], bool] = {}
        """Each quantified formula with the condition under which it holds, and whether it is wanted."""
        self._atoms = dict.fromkeys(atoms(self.goal))
        self._explained: set[Term] = set()
        self._made: set[tuple[Term, Term, Term, bool]] = set()
        self._indices = {
            index: self._normal(size) for index, size in context.fixed.items() if size is not None
        }
        self._witnesses: dict[Term, Term] = {}
        """For each symbol that stands for a counterexample, the quantified formula that it would refute."""
        for premise in self._known(context.facts):
            self._add_normal(premise, wanted=False)

    def selections(self, cited: Sequence[Term], local: Sequence[Term]) -> Iterator[list[Term]]:
        """Growing lists of true formulas that may entail the goal."""
        stages: list[Callable[[], Iterable[Premise]]] = [
            partial(self._known, cited),
            partial(self._known, local),
        ]
        stages += [self._unfolded, self._unfolded, self._touching, self._unfolded]
        stages += [lambda: [*self._known(self._context.facts), *self._touching()], self._fully_unfolded]
        size = -1
        for stage in stages:
            for premise in list(stage()):
                self._add_normal(premise, wanted=True)
            self._saturate()
            if len(self._chosen) > size:
                size = len(self._chosen)
                yield list(self._chosen)

    def finish(self, theorem: Theorem) -> Theorem:
        """Turn the solver's theorem, whose hypotheses are a selection, into the context's
        theorem of the goal.
        """
        theorem = cut(
            theorem,
            *(follows(each, self._chosen[each]()) for each in self._chosen if each in theorem.hypotheses),
        )
        for witness, universal in reversed(self._witnesses.items()):
            theorem = without_witness(theorem, universal, witness)
        if self.goal is self._original:
            return theorem
        return follows(self._original, theorem, self._context.normal_equation(self._original))

    def _normal(self, term: Term) -> Term:
        return term if self._as_written else self._context.normal(term)

    def _known(self, facts: Iterable[Term]) -> Iterator[Premise]:
        return (_proved(self._context.proofs[fact]) for fact in facts)

    def _add_normal(self, premise: Premise, wanted: bool) -> None:
        normal = self._normal(premise.formula)

        def derive() -> Theorem:
            return self._context.normalised(follows(premise.formula, premise.derive()))

        self._add(normal, premise.derive if normal is premise.formula else cache(derive), wanted)

    def _add(self, fact: Term, derive: Derivation, wanted: bool, guard: Term = TRUE) -> None:
        """Take in the true formula `guard → fact`."""
        if fact.op == "and":
            for part in fact.args:
                self._add(part, derive, wanted, guard)
        elif fact.op == "implies":
            self._add(fact.args[1], derive, wanted, all_of([guard, fact.args[0]]))
        elif fact.op in QUANTIFIERS:
            self._universal[guard, fact] = wanted or self._universal.get((guard, fact), False)
            self._waiting.setdefault(implies(guard, fact), derive)
        elif wanted:
            self._choose(implies(guard, fact), derive)
        else:
            self._waiting.setdefault(implies(guard, fact), derive)

    def _choose(self, fact: Term, derive: Derivation) -> None:
        self._chosen.setdefault(fact, derive)
        self._atoms.update(dict.fromkeys(atoms(fact)))

    def _unfolded(self) -> Iterator[Premise]:
        """The value of each defined symbol among the atoms."""
        for atom in self._atoms:
            if (value := self._value(atom)) is not None:
                yield Premise(eq(atom, value), partial(unfolding, self._context.equations[atom.data], atom))

    def _fully_unfolded(self) -> Iterator[Premise]:
        """The same, and the values of the defined symbols in those values, to any depth but
        without recursion.
        """
        uses = list(self._atoms)
        for use in uses:  # The list grows as it is read.
            value = self._value(use)
            if value is not None and use.data not in value.names and len(uses) <= MAX_INSTANCES:
                yield Premise(eq(use, value), partial(unfolding, self._context.equations[use.data], use))
                uses += [atom for atom in atoms(value) if atom not in uses]

    def _value(self, term: Term) -> Term | None:
        equation = self._context.equations.get(term.data) if term.op in SYMBOLS else None
        return None if equation is None else equation.value(term)

    def _touching(self) -> Iterator[Premise]:
        """The waiting facts that share an atom, other than a whole number, with what has been chosen."""
        for fact, derive in self._waiting.items():
            if any(atom in self._atoms and atom.op != "integer" for atom in atoms(fact)):
                yield Premise(fact, derive)

    def _saturate(self) -> None:
        """Explain new atoms, instantiate quantifiers, and choose the facts that bring in nothing new."""
        for _ in range(MAX_ROUNDS):
            before = len(self._chosen), len(self._made)
            while pending := [atom for atom in self._atoms if atom not in self._explained]:
                self._explained.update(pending)
                for premise in [premise for atom in pending for premise in self._explain(atom)]:
                    self._add_normal(premise, wanted=True)
            self._instantiate()
            for fact, derive in list(self._waiting.items()):
                new = [atom for atom in atoms(fact) if atom not in self._atoms]
                if not new or (len(new) < len(atoms(fact)) and all(atom.op == "integer" for atom in new)):
                    self._choose(fact, derive)
            if before == (len(self._chosen), len(self._made)):
                return

    def _explain(self, atom: Term) -> Iterator[Premise]:
        """True formulas that say what an atom means."""
        seconds_left()
        if atom.op in LIMITS:
            yield from self._explain_limit(atom)
        elif atom.op in {"definite", "semidefinite"}:
            yield from self._explain_matrix(atom)
        elif atom.op == "minimum":
            yield _proved(axioms.minimum(atom))
        elif atom.op in QUANTIFIERS:
            # The name follows from the formula, so that the solver gets the same text on every run.
            suffix = f".{self._context.depth}" if self._context.depth else ""
            witness = Term(atom.args[-1].variable.value, data=f"w#{digest(atom)}{suffix}")
            self._witnesses[witness] = atom
            yield Premise(implies(atom, atom), lambda: follows(TRUE))
            yield _proved(rules.assume(counterexample_or_none(atom, witness)))

    def _explain_limit(self, atom: Term) -> Iterator[Premise]:
        (body,), far = atom.args, fresh("delta")
        if atom.op != "eventually":
            self._explained.update(Term(op, body) for op in LIMITS - {"eventually"})
        if is_elementary(apply(body, far), far):
            answer = cache(self._answer)
            expansion = advised_expansion(atom, lambda question: answer(question) is not None)
            theorem = cut(expansion, *filter(None, map(answer, expansion.hypotheses)))
            yield from (Premise(case, lambda: theorem) for case in expansion.goal.args)
        elif atom.op != "eventually":
            yield _proved(axioms.limit_algebra(body))

    def _explain_matrix(self, atom: Term) -> Iterator[Premise]:
        size, cells = atom.args
        if atom.op == "semidefinite":
            yield _proved(axioms.definite_is_semidefinite(size, cells))
        row, column = fresh("i", Sort.INTEGER), fresh("j", Sort.INTEGER)
        cell = apply(cells, row, column)
        if (value := self._value(cell)) is not None and cell.data not in value.names:
            axiom, equation = (
                axioms.same_entries(atom, bind(row, bind(column, value))),
                self._context.equations[cell.data],
            )
            same = under_quantifiers(
                needs(axiom)[0], self._context.new_variable, lambda goal: unfolding(equation, goal.args[0])
            )
            yield _proved(conclude(axiom, same))

    def _instantiate(self) -> None:
        """Instantiate each quantified formula at the variables in scope, and at the arguments in use."""
        arguments = dict.fromkeys(pair for term in [self.goal, *self._chosen] for pair in _arguments(term))
        sizes = {
            witness: each.args[0] if each.op == "forall_index" else None
            for witness, each in self._witnesses.items()
        }
        variables = {**self._context.fixed, **self._indices, **sizes}
        for (guard, formula), wanted in list(self._universal.items()):
            size, places = formula.args[0] if formula.op == "forall_index" else None, _places(formula)
            values = [arg for place, arg in arguments if place in places]
            values += [variable for variable, bound in variables.items() if bound is size]
            if size is None and not places:
                values += [atom for atom in atoms(self.goal) if atom.op == "real" and not atom.args]
            for value in values:
                key = guard, formula, value, wanted
                fits = value.sort.fits(formula.args[-1].variable)
                if fits and key not in self._made and len(self._made) <= MAX_INSTANCES:
                    self._made.add(key)
                    self._add_instance(guard, formula, value, wanted)

    def _add_instance(self, guard: Term, formula: Term, value: Term, wanted: bool) -> None:
        context = self._context
        is_fixed = formula.op == "forall_index" and self._indices.get(value) is formula.args[0]
        instance = implies(
            TRUE if is_fixed else rules.in_range(formula, value), apply(formula.args[-1], value)
        )
        normal = self._normal(instance)

        def derive() -> Theorem:
            premises = [self._waiting[implies(guard, formula)](), rules.instantiate(formula, value)]
            if is_fixed and (size := context.fixed[value]) is not None:
                premises.append(context.normalised(context.proofs[within(value, size)]))
            return follows(implies(guard, normal), *premises, context.normal_equation(instance))

        self._add(normal, cache(derive), wanted, guard)
