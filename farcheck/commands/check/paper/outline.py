"""Finds the formulas in a paper, and the sentence, the paragraph and the theorem that each one stands in."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from farcheck.proof.syntax.latex.chains import RelationChain, chains_of
from farcheck.proof.syntax.latex.items import DISPLAY_ENVIRONMENTS, Item, items_of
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
_SKIPPED_ARGUMENT = {r"\label", r"\ref", r"\eqref", r"\cref", r"\Cref", r"\cite", r"\url", r"\href"}
_ABBREVIATION = re.compile(r"(\b[A-Za-z]\.[a-z]|\bcf|\bresp|\b[Ee]q)\.$")


@dataclass(eq=False)
class TextBlock:
    """A theorem, a definition, a proof, or a paragraph outside all these."""

    kind: str
    about: "TextBlock | None" = None
    """For a proof, its theorem. For a block within a proof, that proof."""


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
    paragraph: int = 0

    def run(self) -> None:
        while self.stream:
            token = self.stream.pop()
            last = self.sentence[-1] if self.sentence else ""
            if len(self.sentence) > _LONGEST_SENTENCE or (isinstance(last, str) and len(last) > 2000):
                self.sentence = []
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
        elif command == r"\begin" and name:
            self.begin(name)
        elif command == r"\end" and name and name == self.blocks[-1][0]:
            block = self.blocks.pop()[1]
            self.last_theorem = block if block.kind == "theorem" else self.last_theorem
            self.new_paragraph()
        elif text in _SECTIONS or text in _HEADINGS or text == PARAGRAPH:
            self.sections += [[]] if text in _SECTIONS else []
            self.new_paragraph()
        elif text in _SKIPPED_ARGUMENT:
            label = spelt(self.stream.argument())
            if text == r"\label":
                self.labels[label] = self.blocks[-1][1]
        elif text == r"\item":
            self.sentence = []
        else:
            self.word(token)

    def word(self, token: TexToken) -> None:
        if not self.sentence or not isinstance(self.sentence[-1], str):
            self.sentence.append("")
        shown = "" if token.text in "{}" else " " if token.text[0] in "\\~" else token.text
        shown = "" if token.text in {r"\emph", r"\textit", r"\textbf"} else shown
        self.sentence[-1] = words = f"{self.sentence[-1]}{' ' * token.after_space}{shown}"
        if shown == "." and self.stream.peek().text[:1] != "," and not _ABBREVIATION.search(words[-9:]):
            self.sentence = (
                self.sentence
                if self.stream.peek().text.isalnum() and not self.stream.peek().after_space
                else []
            )

    def new_paragraph(self) -> None:
        self.paragraph, self.sentence = self.paragraph + 1, []
        if len(self.blocks) == 1:
            self.blocks[0] = "", TextBlock("text")

    def begin(self, name: str) -> None:
        title, outer = self.theorems.get(name, name.lower()), self.blocks[-1][1]
        about = outer if outer.kind == "proof" else None
        if "proof" in title:
            references = re.findall(r"ref\s*\{(.*?)\}", spelt(self.stream.optional() or ()))
            block = TextBlock("proof", self.labels.get(references[0]) if references else self.last_theorem)
        elif _DEFINITION.match(title):
            block = TextBlock("definition", about)
        elif _THEOREM.match(title) or name in self.theorems:
            block = TextBlock("theorem", about)
        else:
            return
        self.blocks.append((name, block))
        self.new_paragraph()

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
        self.sections[-1].append(formula)
        if len(self.sections[-1]) > MAX_FORMULAS:
            raise InputError(
                f"{start.file}:{start.line}: this section is over the limit of {MAX_FORMULAS:,} formulas"
            )
        self.sentence += [" " * start.after_space, formula]
        if [item.text for item in formula.items if item.text not in {r"\tag", "\\\\"}][-1:] == ["."]:
            self.sentence = []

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
