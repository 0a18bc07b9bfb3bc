"""What the adjectives and nouns of a sentence say about a name, as in `a convex function f`."""

import re
from collections.abc import Callable, Iterator

from farcheck.commands.check.paper.outline import PaperFormula
from farcheck.commands.check.paper.prose import FORMULA, sentence_of
from farcheck.proof.syntax.latex.tree import Node, number, relation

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
    rf"(?: (?:be|is|are) (?:an? |two )?(?P<after>{_QUALITIES}))?"
)
_PREPOSITION = r"(?:of|in|on|at|to|by|from|over|between|under|than)"
_TAKES_IT_BACK = re.compile(
    r",? (?:or|in|near|around|only|except|w\.r|with respect|gradients?|hessian|derivatives?|combination)\b"
)
_PREDICATE = re.compile(
    r"(?:(?:,|,? and) ⟦\d+⟧)*((?: (?!(?:then|we|with|for|such|where|let|and|it|the|satisf\w+)\b)[\w-]+"
    r"|(?:(?<= be)|(?<= is)|(?<= are)) the)*)"
)
_NOUN = re.compile(
    rf" (?:be|is|are) (?:(?!(?:{_PREPOSITION}|not|the|with|for|and|or|if|that|whose)\b)[\w⟦⟧.-]+,? ){{0,5}}?"
    r"(?P<noun>(?:random|stochastic) (?:variable|vector|matri|gradient)|vector|matri)(?:s|x|ces)?\b"
    r"(?! (?:space|field|norm|entr))"
)
"""Whatever its adjectives mean, such a noun says what kind of thing a name is."""
_ADJECTIVES = rf"(?:(?!(?:{_PREPOSITION}|not|the|with|for|and|or|if|that|whose|is|are)\b)[\w-]+ ){{0,3}}"
_THE_NOUN = re.compile(
    rf" (?:be|is|are|denotes?) the {_ADJECTIVES}(?P<noun>vector|matri)(?:s|x|ces)?"
    rf"(?= ?[.,;]| (?:{_PREPOSITION}|and|with|whose|that)\b)"
)
_NOUN_BEFORE = re.compile(rf"\b(?:an?|any|the|two) (?P<adjectives>{_ADJECTIVES})(?P<noun>matri)(?:x|ces) $")


def _is_capital(formula: PaperFormula) -> bool:
    return bool(formula.items) and formula.items[0].text.lstrip("\\")[:1].isupper()


def qualities(formula: PaperFormula) -> list[str]:
    """The words that describe a formula, such as `symmetric` and `matrix`."""
    place, text = str(formula.sentence.index(formula)), sentence_of(formula)
    for match in _DESCRIBED.finditer(text):
        if place in re.findall(FORMULA, match["subjects"]):
            # In `the gradient of f is L-Lipschitz`, the verb has another subject.
            is_subject = not re.search(rf"\b{_PREPOSITION} (?:(?:the|an?) )?$", text[: match.start()])
            is_subject &= not re.search(rf"\b{_PREPOSITION} $", text[: match.start("subjects")])
            after = match["after"] if is_subject and not _TAKES_IT_BACK.match(text, match.end()) else ""
            words = re.findall(rf"(?:{_QUALITY})(?![\w-])", f"{match['before'] or ''} {after or ''}")
            start, end = match.span("subjects")
            noun = (_NOUN.match(text, end) or _THE_NOUN.match(text, end)) if is_subject else None
            if not noun and _is_capital(formula):
                noun = _NOUN_BEFORE.search(text, 0, start)
            return words + (noun["noun"].replace("stochastic", "random").split() if noun else [])
    return []


def has_unread_words(formula: PaperFormula) -> bool:
    """Whether other words than the known ones describe the formula, as in `let u be a unit vector`."""
    place = formula.sentence.index(formula)
    before = re.search(r"\b(?:an?|any|two|all|every) ((?:[\w-]+ ){1,3})$", sentence_of(formula, place))
    after = _PREDICATE.match(sentence_of(formula, start=place + 1))
    before = before or _NOUN_BEFORE.search(sentence_of(formula, place))
    words = re.sub(_QUALITIES, "", f"{before[1] if before else ''} {after[1] if after else ''}")
    return not set(re.findall(r"[\w-]+", words)) <= {
        "a",
        "an",
        "any",
        "two",
        "and",
        "be",
        "is",
        "are",
        "fixed",
    }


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
        elif word == "convex" and not {"set", "sets"} & set(re.findall(r"\w+", sentence_of(formula))):
            yield Node("class", (name,), word)
        elif word == "symmetric" and any(x.startswith(("variable", "function")) for x in words):
            continue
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
