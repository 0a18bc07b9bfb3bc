"""Finds the formulas in a paper, and the sentence, the paragraph and the theorem that each one stands in."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import NamedTuple

from farcheck.proof.syntax.latex.chains import RelationChain, chains_of, goes_on_in
from farcheck.proof.syntax.latex.items import DISPLAY_ENVIRONMENTS, Item, items_of
from farcheck.proof.syntax.latex.macros import is_conditional
from farcheck.proof.syntax.latex.tokens import DIRECTIVE, PARAGRAPH, NotRead, Stream, TexToken, spelt
from farcheck.support.errors import InputError

MAX_FORMULAS = 4000
"""In one section, inline ones included."""
_LONGEST_SENTENCE = 150
_SECTIONS = {r"\part", r"\chapter", r"\section"}
_HEADINGS = {r"\subsection", r"\subsubsection", r"\paragraph"}
_THEOREM = re.compile(
    "theorem|lemma|prop|cor|claim|fact|thm|lem|remark|example|exercise|observation|conjecture"
)
_DEFINITION = re.compile("def|assum|algorithm|notation")
_CLOSERS = {r"\[": r"\]", r"\(": r"\)", "$": "$"}
_REFERENCE = re.compile(r"\\((eq|c|C|auto)?ref|cite[pt]?)")
_SKIPPED_ARGUMENT = {r"\label", r"\url", r"\href"}
_NOTES = {r"\footnote", r"\footnotetext", r"\caption", r"\marginpar", r"\todo", r"\sout"}
_INSETS = re.compile(r"\w*(itemize|enumerate|description|compactitem|compactenum|figure|table)")
_NAMES_A_RESULT = re.compile(r"theorem|lemma|proposition|corollary|claim|thm", re.IGNORECASE)
_TURNS_TO_ANOTHER_RESULT = re.compile(r"\b(now|ready|return|back)$", re.IGNORECASE)
_MOST_INSETS = 50
_ABBREVIATION = re.compile(r"(\b[A-Za-z]\.[a-z]|\bcf|\bresp|\b[Ee]q)\.$")


@dataclass(eq=False)
class TextBlock:
    """A theorem, a definition, a proof, or a paragraph outside all these."""

    kind: str
    about: "TextBlock | None" = None
    """For a proof, its theorem. For a block within a proof, that proof."""
    is_remark: bool = False
    is_assumption: bool = False
    label: str = ""


class Citation(NamedTuple):
    """A reference to a label, in a sentence or in a display."""

    label: str
    sentence: list["str | PaperFormula"]
    words_before: str


@dataclass(eq=False)
class PaperFormula:
    """Inline or displayed mathematics, or a comment for farcheck."""

    start: TexToken
    tokens: Sequence[TexToken]
    is_display: bool
    block: TextBlock
    paragraph: int
    sentence: list["str | PaperFormula"]
    problem: str = ""
    """Why not even its extent is sure."""
    lead: str = ""
    """The prose since the formula before it, with a line break wherever a sentence ends."""
    insets: tuple[int, ...] = ()
    """The items of lists, footnotes, figures and branches of conditionals that it stands in."""
    citations: list[Citation] = field(default_factory=list)
    """Those in the prose that leads to it. A display also has those of the rest of its sentence."""

    @property
    def directive(self) -> str:
        return self.start.text.removeprefix(DIRECTIVE) if self.start.text.startswith(DIRECTIVE) else ""

    @cached_property
    def items(self) -> Sequence[Item]:
        try:
            return () if self.problem else items_of(self.tokens)
        except NotRead as error:
            self.problem = str(error)
            return ()

    @cached_property
    def chains(self) -> list[RelationChain]:
        return chains_of(self.items)

    @property
    def source(self) -> str:
        return self.directive or spelt(self.tokens)


@dataclass
class _Outline:
    stream: Stream
    theorems: Mapping[str, str]
    sections: list[list[PaperFormula]] = field(default_factory=lambda: [[]])
    blocks: list[tuple[str, TextBlock]] = field(default_factory=lambda: [("", TextBlock("text"))])
    labels: dict[str, TextBlock] = field(default_factory=dict)
    sentence: list[str | PaperFormula] = field(default_factory=list)
    last_theorem: TextBlock | None = None
    """The one that a proof without a title would be about."""
    paragraph: int = 0
    lead: list[str] = field(default_factory=list)
    insets: list[tuple[str, int]] = field(default_factory=list)
    """What has opened each, and a number of its own."""
    citations: list[Citation] = field(default_factory=list)
    """Those that wait for the next formula of their paragraph."""
    serial: Iterator[int] = field(default_factory=count)

    def run(self) -> None:
        while self.stream:
            token = self.stream.pop()
            last = self.sentence[-1] if self.sentence else ""
            if len(self.sentence) > _LONGEST_SENTENCE or (isinstance(last, str) and len(last) > 2000):
                self.new_sentence()
            try:
                self.read(token)
            except NotRead:  # Prose with a brace too few is no reason to stop.
                continue

    def read(self, token: TexToken) -> None:
        text = token.text
        command, _, name = text.rstrip("}").partition("{")
        if text.startswith(DIRECTIVE):
            self.sections[-1].append(PaperFormula(token, (), False, self.blocks[-1][1], self.paragraph, []))
        elif text in _CLOSERS or (command == r"\begin" and name in DISPLAY_ENVIRONMENTS):
            self.mathematics(token, _CLOSERS.get(text, rf"\end{{{name}}}"))
        elif text in _NOTES:
            self.note()
        elif command in {r"\begin", r"\end"} and _INSETS.fullmatch(name):
            self.inset("list", ends=command == r"\end", begins=command == r"\begin")
        elif text in {r"\else", r"\fi"} or is_conditional(text, self.stream.peek().text):
            self.inset("branch", ends=text in {r"\else", r"\fi"}, begins=text != r"\fi")
        elif command == r"\begin" and name:
            self.begin(name)
        elif command == r"\end" and name and name == self.blocks[-1][0]:
            block = self.blocks.pop()[1]
            self.last_theorem = block if block.kind == "theorem" and not block.is_remark else None
            self.new_paragraph()
        elif text in _SECTIONS or text in _HEADINGS or text == PARAGRAPH:
            self.sections += [[]] if text in _SECTIONS else []
            self.last_theorem = self.last_theorem if text == PARAGRAPH else None
            self.new_paragraph()
        elif _REFERENCE.fullmatch(text):
            self.stream.optional()
            cited = self.labels.get(label := spelt(self.stream.argument()))
            self.cite(label)
            if cited and cited.kind == "theorem" and cited is not self.last_theorem:
                self.last_theorem = None
            self.word(token._replace(text="reference", after_space=True))
        elif text in _SKIPPED_ARGUMENT:
            label = spelt(self.stream.argument())
            if text == r"\label":
                self.labels[label] = block = self.blocks[-1][1]
                block.label = block.label or ("" if self.insets else label)
        elif text == r"\item":
            self.inset("list", ends=True, begins=True)
            self.new_sentence()
        else:
            self.word(token)

    def cite(self, labels: str) -> None:
        words = self.sentence[-1] if self.sentence and isinstance(self.sentence[-1], str) else ""
        formulas = [each for each in self.sentence if isinstance(each, PaperFormula)]
        waiting = formulas[-1].citations if formulas and formulas[-1].is_display else self.citations
        waiting += [Citation(each.strip(), self.sentence, words.lower()) for each in labels.split(",")]

    def inset(self, kind: str, ends: bool, begins: bool) -> None:
        self.citations = [] if ends else self.citations
        if ends and self.insets and self.insets[-1][0] == kind:
            self.insets.pop()
        if begins and len(self.insets) < _MOST_INSETS:
            self.insets.append((kind, next(self.serial)))

    def note(self) -> None:
        """Read a footnote or the like. The sentence around it goes on afterwards."""
        self.stream.optional()
        tokens = self.stream.argument()
        if len(self.insets) < _MOST_INSETS:
            insets = [*self.insets, ("note", next(self.serial))]
            inner = replace(self, stream=Stream(tokens), blocks=list(self.blocks), insets=insets)
            inner.sentence, inner.lead, inner.citations = [], [], []
            inner.run()

    def word(self, token: TexToken) -> None:
        if not self.sentence or not isinstance(self.sentence[-1], str):
            self.sentence.append("")
        shown = "" if token.text in "{}" else " " if token.text[0] in "\\~" else token.text
        shown = "" if token.text in {r"\emph", r"\textit", r"\textbf"} else shown
        self.sentence[-1] = words = f"{self.sentence[-1]}{' ' * token.after_space}{shown}"
        self.lead.append(f"{' ' * token.after_space}{shown}")
        following = self.stream.peek()
        is_in_a_word = following.text.isalnum() and not following.after_space
        if self.last_theorem and not is_in_a_word and _TURNS_TO_ANOTHER_RESULT.search(words[-9:]):
            self.last_theorem = None
        if (
            shown == "."
            and following.text != ","
            and not is_in_a_word
            and not _ABBREVIATION.search(words[-9:])
        ):
            self.new_sentence()

    def new_sentence(self) -> None:
        self.sentence = []
        self.lead.append("\n")

    def new_paragraph(self) -> None:
        self.paragraph += 1
        self.citations = []
        self.new_sentence()
        if len(self.blocks) == 1:
            self.blocks[0] = "", TextBlock("text")

    def begin(self, name: str) -> None:
        title, outer = self.theorems.get(name, name.lower()), self.blocks[-1][1]
        about = outer if outer.kind == "proof" else None
        if "proof" in title:
            block = TextBlock("proof", self.proved(name))
        elif _DEFINITION.match(title):
            block = TextBlock("definition", about, is_assumption=title.startswith("assum"))
        elif _THEOREM.match(title) or name in self.theorems:
            block = TextBlock("theorem", about, is_remark=title.startswith(("remark", "example")))
        else:
            return
        self.blocks.append((name, block))
        self.new_paragraph()

    def proved(self, environment: str) -> TextBlock | None:
        """The theorem of the proof that begins here, if that is sure."""
        has_argument = environment != "proof" and self.stream.peek().text == "{"
        title = spelt(self.stream.argument() if has_argument else self.stream.optional() or ())
        if references := re.findall(r"ref\s*\{(.*?)\}", title):
            return self.labels.get(references[0])
        return self.labels.get(title) if has_argument or _NAMES_A_RESULT.search(title) else self.last_theorem

    def mathematics(self, start: TexToken, closer: str) -> None:
        stream = self.stream
        is_double = start.text == "$" and not stream.peek().after_space and stream.take("$")
        tokens = list(self.content(closer))
        is_closed = stream.take(closer) and (not is_double or stream.take("$"))
        if start.text == r"\begin{alignat}":
            tokens = [start, *tokens]
        is_display = is_double or start.text not in {"$", r"\("}
        problem = "" if is_closed else "a formula that is never closed"
        formula = PaperFormula(
            start, tokens, is_display, self.blocks[-1][1], self.paragraph, self.sentence, problem
        )
        formula.lead, self.lead = "".join(self.lead).lower(), []
        formula.citations, self.citations = self.citations, []
        formula.insets = tuple(number for _, number in self.insets)
        for before in self.sections[-1][-1:]:
            if before.is_display and is_display and not formula.lead.strip():
                goes_on_in(before.chains, formula.items)
        self.sections[-1].append(formula)
        if len(self.sections[-1]) > MAX_FORMULAS:
            raise InputError(
                f"{start.file}:{start.line}: this section is over the limit of {MAX_FORMULAS:,} formulas"
            )
        self.sentence += [" " * start.after_space, formula]
        if [item.text for item in formula.items if item.text not in {r"\tag", "\\\\"}][-1:] == ["."]:
            self.new_sentence()

    def content(self, closer: str) -> Iterator[TexToken]:
        """The tokens up to the closer. No formula reaches over the end of a paragraph."""
        depth = 0
        while self.stream and (text := self.stream.peek().text) != PARAGRAPH:
            if text == closer and (depth <= 0 or closer != "$"):
                return
            depth += (text == "{") - (text == "}")
            yield self.stream.pop()


def sections_of(tokens: Sequence[TexToken], theorems: Mapping[str, str]) -> list[list[PaperFormula]]:
    """The formulas of each section, in their order."""
    walk = _Outline(Stream(tokens), theorems)
    walk.run()
    return walk.sections
