"""Small changes to a term, like those that a slip of the pen would make."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from farcheck.proof.kernel.logic.sorts import SortError
from farcheck.proof.kernel.logic.terms import SYMBOLS, Term, lift, subterms

_RELATIONS = {
    "le": ("lt", "ge"),
    "lt": ("le", "gt"),
    "ge": ("gt", "le"),
    "gt": ("ge", "lt"),
    "eq": ("lt", "gt", "le"),
    "ne": ("eq",),
    "matrix_semidefinite": ("matrix_definite",),
    "matrix_definite": ("matrix_semidefinite",),
    "implies": ("iff",),
    "iff": ("and",),
    "and": ("or",),
    "or": ("and",),
    "exists_index": ("forall_index",),
    "exists": ("forall",),
    "eventually": ("forall",),
}
_COMPARISONS = frozenset({"le", "lt", "ge", "gt", "eq"})
_ARITHMETIC = frozenset({"add", "mul", "div", "max", "min"})
_DROPPABLE = frozenset({"neg", "abs", "root", "relu", "matrix_inverse"})
_NEAR_ONE = (Fraction(99, 100), Fraction(101, 100), Fraction(1, 2), Fraction(2))


@dataclass(frozen=True)
class Edit:
    """The replacement of one subterm by another."""

    kind: str
    """`constant`, `relation` or `operator`."""
    old: Term
    new: Term

    def __call__(self, term: Term) -> Term:
        """The term with every occurrence of `old` replaced."""
        done = {self.old: self.new}
        for node in subterms(term):
            if node not in done:
                done[node] = node.with_args(done[arg] for arg in node.args)
        return done[term]


def edits(term: Term) -> Iterator[Edit]:
    """Every change of one constant, relation or operator that leaves a well-sorted term."""
    for node in subterms(term):
        relations = (Term(op, *node.args) for op in _RELATIONS.get(node.op, ()))
        changes = {"constant": _constants(node), "relation": relations, "operator": _operators(node)}
        for kind, replacements in changes.items() if node.op not in SYMBOLS else ():
            with suppress(SortError):
                yield from filter(partial(_applies, term), (Edit(kind, node, new) for new in replacements))


def _applies(term: Term, edit: Edit) -> bool:
    try:
        edit(term)
    except SortError:
        return False
    return True


def _replace_argument(node: Term, position: int, *args: Term) -> Term:
    """Put `args` in the place of one argument. With no `args`, that argument is dropped."""
    return node.with_args([*node.args[:position], *args, *node.args[position + 1 :]])


def _constants(node: Term) -> Iterator[Term]:
    """The node with a number changed, or with the right side of its relation scaled or shifted."""
    if node.op == "pow":
        yield Term("pow", *node.args, data=node.data + 1)
    if node.op == "matrix_eq":
        yield _replace_argument(node, 1, Term("scale", lift(2), node.args[1]))
    for position, arg in enumerate(node.args if node.op in _COMPARISONS | _ARITHMETIC else ()):
        if arg.op == "num":
            values = [arg.data + 1, arg.data - 1, *(arg.data * factor for factor in _NEAR_ONE if arg.data)]
            yield from (_replace_argument(node, position, lift(value)) for value in values)
        elif node.op in _COMPARISONS and position == 1 and arg.op != "infinity":
            yield from (_replace_argument(node, position, lift(factor) * arg) for factor in _NEAR_ONE)
            yield _replace_argument(node, position, arg + 1)


def _operators(node: Term) -> Iterator[Term]:
    """The node with its operator dropped or exchanged, or with one operand left out."""
    if node.op in _DROPPABLE:
        yield node.args[0]
    elif node.op in {"max", "min"}:
        yield Term("min" if node.op == "max" else "max", *node.args)
    elif node.op == "div":
        yield Term("mul", *node.args)
    elif node.op in {"add", "mul", "matrix_add"}:
        yield from (_replace_argument(node, position) for position in range(len(node.args)))
