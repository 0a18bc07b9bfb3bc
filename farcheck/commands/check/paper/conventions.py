"""What one part of a paper says that changes the meaning of formulas in another."""

import re
from dataclasses import dataclass, field

from farcheck.commands.check.paper import prose
from farcheck.commands.check.paper.passages import Passage, is_declaration
from farcheck.proof.syntax.latex.items import written
from farcheck.proof.syntax.latex.kinds import NUMBER
from farcheck.proof.syntax.latex.tree import Node

_OTHER_BASE = re.compile(r"\blog\w*\b.{0,50}\bbase[ -](2|two|10|ten|⟦)|\bbase[ -](2|two|10|ten)\b.{0,9} log")
_NORM = re.compile(r"(\\\||\\lVert|\| \|) \\cdot (\\\||\\rVert|\| \|)")
_DEFINED_NORM = re.compile(
    r"(?:\\\||\\lVert) (\w) (?:\\\||\\rVert) :?= (?!\\sqrt\{(\1 \^|\\sum|\\langle)).*\b\1\b"
)
_WEIGHTED_PRODUCT = re.compile(r"\\langle [a-z] , [a-z] \\rangle :?= .*(?<!\{)\b[A-Z]\b")
_USUAL_NORM = re.compile(r"euclid|spectral|operator|\\ell _\{2\}|\\ell \^\{2\}|\b2-norm")
_FOR_THE_PAPER = re.compile(r"\b(throughout|paper|always|unless)\b")
_OF_MATRICES = re.compile(r"\\in (S|M|S y m|Sym|GL|G L) [\^_(]|\\in .* \^\{\w+ \\cdot \w+\}")


@dataclass
class Conventions:
    """What has been said so far."""

    arrays: set[str] = field(default_factory=set)
    """The stems that have been vectors or matrices."""
    constrained: set[str] = field(default_factory=set)
    """The letters of which earlier sections say more than their shape."""
    special: set[str] = field(default_factory=set)
    """The letters that are called orthogonal, binary or the like, until a later section declares them."""
    _constrained_here: set[str] = field(default_factory=set)
    _special_here: set[str] = field(default_factory=set)
    _complex: set[str] = field(default_factory=set)
    _sets: set[str] = field(default_factory=set)
    _has_other_base: bool = False
    _has_other_norm: bool = False
    _is_norm_lasting: bool = False
    _has_other_inner_product: bool = False

    def begin_section(self) -> None:
        self.constrained |= self._constrained_here
        self._special_here = set()
        self._has_other_norm &= self._is_norm_lasting
        self._has_other_inner_product = False

    def note(self, passage: Passage) -> None:
        formula, stems = passage.formula, {name.text for name in passage.subjects}
        source, sentence = written(formula.items), prose.sentence_of(formula)
        if not passage.is_understood or not all(map(is_declaration, passage.statements)):
            self._constrained_here |= passage.letters
        self.arrays |= {symbol.stem for symbol, kind in passage.kinds.items() if kind != NUMBER}
        if _OF_MATRICES.search(source) or re.search(r"matri|operator", sentence):
            self.arrays |= {stem for stem in stems if stem[0].isupper()}
        shapes = [each for each in passage.statements if each.op == "shape"]
        self.arrays -= {each.args[0].text for each in shapes if each.text == NUMBER}
        self.special -= {each.args[0].symbol.letter for each in shapes} - self._special_here
        self._special_here |= passage.special
        self.special |= passage.special
        self._complex -= {each.args[0].text for each in shapes}
        is_in_c = any((item.text, item.font) == ("C", "bb") for item in formula.items)
        if is_in_c or re.search(r"\bcomplex (number|vector|matri|root|eigen)", sentence):
            self._complex |= stems
        is_of_log = r"\log" in source and re.search(r"\bbase[ -](2|two|10|ten|⟦)", sentence)
        self._has_other_base |= bool(is_of_log or _OTHER_BASE.search(f"{formula.lead}⟦"))
        is_defining = ":=" in source or passage.role == prose.Role.ASSUMED
        self._has_other_inner_product |= is_defining and _WEIGHTED_PRODUCT.match(source) is not None
        if _NORM.fullmatch(source) or (is_defining and _DEFINED_NORM.match(source)):
            parts = (written(x.items) if not isinstance(x, str) else x.lower() for x in formula.sentence)
            self._has_other_norm = not _USUAL_NORM.search("".join(parts))
            self._is_norm_lasting = _FOR_THE_PAPER.search(sentence) is not None

    def refusal(self, goal: Node, source: str) -> str:
        """Why this step cannot be read in the usual way, if it cannot."""
        if stems := goal.stems & self._complex:
            return f"{min(stems)}, which is complex"
        nodes = list(goal.walk())
        if self._has_other_base and any((x.op, x.text) == ("function", "log") for x in nodes):
            return "a logarithm, in a paper that gives it another base"
        if self._has_other_inner_product and any(x.op == "inner" for x in nodes):
            return "an inner product that need not be the usual one"
        norms = sum((x.op, x.text) == ("norm", "2") for x in nodes)
        if self._has_other_norm and norms > len(re.findall(r"(\||Vert)( \^\{\w\})? _\{2\}", source)):
            return "a norm that need not be the Euclidean one"
        return ""
