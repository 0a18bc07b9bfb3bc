"""What is known at one place in a proof. Each known formula comes with its theorem."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Callable

from farcheck.proof.kernel.logic import axioms, rules
from farcheck.proof.kernel.logic.binders import apply, substitute
from farcheck.proof.kernel.logic.definitions import Definition, Equation
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.statement import Signature, declare
from farcheck.proof.kernel.logic.terms import SYMBOLS, TRUE, Term, negate, subterms
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.sums.normal_form import Known, Normaliser, symmetric_matrix
from farcheck.proof.syntax.from_sympy import Converter
from farcheck.proof.syntax.operators import Expr
from farcheck.proof.tactics.derived import (
    conclude,
    counterexample_or_none,
    cut,
    follows,
    needs,
    without_witness,
)
from farcheck.support.errors import InputError


class Context:
    """Facts, definitions and fixed variables. A `child` may grow without changing its parent.

    What a child assumes, fixes or defines is a hypothesis of the theorems that are proved in it. `leave`
    removes those hypotheses again.
    """

    def __init__(self, effort: int) -> None:
        self.effort = effort
        self.facts: list[Term] = []
        self.proofs: dict[Term, Theorem] = {}
        """The theorem for each fact, and for each other formula that an oracle may come to assume."""
        self.equations: dict[str, Equation] = {}
        self.definitions: tuple[Definition, ...] = ()
        """Those of `equations` that the claim or a step displays."""
        self.shown_defined: set[Term] = set()
        """The side conditions that steps at the top of a proof have shown so far. All contexts share them."""
        self.unfolded: tuple[Equation, ...] = ()
        """The equations that the normal form applies everywhere."""
        self.names: Signature = {}
        self.scope: dict[str, Term] = {}
        self.fixed: dict[Term, Term | None] = {}
        """The variables in scope. An index comes with the size that it lies below."""
        self.depth = 0
        """How many questions of the series oracle are being answered here, one inside another."""
        self.explained: frozenset[tuple[str, Term]] = frozenset()
        """The questions about matrices that have been asked here already, each with its matrix."""
        self._exits: list[Callable[[Theorem], Theorem]] = []
        self._matrices: tuple[Term, ...] = ()
        self._ranges: dict[Term, Term] = {}
        # All contexts of one proof share these, so that no variable is made twice.
        self._serial = itertools.count()
        self._normalisers: dict[Known, Normaliser] = {}

    def child(self) -> Context:
        child = copy.copy(self)
        for name in ("facts", "proofs", "equations", "names", "scope", "fixed", "_ranges"):
            setattr(child, name, copy.copy(getattr(self, name)))
        child._exits = []
        return child

    def leave(self, theorem: Theorem) -> Theorem:
        """Turn a theorem of this context into one of its parent."""
        for undo in reversed(self._exits):
            theorem = undo(theorem)
        return theorem

    # Reading

    def converter(self) -> Converter:
        """One that knows which symbols are points here, and which functions take them."""
        points = [name for name, variable in self.scope.items() if variable.sort is Sort.POINT]
        return Converter(self.names, points)

    def read(self, expr: Expr) -> Term:
        """A displayed term, in which the names stand for the variables that are now in scope."""
        term = self.in_scope(self.converter().term(expr))
        declare(self.names, term)
        return term

    def in_scope(self, term: Term) -> Term:
        """The term with each fixed variable in place of its name, which must be of the same sort."""
        for node in subterms(term):
            variable = self.scope.get(node.data) if node.op in SYMBOLS else None
            if variable is not None and (variable.op != node.op or node.args):
                raise InputError(f"the name {node.data} is used for two different things")
        return substitute(term, self.scope)

    # Growing

    def learn(self, theorem: Theorem) -> None:
        """Add a theorem's goal to the facts, part by part."""
        fact = theorem.goal
        declare(self.names, fact)
        self.proofs.setdefault(fact, theorem)
        for part in fact.args if fact.op == "and" else [fact]:
            self.facts.append(part)
            self.proofs.setdefault(part, follows(part, theorem))
            if symmetric_matrix(part) is not None and symmetric_matrix(self.normal(part)) is not None:
                self._matrices += (self._keep_normal(self.proofs[part]),)

    def define(self, equation: Equation, shown: Definition | None = None) -> None:
        if equation.name in self.names or equation.name in self.scope:
            raise InputError(f"{equation.name} is already in use, so it cannot be defined")
        declare(self.names, equation.formula)
        self.equations[equation.name] = equation
        if shown is not None:
            declare(self.names, shown.shown)
            self.definitions += (shown,)
        if equation.function.op != "lambda" and not equation.function.names:
            self.unfolded += (equation,)
        self._exits.append(lambda theorem: rules.define(theorem, equation))

    def new_variable(self, function: Term) -> Term:
        """A symbol for the variable of a λ. It is new in this proof, and the same on every run."""
        return Term(function.variable.value, data=f"{function.data}#v{next(self._serial)}")

    def _fix(self, universal: Term, variable: Term, inside: Theorem) -> None:
        """From here on, the quantified variable's name means `variable`, which `inside`
        shows to be in range.
        """
        self.scope[universal.args[-1].data] = variable
        self.fixed[variable] = universal.args[0] if universal.op == "forall_index" else None
        if universal.op == "forall_index":
            self._keep_normal(inside)
            self._ranges[variable] = self.normal(universal.args[0])
            self.learn(inside)

    def new_index(self, size: Term) -> Term:
        """A symbol that normal forms take to lie below a size in normal form. No fact here speaks of it."""
        index = Term("integer", data=f"k#v{next(self._serial)}")
        self._ranges[index] = size
        return index

    def size_above(self, index: Term) -> Term | None:
        """The size, in normal form, that this symbol is known to lie below."""
        return self._ranges.get(index)

    def obtain(self, existence: Theorem) -> Term:
        """From ¬∀x φ(x), name a value at which φ fails."""
        universal = existence.goal.args[0]
        witness = self.new_variable(universal.args[-1])
        chosen = rules.assume(counterexample_or_none(universal, witness))
        self._fix(universal, witness, follows(rules.in_range(universal, witness), existence, chosen))
        self.learn(follows(negate(apply(universal.args[-1], witness)), existence, chosen))
        self._exits.append(lambda theorem: without_witness(theorem, universal, witness))
        return witness

    def introduce(self, goal: Term) -> Term:
        """Fix the goal's variables and assume its premises.

        `leave` turns a proof of the result into the goal's.
        """
        while (rest := self.open(goal)) is not goal:
            goal = rest
        return goal

    def open(self, goal: Term) -> Term:
        """Like `introduce`, for the outermost quantifier or premise only."""
        match goal.op, goal.args:
            case "forall_index" | "forall", (*_, body):
                variable = self.new_variable(body)
                self._fix(goal, variable, rules.assume(rules.in_range(goal, variable)))
                self._exits.append(lambda theorem: rules.generalise(goal, variable, theorem))
                return apply(body, variable)
            case "implies", (premise, conclusion):
                self.learn(rules.assume(premise))
                self._exits.append(lambda theorem: follows(goal, rules.discharge(theorem, premise)))
                return conclusion
            case "eventually", _:
                far = Term("real", data="#far")
                known = [fact for fact in dict.fromkeys(self.facts) if axioms.far_out(fact, far) is not TRUE]
                axiom, proofs = axioms.eventually(goal, *known), [self.proofs[fact] for fact in known]
                self._exits.append(lambda theorem: conclude(axiom, theorem, *proofs))
                return self.open(self.open(needs(axiom)[0]))
        return goal

    # Normal forms

    def normal(self, term: Term) -> Term:
        return self._normaliser(term)(term, self._ranges)

    def normal_equation(self, term: Term) -> Theorem:
        """That the term equals its normal form."""
        return self.resolved(self._normaliser(term).theorem(term, self._ranges))

    def normalised(self, theorem: Theorem) -> Theorem:
        """The theorem with its goal in normal form."""
        goal = self.normal(theorem.goal)
        return theorem if goal is theorem.goal else follows(goal, theorem, self.normal_equation(theorem.goal))

    def by_normal_form(self, goal: Term) -> Theorem | None:
        """The goal, if its normal form is true or is that of a fact."""
        normal = self.normal(goal)
        if normal is TRUE:
            return follows(goal, self.normal_equation(goal))
        for fact in self.facts:
            if self.normal(fact) is normal:
                return follows(goal, self.normal_equation(goal), self.normalised(self.proofs[fact]))
        return None

    def resolved(self, theorem: Theorem) -> Theorem:
        """An oracle's theorem, with each hypothesis that is known here replaced by its proof."""
        return cut(theorem, *(self.proofs[each] for each in theorem.hypotheses if each in self.proofs))

    def _keep_normal(self, theorem: Theorem) -> Term:
        normal = self.normalised(theorem)
        self.proofs.setdefault(normal.goal, normal)
        return normal.goal

    def _normaliser(self, term: Term) -> Normaliser:
        # Leaving out what cannot apply lets a term keep its normal form when the context grows.
        names = term.names
        while (
            more := {n for each in self.unfolded if each.name in names for n in each.function.names} - names
        ):
            names |= more
        matrices = tuple(matrix for matrix in self._matrices if matrix.args[-1].names <= names)
        known = Known(matrices, tuple(equation for equation in self.unfolded if equation.name in names))
        if known not in self._normalisers:
            self._normalisers[known] = Normaliser(known)
        return self._normalisers[known]
