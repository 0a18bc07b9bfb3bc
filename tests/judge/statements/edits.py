"""Small random edits, which turn a true statement or a right proof into a near miss."""

from dataclasses import replace

from tests.judge.statements.grammar import GOAL
from tests.judge.trees import BINDERS, RELATIONS, WHOLE_NAMES, number, read

_ALIKE = [
    list(RELATIONS),
    ["add", "subtract", "multiply"],
    ["max", "min"],
    ["and", "or"],
    ["implies", "iff"],
    ["every", "some"],
    ["forall", "exists"],
    ["sum", "least"],
    ["expect", "integral"],
    ["definite", "semidefinite"],
    ["lim", "lim_at_minus_infinity"],
    ["lim_from_above", "lim_from_below"],
    ["exp", "cosh", "sinh", "softplus"],
    ["sigmoid", "Phi", "tanh", "erf", "atan"],
    ["sin", "cos", "tan"],
    ["floor", "ceil", "sign"],
    ["abs", "relu", "sqrt", "log"],
]
_FOR_A_REAL = ["x", "y", "-_1", "_1 + 1", "_1 * y / y", "sqrt(_1)**2", "exp(log(_1))", "abs(_1)"]
_FOR_A_WHOLE = ["_1 + 1", "_1 - 1", "0", "k"]
_KEPT_ARGUMENTS = {
    "matrix": {0, 1},
    "identity": {0},
    "table": {1, 3},
    "component": {0},
    "Define": {0},
    "pair": {0},
    "Enclose": {1, 2, 3},
    "MeanValue": {1},
    "Approach": {1},
    "Near": {0},
    "sum_between": {3},  # SymPy's Sum simplifies its body.
}
"""The arguments that hold a shape or a name, where an edit would only make the statement malformed."""


def edited(rng, tree):
    """The tree with one small change, if it has a place for one."""
    choices = list(_places(tree))
    if not choices:
        return tree
    path, variants = rng.choice(choices)
    return _put(tree, path, rng.choice(variants))


def _variants(tree):
    if tree.op == "number":
        return [number(tree.value + 1), number(tree.value - 1)]
    if tree.op == "symbol" and not tree.args and tree != GOAL:
        forms = _FOR_A_WHOLE if tree.value in WHOLE_NAMES else _FOR_A_REAL
        return [read(form).replaced(read("_1"), tree) for form in forms]
    if tree.op == "power":
        return [replace(tree, value=tree.value + change) for change in (-1, 1)]
    if tree.op in {"not", "inverse", "negative"}:
        return [tree.args[0]]
    if tree.op == "if":
        return [tree.with_args([tree.args[0], tree.args[2], tree.args[1]])]
    return [replace(tree, op=op) for group in _ALIKE if tree.op in group for op in group if op != tree.op]


def _places(tree, path=()):
    """Each place at which the tree can be edited, with what may be put there."""
    if variants := _variants(tree):
        yield path, variants
    kept = {*BINDERS.get(tree.op, ((),))[0], *_KEPT_ARGUMENTS.get(tree.op, ())}
    for place, arg in enumerate(tree.args):
        if place not in kept:
            yield from _places(arg, (*path, place))


def _put(tree, path, new):
    if not path:
        return new
    return tree.with_args(
        _put(arg, path[1:], new) if place == path[0] else arg for place, arg in enumerate(tree.args)
    )
