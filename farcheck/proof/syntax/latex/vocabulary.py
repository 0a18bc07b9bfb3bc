"""The functions, operators and constants that the grammar knows, and what it calls those that it refuses."""

import re
from collections.abc import Sequence

from farcheck.proof.syntax.latex.items import PROSE, RELATIONS, Item, written
from farcheck.proof.syntax.latex.macros import BROKEN
from farcheck.proof.syntax.latex.names import Items, Usage
from farcheck.proof.syntax.latex.tokens import NotRead
from farcheck.proof.syntax.latex.tree import BINDERS, Node

PARTNERS = {"(": ")", "[": "]", r"\{": r"\}"} | {
    rf"\l{name}": rf"\r{name}" for name in ("angle", "vert", "Vert", "floor", "ceil")
}
OF_MATRICES = frozenset({"trace", "det"})

USUAL_FUNCTIONS = frozenset({"sigma", "Phi", "lambda_min", "lambda_max"})

_OPERATORS = {
    **{name: name for name in ("log", "exp", "sin", "cos", "tan", "tanh", "cosh", "sinh", "erf", "sigmoid")},
    **{name: name for name in ("relu", "det", "max", "min", "sum", "sign", "trace")},
    "ln": "log",
    "arctan": "atan",
    "arcsin": "asin",
    "sgn": "sign",
    "ReLU": "relu",
    "nabla": "gradient",
    "tr": "trace",
    "Tr": "trace",
    "Var": "variance",
    "var": "variance",
    "Pr": "probability",
    "Prob": "probability",
}
_IN_A_FONT = {"E": "expectation", "P": "probability", "V": "variance", "1": "indicator", "I": "indicator"}
_NORMS = {"2": "2", "1": "1", r"\infty": "oo", "F": "fro", "op": "2", "o p": "2", "fro": "fro", "Fr": "fro"}
_REFUSED = {
    "a supremum or an infimum": r"\sup \inf sup inf",
    "an argmin or an argmax": r"\arg argmin argmax arg",
    "an integral": r"\int \iint \oint",
    "a limit": r"\lim \limsup \liminf",
    "a product over a range": r"\prod",
    "dots": r"\dots",
    "a derivative": r"\partial",
    "infinity": r"\infty",
    "a binomial coefficient or a factorial": r"\binom \choose !",
    "a condition or a set": r"\mid :",
    "an operation on sets": r"\cup \cap \setminus \bigcup \bigcap \emptyset \backslash",
    "a composition or a tensor product": r"\circ \otimes",
    "words inside a formula": PROSE,
}
_CAUSES = {word: cause for cause, words in _REFUSED.items() for word in words.split()}
_WORD = re.compile(
    r"(exp|log|max|min|sup|inf|sin|cos|det|sgn|err|[Vv]ar|[Cc]ov|MSE)|(ln|[Tt]r|Pr|KL|TV)[(\[]"
    r"|(?!abcd)[A-Za-z](?=[a-z]{0,2}[aeiou])[a-z]{3}"
)


def starts_with_word(items: Items) -> bool:
    """Whether plain letters spell such a word as `exp` or `loss`, which lacks its backslash or its font."""
    spelling = "".join(
        " " * item.after_space + (item.text if len(item.text) == 1 and not item.font else "?")
        for item in items
    )
    return _WORD.match(spelling.lstrip()) is not None


def operator(item: Item, following: Item) -> str | None:
    """The operator that starts with this item, if any does."""
    if item.text.startswith("\\") or item.font == "word":
        if item.text in _CAUSES and item.font == "word":
            raise refusal(item)
        if (word := _OPERATORS.get(item.text.lstrip("\\"))) is not None:
            return word
    has_event = following.text in {"(", "[", r"\{", "_"}
    if item.text in {"1", "I"}:
        is_indicator = item.font == "bb" or (item.font, item.text) == ("bold", "1")
        return "indicator" if is_indicator and has_event else None
    is_plain_operator = item.text in {"E", "P"} and following.text == "["
    return _IN_A_FONT.get(item.text) if item.font in {"bb", "word"} or is_plain_operator else None


def refusal(item: Item) -> NotRead:
    if item.text in _CAUSES:
        return NotRead(_CAUSES[item.text])
    if item.text == BROKEN and item.arguments:
        return NotRead(f"the macro {written(item.arguments[0])}, whose definition cannot be followed")
    if item.text.startswith(r"\begin{"):
        return NotRead("a matrix or cases that are written out")
    if item.text in RELATIONS:
        return NotRead(f"the relation {item.text}")
    if not item.text:
        return NotRead("a formula that ends too early")
    return NotRead(f"the command {item.text}" if item.text[1:].isalpha() else f"the sign {item.text}")


def norm_order(script: Items) -> str:
    if written(script) not in _NORMS:
        raise NotRead("a norm other than those of the orders 1, 2, ∞, F and op")
    return _NORMS[written(script)]


def is_asymptotic(stem: str) -> bool:
    return stem.partition("_")[0] in {"O", "o", "Omega", "Theta", "poly", "polylog"}


def constant(name: Node) -> Node | None:
    if name.text in {"I", "I_bold", "Id"} and len(name.args) <= 1:
        return Node("identity", name.args)
    return Node("pi") if name == Node("name", (), "pi") else None


def usual_function(name: Node, scopes: Sequence[Usage]) -> tuple[str, str] | None:
    """The operator and the text for λ_min and λ_max, and for σ and Φ unless the prose speaks of them."""
    if name.args:
        return None
    if name.text in {"lambda_min", "lambda_max"}:
        return name.text, ""
    if name.text in {"sigma", "Phi"} and not any(name.text in scope.mentioned for scope in scopes):
        return "function", "sigmoid" if name.text == "sigma" else "Phi"
    return None


def free_stems(node: Node) -> set[str]:
    found = {stem for arg in node.args for stem in free_stems(arg)}
    return (
        found - {node.text} if node.op in BINDERS else found | ({node.text} if node.op == "name" else set())
    )
