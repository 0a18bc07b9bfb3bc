"""What each name is declared to be, and the shape of each tree. A vector is a matrix with one column."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from tests.judge.structures.text import BINDERS, CHANCE, CLASSES, NORMS, PROPERTIES
from tests.judge.trees import RELATIONS, Tree, number, symbol

COLUMN = "1"


class Kind(NamedTuple):
    """A declaration, such as `matrix(m, n)`."""

    word: str
    sizes: tuple[str, ...] = ()

    @property
    def shape(self):
        return (*self.sizes, COLUMN)[:2] if self.word in {"vector", "matrix"} else None


REAL, INTEGER = Kind("real"), Kind("integer")


class Mismatch(Exception):
    """The tree has no meaning, because its shapes do not fit together."""


class Manner(Enum):
    """How a statement is put to the checker. Its search for a counterexample hides two kinds of fault."""

    AS_A_USER = auto()
    PROOF_ONLY = auto()
    """Without that search, which refutes a false statement before a wrong proof has its chance."""
    AT_OUR_POINTS = auto()
    """With drawn points in its place. The search would propose none at which the statement is true."""


@dataclass(frozen=True)
class Problem:
    """A statement as typed trees, and as the text that the checker gets."""

    goal: Tree
    assume: tuple[Tree, ...]
    kinds: dict
    """The kind of each free name. The sizes are not among them."""
    fixed: dict
    """The sizes for which the text has a number."""
    claim_text: str = ""
    assume_texts: tuple[str, ...] = ()
    manner: Manner = Manner.AS_A_USER

    @cached_property
    def sizes(self):
        return sorted({size for kind in self.kinds.values() for size in kind.sizes})

    def walk(self):
        return (part for formula in (*self.assume, self.goal) for part in formula.walk())


def free_names(tree):
    if tree.op == "symbol":
        return {tree.value}
    names = {name for arg in tree.args for name in free_names(arg)}
    return names - {tree.args[0].value} if tree.op in BINDERS else names


def is_random(tree, kinds):
    """Whether the tree depends on the outcome."""
    if tree.op == "symbol":
        return kinds.get(tree.value, REAL).word == "random"
    return tree.op not in CHANCE and any(is_random(arg, kinds) for arg in tree.args)


def typed(tree, kinds):
    """The tree with all that the shapes settle. Raises `Mismatch`.

    A range that was left out is filled in, and its binder has the value "implicit". A row times a column is
    `inner`. An exponent that is not whole by its form makes a `real_power`. A number's `^T` is a power.
    """
    tree = tree.with_args(typed(arg, kinds) for arg in tree.args)
    shapes = [shape(arg, kinds) for arg in tree.args]
    match tree.op, tree.args:
        case "transpose", (base,) if shapes == [None]:
            return typed(Tree("power", (base, symbol("T"))), kinds)
        case "power", (_, exponent) if not _is_whole(exponent, kinds):
            tree = Tree("real_power", tree.args)
        case "multiply", _ if all(shapes) and shapes[0][0] == shapes[1][1] == COLUMN:
            tree = Tree("inner", tree.args)
        case op, (index, body) if op in BINDERS:
            sizes = set(_sizes_indexed(body, index, kinds))
            if len(sizes) == 1:
                last = Tree("subtract", (symbol(*sizes), number(1)))
                tree = Tree(op, (index, body, number(0), last), "implicit")
            elif sizes or op != "every" or kinds.get(index.value) == INTEGER:
                raise Mismatch
    shape(tree, kinds)
    return tree


def _is_whole(tree, kinds):
    if tree.op == "symbol":
        return kinds.get(tree.value) == INTEGER
    keeps_whole = tree.op in {"number", "add", "subtract", "multiply", "negative", "abs", "max", "min"}
    return keeps_whole and all(_is_whole(arg, kinds) for arg in tree.args)


def _sizes_indexed(tree, index, kinds):
    if tree.op == "entry":
        sizes = shape(tree.args[0], kinds)
        yield from (size for place, size in zip(tree.args[1:], sizes, strict=False) if place == index)
    if tree.op not in BINDERS or tree.args[0] != index:
        for arg in tree.args:
            yield from _sizes_indexed(arg, index, kinds)


def shape(tree, kinds):
    """The names of the numbers of rows and columns, or None for a number, a formula or a function."""
    shapes = [shape(arg, kinds) for arg in tree.args]
    match tree.op, shapes:
        case "symbol", _:
            return kinds.get(tree.value, REAL).shape
        case "eye", _:
            return (tree.args[0].value,) * 2
        case "grad" | "apply", [_, given]:
            sizes = kinds[tree.args[0].value].sizes
            if given == ((*sizes, COLUMN) if sizes else None):
                return given if tree.op == "grad" else None
        case "diff", [None, by]:
            return by
        case "add" | "subtract", [left, right] if left == right:
            return left
        case "eq" | "ne", [left, right] if left == right or tree.args[1] == number(0):
            return None
        case ("multiply", [None, result] | [result, None]) | ("divide", [result, None]):
            return result
        case "negative", [result]:
            return result
        case "multiply" | "inner", [(rows, left), (right, columns)] if left == right:
            return None if rows == columns == COLUMN else (rows, columns)
        case "transpose", [(rows, columns)]:
            return columns, rows
        case ("inv", [(rows, columns)]) | ("power", [(rows, columns), None]) if rows == columns:
            return rows, columns
        case "softmax", [(_, "1") as result]:
            return result
        case "dot", [(_, "1") as left, right] if left == right:
            return None
        case "entry", [(_, _), None, None] | [(_, "1"), None]:
            return None
        case ("norm" | "norm_fro", [(_, _)]) | ("norm_1" | "norm_oo" | "logsumexp", [(_, "1")]):
            return None
        case op, [(rows, columns)] if op in _OF_A_SQUARE and rows == columns:
            return None
        case op, _ if op not in _OF_MATRICES and not any(shapes[op == "every" :]):
            return None
    raise Mismatch


def is_formula(tree):
    return tree.op in {"and", "or", "not", "every", *RELATIONS, *CLASSES, *PROPERTIES}


_OF_A_SQUARE = {"trace", "det", "lambda_min", "lambda_max", *PROPERTIES}
_OF_MATRICES = {"inv", "transpose", "softmax", "logsumexp", "dot", "entry", *NORMS, *_OF_A_SQUARE}
