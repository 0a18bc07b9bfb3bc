"""What a sentence says about its formulas: whether they are assumed, and what kind of thing a name is."""

import re
from collections.abc import Callable, Iterator
from enum import Enum

from farcheck.commands.check.paper.outline import PaperFormula
from farcheck.proof.syntax.latex.tree import Node, number, relation


class Role(Enum):
    ASSUMED = "assumed"
    CASE = "assumed until the paragraph ends"
    STATED = "stated"
    """The author says that it holds, and so it is no hypothesis."""
    DOUBTED = "doubted"
    """It is a goal, an alternative or a denial."""


_FORMULA = r"⟦(\d+)⟧"
_CUES = re.compile(
    r"\b(?:(?P<ASSUMED>(?:let|assume|suppose)(?: that)?(?: we have)?|fix|consider|define|set|take|choose|pick"
    r"|denote)|(?P<CASE>if(?: we have)?|when|whenever|case)"
    r"|(?P<aside>(?:since|because|assuming)(?: we have)?|letting|given|for|with|where|defining|setting|taking"
    r"|choosing|provided|as long as|defined (?:as|by))"
    r"|(?P<STATED>then|impl\w+|hence|thus|therefore|so|have|has|get|obtain|follows|conclude|yields?|gives"
    r"|means|see|note|holds|find|becomes|is(?= ⟦\d+⟧[^-]))"
    r")\b"
)
_CLAUSE = re.compile(
    r"(?: [\w-]+){0,4} ?"
    r"(?:⟦\d+⟧(?:-\w+)?(?: \w+)?(?:,? and| such that| satisf\w+| is| are)(?: [\w-]+){0,3} )*"
)
"""What may stand between such a word as `for` and a formula that it still governs."""
_DOUBT = re.compile(
    r"\b(show|prove|claim|verify|check|want|goal|aim|need|hope|whether|not|no|unless|otherwise|either|or"
    r"|contradiction|would|iff|only if|example|instance|e\.g|exists?|some|probability|suffices)\b"
)
_LEADS_TO_A_HYPOTHESIS = re.compile(r"\b(assume|suppose|such that|satisf\w+|if|subject to)( that)?\W*$")
_FOLLOWS_A_DISPLAY = re.compile(
    rf"\W*(where|for|with|whenever|provided|as long as|since)( \w+){{0,3}}( {_FORMULA},?( and)?)* $"
)

_CONSTANT = {"strongly convex": "strongly_convex", "smooth": "smooth", "lipschitz": "lipschitz"}
_SHAPES = {"vector": "vector", "matri": "matrix", "scalar": "number", "number": "number"}
_QUALITY = (
    rf"⟦\d+⟧-(?:{'|'.join(_CONSTANT)})|convex|symmetric|positive[- ](?:semi-? ?)?definite|psd|positive"
    r"|non-?negative|random|variables?|vectors?|matrix|matrices|integers?|functions?|numbers?|scalars?"
    r"|constants?|reals?|real-valued|differentiable|continuous(?:ly)?|twice|arbitrary|strictly|both"
)
_QUALITIES = rf"(?:{_QUALITY})(?:,? (?:and )?(?:{_QUALITY}))*(?![\w-])"
_DESCRIBED = re.compile(
    rf"(?:(?:^|\b(?:an?|any|all|each|every|the|two|for|with|given|consider) )(?P<before>{_QUALITIES}) )?"
    r"(?P<subjects>⟦\d+⟧(?:(?:,|,? and) ⟦\d+⟧(?!-))*)(?!-)"
    rf"(?: (?:be|is|are) (?:an? |two )?(?P<after>{_QUALITIES})"
    r"(?! (?:in\b|w\.|with respect|gradient|combination)))?"
)


def _text(formula: PaperFormula, end: int | None = None) -> str:
    """The sentence, in which each formula stands as its position."""
    parts = enumerate(formula.sentence[:end])
    text = "".join(part.lower() if isinstance(part, str) else f"⟦{place}⟧" for place, part in parts)
    return re.sub(r"\s+", " ", text).lstrip()


def _before(formula: PaperFormula) -> str:
    return _text(formula, formula.sentence.index(formula))


def role(formula: PaperFormula) -> Role:
    """What the last telling word makes of the formula. A word such as `for` reaches only over its clause."""
    before = _before(formula)
    if _DOUBT.search(before):
        return Role.DOUBTED
    for cue in reversed(list(_CUES.finditer(before))):
        if cue.lastgroup in {"ASSUMED", "STATED"}:
            return Role[cue.lastgroup]
        if _CLAUSE.fullmatch(before[cue.end() :]):
            return Role.CASE if cue.lastgroup == "CASE" else Role.ASSUMED
    return Role.STATED


def is_assumed_whole(display: PaperFormula) -> bool:
    """Whether a display comes directly after such words as `suppose that`."""
    is_led = _LEADS_TO_A_HYPOTHESIS.search(_before(display)) is not None
    return is_led and role(display) in {Role.ASSUMED, Role.CASE}


def conditions_after(display: PaperFormula) -> Iterator[PaperFormula]:
    """The formulas in a clause such as `where c > 0`, with which the display's sentence goes on."""
    start = display.sentence.index(display)
    for place, part in enumerate(display.sentence[start + 1 :], start + 1):
        if isinstance(part, PaperFormula):
            words = _text(display, place).partition(f"⟦{start}⟧")[2]
            if part.is_display or not _FOLLOWS_A_DISPLAY.fullmatch(words) or _DOUBT.search(words):
                return
            yield part


def qualities(formula: PaperFormula) -> list[str]:
    """The words that describe a formula, such as `symmetric` and `matrix`."""
    place = str(formula.sentence.index(formula))
    for match in _DESCRIBED.finditer(_text(formula)):
        if place in re.findall(_FORMULA, match["subjects"]):
            return re.findall(rf"(?:{_QUALITY})(?![\w-])", f"{match['before'] or ''} {match['after'] or ''}")
    return []


def described(
    name: Node, formula: PaperFormula, value: Callable[[PaperFormula], Node | None]
) -> Iterator[Node]:
    """What the words around a name say of it. `value` reads the constant in such a phrase as L-smooth."""
    words = qualities(formula)
    for word in words:
        place, _, quality = word.lstrip("⟦").partition("⟧-")
        if (
            quality
            and isinstance(part := formula.sentence[int(place)], PaperFormula)
            and (constant := value(part))
        ):
            yield Node("class", (name, constant), _CONSTANT[quality])
            yield from [relation(">", constant, number(0))] if constant.op == "name" else []
        elif word == "convex" and not {"set", "sets"} & set(re.findall(r"\w+", _text(formula))):
            yield Node("class", (name,), word)
        elif word in {"symmetric", "random"} or word.startswith("integer"):
            yield Node(word.rstrip("s"), (name,))
        elif word == "psd" or word.endswith("definite"):
            yield relation(
                r"\succ" if word.endswith(("e definite", "-definite")) and "semi" not in word else r"\succeq",
                name,
                number(0),
            )
        elif word in {"positive", "nonnegative", "non-negative"} and not any(
            x.startswith(("function", "matri")) for x in words
        ):
            yield relation(">" if word == "positive" else r"\ge", name, number(0))
        yield from (Node("shape", (name,), kind) for start, kind in _SHAPES.items() if word.startswith(start))
