"""Fills the placeholders of a template with random trees.

A placeholder is a word of `GRAMMAR`, perhaps with a digit. Within one template, the same placeholder gets the
same tree each time. Its arguments go where that tree has `_1` and `_2`.
"""

from typing import NamedTuple

from tests.judge.trees import Tree, read

GRAMMAR = {
    # Numbers and conditions in x and y
    "Const": "0; 1; 1; 2; 2; 3; -1; -2; 0.5",
    "Positive": "1; 2; 3; 4; 0.5; 1.5",
    "Whole": "0; 1; 1; 2; 2; 3; -1",
    "Var": "x; x; x; y",
    "Atom": "x; x; x; y; y; Const",
    "Linear": "Var; Var; Var; Var + Const; Const - Var; Positive * Var; x - y; x + y",
    "Poly": "Linear; Linear; Linear; Var**2; x * y; Var**2 - Const; Var * Linear",
    "Total": "Poly; Poly; Poly; Everywhere(Linear); max(Atom1, Atom2); min(Atom1, Atom2)",
    "Everywhere": """
        exp(_1); sigmoid(_1); tanh(_1); abs(_1); relu(_1); softplus(_1); cosh(_1); sinh(_1); Phi(_1);
        Wave(_1); Step(_1); atan(_1); erf(_1)
    """,
    "Wave": "sin(_1); cos(_1)",
    "Step": "floor(_1); floor(_1); ceil(_1); sign(_1)",
    "Angle": "Linear; Linear; Var + Turn; Turn - Var; Turn * Var",
    "Turn": "pi; pi / 2; 2 * pi; -pi / 2; 3 * pi / 2; pi / 3; pi / 4; k * pi; 2 * k * pi",
    "High": "_1**5; _1**6; _1**9; _1**14; _1**21",
    "Somewhere": """
        1 / _1; 1 / _1; log(_1); log(_1); sqrt(_1); sqrt(_1); asin(_1); _1**-2; _1**1.5; _1**y;
        tan(pi * _1 / 2)
    """,
    "Partial": "Somewhere(Linear); Somewhere(Var); Atom / Linear",
    "Any": "Total; Total; Partial; Total + Partial; Atom * Partial; Total if Test else Partial; cbrt(Linear)",
    "Below": "_1 < _2; _1 <= _2; _1 <= _2",
    "Compare": "_1 < _2; _1 <= _2; _1 > _2; _1 >= _2; _1 == _2; _1 != _2",
    "Sign": "_1 > 0; _1 > 0; _1 >= 0; _1 != 0; _1 < 0; _1 <= 0; _1 == 0",
    "Test": "Sign(Var); Sign(Var); Compare(Var, Const); Compare(Linear, Atom)",
    "Formula": "Test; Test; Compare(Any, Atom); Compare(Partial, Const); Join(Test, Sign(Partial)); not Test",
    "Join": "_1 and _2; _2 and _1; _1 or _2; _2 or _1; implies(_1, _2); iff(_1, _2); not (_1 and _2)",
    # Functions of one argument
    "Smooth": """
        _1**2; _1**3; Const * _1; y * _1; exp(_1); sigmoid(_1); tanh(_1); Phi(_1); softplus(_1); cosh(_1);
        Wave(_1); atan(_1); erf(_1)
    """,
    "Curve": """
        Smooth(_1); Smooth(_1); Somewhere(_1); Somewhere(_1 + Const); _1 * Smooth(_1); Smooth1(Smooth2(_1));
        Smooth(_1) / (_1 + Const); Smooth1(_1) if Below(_1, Const) else Smooth2(_1); Step(_1); _1 * Step(_1)
    """,
    "Vanishing": """
        1 / _1; Atom / _1; exp(-_1); _1 * exp(-_1); 1 / (_1**2 + Const); log(_1) / _1; sigmoid(-_1);
        1 / sqrt(_1); sqrt(_1 + 1) - sqrt(_1); Atom / (_1 + y); Wave(_1) / _1; Step(Wave(_1)) / _1
    """,
    "Growing": "_1; _1**2; log(_1); exp(_1); sqrt(_1); _1 + Atom; _1**2 - Atom * _1; softplus(_1)",
    "Depending": """
        exp(-Linear * _1); exp(Var * _1); Var * _1; sigmoid(Var * _1); tanh(Var * _1); relu(Var * _1);
        _1 / (Var * _1 + 1); (Atom1 * _1 + 1) / (Atom2 * _1 + Const); Var * _1 / sqrt(1 + _1**2); _1**Var;
        log(Var + 1 / _1); sqrt(Var - 1 / _1); max(Var, 1 / _1); 1 if _1 > Var else _1
    """,
    "Tail": "Depending(_1); Depending(_1); Atom + Vanishing(_1); Growing(_1); Depending(_1) + Vanishing(_1)",
    "Small": """
        _1 * log(_1); (exp(_1) - 1) / _1; abs(_1) / _1; Var / _1; log(1 + Var * _1) / _1; Smooth(_1);
        sqrt(_1); Wave(_1) / _1; _1 * Wave(1 / _1); Step(Atom + _1); asin(Const + _1); atan(Var / _1)
    """,
    "Swinging": """
        Wave(_1); Wave(Var * _1); _1 - floor(_1); Step(Wave(_1)); exp(Wave(_1)); Wave(_1)**2; atan(Wave(_1))
    """,
    "Close": """
        _1 - _1**3 / 6 + _1**5 / 120 - _1**7 / 5040 + Const * _1**9 / 10**6 - sin(_1);
        cosh(_1) - 1 - _1**2 / 2 - _1**4 / 24 - _1**6 / 720 - _1**8 / 45000 + Const * _1 * (1 - _1) / 10**5
    """,
    "Tower": "exp(exp(_1) * _1 / (_1 + Const)); exp(exp(_1)); exp(_1 * exp(1 / _1)); exp(-_1); Const; _1",
    # Ranges
    "Size": "n; n; n; n; m; n + 1; n - 1; 0; 1; 2; 3; 5",
    "Index": "k; k; k; 0; 1; 2; -1; k + 1; n - 1; n",
    "Item": """
        a(_1); a(_1); b(_1); _1; Atom; x * a(_1); a(_1) + Const; a(_1) * b(_1); a(_1)**2;
        Const * _1 + Whole
    """,
    "Risky": "Item(_1); Somewhere(a(_1)); 1 / (_1 - Whole); Somewhere(_1); Partial",
    "Plus": "a(_1)**2 + Positive; exp(a(_1)); Positive; _1 + 1; abs(a(_1)) + 1; sigmoid(b(_1))",
    "Bound": "Compare(n, Whole); n >= 1; n >= 1; n >= 0; 0 <= k < n; Compare(k, Whole)",
    # Matrices
    "Square": "A; A; C; transpose(A); plus(A, C); scale(Atom, A); A @ C; identity(Order); Cells",
    "Cells": "table(i, Order, j, Order, Cell)",
    "Cell": """
        i + j; i - j; x; Atom if i == j else 0; a(i) * a(j); Const if i == j else x; 1 / (i + j + Whole);
        i * x
    """,
    "Vector": "g; g; h; A @ g; plus(g, h); scale(Atom, g); table(i, Order, j, 1, Item(i))",
    "Dot": "entry(transpose(_1) @ _2, 0, 0)",
    "Signed": "definite(_1); semidefinite(_1)",
    # Integrals, in which _1 is a coordinate
    "Mean": "expect(omega, 1, _1)",
    "Random": """
        _1; _1**2; Atom * _1; exp(Const * _1); exp(Const * _1**2); _1 * exp(_1**2 / 2); Atom; Partial * _1;
        Phi(Atom + Const * _1); _1**2 + Atom
    """,
    # One construct inside another
    "Compound": """
        Partial; Total; lim(t, Tail(t)); slope(t, Curve(t), Atom); sum(i, Size, Risky(i)); Inner(Atom);
        least(i, Size, Risky(i)); entry(Cells, Index1, Index2); trace(inverse(Cells)); Mean(Random(omega0))
    """,
    "Inner": """
        sum(j, Size, Smooth(_1) * Item(j)); least(j, Size, _1 * j); Curve(_1); slope(s, Smooth(s), _1);
        entry(table(i, 2, j, 2, Somewhere(_1 + i) + j), Whole1, Whole2); sum(j, Size, Depending(_1))
    """,
    "Nested": """
        Compound1 if Test else Compound2; Const if Sign(Compound) else Atom; Compound1 * Compound2;
        0 * Compound; Everywhere(Compound); Somewhere(Compound); sum(l, Size, Compound);
        max(Compound, Const); sum(l, Size, Compound if l == Whole else 0); lim(t, Inner(t));
        lim(t, Compound + Vanishing(t)); slope(t, Inner(t), Atom); slope(t, t * Compound, Atom);
        slope(t, Curve(t), Compound); Compound**0; least(l, Size, Compound);
        trace(scale(Compound, identity(Order))); lim(t, Compound if t < Const else 1)
    """,
}
GOAL = read("GOAL")
_ORDERS = ("n", "n", "n", "2", "2", "1", "3")
_ABBREVIATIONS = {
    **{name: f"matrix({name}, Order, Order)" for name in "ACM"},
    **{name: f"matrix({name}, Order, 1)" for name in "gh"},
    **{f"omega{place}": f"component(omega, {place})" for place in (0, 1)},
}


class Template(NamedTuple):
    """A statement with placeholders. Each part but the goal is a list, and `GOAL` stands for the goal."""

    goal: str
    assume: str = ""
    define: str = ""
    proof: str = ""
    witnesses_use: str = ""


class Filler:
    """Fills the parts of one statement. All its matrices have the same `Order`."""

    def __init__(self, rng):
        self._rng, self._order, self._chosen = rng, read(rng.choice(_ORDERS)), {}

    def one(self, text):
        return self._filled(read(f"({text})"), self._chosen)

    def several(self, text):
        return self.one(f"[{text}]").args

    def anew(self, text):
        """Like `one`, without regard to what the placeholders have stood for so far."""
        return self._filled(read(f"({text})"), {})

    def _filled(self, tree, chosen):
        args = [self._filled(arg, chosen) for arg in tree.args]
        name = tree.value if tree.op == "symbol" else ""
        if name == "Order":
            return self._order
        if name in _ABBREVIATIONS:
            return self.anew(_ABBREVIATIONS[name])
        word = name.rstrip("123")
        if word not in GRAMMAR:
            return tree.with_args(args)
        if name not in chosen:
            chosen[name] = self.anew(self._rng.choice(GRAMMAR[word].split(";")).strip())
        return _with_arguments(chosen[name], {f"_{place}": arg for place, arg in enumerate(args, 1)})


def _with_arguments(tree: Tree, arguments):
    if tree.op == "symbol" and tree.value in arguments:
        return arguments[tree.value]
    return tree.with_args(_with_arguments(arg, arguments) for arg in tree.args)
