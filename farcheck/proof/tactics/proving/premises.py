"""Pick the facts and instances that the solver sees for one goal, from few to all.

A quantified formula is an opaque atom to the solver. It gets a meaning only through the instances made here.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from farcheck.proof.kernel.logic.budget import seconds_left
from farcheck.proof.kernel.logic.statement import Definition
from farcheck.proof.kernel.logic.terms import (
    SYMBOLS,
    TRUE,
    Term,
    all_of,
    any_of,
    apply,
    bind,
    eq,
    fresh,
    function,
    implies,
    is_integer,
    le,
    negate,
    subterms,
    variable_kind,
    within,
)
from farcheck.proof.kernel.oracles.series.limit_rules import LIMITS, limit_facts
from farcheck.proof.kernel.oracles.sums.ordering import digest

MAX_ROUNDS = 12
MAX_INSTANCES = 600
_UNIVERSAL = {"forall_index", "forall_real"}
_APPLIED = {"inverse", "component", *SYMBOLS}


@lru_cache(maxsize=1 << 16)
def atoms(term: Term) -> tuple[Term, ...]:
    """The parts that the solver treats as unknowns."""
    if any(arg.op == "lambda" for arg in term.args) or term.op in {"integrable", "component"}:
        return (term,)
    inner = tuple(dict.fromkeys(atom for arg in term.args for atom in atoms(arg)))
    return (term, *inner) if term.op in SYMBOLS else inner


@lru_cache(maxsize=1 << 14)
def _arguments(term: Term) -> tuple[tuple[object, Term], ...]:
    """Each argument of each family in the term, with the place where it stands."""
    uses = (node for node in subterms(term) if node.op in _APPLIED)
    return tuple(
        ((node.data, place), arg) for node in uses for place, arg in enumerate(node.args) if not arg.reach
    )


@dataclass(frozen=True)
class Knowledge:
    facts: Sequence[Term]
    definitions: Mapping[str, Definition]
    fixed: Mapping[Term, Term | None]
    """The variables in scope; an index comes with the size that it is known to lie below."""
    normal: Callable[[Term], Term]
    holds: Callable[[Term], bool]


def selections(
    goal: Term, cited: Sequence[Term], local: Sequence[Term], known: Knowledge
) -> Iterator[list[Term]]:
    """Growing lists of true formulas that may entail `goal`."""
    pool = _Pool(goal, known)
    stages: list[Callable[[], Iterable[Term]]] = [lambda: cited, lambda: local, pool.unfolded, pool.unfolded]
    stages += [pool.touching, pool.unfolded, lambda: [*known.facts, *pool.touching()]]
    size = -1
    for stage in stages:
        for fact in list(stage()):
            pool.add(known.normal(fact), wanted=True)
        pool.saturate()
        if len(pool.chosen) > size:
            size = len(pool.chosen)
            yield list(pool.chosen)


class _Pool:
    def __init__(self, goal: Term, known: Knowledge) -> None:
        self.chosen: dict[Term, None] = {}
        self._goal, self._known = goal, known
        self._waiting: dict[Term, None] = {}
        self._universal: dict[tuple[Term, Term], bool] = {}
        self._atoms = dict.fromkeys(atoms(goal))
        self._explained: set[Term] = set()
        self._made: set[tuple[Term, Term, Term, bool]] = set()
        self._indices = {index: known.normal(size) for index, size in known.fixed.items() if size is not None}
        self._witnesses: dict[Term, Term | None] = {}
        for fact in known.facts:
            self.add(known.normal(fact), wanted=False)

    def add(self, fact: Term, wanted: bool, guard: Term = TRUE) -> None:
        """Take in the true formula `guard → fact`."""
        if fact.op == "and":
            for part in fact.args:
                self.add(part, wanted, guard)
        elif fact.op == "implies":
            self.add(fact.args[1], wanted, all_of([guard, fact.args[0]]))
        elif fact.op in _UNIVERSAL:
            self._universal[guard, fact] = wanted or self._universal.get((guard, fact), False)
            self._waiting[implies(guard, fact)] = None
        elif wanted:
            self._choose(implies(guard, fact))
        else:
            self._waiting[implies(guard, fact)] = None

    def unfolded(self) -> Iterator[Term]:
        return (eq(atom, self._value(atom)) for atom in self._atoms if self._value(atom) is not atom)

    def _value(self, term: Term) -> Term:
        """The body of a defined symbol; any other term is its own value."""
        definition = self._known.definitions.get(term.data) if term.op in SYMBOLS else None
        if definition is None or not definition.accepts(term):
            return term
        return apply(definition.function, *term.args)

    def touching(self) -> Iterator[Term]:
        for fact in self._waiting:
            if any(atom in self._atoms and atom.op != "integer" for atom in atoms(fact)):
                yield fact

    def saturate(self) -> None:
        for _ in range(MAX_ROUNDS):
            before = len(self.chosen), len(self._made)
            while pending := [atom for atom in self._atoms if atom not in self._explained]:
                self._explained.update(pending)
                for fact in [fact for atom in pending for fact in self._explain(atom)]:
                    self.add(self._known.normal(fact), wanted=True)
            self._instantiate()
            for fact in list(self._waiting):
                new = [atom for atom in atoms(fact) if atom not in self._atoms]
                if not new or (len(new) < len(atoms(fact)) and all(atom.op == "integer" for atom in new)):
                    self._choose(fact)
            if before == (len(self.chosen), len(self._made)):
                return

    def _choose(self, fact: Term) -> None:
        self.chosen[fact] = None
        self._atoms.update(dict.fromkeys(atoms(fact)))

    def _explain(self, atom: Term) -> Iterator[Term]:
        """True formulas that say what an atom means."""
        seconds_left()
        if atom.op in LIMITS:
            self._explained.update([] if atom.op == "eventually" else (Term(op, *atom.args) for op in LIMITS))
            yield from limit_facts(atom, self._known.holds)
        elif atom.op in {"definite", "semidefinite"}:
            size, cells = atom.args
            if atom.op == "semidefinite":
                yield implies(Term("definite", size, cells), atom)
            row, column = fresh("i", "integer"), fresh("j", "integer")
            cell = apply(cells, row, column)
            if self._value(cell) is not cell and cell.data not in self._value(cell).names:
                yield Term("iff", atom, atom.with_args([size, bind(row, bind(column, self._value(cell)))]))
        elif atom.op == "minimum":
            size, body = atom.args
            yield Term("forall_index", size, function("i", "integer", lambda i: le(atom, apply(body, i))))
            missed = function("i", "integer", lambda i: negate(eq(atom, apply(body, i))))
            yield implies(le(1, size), negate(Term("forall_index", size, missed)))
        elif atom.op in _UNIVERSAL:
            # Named after the formula, so that it is that formula's counterexample if it has one.
            witness = Term(variable_kind(atom), data=f"w#{digest(atom)}")
            bound = self._witnesses[witness] = atom.args[0] if atom.op == "forall_index" else None
            inside = TRUE if bound is None else within(witness, bound)
            yield implies(atom, atom)
            yield any_of([atom, all_of([inside, negate(apply(atom.args[-1], witness))])])

    def _instantiate(self) -> None:
        arguments = dict.fromkeys(pair for term in [self._goal, *self.chosen] for pair in _arguments(term))
        variables = {**self._known.fixed, **self._indices, **self._witnesses}
        for (guard, formula), wanted in list(self._universal.items()):
            size = formula.args[0] if formula.op == "forall_index" else None
            places = _places(formula)
            values = [arg for place, arg in arguments if place in places]
            values += [variable for variable, bound in variables.items() if bound is size]
            if size is None and not places:
                values += [atom for atom in atoms(self._goal) if atom.op == "real" and not atom.args]
            for value in values:
                key = guard, formula, value, wanted
                if (
                    key in self._made
                    or len(self._made) > MAX_INSTANCES
                    or not (size is None or is_integer(value))
                ):
                    continue
                self._made.add(key)
                inside = TRUE if size is None or self._indices.get(value) is size else within(value, size)
                self.add(self._known.normal(implies(inside, apply(formula.args[-1], value))), wanted, guard)


@lru_cache(maxsize=1 << 14)
def _places(formula: Term) -> frozenset[object]:
    variable = fresh("x", variable_kind(formula))
    return frozenset(place for place, arg in _arguments(apply(formula.args[-1], variable)) if arg is variable)
