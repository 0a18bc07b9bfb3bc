"""Terms as LaTeX that GitHub's Markdown and notebooks both render.

Markdown drops a backslash before punctuation, and takes `<`, `|` and `*` for markup, so none is used.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping
from types import MappingProxyType

from farcheck.proof.kernel.logic.binders import apply
from farcheck.proof.kernel.logic.terms import ONE, SYMBOLS, ZERO, Term, is_integer, subterms
from farcheck.proof.syntax.printing.layout import Level, Piece, Printer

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
    "rpow": Piece("@1:ATOM:^{@2}", Level.POWER),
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
    "forall": Piece(r"\forall @1\colon~ @2", Level.ANY),
    "exists": Piece(r"\exists @1\colon~ @2", Level.ANY),
    "eventually": Piece(r"\text{for all large } @1\colon~ @2", Level.ANY),
    "limit": Piece(_LIMIT, Level.OPEN),
    "converges": Piece(_LIMIT + r" \text{ exists}", Level.RELATION),
    "diverges": Piece(_LIMIT + r" = \infty", Level.RELATION),
    "derivative": Piece(r"\left.\frac{\partial}{\partial @1} @2:PRODUCT:\right\rvert_{@1 = @3}", Level.OPEN),
    "partial": Piece(r"\frac{\partial}{\partial @1} @2:OPEN:", Level.OPEN),
    "integral": Piece(r"\int_{\mathbb{R}^{@1}} @3:OPEN: ~\mathrm{d}@2", Level.OPEN),
    "expect": Piece(r"\mathbb{E}_{@2 \sim \mathcal{N}(0, I_{@1})}\left[@3\right]"),
    "integrable": Piece(r"@1 \text{ exists}", Level.RELATION),
    "component": Piece("{@1:ATOM:}_{@2}"),
    "entry": Piece("{@1:ATOM:}_{@2}"),
    "matrix": Piece(r"\left[@1\right]_{@2 \lt @3, @4 \lt @5}"),
    "column": Piece(r"\left[@1\right]_{@2 \lt @3}"),
    "zeros": Piece("0"),
    "ones": Piece(r"\mathbf{1}"),
    "identity": Piece("I"),
    "transpose": Piece(r"@1:ATOM:^{\top}", Level.POWER),
    "matrix_inverse": Piece("@1:ATOM:^{-1}", Level.POWER),
    "matrix_definite": Piece(r"@1:SUM: \succ 0", Level.RELATION),
    "matrix_semidefinite": Piece(r"@1:SUM: \succeq 0", Level.RELATION),
}
_WORDS = {
    **{op: f"\\{op}" for op in ["exp", "log", "tanh", "cosh", "sinh", "max", "min", "Phi"]},
    "and": r" ~\text{and}~ ",
    "or": r" ~\text{or}~ ",
    "sigmoid": r"\sigma",
    "asin": r"\arcsin",
    "trace": r"\mathrm{tr}",
}
# Commands that make a formula taller than a line, so that brackets around it must grow.
_TALL = re.compile(r"\\(frac|sum|int|lim|begin|left|min_)")
_GROUP = re.compile(r"\{[^{}]*\}|\([^()]*\)|\[[^][]*\]|\\l[Vv]ert(?:(?!\\l[Vv]ert).)*?\\r[Vv]ert")


def latex(term: Term, names: Mapping[str, str] = MappingProxyType({})) -> str:
    r"""The term as LaTeX, without dollar signs.

    `names` gives symbols a template, such as `f(#1 x)` or `\tilde{v}`. Arguments that it leaves out become
    subscripts, and a whole vector or matrix is shown without its indices.
    """
    return _LatexPrinter(term, names).at(term)


def _word(text: str) -> str:
    """LaTeX for one part of a name. A character that could be a command is shown by its code point."""
    if (greek := _GREEK.get(text.removeprefix("\\"))) is not None:
        return f"\\{greek}"
    if re.fullmatch("[A-Za-z]|[0-9]+", text):
        return text
    if re.fullmatch("[A-Za-z0-9]+", text):
        return rf"\mathrm{{{text}}}"
    return (
        r"\text{" + "".join(c if c.isalnum() or c in " .,+-=()/" else f"U+{ord(c):04X}" for c in text) + "}"
    )


def _outside_brackets(text: str) -> str:
    """The text with each bracketed group replaced by `@`."""
    while (shorter := _GROUP.sub("@", text)) != text:
        text = shorter
    return text


def _opened(term: Term, seen: set[Term]) -> Iterator[Term]:
    """The subterms, with each bound variable replaced by a symbol of its kind."""
    if term not in seen:
        seen.add(term)
        yield term
        for arg in term.args if term.op != "lambda" else ():
            while arg.op == "lambda":
                arg = apply(arg, Term(arg.variable.value, data="#"))
            yield from _opened(arg, seen)


class _LatexPrinter(Printer):
    """The notation of a paper, in which indices are subscripts and factors stand side by side."""

    forms, words = _FORMS, _WORDS

    def __init__(self, term: Term, names: Mapping[str, str]) -> None:
        self.names = names
        uses = [node for node in subterms(term) if node.op in SYMBOLS]
        # An argument that is an index anywhere in the term is a subscript everywhere, so a₀ matches aᵢ.
        opened = (node for node in _opened(term, set()) if node.op in SYMBOLS)
        self.indices = {
            (n.data, k) for n in opened for k, a in enumerate(n.args) if a.names and is_integer(a)
        }
        super().__init__(term)
        # A template such as f(#1 x) contains letters, which must not be used for bound variables too.
        for template in {names[node.data] for node in uses if node.data in names}:
            self.taken.update(
                re.findall(r"\\[A-Za-z]+|[A-Za-z]", re.sub(r"\\(mathrm|text)\{.*?\}", "", template))
            )

    def spell(self, name: str) -> str:
        if name in self.names:
            return self.names[name]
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
        others = {k: self.at(arg) for k, arg in enumerate(shown) if f"#{k + 1}" not in template}
        below = ",".join(
            others.pop(k) for k in list(others) if "#" in template or (term.data, k) in self.indices
        )
        beside = ", ".join(others.values())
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

        for unused in range(len(args) + 1, 10):
            template = re.sub(rf"[_^]#{unused}|,? ?#{unused}", "", template)
        template = re.sub(r"[_^]\{(\(\))? *\}|\(\)", "", re.sub(r"([({]), ?", r"\1", template))
        return re.sub(r"#(\d)", argument, template).replace("\0 ", "")

    def piece(self, term: Term) -> Piece:
        match term.op, term.args:
            case "exp", [power]:
                text = self.at(power)
                if _TALL.search(text) or len(text) > 30:
                    return self.call("exp", [Piece(text)])
                return Piece(r"\mathrm{e}") if power is ONE else self.fill("euler", Piece(text))
            case "div", [Term(op="neg", args=[above]), below]:
                return self.piece(-(above / below))
            case "div", [Term(op="mul", args=[Term(op="div") as factor, *rest]), below]:
                return self.piece(factor * (Term("mul", *rest) / below))  # π/8·v/t is set as two fractions
            case "abs", [inner]:
                text = self.at(inner)
                tall = _TALL.search(text)
                return Piece(rf"\left\lvert {text} \right\rvert" if tall else rf"\lvert {text} \rvert")
            case "ite", [condition, then, otherwise] if then is ONE and otherwise is ZERO:
                return self.fill("indicator", condition)
            case "derivative", [function, Term(op="real") as point] if point.data not in function.names:
                return self.fill("partial", point, apply(function, point))
        return super().piece(term)
