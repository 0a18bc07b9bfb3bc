"""Brings an assumption or a displayed definition to the place that cites it by its label."""

import re
from collections.abc import Iterable, Iterator, Sequence

from farcheck.commands.check.paper import prose
from farcheck.commands.check.paper.outline import Citation, PaperFormula
from farcheck.commands.check.paper.passages import Passage, is_declaration
from farcheck.commands.check.paper.premises import Placed, defined_name
from farcheck.commands.check.paper.prose import Role
from farcheck.proof.syntax.latex.chains import IMPLIES
from farcheck.proof.syntax.latex.tree import Node

_APPLIED = {"call", "gradient"}
_HAS_CASES = re.compile(r"\b(either|one of|if|when(ever)?)\b")
_RELIES = re.compile(
    r"\b(?P<word>under|by|from|using|use[sd]?|suppose|assume|let|if|recall\w*|substituting|plugging(?: in)?"
    r"|iterates of)(?: that)?(?: the)?(?: (?:assumptions?|eq(?:uation)?s?\.?|update(?: rule)?|definition))?"
    r"(?:[ (]*reference[), -]*(?:and)?(?: assumption)?)*[ (]*$"
)
_TAKES_IT_BACK = re.compile(
    r"\b(not|no|without|fails?|violat\w+|either|or|instead|replac\w+|modif\w+|relax\w*|drop\w*|unlike|except"
    r"|apart|similar\w*|analog\w+|differ\w*|appl\w+|one of|holds? (for|with)|\w+n't)\b"
)


def _words(sentence: Iterable[str | PaperFormula]) -> str:
    return " ".join(part.lower() for part in sentence if isinstance(part, str))


def _limits_its_sentence(passage: Passage) -> bool:
    """Whether the other formulas of its sentence may hold only under this one."""
    formula = passage.formula
    chains = zip(formula.chains, passage.chains, strict=True)
    conditions = [link for chain, links in chains if chain.is_condition for link in links]
    if any(link.cause or not all(map(is_declaration, link.formulas)) for link in conditions):
        return True
    is_case = passage.role == Role.CASE or prose.is_arbitrary(formula)
    return (is_case and passage.is_restriction) or any(item.text == IMPLIES for item in formula.items)


def _bounded(passage: Passage) -> set[Node]:
    return {side for node in passage.statements if node.op == "relation" for side in node.args}


def _placed(passage: Passage, nodes: Iterable[Node]) -> list[Placed]:
    start = passage.formula.start
    return [Placed(x, start.file, start.line, passage.fixed_indices & x.stems) for x in nodes]


def _assumed(passages: Sequence[Passage]) -> Iterator[Placed]:
    """What an assumption says outright, up to its first sentence with a case or an alternative."""
    calls = (x for each in passages for node in each.statements for x in node.walk() if x.op in _APPLIED)
    arguments = {arg for call in calls for arg in call.args[1:] if not arg.args}
    for passage in passages:
        beside = [each for each in passages if each.formula.sentence is passage.formula.sentence]
        is_limited = any(map(_limits_its_sentence, beside)) or bool(_HAS_CASES.search(passage.formula.lead))
        # In `Let x > 0. Then g(x) > 0`, x is only the function's argument.
        is_limited |= any(x.role == Role.ASSUMED and not _bounded(x).isdisjoint(arguments) for x in beside)
        if is_limited:
            return
        if passage.role != Role.DOUBTED:
            yield from _placed(passage, (x for x in passage.statements if not is_declaration(x)))


class Citable:
    """The labelled assumptions and displays that have come so far."""

    def __init__(self) -> None:
        self._passages: dict[str, list[Passage]] = {}

    def note(self, passage: Passage) -> None:
        formula = passage.formula
        labels = re.findall(r"\\label\s*\{(.*?)\}", formula.source) if formula.is_display else []
        for label in [formula.block.label] if formula.block.is_assumption else labels:
            self._passages.setdefault(label, []).append(passage)

    def _premises(self, label: str) -> list[Placed]:
        passages = self._passages.get(label, []) if label else []
        if len({each.formula.block for each in passages}) != 1:
            return []
        first = passages[0]
        if first.formula.block.is_assumption:
            return list(_assumed(passages))
        links = [link for chain in first.chains for link in chain[:1]]
        given = (x for x in links if first.role == Role.ASSUMED or x.sign.text == ":=")
        definitions = (node for link in given for node in link.formulas if defined_name(node))
        return (
            [] if first.role == Role.DOUBTED or _limits_its_sentence(first) else _placed(first, definitions)
        )

    def cited_by(self, formula: PaperFormula) -> Iterator[tuple[Placed, Role]]:
        """What the author relies on here. Only in a theorem does a citation outlast a sentence in words."""
        inside = re.findall(r"ref\s*\{(.*?)\}", formula.source) if formula.is_display else []
        for each in (*formula.citations, *(Citation(label, formula.sentence, "by") for label in inside)):
            relies = _RELIES.search(re.sub(r"\s+", " ", each.words_before))
            if not relies or _TAKES_IT_BACK.search(_words(each.sentence)):
                continue
            is_case = relies["word"] == "if" or (
                relies["word"] == "under" and formula.block.kind != "theorem"
            )
            if each.sentence is formula.sentence or (formula.block.kind == "theorem" and not is_case):
                yield from ((x, Role.CASE if is_case else Role.ASSUMED) for x in self._premises(each.label))
