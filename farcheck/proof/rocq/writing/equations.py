"""Proofs that two numbers, or two formulas, are equal: by parts, under binders, and as polynomials."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from farcheck.proof.kernel.logic.binders import apply, bind, fresh, function, replace
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import CONNECTIVES, RELATIONS, Term, eq, subterms, within
from farcheck.proof.kernel.oracles.field import Field
from farcheck.proof.kernel.oracles.sums.ordering import arrange
from farcheck.proof.rocq.writing.notation import WORDS, NoTranslation, call, sort_name
from farcheck.proof.rocq.writing.source import RocqSource

_SWAPS = {"eq": "eq_swap", "max": "Rmax_comm", "min": "Rmin_comm"}
OVER_A_RANGE = {
    "sum": "sum_ext",
    "minimum": "minimum_ext",
    "forall_index": "each_ext",
    "exists_index": "some_ext",
    "point_of": "point_of_ext",
}
_OVER_A_SQUARE = {"definite", "semidefinite", "inverse", "determinant", "eigenvalue"}


class Equality(NamedTuple):
    left: Term
    right: Term
    proof: str | None = None
    """None if Rocq sees that the sides are the same, once it has unfolded their definitions."""


Change = Callable[[Term], Equality]
Opener = Callable[[Term, Term | None], Term]
"""Gives a new symbol for the variable of a λ, which is told the size of its range if it has one."""


def is_polynomial(term: Term) -> bool:
    """Whether Rocq's `ring` and `lra` understand the operator at the top."""
    if term.op == "div":
        return term.args[1].op == "num" and bool(term.args[1].data)
    return term.op in {"num", "add", "mul", "neg", "pow"}


def atoms_of(terms: Iterable[Term], hidden: Collection[Term] = ()) -> list[Term]:
    """The outermost numbers in these terms or formulas that are `hidden` or no polynomials."""
    found: dict[Term, bool] = {}

    def visit(term: Term) -> None:
        if term not in found:
            is_open = is_polynomial(term) or term.op in RELATIONS or term.op in CONNECTIVES
            found[term] = term in hidden or not is_open
            for arg in () if found[term] else term.args:
                visit(arg)

    for term in terms:
        visit(term)
    return [term for term, is_atom in found.items() if is_atom and term.sort is not Sort.FORMULA]


@lru_cache(maxsize=1 << 16)
def nameless(term: Term) -> Term:
    """The term without the names of its bound variables, which Rocq ignores."""
    if term.op == "lambda":
        return Term("lambda", nameless(term.args[0]), data="", variable=term.variable)
    return term.with_args(map(nameless, term.args))


def over_index(body: Callable[[Term], Term]) -> Term:
    return function("i", Sort.INTEGER, body)


def _any_symbol(function: Term, size: Term | None) -> Term:
    return fresh(function.data, function.variable)


class Equations:
    """Builds equalities in one file."""

    def __init__(self, source: RocqSource) -> None:
        self.source = source
        self._reordered: dict[tuple[Term, Term], Equality] = {}

    def _look_alike(self, left: Term, right: Term) -> bool:
        return left is right or self.source.term(left) == self.source.term(right)

    def proof(self, equality: Equality) -> str:
        return equality.proof or self.source.use("eq_refl", equality.left)

    def stated(self, left: Term, right: Term, proof: str) -> Equality:
        statement = f"{self.source.term(left)} = {self.source.term(right)}"
        return Equality(left, right, self.source.seal(statement, proof))

    def by(self, left: Term, right: Term, lemma: str, *arguments: Term | str) -> Equality:
        return self.stated(left, right, self.source.use(lemma, *arguments))

    def flipped(self, equality: Equality) -> Equality:
        left, right, proof = equality
        return Equality(right, left) if proof is None else self.by(right, left, "eq_sym", proof)

    def chain(self, *links: Equality) -> Equality:
        left, right = links[0].left, links[-1].right
        proofs = [link.proof for link in links if link.proof is not None]
        if not proofs or self._look_alike(left, right):
            return Equality(left, right)
        proof = proofs.pop()
        for earlier in reversed(proofs):
            proof = call("eq_trans", earlier, proof)
        return self.stated(left, right, proof)

    def then(self, first: Equality, *changes: Change) -> Equality:
        """Apply each change to the right side so far."""
        links = [first]
        for change in changes:
            links.append(change(links[-1].right))
        return self.chain(*links)

    def transported(self, equality: Equality, proof: str) -> str:
        """From a proof of the left formula, one of the right."""
        if equality.proof is None:
            return proof
        return self.source.seal(equality.right, call("transport", equality.proof, proof))

    def inside(self, term: Term, parts: Iterable[Equality]) -> Equality:
        """Replace some parts of a term, outside binders."""
        changes = {part.left: part for part in parts}
        result = replace(term, {left: part.right for left, part in changes.items()})
        if not any(part.proof for part in changes.values()):
            return Equality(term, result)
        # A part without a proof is a hole too, as it may hold another part that must stay as it is.
        holes = {
            left: self.source.new_name() if part.proof else self.source.term(left)
            for left, part in changes.items()
        }
        proved = [part for part in changes.values() if part.proof]
        binders = " ".join(f"({holes[part.left]} : {_type(part.left)})" for part in proved)
        proof = f"(eq_refl (fun {binders} => {self.source.with_holes(term, holes)}))"
        for part in proved:
            proof = call("congr", proof, self.proof(part))
        return self.stated(term, result, proof)

    def by_parts(self, term: Term, change: Change, opener: Opener = _any_symbol) -> Equality:
        """Change each argument, or its body if it is a λ. An index is known to lie in its range there."""
        if not any(arg.op == "lambda" for arg in term.args):
            return self.inside(term, map(change, term.args))
        plain = self.inside(term, (change(arg) for arg in term.args if arg.op != "lambda"))
        return self.chain(plain, self.under(plain.right, lambda body, _: change(body), opener))

    def under(
        self, binder: Term, change: Callable[[Term, list[Term]], Equality], opener: Opener = _any_symbol
    ) -> Equality:
        """Change the body of a binder. `change` is also told the symbols that stand for its variables."""
        (function,) = (arg for arg in binder.args if arg.op == "lambda")
        size = binder.args[0] if binder.op in OVER_A_RANGE or binder.op in _OVER_A_SQUARE else None
        variables, body = [], function
        while body.op == "lambda":
            variables.append(opener(body, size))
            body = apply(body, variables[-1])
        inner = change(body, variables)
        changed, hints = inner.right, [function.data, function.args[0].data]
        for variable, hint in reversed(list(zip(variables, hints, strict=False))):
            changed = bind(variable, changed, hint)
        result = binder.with_args(changed if arg is function else arg for arg in binder.args)
        if inner.proof is None:
            return Equality(binder, result)
        source, proof = self.source, inner.proof
        if size is not None:
            for variable in reversed(variables):
                proof = source.for_all(variable, proof, within(variable, size))
            lemma = OVER_A_RANGE.get(binder.op, f"{WORDS[binder.op]}_ext")
            return self.by(binder, result, lemma, size, function, changed, *binder.args[2:], proof)
        (variable,) = variables
        if binder.op in {"forall", "exists"}:
            lemma = f"{binder.op}_whole_ext" if variable.sort is Sort.INTEGER else f"{binder.op}_ext"
            return self.by(binder, result, lemma, function, changed, source.for_all(variable, proof))
        same = source.use("pointwise", function, changed, source.for_all_reals(variable, proof))
        hole = source.new_name()
        around = f"(fun {hole} => {source.with_holes(binder, {function: hole})})"
        return self.by(binder, result, "f_equal", around, same)

    def by_ring(self, left: Term, right: Term) -> Equality:
        """That two terms are the same polynomial, in atoms that may differ by the order of their parts."""
        if self._look_alike(left, right):
            return Equality(left, right)
        chosen = {arrange(atom): atom for atom in atoms_of([left, right])}
        first, last = (
            self.inside(side, (self.reordered(atom, chosen[arrange(atom)]) for atom in atoms_of([side])))
            for side in (left, right)
        )
        middle = Equality(first.right, last.right)
        if not self._look_alike(first.right, last.right):
            formula, atoms = eq(first.right, last.right), list(chosen.values())
            if not Field(atoms).quotient(first.right - last.right)[0].is_zero():
                raise NoTranslation("the two sides are different polynomials")
            outline = replace(formula, dict.fromkeys(atoms, Term("pi")))
            fractions = any(
                n.op == "div" or (n.op == "num" and n.sort is Sort.REAL) for n in subterms(outline)
            )
            middle = middle._replace(
                proof=self.source.by_tactic(formula, atoms, "lra" if fractions else "ring")
            )
        return self.chain(first, middle, self.flipped(last))

    def reordered(self, left: Term, right: Term) -> Equality:
        """That two terms are equal, which differ only in the order of the parts of commutative operators."""
        if self._look_alike(left, right):
            return Equality(left, right)
        if (left, right) not in self._reordered:
            self._reordered[left, right] = self._reorder(left, right)
        return self._reordered[left, right]

    def _reorder(self, left: Term, right: Term) -> Equality:
        if is_polynomial(left) or is_polynomial(right):
            return self.by_ring(left, right)
        if (left.op, left.data, len(left.args)) != (right.op, right.data, len(right.args)):
            raise NoTranslation("two terms differ by more than their order")
        if left.op in _SWAPS and arrange(left.args[0]) is not arrange(right.args[0]):
            swapped = left.with_args(left.args[::-1])
            if arrange(swapped.args[0]) is arrange(right.args[0]):
                return self.chain(
                    self.by(left, swapped, _SWAPS[left.op], *left.args), self.reordered(swapped, right)
                )
        pairs = list(zip(left.args, right.args, strict=True))
        plain = self.by_position(
            left, {n: self.reordered(*pair) for n, pair in enumerate(pairs) if pair[0].op != "lambda"}
        )
        if (other := next((each for each in right.args if each.op == "lambda"), None)) is None:
            return plain._replace(right=right)
        inner = self.under(plain.right, lambda body, at: self.reordered(body, apply(other, *at)))
        return self.chain(plain, inner)._replace(right=right)

    def by_position(self, term: Term, parts: Mapping[int, Equality]) -> Equality:
        """Replace the arguments at these places. Equal arguments may get different replacements."""
        result = term.with_args(parts[n].right if n in parts else arg for n, arg in enumerate(term.args))
        if replace(term, {part.left: part.right for part in parts.values()}) is result:
            return self.inside(term, parts.values())._replace(right=result)
        marks = {n: _marker(part.left) for n, part in parts.items()}
        outline = term.with_args(marks.get(n, arg) for n, arg in enumerate(term.args))
        holes = {mark: self.source.new_name() for mark in marks.values()}
        binders = " ".join(f"({name} : {_type(mark)})" for mark, name in holes.items())
        proof = f"(eq_refl (fun {binders} => {self.source.with_holes(outline, holes)}))"
        for part in parts.values():
            proof = call("congr", proof, self.proof(part))
        return self.stated(term, result, proof)


def _marker(term: Term) -> Term:
    """A term of the same sort that occurs nowhere else."""
    return eq(fresh("x"), 0) if term.sort is Sort.FORMULA else fresh("x", term.sort)


def _type(term: Term) -> str:
    return "Prop" if term.sort is Sort.FORMULA else sort_name(term.sort)
