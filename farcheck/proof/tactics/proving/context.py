"""What is known at one place in a proof, and the automatic step from it to a goal."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from farcheck.proof.kernel.logic.statement import Definition, Signature, declare
from farcheck.proof.kernel.logic.terms import (
    SYMBOLS,
    TRUE,
    Term,
    all_of,
    apply,
    fresh,
    function,
    implies,
    lt,
    substitute,
    subterms,
    within,
)
from farcheck.proof.kernel.oracles.series.limit_rules import LIMITS, is_elementary
from farcheck.proof.kernel.oracles.sums.normal_form import Normaliser
from farcheck.proof.syntax.from_sympy import convert
from farcheck.proof.syntax.operators import Expr
from farcheck.proof.tactics.proving.premises import Knowledge, selections
from farcheck.proof.tactics.proving.scalar import entails
from farcheck.support.errors import InputError


@dataclass(frozen=True)
class Justification:
    """How a goal was settled, and the solver's obligations in SMT-LIB."""

    methods: tuple[str, ...] = ()
    scripts: tuple[str, ...] = ()

    def __add__(self, other: Justification) -> Justification:
        return Justification(tuple(dict.fromkeys(self.methods + other.methods)), self.scripts + other.scripts)


class Context:
    """Facts, definitions and fixed variables. A `child` may grow without changing its parent."""

    def __init__(self, effort: int) -> None:
        self.effort = effort
        self.facts: list[Term] = []
        self.definitions: dict[str, Definition] = {}
        self.unfolded: tuple[Definition, ...] = ()
        self.names: Signature = {}
        self.scope: dict[str, Term] = {}
        self._fixed: dict[Term, Term | None] = {}
        self._matrices: tuple[Term, ...] = ()
        # Shared by all contexts of one proof, in which a fixed variable is never made twice.
        self._serial = itertools.count()
        self._ranges: dict[Term, Term] = {}
        self._normalisers: dict[object, Normaliser] = {}

    def child(self) -> Context:
        child = copy.copy(self)
        child.facts, child.definitions = list(self.facts), dict(self.definitions)
        child.names, child.scope, child._fixed = dict(self.names), dict(self.scope), dict(self._fixed)
        return child

    def read(self, expr: Expr) -> Term:
        """A displayed term, its names standing for the variables now in scope."""
        term = self.in_scope(convert(expr))
        declare(self.names, term)
        return term

    def in_scope(self, term: Term) -> Term:
        """The term with each fixed variable in place of its name, which must be of the same kind."""
        for node in subterms(term):
            variable = self.scope.get(node.data) if node.op in SYMBOLS else None
            if variable is not None and (variable.op != node.op or node.args):
                raise InputError(f"the name {node.data} is used for two different things")
        return substitute(term, self.scope)

    def define(self, definition: Definition) -> None:
        if definition.name in self.names or definition.name in self.scope:
            raise InputError(f"{definition.name} is already in use, so it cannot be defined")
        declare(self.names, definition.shown)
        self.definitions[definition.name] = definition
        if not definition.parameters and not definition.function.names:
            self.unfolded += (definition,)

    def assume(self, fact: Term) -> None:
        declare(self.names, fact)
        for part in fact.args if fact.op == "and" else [fact]:
            self.facts.append(part)
            if part.op in {"definite", "semidefinite"}:
                self._matrices += (self.normal(part),)

    def fix(self, name: str, kind: str, size: Term | None = None) -> Term:
        """A new variable, which `name` means from here on; given a size, an index below it."""
        variable = self.scope[name] = Term(kind, data=f"{name}#v{next(self._serial)}")
        self._fixed[variable] = size
        if size is not None:
            self._ranges[variable] = self.normal(size)
            self.assume(within(variable, size))
        return variable

    def normal(self, term: Term) -> Term:
        # Leaving out what cannot apply lets a term keep its normal form when the context grows.
        names = term.names
        while more := {n for d in self.unfolded if d.name in names for n in d.function.names} - names:
            names |= more
        matrices = tuple(matrix for matrix in self._matrices if matrix.args[1].names <= names)
        key = matrices, tuple(definition for definition in self.unfolded if definition.name in names)
        if key not in self._normalisers:
            self._normalisers[key] = Normaliser(self._ranges, *key)
        return self._normalisers[key](term)

    def introduce(self, goal: Term) -> Term:
        """Fix the goal's variables and assume its premises. What is returned then implies the goal."""
        while (rest := self._open(goal)) is not goal:
            goal = rest
        return goal

    def _open(self, goal: Term) -> Term:
        match goal.op, goal.args:
            case "forall_index", (size, body):
                return apply(body, self.fix(body.data, "integer", size))
            case "forall_real", (body,):
                return apply(body, self.fix(body.data, "real"))
            case "implies", (premise, conclusion):
                self.assume(premise)
                return conclusion
            case "eventually", (body,):
                far = self.fix(body.data, "real")
                self.assume(all_of([lt(0, far), *(_far_out(fact, far) for fact in self.facts)]))
                return apply(body, far)
        return goal

    def settle(
        self, goal: Term, cited: Sequence[Term] = (), local: Sequence[Term] = ()
    ) -> Justification | None:
        """Prove `goal` by solver, trying `cited` and then `local` facts first. All are among `facts`."""
        if goal is TRUE or goal in self.facts:
            return Justification()
        if goal.op == "and":
            evidence = Justification()
            for part in goal.args:
                if (found := self.settle(part, cited, local)) is None:
                    return None
                evidence += found
            return evidence
        if not _is_scalar(goal) and self.normal(goal) in (TRUE, *map(self.normal, self.facts)):
            return Justification(("normal form",))
        if goal.op == "eventually" and is_elementary(apply(goal.args[0], far := fresh("delta")), far):
            found = self._solve(goal, cited, local, 0)
            if found is not None:
                return found
        inner = self.child()
        rest = inner._open(goal)
        if rest is not goal:
            return inner.settle(rest, cited, [*local, *inner.facts[len(self.facts) :]])
        return self._solve(goal, cited, local, self.effort)

    def _solve(
        self, goal: Term, cited: Sequence[Term], local: Sequence[Term], effort: int
    ) -> Justification | None:
        # Expanding a scalar statement would only hide its form from the solver's rules.
        plain = not self.definitions and not self.unfolded and all(map(_is_scalar, [goal, *self.facts]))
        normal = (lambda term: term) if plain else self.normal
        known = Knowledge(self.facts, self.definitions, self._fixed, normal, self._holds)
        goal = normal(goal)
        tried = []
        for facts in selections(goal, cited, local, known):
            tried.append(facts)
            if (answer := entails(facts, goal, 0)).proved:
                return Justification((answer.method,), answer.scripts)
        retries = [(facts, 1) for facts in tried if effort >= 1]
        if effort >= 2:
            retries.append((tried[-1], 2))
        for facts, level in retries:
            if (answer := entails(facts, goal, level)).proved:
                return Justification((answer.method,), answer.scripts)
        return None

    def _holds(self, formula: Term) -> bool:
        """Try to prove the formula at the lowest effort.

        Facts that contain limits are left out: the code for limits calls this, and would recurse.
        """
        inner = self.child()
        inner.facts = [fact for fact in self.facts if not any(node.op in LIMITS for node in subterms(fact))]
        return inner._solve(formula, (), (), 0) is not None


def _is_scalar(term: Term) -> bool:
    return not any(node.op == "lambda" or (node.op in SYMBOLS and node.args) for node in subterms(term))


def _far_out(fact: Term, far: Term) -> Term:
    """Instantiate each "for all large x" in `fact` at `far`.

    This is sound because finitely many thresholds have a maximum.
    """
    match fact.op, fact.args:
        case "eventually", (body,):
            return apply(body, far)
        case "and", parts:
            return all_of(_far_out(part, far) for part in parts)
        case "implies", (premise, conclusion):
            return implies(premise, _far_out(conclusion, far))
        case "forall_index", (size, body):
            each = function(body.data, "integer", lambda index: _far_out(apply(body, index), far))
            return TRUE if each.args[0] is TRUE else Term("forall_index", size, each)
    return TRUE
