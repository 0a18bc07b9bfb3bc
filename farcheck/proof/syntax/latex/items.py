"""Turns a formula's tokens into items: one spelling for each sign, arguments in place, and no layout."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from farcheck.proof.syntax.latex.macros import BROKEN
from farcheck.proof.syntax.latex.tokens import DIRECTIVE, NotRead, Stream, TexToken, spelt

MAX_NESTING = 50
MAX_TOKENS = 20_000


def _commands(names: str) -> set[str]:
    return {f"\\{name}" for name in names.split()}


GREEK = _commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho"
    " varrho sigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi"
    " Omega ell"
)
ACCENTS = _commands("hat bar tilde dot ddot check breve underline")
RELATIONS = {"=", "<", ">", ":="} | _commands(
    "le ge ne preceq succeq prec succ approx sim simeq lesssim gtrsim asymp propto equiv ll gg to in notin"
    " subset subseteq supset supseteq leftarrow mapsto cong perp lessapprox gtrapprox"
)
OPENERS = {"(", "[", r"\{", r"\langle", r"\lvert", r"\lVert", r"\lfloor", r"\lceil"}
CLOSERS = {")", "]", r"\}", r"\rangle", r"\rvert", r"\rVert", r"\rfloor", r"\rceil"}
GAP, ROW, REASON, PROSE = r"\quad", r"\\", r"\tag", r"\text"

# Each group starts with the spelling that stands for all of it.
_SAME = r"""
\le \leq \leqslant \leqq ≤ ⩽; \ge \geq \geqslant \geqq ≥ ⩾; \ne \neq ≠; < \lt; > \gt; - − –; \in ∈; \infty ∞
:= \coloneqq \coloneq \triangleq; \preceq \preccurlyeq; \succeq \succcurlyeq; \to \rightarrow \longrightarrow
\cdot \times \centerdot · ⋅ ×; * \ast \star; \top \intercal ⊤; ' \prime; | \vert; \| \Vert \parallel ‖
: \colon; \{ \lbrace; \} \rbrace; [ \lbrack; ] \rbrack; \dots \ldots \cdots \vdots \dotsc \dotsb \hdots
\leftarrow \gets; \quad \qquad \hfill; \\ \cr \newline; \frac \dfrac \tfrac \cfrac \nicefrac \sfrac
\hat \widehat; \tilde \widetilde; \bar \overline \widebar; \nabla ∇; \sum ∑; \forall ∀; \log \ln
\implies \Rightarrow \Longrightarrow \iff \Leftrightarrow \Longleftrightarrow \therefore
\tag \eqref \ref \cref \Cref \autoref \cite \citep \citet \footnote; \intertext \shortintertext
"""
_GROUPS = [group.split() for line in _SAME.strip().splitlines() for group in line.split("; ")]
_USUAL = {word: group[0] for group in _GROUPS for word in group}
_LAYOUT = {"~", "\\ "} | _commands(
    ", ; : ! > / displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag qedhere"
    " qed small tiny footnotesize scriptsize normalsize large allowbreak displaybreak xspace mathstrut strut"
    " relax thinspace enspace medspace thickspace negthinspace par protect hline middle"
)
_LAYOUT_WITH_ARGUMENT = _commands("label hspace vspace phantom hphantom vphantom color mspace")
_WRAPPERS = _commands(
    "mathop mathrel mathbin mathord ensuremath boxed smash mathclap mathllap mathrlap lefteqn"
)
_SIZES = _commands("big Big bigg Bigg bigm Bigm biggm Biggm")
_LEFT, _RIGHT = _commands("left bigl Bigl biggl Biggl mleft"), _commands("right bigr Bigr biggr Biggr mright")
_SIDED = {
    "|": (r"\lvert", r"\rvert"),
    r"\|": (r"\lVert", r"\rVert"),
    "<": (r"\langle",) * 2,
    ">": (r"\rangle",) * 2,
}
_FONTS = {
    **dict.fromkeys(_commands("mathbf bm boldsymbol pmb vec textbf"), "bold"),
    **dict.fromkeys(_commands("mathbb mathbbm mathds"), "bb"),
    **dict.fromkeys(_commands("mathrm mathsf mathtt operatorname"), "word"),
    r"\mathcal": "cal",
    r"\mathscr": "cal_script",
    r"\mathfrak": "frak",
    r"\mathit": "",
}
_SWITCHES = {r"\bf": "bold", r"\cal": "cal", r"\rm": "word", r"\sf": "word", r"\it": ""}
_TEXT = _commands("text textrm textup textit textsf textnormal textsc texttt mbox hbox emph")
_ARGUMENTS = {"^": 1, "_": 1, r"\frac": 2, r"\binom": 2, **dict.fromkeys(ACCENTS, 1)}
_ROW_ENVIRONMENTS = {"split", "aligned", "gathered", "alignedat", "multlined", "subequations"}
_DISPLAYS = {
    "equation",
    "align",
    "gather",
    "multline",
    "eqnarray",
    "flalign",
    "alignat",
    "displaymath",
    "dmath",
}
DISPLAY_ENVIRONMENTS = frozenset(_DISPLAYS)
_LITTLE_WORDS = {
    "and",
    "or",
    "if",
    "for",
    "where",
    "with",
    "when",
    "then",
    "so",
    "by",
    "as",
    "since",
    "otherwise",
}


class Item(NamedTuple):
    """A sign, a letter or a command with its arguments. A word such as `tr` has the font `word`."""

    text: str
    line: int = 0
    font: str = ""
    arguments: tuple[tuple[Item, ...], ...] = ()
    after_space: bool = False

    @property
    def is_letter(self) -> bool:
        return self.text in GREEK or (self.text.isascii() and self.text.isalpha())

    def __str__(self) -> str:
        if self.text == r"\sqrt":
            degree, inside = map(written, self.arguments)
            return rf"\sqrt{{{inside}}}" if degree == "2" else rf"\sqrt[{degree}]{{{inside}}}"
        return self.text + "".join(f"{{{written(each)}}}" for each in self.arguments)


def written(items: Iterable[Item]) -> str:
    return " ".join(map(str, items))


def _usual(text: str) -> str:
    if len(text) == 1 and (words := unicodedata.name(text, "").replace("LAMDA", "LAMBDA").split())[:1] == [
        "GREEK"
    ]:
        return "\\" + (words[-1].title() if "CAPITAL" in words else words[-1].lower())
    return _USUAL.get(text, text)


def items_of(tokens: Sequence[TexToken], font: str = "", depth: int = 0) -> tuple[Item, ...]:
    if depth > MAX_NESTING:
        raise NotRead(f"braces that are nested deeper than the limit of {MAX_NESTING}")
    if len(tokens) > MAX_TOKENS:
        raise NotRead(f"more than the limit of {MAX_TOKENS:,} tokens")
    found: list[Item] = []
    for item in _ItemReader(tokens, font, depth):
        last = found[-1] if found else Item("")
        if item.font == last.font == "word" == font and (last.text + item.text).isalpha():
            found[-1] = last._replace(text=last.text + item.text)
        elif (last.text, item.text) in {(":", "="), ("=", ":")}:
            found[-1] = last._replace(text=":=")
        elif item.text == "=" and last.text == r"\not":
            found[-1] = last._replace(text=r"\ne")
        else:
            found.append(item)
    return tuple(found)


class _ItemReader:
    def __init__(self, tokens: Sequence[TexToken], font: str, depth: int) -> None:
        self.stream, self.font, self.depth = Stream(tokens), font, depth

    def __iter__(self) -> Iterator[Item]:
        while self.stream:
            token = self.stream.pop()
            font = "cross" if token.text in {r"\times", "×"} else ""  # It makes no inner product.
            yield from self._read(Item(_usual(token.text), token.line, font, (), token.after_space))

    def _inner(self, tokens: Sequence[TexToken], font: str | None = None) -> tuple[Item, ...]:
        return items_of(tokens, self.font if font is None else font, self.depth + 1)

    def _argument(self, font: str | None = None) -> tuple[Item, ...]:
        """The next argument. A script such as `^\\mathbf{x}` takes the font's own argument with it."""
        has_braces, tokens = self.stream.peek().text == "{", self.stream.argument()
        first = "" if has_braces else _usual(tokens[0].text)
        for _ in range(_ARGUMENTS.get(first, first in _FONTS or first in _TEXT)):
            tokens += [TexToken("{"), *self.stream.argument(), TexToken("}")]
        return self._inner(tokens, font)

    def _group(self, item: Item, inside: tuple[Item, ...]) -> tuple[Item, ...]:
        """Braces are not printed. They matter only where a script follows them."""
        has_script = self.stream.peek().text in {"^", "_"} and len(inside) > 1
        return (item._replace(text="{", arguments=(inside,)),) if has_script else inside

    def _read(self, item: Item) -> Iterable[Item]:
        stream, text = self.stream, item.text
        if text in _LAYOUT or text in _SIZES or text.startswith(DIRECTIVE):
            return ()
        if text in _LAYOUT_WITH_ARGUMENT or text in {r"\textcolor", REASON}:
            stream.take("*")
            stream.optional()
            stream.argument()
            return [item] * (text == REASON)
        if text == r"\intertext":
            stream.argument()
            return [item._replace(text=each) for each in (ROW, REASON, ROW)]
        if text == r"\mathit":  # Several letters in it are a word.
            tokens = stream.argument()
            return self._group(item, self._inner(tokens, "word" * (len(tokens) > 1)))
        if text == "{":
            return self._group(item, self._inner(stream.until("}")))
        if text in _WRAPPERS or text in _FONTS:
            stream.take("*")
            return self._group(item, self._argument(_FONTS.get(text)))
        if text in _SWITCHES:
            return self._inner([stream.pop() for _ in range(len(stream))], _SWITCHES[text])
        if text in _LEFT or text in _RIGHT:
            if (sign := _usual(spelt(stream.argument()))) not in {".", "/", *_SIDED, *OPENERS, *CLOSERS}:
                raise NotRead(f"{text} before something that is no bracket")
            return () if sign == "." else [item._replace(text=_SIDED.get(sign, (sign, sign))[text in _RIGHT])]
        if text in _TEXT:
            return self._text(item, stream.argument())
        if text.startswith((r"\begin{", r"\end{")):
            return self._environment(item)
        return self._command(item)

    def _command(self, item: Item) -> Iterable[Item]:
        stream, text = self.stream, item.text
        if text == ROW:
            stream.take("*")
            if not stream.peek().after_space:
                stream.optional()
        elif text == BROKEN:
            return [item._replace(arguments=((Item(spelt(stream.argument())),),))]
        elif text in {r"\underbrace", r"\overbrace"}:
            inside = self._argument()
            if stream.take("_") or stream.take("^"):
                self._argument()
            return [item._replace(text="(", after_space=True), *inside, item._replace(text=")")]
        elif text in {r"\overset", r"\stackrel", r"\underset"}:
            return self._stacked(item, self._argument(), self._argument())
        elif text == r"\sqrt":
            degree = self._inner(stream.optional() or [TexToken("2")])
            return [item._replace(arguments=(degree, self._argument()))]
        elif text in _ARGUMENTS:
            font = "" if text in "^_" and self.font != "word" else None
            return [item._replace(arguments=tuple(self._argument(font) for _ in range(_ARGUMENTS[text])))]
        return [item._replace(font=self.font) if item.is_letter or text.isdigit() else item]

    def _stacked(self, item: Item, note: tuple[Item, ...], base: tuple[Item, ...]) -> Iterable[Item]:
        """A note on a relation is a reason, unless it makes that a definition or another relation."""
        if len(base) != 1 or base[0].text not in RELATIONS:
            return [*base, item._replace(text="_" if item.text == r"\underset" else "^", arguments=(note,))]
        words = written(note).replace(" ", "").lower()
        if base[0].text == "=" and any(word in words for word in ("def", "triangle", "delta")):
            return [item._replace(text=":=")]
        if words in {"d", "p", "?", "!"} or "a.s" in words:
            return [item._replace(text=r"\approx")]
        return [*base, item._replace(text=REASON)]

    def _text(self, item: Item, tokens: list[TexToken]) -> Iterator[Item]:
        """One word without spaces is a name. Other text is prose, which may have mathematics in it."""
        stream, words = (
            Stream(tokens),
            spelt(token for token in tokens if token.text not in {"{", "}", *_LAYOUT}),
        )
        is_spaced = bool(tokens) and tokens[0].after_space
        if (
            words.replace("-", "").isalnum()
            and words.isascii()
            and not is_spaced
            and words not in _LITTLE_WORDS
        ):
            yield item._replace(text=words, font="word")
            return
        while stream:
            prose = []
            while stream and stream.peek().text != "$":
                prose.append(stream.pop())
            if prose:
                yield item._replace(text=PROSE, arguments=((Item(spelt(prose)),),))
            if stream.take("$"):
                yield from self._inner(stream.until("$"), "")

    def _environment(self, item: Item) -> Iterable[Item]:
        command, _, name = item.text.rstrip("}").partition("{")
        if name in _ROW_ENVIRONMENTS or name in _DISPLAYS:
            if command == r"\begin" and name.endswith("ed"):
                self.stream.optional()
            if command == r"\begin" and name.endswith("at"):
                self.stream.argument()
            return ()
        depth = int(command == r"\begin")
        while self.stream and depth:
            text = self.stream.pop().text
            depth += (text == item.text) - (text == rf"\end{{{name}}}")
        return [item._replace(text=rf"\begin{{{name}}}")]
