"""Writes a statement as a Python program that makes farcheck's claim, and runs the checker on that claim.

The program that is run is the one that is printed for a wrong verdict. SymPy simplifies as it builds, so
every SymPy object in it is built unevaluated.
"""

from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from farcheck import InputError
from farcheck.theorems.language import Checker
from tests.judge.meaning.points import TABLE_SIZE
from tests.judge.meaning.verdicts import evaluated
from tests.judge.trees import FUNCTIONS, RELATIONS, STEPS, WHOLE_NAMES, Tree, number

PREAMBLE = f"""\
import sympy as sp
from farcheck.proof.syntax.text.parser import parse
from farcheck.theorems import facts
from farcheck.theorems.language import *

{", ".join(sorted(WHOLE_NAMES))} = sp.symbols("{" ".join(sorted(WHOLE_NAMES))}", integer=True)
a, b, eta, omega, s, sigma, t, u, v, x, y, z = sp.symbols("a b eta omega s sigma t u v x y z")
raw = {{"evaluate": False}}
"""
_NAMES = {}
exec(PREAMBLE, _NAMES)

_TEXT = {
    **{name: f"{name}({{0}})" for name in FUNCTIONS},
    **{name: f"({{0}} {sign} {{1}})" for name, sign in RELATIONS.items()},
    "cbrt": "root({0}, 3)",
    "pi": "pi",
    "oo": "oo",
    "add": "({0} + {1})",
    "subtract": "({0} - {1})",
    "multiply": "({0} * {1})",
    "divide": "({0} / {1})",
    "negative": "-{0}",
    "power": "({0})^({value})",
    "real_power": "({0})^({1})",
    "max": "max({0}, {1})",
    "min": "min({0}, {1})",
    "if": "({1} if {0} else {2})",
    "and": "And({all})",
    "or": "Or({all})",
    "not": "Not({0})",
    "implies": "Implies({all})",
    "iff": "Equivalent({all})",
    "lim": "lim({1}, {0} -> oo)",
    "lim_at_minus_infinity": "lim({1}, {0} -> -oo)",
    "lim_from_above": "lim({1}, {0} -> {2}+)",
    "lim_from_below": "lim({1}, {0} -> {2}-)",
}
_PYTHON = {
    **{name: f"sp.{name}({{0}}, **raw)" for name in ("exp", "log", "asin", "tanh", "cosh", "sinh")},
    **{name: f"sp.{name}({{0}}, **raw)" for name in ("sin", "cos", "tan", "atan", "erf", "floor", "sign")},
    "ceil": "sp.ceiling({0}, **raw)",
    **{name: f"{name}({{all}})" for name in ("sqrt", "sigmoid", "Phi", "relu", "lim", "component", "entry")},
    **{name: f"{name}(({{0}}, {{1}}), {{2}})" for name in ("least", "expect", "integral")},
    **{
        name: f"sp.{name.title()}({{all}}, **raw)"
        for name in (*RELATIONS, "max", "min", "add", "or", "not", "implies")
    },
    **{name: f"{name}({{all}})" for name in (*STEPS, "Define")},
    "pi": "sp.pi",
    "oo": "sp.oo",
    "abs": "sp.Abs({0}, **raw)",
    "softplus": "sp.log(sp.Add(1, sp.exp({0}, **raw), **raw), **raw)",
    "subtract": "sp.Add({0}, sp.Mul(-1, {1}, **raw), **raw)",
    "negative": "sp.Mul(-1, {0}, **raw)",
    "multiply": "sp.Mul({all}, **raw)",
    "divide": "sp.Mul({0}, sp.Pow({1}, -1, **raw), **raw)",
    "power": "sp.Pow({0}, {value}, **raw)",
    "real_power": "sp.Pow({all}, **raw)",
    "if": "when({all})",
    "and": "All({all})",
    "iff": "Iff({all})",
    "sum": "total(({0}, {1}), {2})",
    "sum_between": "sp.Sum({3}, ({0}, {1}, {2}))",
    "every": "ForAll(({0}, {1}), {2})",
    "some": "Exists(({0}, {1}), {2})",
    "forall": "ForAll({all})",
    "exists": "Exists({all})",
    "eventually": "Eventually({all})",
    "slope": "slope({1}, {0}, {2})",
    "integrable": "Integrable({0})",
    "function": "sp.Lambda({all})",
    "matrix": "sp.MatrixSymbol('{value}', {all})",
    "table": "table(({0}, {1}), ({2}, {3}), {4})",
    "identity": "sp.Identity({0})",
    "plus": "sp.MatAdd({all})",
    "times": "sp.MatMul({all})",
    "scale": "sp.MatMul({all})",
    "transpose": "sp.Transpose({0})",
    "inverse": "sp.Inverse({0})",
    "trace": "sp.Trace({0})",
    "same": "Equal({all})",
    "definite": "Definite({0})",
    "semidefinite": "Semidefinite({0})",
    "Lemma": "Claim('lemma', effort=0, goal={all})",
    "fact": "facts.{value}",
    "keyword": "{value}={0}",
    "list": "[{all}]",
    "pair": "({all})",
    "mapping": "dict([{all}])",
}
_CONTAINERS = {*STEPS, "Define", "Lemma", "keyword", "list", "mapping", "pair"}
"""These hold whole expressions, each of which may come from text or from SymPy."""
_FROM_TERMS = {"add": "add", "mul": "multiply", "div": "divide", "neg": "negative", "rpow": "real_power"}


class CheckerAnswer(NamedTuple):
    """A verdict, or "refused" for bad input, with its point and the answers for the printed steps."""

    verdict: str
    point: dict | None = None
    printed: tuple = ()
    proved_steps: tuple = ()
    """The kinds of step that the proof got through."""
    checker_error: str = ""
    """What the checker said, if it gave up because of an exception of its own."""


def _filled(form, tree, parts):
    return form.format(*parts, all=", ".join(parts), value=tree.value)


def _is_textual(tree):
    return all(
        each.op in {"number", *_TEXT}
        or (each.op == "symbol" and not each.args and each.value not in WHOLE_NAMES)
        for each in tree.walk()
    )


def _text(tree):
    if tree.op == "symbol":
        return tree.value
    if tree.op == "number":
        return str(tree.value) if tree.value >= 0 and tree.value.denominator == 1 else f"({tree.value})"
    return _filled(_TEXT[tree.op], tree, list(map(_text, tree.args)))


def _python(tree, as_text=False):
    """Python for a tree. Where it can, it parses text if that is asked for or SymPy lacks an operator."""
    lacking = any(each.op in _TEXT and each.op not in _PYTHON for each in tree.walk())
    if (as_text or lacking) and tree.op not in {"symbol", "number"} and _is_textual(tree):
        return f"parse({_text(tree)!r})"
    parts = [_python(arg, as_text and tree.op in _CONTAINERS) for arg in tree.args]
    match tree.op:
        case "number":
            return f"sp.Rational({tree.value.numerator}, {tree.value.denominator})"
        case "symbol":
            return f"sp.Function('{tree.value}')({', '.join(parts)})" if parts else tree.value
        case "negative" if tree.args[0].op == "oo":
            return "-sp.oo"
        case "Enclose":
            parts[2:] = [str(end.value) for end in tree.args[2:]]
    return _filled(_PYTHON[tree.op], tree, parts)


def can_be_written(tree):
    """Whether the checker can be given this tree with its meaning intact."""
    for each in tree.walk():
        # Text reads an exponent such as 1 + 1 as a whole number, and SymPy as a real one.
        exponent = each.args[1] if each.op == "real_power" else None
        if exponent and not exponent.free and (exponent.op != "number" or exponent.value.denominator == 1):
            return False
    if tree.op in _CONTAINERS:
        return all(map(can_be_written, tree.args))
    return _is_textual(tree) or all(each.op in {"number", "symbol", *_PYTHON} for each in tree.walk())


def _given(value, place=()):
    """Python for the value that a witness gives to a symbol."""
    if not isinstance(value, dict):
        return _python(value if isinstance(value, Tree) else number(value))
    if place in value:
        return _given(value[place])
    return "[" + ", ".join(_given(value, (*place, index)) for index in range(TABLE_SIZE)) + "]"


def source(conjecture):
    """An expression that makes the claim, once `PREAMBLE` has run."""

    def listed(trees):
        return "[" + ", ".join(_python(each, conjecture.as_text) for each in trees) + "]"

    def witness(place, point):
        values = ", ".join(f"{name!r}: {_given(value)}" for name, value in point.items())
        return f"Witness({{{values}}}, note='{place}', using={listed(conjecture.witnesses_use)})"

    fields = {name: listed(getattr(conjecture, name)) for name in ("define", "assume", "proof", "printed")}
    fields["goal"] = _python(conjecture.goal, conjecture.as_text)
    fields["witnesses"] = "[" + ", ".join(witness(*each) for each in enumerate(conjecture.witnesses)) + "]"
    lines = "".join(f"    {name}={text},\n" for name, text in fields.items() if text != "[]")
    return f"Claim(\n    'generated',\n{lines}    effort=0,\n)"


def reproduction(conjecture):
    """A whole program that prints the checker's verdict."""
    return f"{PREAMBLE}claim = {source(conjecture)}\nprint(Checker().check(claim).verdict)\n"


def ask_checker(conjecture, timeout):
    try:
        result = Checker(timeout).check(eval(source(conjecture), _NAMES))
    except InputError:
        return CheckerAnswer("refused")
    steps = [each for step in (*result.proof, *result.printed) for each in step.walk()]
    errors = [each.method for each in steps if is_checker_error(each)]
    return CheckerAnswer(
        str(result.verdict),
        _point(conjecture, result.point),
        tuple(CheckerAnswer(str(each.verdict), _point(conjecture, each.point)) for each in result.printed),
        tuple(sorted({each.rule for each in steps if each.verdict == "proved"} & STEPS)),
        result.reason if is_checker_error(result) else next(iter(errors), ""),
    )


def is_checker_error(result):
    return result.obstacle is not None and result.obstacle.name == "CHECKER_ERROR"


def _point(conjecture, reported):
    """The judge's form of a point that the checker reports. A name such as `a[0,1]` is one entry of `a`."""
    if reported is None:
        return None
    if reported.witness.note:
        return conjecture.witnesses[int(reported.witness.note)]
    entries = {}
    for key, term in reported.witness.values.items():
        name, _, indices = key.removesuffix("]").partition("[")
        entries[name, tuple(map(Fraction, indices.split(","))) if indices else ()] = _tree(term)
    return evaluated(entries)


def _tree(term):
    """The tree for a number that the checker has written as one of its own terms."""
    parts = tuple(map(_tree, term.args))
    match term.op:
        case "num":
            return number(term.data)
        case "pow":
            return Tree("power", parts, term.data)
        case "root" if term.data in {2, 3}:
            return Tree("sqrt" if term.data == 2 else "cbrt", parts)
        case "root":
            return Tree("real_power", (*parts, number(Fraction(1, term.data))))
        case "ite":
            return Tree("if", parts)
        case "add" | "mul":
            return reduce(lambda left, right: Tree(_FROM_TERMS[term.op], (left, right)), parts)
    return Tree(_FROM_TERMS.get(term.op, term.op), parts)
