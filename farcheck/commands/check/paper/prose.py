"""What a sentence makes of its formulas: whether they are assumed, asserted or only spoken of."""

import re
from collections.abc import Iterator
from enum import Enum

from farcheck.commands.check.paper.outline import PaperFormula


class Role(Enum):
    ASSUMED = "assumed"
    CASE = "assumed for one line of thought"
    STATED = "stated"
    """The author says that it holds, and so it is no hypothesis."""
    DOUBTED = "doubted"
    """It is a goal, an alternative or a denial."""


FORMULA = r"⟦(\d+)⟧"
_CUES = re.compile(
    r"\b(?:(?P<ASSUMED>(?:let(?! us\b)|assume|suppose)(?: that)?(?: we have)?|fix|consider|define|take|choose"
    r"|pick|denote|^write|(?<!\bthe )(?<!\ba )set(?! of\b))"
    r"|(?P<condition>if(?: we have)?|when|whenever|(?<!this )(?<!that )(?<!which )case|provided|as long as)"
    r"|(?P<setting>where|assuming(?: we have)?|letting|writing|denoting|given|defining|defined (?:as|by))"
    r"|(?P<choice>for|with|setting|taking|choosing)"
    r"|(?P<reason>(?:since|because)(?: we have)?)"
    r"|(?P<STATED>then|impl\w+|hence|thus|therefore|so|have|has|gets?|obtain|follows|conclude|yields?|gives"
    r"|means|see|note|notice|holds|find|becomes|observe|recall|know|clearly|which|use[ds]?|ensur\w+"
    r"|guarante\w+|deduce|leads?|is(?= ⟦\d+⟧[^-]))"
    r")\b"
)
_WORDS = r"(?: (?!(?:we|it|one|this)\b)[\w-]+)"
_LINK = r",? and| such that| satisfying| that satisf\w+"
_PHRASE, _CLAUSE = (
    re.compile(rf"{_WORDS}{{0,4}}:? ?(?:⟦\d+⟧(?:-\w+)?{_WORDS}?(?:{links}){_WORDS}{{0,3}} ){{0,8}}")
    for links in (_LINK, rf"{_LINK}| satisf\w+| is| are")
)
"""What may stand between such a word as `for` or `if` and a formula that it still governs."""
_MAIN_VERB = re.compile(r"(?:^|, )(?!and\b|that\b)[^,]*\w satisf(?:y|ies)\W*$")
_FOLLOWS = re.compile(r" (?:(?:then|thus|therefore|also|must) holds?|(?:then |thus )?follows)\b")
_DOUBT = re.compile(
    r"\b(show|prove|claim|verify|check|want|goal|aim|need|hope|whether|not|no|unless|otherwise|either|or"
    r"|contradiction|contrary|would|iff|only if|example|instance|e\.g|exists?|some|probability|suffices"
    r"|equality (holds )?(if|when|for|at)|tight|attained|cannot|never|neither|except|\w+n't|without(?! loss)"
    r"|returns|outputs|finds|produces|there (is|are)|event that|(set|fraction) of"
    r"|others|(prior|previous) work)\b"
)
_NAMES_A_FORMULA = re.compile(r"\b(points?|events?|constraints?|conditions?|region|regime|set|at) $")
_BY_CONTRADICTION = re.compile(
    r"\b((by|for|of) contradiction|contrary|(suppose|assume) not)\b[^\n]*\n[^\n]*$"
)
_DOUBT_AFTER = re.compile(
    rf"(?:-\w+)?(?:,?{_WORDS}|,? ⟦\d+⟧){{0,6}}?,? (?:or|fails|(?:is|were) (?:false|violated)|does(?: not|n't)"
    r"|with (?:high )?probability|w\.h?\.?p|if and only|iff)\b"
)
_QUALIFIED = re.compile(
    rf"(?: holds)?,? (?P<word>if|when|whenever|unless|provided|for)"
    rf"{_WORDS}{{0,2}} {FORMULA}"
)
_LEADS_TO_A_HYPOTHESIS = re.compile(r"\b(assume|suppose|such that|satisf\w+|if|subject to)( that)?\W*$")
_FOLLOWS_A_DISPLAY = re.compile(
    rf"\W*(where|for|with|if|when|whenever|provided|as long as|since)( \w+){{0,3}}( {FORMULA},?( and)?)* $"
)
_NO_ASSERTION = re.compile(
    r"\b(solv\w+|tempting|naive\w*|wrong\w*|to zero|to ⟦\d+⟧ (gives|yields)|optimality|stationar\w+"
    r"|asymptotic\w*|up to|(first|second|lower|higher)[- ]order|ignor\w+|neglect\w*|approximat\w+|roughly"
    r"|sufficiently|enough|at (the|an?) (optimum|minim\w+|maxim\w+|fixed point)|update( rule)? is"
    r"|there (is|are|exists?))\b|\b(equations?|equivalent to|conditions?|constraints?|requir\w+|provided|if"
    r"|iff|when|whenever|unless|as long as|such that|event|not)( that)?\W*$"
)
_DENIED = re.compile(r"\b(false|wrong|fails?|incorrect|not (true|hold)|if and only|iff|for some)\b")
_GROUNDS = re.compile(
    r"\b(lemma|theorem|proposition|corollary|assumptions?|hypothes[ie]s|induction|definition|construction"
    r"|property|reference|recall|(eq|c|auto)?ref|cite[pt]?)\b",
    re.IGNORECASE,
)
_A_METHOD = re.compile(
    r"\b(iterates?|iterations?|updates?|rule|recursion|sequence|descent|method|SGD) $", re.I
)
_PERFORMS = re.compile(r"[^.;]*?\b(satisf(y|ies)|obeys?|achieves?|guarantees?|ensures?|yields?)\b")
_EXISTS = re.compile(r"^(\[.*?\])?\s*((we )?(assume|suppose) (that )?)?there (exists?|is|are)\b")
_IS_USED = re.compile(
    r"\b(use[sd]?|using|follows from|due to|since|because)( the (fact|inequality|bound|identity))?( that)? $"
)
_RESTRICTS = re.compile(r"(,? and| with| such that| satisfying| where)( [\w-]+){0,3} $")
_PROPERTY = re.compile(
    r"\b(ortho\w+|unitary|project(ion|or)s?|idempotent|unit|normali[sz]\w+|binary|boolean|indicators?|bernoulli"
    r"|rademacher|signs?|labels?|permutations?|rotations?|reflections?|isometr\w+|one-hot|masks?|commut\w+"
    r"|(skew|anti)-?\w+|cent(er|r)ed|zero[- ]mean|mean[- ]zero|unbiased|independent|uncorrelated|i\.i\.d|iid"
    r"|standardi[sz]ed|basis|isotropic|whiten\w*|simplex|stochastic matri\w+|eigenvectors?)\b"
)
_ANY = re.compile(r"\b(any|all|every|each|arbitrary|general)( [\w-]+){0,2} (⟦\d+⟧(,|,? and) )*$")


def sentence_of(formula: PaperFormula, end: int | None = None, start: int = 0) -> str:
    """The sentence, in which each formula stands as its position."""
    parts = enumerate(formula.sentence[start:end], start)
    text = "".join(part.lower() if isinstance(part, str) else f"⟦{place}⟧" for place, part in parts)
    return re.sub(r"\s+", " ", text)


def words_before(formula: PaperFormula) -> str:
    return sentence_of(formula, formula.sentence.index(formula)).lstrip()


def _after(formula: PaperFormula) -> str:
    return sentence_of(formula, start=formula.sentence.index(formula) + 1)


def role(formula: PaperFormula) -> Role:
    """What the last telling word makes of the formula. A word such as `for` reaches only over its clause."""
    before = words_before(formula)
    if formula.block.is_assumption:
        before = _EXISTS.sub("let", before)
    if _DOUBT.search(before) or _DOUBT_AFTER.match(_after(formula)) or _BY_CONTRADICTION.search(formula.lead):
        return Role.DOUBTED
    is_rule = formula.block.kind == "theorem" and [x.text for x in formula.chains[0].signs] == ["="]
    if is_rule and _A_METHOD.search(before) and _PERFORMS.match(_after(formula)):
        return Role.ASSUMED
    cues = list(_CUES.finditer(before))
    for cue in reversed(cues):
        kind, between = cue.lastgroup, before[cue.end() :]
        if kind == "STATED" and _NAMES_A_FORMULA.search(before):
            return Role.DOUBTED
        if kind == "STATED" or (kind == "ASSUMED" and _MAIN_VERB.search(between.partition("⟧")[2])):
            return Role.STATED
        if formula.block.kind == "theorem" and f"{cue[0]}{between}".startswith("given by"):
            return Role.STATED
        if kind == "ASSUMED":
            return Role.STATED if ";" in between or _FOLLOWS.match(_after(formula)) else Role.ASSUMED
        if (_PHRASE if kind == "choice" else _CLAUSE).fullmatch(between):
            if kind == "choice":
                is_in_a_setting = cue[0] == "with" and cues[0].lastgroup in {"ASSUMED", "setting"}
                is_instance = cue[0] == "for" and not re.match(" (all|any|every|each|an?) ", between)
                lasts = is_in_a_setting or (formula.block.kind == "theorem" and not is_instance)
                return Role.ASSUMED if lasts else Role.CASE
            return {"condition": Role.CASE, "setting": Role.ASSUMED}.get(kind or "", Role.STATED)
    return Role.DOUBTED if _NAMES_A_FORMULA.search(before) else Role.STATED


def qualifier(formula: PaperFormula) -> tuple[str, PaperFormula] | None:
    """The word and the formula in such a clause as `if x > 0`, if one comes directly after this formula."""
    match = _QUALIFIED.match(_after(formula))
    other = formula.sentence[int(match[2])] if match else None
    return (match["word"], other) if match and isinstance(other, PaperFormula) else None


def is_arbitrary(formula: PaperFormula) -> bool:
    """Whether the formula brings in its names afresh, as after `for any`."""
    is_said_after = re.match(r"(,? (and )?⟦\d+⟧)* be (an? )?(arbitrary|any)\b", _after(formula))
    return bool(_ANY.search(words_before(formula)) or is_said_after)


def quantifiers(formula: PaperFormula) -> Iterator[PaperFormula]:
    """The x of `for all x` in its sentence, unless the formula only says which x are meant."""
    place = formula.sentence.index(formula)
    is_restriction = not is_assumed_whole(formula) and _RESTRICTS.search(words_before(formula)) is not None
    for other in formula.sentence[place + 1 if is_restriction else 0 :]:
        if isinstance(other, PaperFormula) and other is not formula and is_arbitrary(other):
            yield other


def phrase_of(formula: PaperFormula) -> str:
    """The few words on each side of a formula, or of the list that it stands in."""
    before = re.search(r"((?:[\w.-]+ ){0,4})(?:⟦\d+⟧(?:,|,? and) )*$", words_before(formula))
    after = re.match(r"(?:(?:,|,? and) ⟦\d+⟧)*((?: [\w.-]+){0,7})", _after(formula))
    return " ".join(match[1] for match in (before, after) if match)


def names_a_property(words: str) -> bool:
    """Whether they have such a word as `orthogonal` or `binary`, which gives a symbol laws of its own."""
    return _PROPERTY.search(words) is not None


def is_explained_after(formula: PaperFormula) -> bool:
    """Whether the sentence goes on to say what the formula is."""
    return re.match(r"(,? (and )?⟦\d+⟧)* (be|is|are|denotes?)\b", _after(formula)) is not None


def is_assumed_whole(display: PaperFormula) -> bool:
    """Whether a display comes directly after such words as `suppose that`."""
    is_led = _LEADS_TO_A_HYPOTHESIS.search(words_before(display)) is not None
    return is_led and role(display) in {Role.ASSUMED, Role.CASE}


def is_asserted(display: PaperFormula) -> bool:
    """False for an equation that is to be solved, a condition, and what the author says is wrong."""
    is_constrained = re.search(r"\bs\. ?t\.|subject to|for some", display.source)
    return not (
        _NO_ASSERTION.search(words_before(display)) or _DENIED.search(_after(display)) or is_constrained
    )


def cites_grounds(display: PaperFormula) -> bool:
    """Whether the display or its sentence refers to another result or assumption."""
    source = re.sub(r"\\label\s*\{.*?\}", "", display.source)
    return bool(_GROUNDS.search(f"{sentence_of(display)} {source}") or re.search("since|because", source))


def has_reason_in_words(display: PaperFormula) -> bool:
    """Whether its sentence says why it holds, in words that are not read."""
    return re.search(r"\b(since|because) (?!⟦|we have ⟦)|independen", sentence_of(display)) is not None


def conditions_after(display: PaperFormula) -> Iterator[PaperFormula]:
    """The formulas in a clause such as `where c > 0`, with which the display's sentence goes on."""
    start = display.sentence.index(display)
    for place, part in enumerate(display.sentence[start + 1 :], start + 1):
        if isinstance(part, PaperFormula):
            words = sentence_of(display, place, start + 1)
            if part.is_display or not _FOLLOWS_A_DISPLAY.fullmatch(words) or _DOUBT.search(words):
                return
            if _DOUBT_AFTER.match(_after(part)):
                return
            yield part


def reasons_after(display: PaperFormula) -> Iterator[PaperFormula]:
    """The formulas in such a clause as `where the last step uses a ≤ b`."""
    for part in display.sentence[display.sentence.index(display) + 1 :]:
        if isinstance(part, PaperFormula):
            if part.is_display:
                return
            if _IS_USED.search(words_before(part)):
                yield part


def is_reason(formula: PaperFormula) -> bool:
    """Whether it follows such words as `since` or `where we used`."""
    cues = list(_CUES.finditer(words_before(formula)))
    return bool(cues) and cues[-1].lastgroup in {"reason", "STATED"}
