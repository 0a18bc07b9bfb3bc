"""Terms as LaTeX that GitHub's Markdown and notebooks both render.

Markdown drops a backslash before punctuation, and takes `<`, `|` and `*` for markup, so none is used.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import lru_cache
from types import MappingProxyType

from farcheck.proof.kernel.logic.terms import ONE, ZERO, Term
from farcheck.proof.syntax.functions import NOTATIONS
from farcheck.proof.syntax.printing.layout import (
    MAX_LENGTH,
    NAMED_OF_ONE,
    NAMED_OF_TWO,
    Level,
    Piece,
    Printer,
)
from farcheck.proof.syntax.printing.scope import PLAIN_NAME, Scope, drawn

_SMALL = (
    "alpha beta gamma delta zeta eta theta iota kappa lambda mu nu xi rho sigma tau upsilon phi chi psi omega"
)
_LARGE = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_GREEK = {
    **{name: name for name in [*_SMALL.split(), *_LARGE.split(), "epsilon", "varepsilon", "varphi", "ell"]},
    **dict(zip("αβγδζηθικλμνξρστυφχψω", _SMALL.split(), strict=True)),
    **dict(zip("ΓΔΘΛΞΠΣΥΦΨΩ", _LARGE.split(), strict=True)),
    **dict.fromkeys(["ε", "ϵ", "eps"], "varepsilon"),
    **dict.fromkeys(["lam", "lamda"], "lambda"),
    "ℓ": "ell",
}
_RELATIONS = {
    "eq": "=",
    "matrix_eq": "=",
    "ne": r"\ne",
    "lt": r"\lt",
    "le": r"\le",
    "gt": r"\gt",
    "ge": r"\ge",
}
_LIMIT = r"\lim_{@1 \to \infty} @2:OPEN:"
_FORMS = {
    **{op: Piece(f"@1:SUM: {sign} @2:SUM:", Level.RELATION) for op, sign in _RELATIONS.items()},
    "true": Piece(r"\text{true}"),
    "false": Piece(r"\text{false}"),
    "not": Piece(r"\lnot @1:ATOM:", Level.NOT),
    "implies": Piece(r"@1:OR: \implies @2:OR:", Level.IMPLIES),
    "iff": Piece(r"@1:OR: \iff @2:OR:", Level.IMPLIES),
    "pi": Piece(r"\pi"),
    "infinity": Piece(r"\infty"),
    "div": Piece(r"\frac{@1}{@2}", Level.POWER),
    "power": Piece("@1:ATOM:^{@2}", Level.POWER),
    "real_power": Piece(r"\text{real power}(@1, @2)"),
    "euler": Piece(r"\mathrm{e}^{@1}", Level.POWER),
    "sqrt": Piece(r"\sqrt{@1}", Level.POWER),
    "root": Piece(r"\sqrt[@2]{@1}", Level.POWER),
    "ite": Piece(r"\begin{cases} @2 & \text{if } @1 \cr @3 & \text{otherwise} \end{cases}", Level.SUM),
    "indicator": Piece(r"\mathbf{1}[@1]"),
    "lambda": Piece(r"@1 \mapsto @2", Level.ANY),
    "sum": Piece(r"\sum_{@2 \lt @1} @3:OPEN:", Level.OPEN),
    "range_sum": Piece(r"\sum_{@3 = @1}^{@2} @4:OPEN:", Level.OPEN),
    "minimum": Piece(r"\min_{@2 \lt @1} @3:OPEN:", Level.OPEN),
    "forall_index": Piece(r"\forall @2 \lt @1\colon~ @3", Level.ANY),
    "exists_index": Piece(r"\exists @2 \lt @1\colon~ @3", Level.ANY),
    "forall_real": Piece(r"\forall @1\colon~ @2", Level.ANY),
    "exists_real": Piece(r"\exists @1\colon~ @2", Level.ANY),
    "forall_integer": Piece(r"\forall @1 \in \mathbb{Z}\colon~ @2", Level.ANY),
    "exists_integer": Piece(r"\exists @1 \in \mathbb{Z}\colon~ @2", Level.ANY),
    "forall_point": Piece(r"\forall \text{ points } @1\colon~ @2", Level.ANY),
    "forall_vector": Piece(r"\forall @1 \in \mathbb{R}^{@3}\colon~ @2", Level.ANY),
    "exists_point": Piece(r"\exists \text{ a point } @1\colon~ @2", Level.ANY),
    "eventually": Piece(r"\text{for all large } @1\colon~ @2", Level.ANY),
    "limit": Piece(_LIMIT, Level.OPEN),
    "converges": Piece(_LIMIT + r" \text{ exists}", Level.RELATION),
    "diverges": Piece(_LIMIT + r" \text{ is } \infty", Level.RELATION),
    "derivative": Piece(r"\left.\frac{\partial}{\partial @1} @2:PRODUCT:\right\rvert_{@1 = @3}", Level.OPEN),
    "partial": Piece(r"\frac{\partial}{\partial @1} @2:OPEN:", Level.OPEN),
    "integral": Piece(r"\int_{\mathbb{R}^{@1}} @3:OPEN: ~\mathrm{d}@2", Level.OPEN),
    "expect": Piece(r"\mathbb{E}_{@2 \sim \mathcal{N}(0, \mathbf{I}_{@1})}\left[@3\right]"),
    "integrable": Piece(r"@1 \text{ exists}", Level.RELATION),
    # The brackets tell an entry, whose index has a range, from a family's value, which always exists.
    "component": Piece("[@1]_{@2}"),
    "entry": Piece("[@1]_{@2}"),
    "matrix": Piece(r"\left[@1\right]_{@2 \lt @3, @4 \lt @5}"),
    "column": Piece(r"\left[@1\right]_{@2 \lt @3}"),
    "zeros": Piece(r"\mathbf{0}_{@1:ATOM: \times @2:ATOM:}"),
    "ones": Piece(r"\mathbf{1}_{@1:ATOM: \times @2:ATOM:}"),
    "identity": Piece(r"\mathbf{I}_{@1}"),
    "transpose": Piece(r"@1:ATOM:^{\top}", Level.POWER),
    "matrix_inverse": Piece("@1:ATOM:^{-1}", Level.POWER),
    "general_inverse": Piece(r"\mathrm{inv}\left(@1\right)"),
    "chance": Piece(r"\text{each expectation exists}", Level.ANY),
    "matrix_definite": Piece(r"@1:SUM: \succ 0", Level.RELATION),
    "matrix_semidefinite": Piece(r"@1:SUM: \succeq 0", Level.RELATION),
    "omitted": Piece(r"\ldots"),
    "shortened": Piece(r"@1 \quad \text{[shortened; fingerprint @2]}"),
}
_NORM = r"\left\lVert @1 \right\rVert"
_CONSTRUCTS = {
    **{name: Piece(rf"\text{{{name.replace('_', ' ')}}}\left(@1\right)") for name in NAMED_OF_ONE},
    **{name: Piece(rf"\text{{{name.replace('_', ' ')}}}\left(@1, @2\right)") for name in NAMED_OF_TWO},
    "lambda_max": Piece(r"\lambda_{\max}\left(@1\right)"),
    "lambda_min": Piece(r"\lambda_{\min}\left(@1\right)"),
    "squared_norm": Piece(_NORM + "^{2}", Level.POWER),
    "squared_frobenius": Piece(_NORM + "_{F}^{2}", Level.POWER),
    "euclidean_norm": Piece(_NORM),
    "spectral_norm": Piece(_NORM + "_{2}"),
    "frobenius_norm": Piece(_NORM + "_{F}"),
    "sum_norm": Piece(_NORM + "_{1}"),
    "max_norm": Piece(_NORM + r"_{\infty}"),
    "dot": Piece(r"@1:ATOM:^{\top} @2:OPEN:", Level.OPEN),
    "determinant": Piece(r"\det\left(@1\right)"),
    "point_of": Piece("@1"),
    "gradient": Piece(r"\nabla @1\left(@2\right)"),
    "derivative": Piece(r"\frac{\partial}{\partial @2} @1:OPEN:", Level.OPEN),
    "maximum": Piece(r"\max_{@2 \lt @1} @3:OPEN:", Level.OPEN),
    "range_maximum": Piece(r"\max_{@1 \le @3 \le @2} @4:OPEN:", Level.OPEN),
    "range_minimum": Piece(r"\min_{@1 \le @3 \le @2} @4:OPEN:", Level.OPEN),
    "range_forall": Piece(r"\forall @3 = @1, \ldots, @2\colon~ @4", Level.ANY),
    "expectation": Piece(r"\mathbb{E}\left[@1\right]"),
    "variance": Piece(r"\mathrm{Var}\left[@1\right]"),
    "probability": Piece(r"\mathbb{P}\left[@1\right]"),
    "almost_surely": Piece(r"@1:RELATION: \text{ almost surely}", Level.ANY),
}
_WORDS = {
    **{name: notation.latex for name, notation in NOTATIONS.items()},
    "max": r"\max",
    "min": r"\min",
    "and": r" ~\text{and}~ ",
    "or": r" ~\text{or}~ ",
    "trace": r"\mathrm{tr}",
}
_UPRIGHT = re.compile(r"\\mathrm|[\\{}]")
_CALLS = {
    *_WORDS,
    *NAMED_OF_ONE,
    *NAMED_OF_TWO,
    "det",
    "inv",
    "Var",
    "lim",
    *(_UPRIGHT.sub("", word) for word in _WORDS.values()),
    "σ",
    "Φ",
}
"""The names under which an unknown function would look like a known one."""
# Commands that make a formula taller than a line, so that brackets around it must grow.
_TALL = re.compile(r"\\(frac|sum|int|lim|begin|left|min_)")
_GROUP = re.compile(r"\{[^{}]*\}|\([^()]*\)|\[[^][]*\]|\\l[Vv]ert(?:(?!\\l[Vv]ert).)*?\\r[Vv]ert")


def latex(term: Term, names: Mapping[str, str] = MappingProxyType({}), limit: int = MAX_LENGTH) -> str:
    r"""The term as LaTeX, without dollar signs.

    `names` gives symbols a template, such as `f(#1 x)` or `\tilde{v}`. Arguments that it leaves out become
    subscripts, and a whole vector or matrix is shown without its indices. The term is shortened after about
    `limit` operations and characters.
    """
    return LatexPrinter(Scope(), lambda name, arity: names.get(name)).show(term, limit)


def _word(text: str) -> str:
    """LaTeX for one part of a name."""
    if (greek := _GREEK.get(text.removeprefix("\\"))) is not None:
        return f"\\{greek}"
    if re.fullmatch("[A-Za-z]|[0-9]+", text):
        return text
    if re.fullmatch("[A-Za-z0-9]+", text):
        return rf"\mathrm{{{text}}}"
    return rf"\text{{{_harmless(text)}}}"


def _harmless(text: str) -> str:
    """A character that could be a command is shown by its code point."""
    return "".join(c if c.isalnum() or c in " .,+-=()/" else f"U+{ord(c):04X}" for c in text)


def _without_slots(template: str, first: int) -> str:
    """A symbol's template without the places for its arguments from the number `first` on."""
    for unused in range(first, 10):
        template = re.sub(rf"[_^]#{unused}|,? ?#{unused}", "", template)
    return re.sub(r"[_^]\{(\(\))? *\}|\(\)", "", re.sub(r"([({]), ?", r"\1", template))


def _outside_brackets(text: str) -> str:
    """The text with each bracketed group replaced by `@`."""
    while (shorter := _GROUP.sub("@", text)) != text:
        text = shorter
    return text


class LatexPrinter(Printer):
    """The notation of a paper, in which indices are subscripts and factors stand side by side."""

    forms, constructs, words = _FORMS, _CONSTRUCTS, _WORDS

    def __init__(
        self, scope: Scope, templates: Callable[[str, int], str | None] = lambda name, arity: None
    ) -> None:
        """`templates` gives a symbol's template, if it has one, from its name and its number of arguments."""
        self._templates = templates
        super().__init__(scope)
        self._stems = lru_cache(maxsize=2)(self._stems_in)

    def _template(self, name: str) -> str | None:
        use = self.scope.uses.get(name, self.local.uses.get(name))
        return None if use is None else self._templates(name, len(use.args))

    def _stems_in(self, scope: Scope) -> set[str]:
        """The letters that have a subscript in some name, as `a` has in `a_0`."""
        spellings = (self.spell(name, False) for name in [*scope.uses, *scope.bound_names])
        return {spelling.partition("_")[0] for spelling in spellings if "_" in spelling}

    def looks(self, name: str, spelling: str) -> set[str]:
        scope = self.scope if name in self.scope.uses else self.local
        looks = {spelling}
        for matrix in scope.matrices_of(name):
            looks.add(_without_slots(spelling, len(scope.uses[name].args) - matrix.indices + 1))
        return looks

    def reserved_by(self, name: str) -> set[str]:
        # A template such as f(#1 x) contains letters, which must not be used for bound variables too.
        template = re.sub(r"\\(mathrm|text)\{.*?\}", "", self._template(name) or "")
        return {*super().reserved_by(name), *re.findall(r"\\[A-Za-z]+|[A-Za-z]", template)}

    def spell(self, name: str, is_function: bool) -> str:
        if template := self._template(name):
            return template
        name = name.partition("#")[0]
        word = name.removeprefix("\\")
        is_built_in = drawn(word) == "π" or (is_function and drawn(word) in _CALLS)
        if is_built_in or not PLAIN_NAME.fullmatch(word) or word.lstrip("_")[:1].isdigit():
            return rf"\text{{“{_harmless(name)}”}}"
        bare = name.rstrip("'")
        bare = re.sub("[₀-₉]", lambda digit: unicodedata.normalize("NFKC", digit[0]), bare)
        head, *tail = [part for part in re.sub(r"^([^\W\d_]+)(\d+)$", r"\1_\2", bare).split("_") if part] or [
            "_"
        ]
        subscript = "_{" + ",".join(map(_word, tail)) + "}" if tail else ""
        return _word(head) + subscript + "'" * (len(name) - len(name.rstrip("'")))

    def primed(self, text: str, count: int) -> str:
        return (f"{{{text}}}" if "^" in text else text) + "'" * count

    def bracket(self, text: str) -> str:
        return rf"\left({text}\right)" if _TALL.search(text) else f"({text})"

    def times(self, left: str, right: str) -> str:
        # Side by side, 2 and 3 would read as 23, 2 and ½ as a mixed number, and σ and (x + 1) as a sigmoid.
        mixed = left[-1].isdigit() and right.startswith(r"\frac")
        called = left.endswith((r"\sigma", r"\Phi")) and right.startswith(("(", r"\left("))
        return r" \cdot " if right[0].isdigit() or mixed or called else " "

    def symbol(self, term: Term, hidden: int = 0) -> Piece:
        template, shown = self.spelt[term.data], term.args[: len(term.args) - hidden]
        others = [arg for place, arg in enumerate(shown, start=1) if f"#{place}" not in template]
        texts = [piece.text for piece in self.pieces(others)]
        count = len(texts) if "#" in template else self._subscripts(term.data, len(shown))
        below, beside = ",".join(texts[:count]), ", ".join(texts[count:])
        text = self._place(template, shown)
        outline = _outside_brackets(text)
        level = Level.SUM if re.search("[-+]", outline) else Level.ATOM
        if level == Level.ATOM and re.search(
            r"\^|/|\\frac|\\sqrt|[^ ] +[^ ]", re.sub(r"\\(tilde|hat|bar) ", "", outline)
        ):
            level = Level.PRODUCT if "/" in outline else Level.POWER
        if below:
            text = (f"{{{text}}}" if "_" in outline else text) + f"_{{{below}}}"
        return Piece(text + (self.bracket(beside) if beside else ""), level)

    def _subscripts(self, name: str, arity: int) -> int:
        """How many arguments are set as subscripts. These are the first ones, so that the order is kept.

        An argument that is an index anywhere is a subscript everywhere, so that a₀ matches aᵢ. There are
        none if a variable such as `a_0` would look the same.
        """
        count = 0
        while count < arity and any((name, count) in each.index_places for each in (self.scope, self.local)):
            count += 1
        if count and not self._template(name):
            return (
                0
                if any(self.spelt[name] in self._stems(each) for each in (self.scope, self.local))
                else count
            )
        return count

    def _place(self, template: str, args: tuple[Term, ...]) -> str:
        """Put arguments into a symbol's template, and remove the slots for which there are none."""

        def argument(slot: re.Match[str]) -> str:
            arg, before, after = args[int(slot[1]) - 1], template[: slot.start()], template[slot.end() :]
            if arg is ONE and after.startswith(" x"):
                return "\0"  # f(1 x) is written f(x). This mark is removed below, with the space after it.
            if before.endswith(("_", "^")):
                return f"{{{self.at(arg)}}}"
            enclosed = before.rstrip().endswith(tuple("({[,")) and after.lstrip().startswith(tuple(")}],"))
            return self.at(
                arg, Level.ANY if enclosed else Level.ATOM if after.startswith("^") else Level.PRODUCT
            )

        template = _without_slots(template, len(args) + 1) if "#" in template else template
        return re.sub(r"#(\d)", argument, template).replace("\0 ", "")

    def written_out(self, term: Term) -> Piece:
        match term.op, term.args:
            case "exp", [power]:
                text = self.at(power)
                if _TALL.search(text) or len(text) > 30:
                    return self.call("exp", [Piece(text)])
                return Piece(r"\mathrm{e}") if power is ONE else self.fill("euler", Piece(text))
            case "div", [above, below] if self.is_negation(above):
                return self.piece(-(above.args[0] / below))
            case "div", [Term(op="mul", args=[Term(op="div") as factor, *rest]), below]:
                return self.piece(factor * (Term("mul", *rest) / below))  # π/8·v/t is set as two fractions
            case "abs", [inner]:
                text = self.at(inner)
                if r"\lvert" in text:  # The bars are all drawn alike, so |a|b|c| would have two readings.
                    text = self.bracket(text)
                tall = _TALL.search(text)
                return Piece(rf"\left\lvert {text} \right\rvert" if tall else rf"\lvert {text} \rvert")
            case "ite", [condition, then, otherwise] if then is ONE and otherwise is ZERO:
                return self.fill("indicator", condition)
        return super().written_out(term)
