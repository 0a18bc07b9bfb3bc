"""Small edits, which take a true statement to just either side of the border of truth."""

from tests.judge.structures.shapes import is_formula
from tests.judge.structures.templates import KINDS
from tests.judge.structures.text import BINDERS, NORMS, PROPERTIES, read
from tests.judge.trees import RELATIONS, Tree, number, symbol

_CONFUSED = [
    ["add", "subtract"],
    ["and", "or"],
    ["max", "min"],
    ["sum", "greatest", "least"],
    ["E", "Var"],
    ["inv", "transpose"],
    ["lambda_min", "lambda_max"],
    ["trace", "det", "lambda_max", "norm"],
    ["smooth", "lipschitz", "strongly_convex"],
    ["convex", "increasing", "differentiable"],
    sorted(PROPERTIES),
    list(NORMS),
    list(RELATIONS),
]
_DROPPED = {
    "abs",
    "negative",
    "transpose",
    "inv",
    "sqrt",
    "softmax",
    "not",
    "E",
    "power",
    "divide",
    "add",
    "subtract",
}
_SWAPPED = {"multiply", "subtract", "divide", "le", "lt", "ge", "gt"}
_STRICTNESS = {"le": "lt", "lt": "le", "ge": "gt", "gt": "ge"}
_NUDGES = ["9*ARG/10", "11*ARG/10", "ARG/2", "2*ARG", "-ARG", "ARG + 1/10", "ARG - 1/10"]
_SPARE = {"w", "d", "i", "j", "t", "m", "n"}
"""The names that stand for sizes and bound variables, and so replace no other."""


def edited(rng, tree):
    """The tree with one edit. Its shapes may no longer fit."""
    path, options = rng.choice(list(_places(tree)))
    return _replaced(tree, path, rng.choice(options))


def tightened(rng, tree):
    """The formula with one of its relations made strict, or with a side of one moved a little."""
    if tree.op in {"and", "every"}:
        place = 1 if tree.op == "every" else rng.randrange(len(tree.args))
        return _replaced(tree, (place,), tightened(rng, tree.args[place]))
    if tree.op not in _STRICTNESS:
        return edited(rng, tree)
    nudge = read(rng.choice(["9*ARG/10", "ARG/2", "ARG - 1/10", "ARG"]))
    if nudge == symbol("ARG"):
        return Tree(_STRICTNESS[tree.op], tree.args)
    larger = 1 if tree.op in {"le", "lt"} else 0
    return _replaced(tree, (larger,), nudge.replaced(symbol("ARG"), tree.args[larger]))


def _places(tree, path=()):
    if options := list(_options(tree)):
        yield from [(path, options)] * (3 if is_formula(tree) else 1)
    for place, arg in enumerate(tree.args):
        is_fixed = (
            tree.op == "eye"
            or (place == 0 and tree.op in BINDERS)
            or (place == 1 and tree.op == "diff")
            or (place == 1 and tree.op == "power" and arg.op != "add")
        )
        if not is_fixed:
            yield from _places(arg, (*path, place))


def _options(tree):
    if tree.op == "number":
        yield from (number(each) for each in (tree.value + 1, abs(tree.value - 1), 2 * tree.value))
    if tree.op == "symbol" and tree.value not in _SPARE:
        alike = (name for name, kind in KINDS.items() if kind == KINDS[tree.value])
        yield from (symbol(name) for name in alike if name not in {tree.value, *_SPARE})
    for group in _CONFUSED:
        if tree.op in group:
            yield from (Tree(op, tree.args) for op in group if op != tree.op)
    if tree.op in _DROPPED:
        yield tree.args[0]
    if tree.op in _SWAPPED:
        yield tree.with_args(tree.args[::-1])
    if tree.op in _STRICTNESS:
        yield from [Tree(_STRICTNESS[tree.op], tree.args)] * 4
    if tree.op in RELATIONS:
        left, right = tree.args
        yield from (tree.with_args([left, read(each).replaced(symbol("ARG"), right)]) for each in _NUDGES)
    if tree.op in BINDERS and len(tree.args) == 4:
        for place in (2, 3):
            ends = (Tree(op, (tree.args[place], number(1))) for op in ("add", "subtract"))
            yield from (_replaced(tree, (place,), end) for end in ends)


def _replaced(tree, path, new):
    if not path:
        return new
    args = list(tree.args)
    args[path[0]] = _replaced(args[path[0]], path[1:], new)
    return tree.with_args(args)
