"""How each operator is spelt in Rocq. `templates/Definitions.v` says what the words mean."""

from collections.abc import Sequence
from typing import NamedTuple

from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import ONE, SYMBOLS, Term

ATOM, CALL, POWER, NEGATIVE, PRODUCT, SUM, RELATION, NOT, ARROW, BINDER = (
    0,
    10,
    30,
    35,
    40,
    50,
    70,
    75,
    99,
    200,
)
"""Rocq's levels of precedence. A phrase needs brackets in a place whose level is below its own."""

_LEFTWARD = {"add": ("+", SUM, "0"), "mul": ("*", PRODUCT, "1"), "div": ("/", PRODUCT, "")}
_RIGHTWARD = {"and": ("/\\", 80, "True"), "or": ("\\/", 85, "False"), "implies": ("->", ARROW, "")}
_RELATIONS = {"eq": "=", "le": "<=", "lt": "<", "ge": ">=", "gt": ">", "ne": "<>"}
_UNDER_THEIR_OWN_NAME = """exp sigmoid Phi asin tanh cosh sinh softplus relu sin cos tan atan erf
    floor ceil sign whole_power sum minimum eventually converges diverges limit integral expect
    definite semidefinite inverse transpose scale determinant
    point_of gradient differentiable convex lipschitz smooth"""
WORDS = {op: op for op in _UNDER_THEIR_OWN_NAME.split()} | {
    "pi": "PI",
    "log": "ln",
    "abs": "Rabs",
    "max": "Rmax",
    "min": "Rmin",
    "ite": "when",
    "rpow": "power",
    "forall_index": "each",
    "exists_index": "some",
    "range_sum": "sum_from",
    "derivative": "Derive",
    "eigenvalue": "lambda_max",
}
"""The operators that are a word followed by their arguments."""

HAS_DERIVATIVE = "has_derivative"
"""The kernel cannot say that a derivative d exists. Here `has_derivative(d) = 1` stands for that."""

Bound = tuple[str, ...]
"""The names of the variables of the λs around a term, innermost first."""


class NoTranslation(Exception):
    """The export has no Rocq text for an operator, or no proof for a use of a rule."""


class Phrase(NamedTuple):
    text: str
    level: int = ATOM

    def at(self, level: int) -> str:
        """The text for a place of this level."""
        return self.text if self.level <= level else f"({self.text})"


def call(head: str, *arguments: str) -> str:
    """A function or a lemma applied to arguments, none of which needs brackets."""
    return f"({' '.join([head, *arguments])})" if arguments else head


def sort_name(sort: Sort) -> str:
    return "point" if sort is Sort.POINT else "R"


def type_of(symbol: Term) -> str:
    """The type of a symbol, given any use of it."""
    return " -> ".join(sort_name(each.sort) for each in (*symbol.args, symbol))


class Notation:
    """Prints terms. A subclass says what symbols and bound variables are called."""

    def symbol(self, use: Term) -> str:
        raise NotImplementedError

    def variable(self, function: Term, bound: Bound) -> str:
        raise NotImplementedError

    def phrase(self, term: Term, bound: Bound = ()) -> Phrase:
        match term.op, term.args:
            case "num", _:
                top, bottom = term.data.as_integer_ratio()
                if bottom > 1:
                    return Phrase(f"{top} / {bottom}", PRODUCT)
                return Phrase(str(top), NEGATIVE if top < 0 else ATOM)
            case "bound", _:
                return Phrase(bound[term.data])
            case "lambda", (body,):
                name = self.variable(term, bound)
                inner = self.phrase(body, (name, *bound)).text
                return Phrase(f"fun {self.typed(name, term.variable)} => {inner}", BINDER)
            case (("forall" | "exists"), (body,)):
                name = self.variable(body, bound)
                inner = self.phrase(body.args[0], (name, *bound)).at(BINDER if term.op == "forall" else 80)
                link = "->" if term.op == "forall" else "/\\"
                whole = f"whole {name} {link} " if body.variable is Sort.INTEGER else ""
                return Phrase(f"{term.op} {name} : {sort_name(body.variable)}, {whole}{inner}", BINDER)
            case "eq", (Term(op=op, args=(slope,)), _) if op == HAS_DERIVATIVE:
                return self.applied("ex_derive", slope.args, bound)
            case "component", (point, index):
                return self.applied(self.phrase(point, bound).at(CALL), [index], bound)
            case "root", parts:
                return self.applied("sqrt" if term.data == 2 else f"root {term.data}", parts, bound)
            case "integrable", parts:
                return self.applied(f"has_{term.data}", parts, bound)
            case op, parts if op in SYMBOLS or op in WORDS:
                return self.applied(self.symbol(term) if op in SYMBOLS else WORDS[op], parts, bound)
        return self._with_signs(term, bound) or self._of_matrices(term, bound)

    def typed(self, name: str, sort: Sort) -> str:
        return f"{name} : {sort_name(sort)}"

    def applied(self, head: str, arguments: Sequence[Term], bound: Bound) -> Phrase:
        words = [head, *(self.phrase(each, bound).at(ATOM) for each in arguments)]
        return Phrase(" ".join(words), CALL if arguments else ATOM)

    def _with_signs(self, term: Term, bound: Bound) -> Phrase | None:
        def at(part: Term, level: int) -> str:
            return self.phrase(part, bound).at(level)

        match term.op, term.args:
            case op, () if op in _LEFTWARD or op in _RIGHTWARD:
                return Phrase((_LEFTWARD | _RIGHTWARD)[op][2])
            case op, (only,) if op in _LEFTWARD or op in _RIGHTWARD:
                return self.phrase(only, bound)
            case op, (first, *rest) if op in _LEFTWARD:
                sign, level, _ = _LEFTWARD[op]
                return Phrase(f" {sign} ".join([at(first, level), *(at(a, level - 1) for a in rest)]), level)
            case op, (*rest, last) if op in _RIGHTWARD:
                sign, level, _ = _RIGHTWARD[op]
                return Phrase(f" {sign} ".join([*(at(a, level - 1) for a in rest), at(last, level)]), level)
            case op, (left, right) if op in _RELATIONS:
                return Phrase(f"{at(left, SUM)} {_RELATIONS[op]} {at(right, SUM)}", RELATION)
            case "iff", (left, right):
                return Phrase(f"{at(left, 85)} <-> {at(right, 85)}", 95)
            case "not", (inner,):
                return Phrase(f"~ {at(inner, CALL)}", NOT)
            case "neg", (inner,):
                # Rocq would read "- 0" as the numeral 0.
                text = at(inner, POWER)
                return Phrase(f"- ({text})" if text.isdecimal() else f"- {text}", NEGATIVE)
            case "pow", (base,):
                return Phrase(f"{at(base, CALL)} ^ {term.data}", POWER)
        return None

    def _of_matrices(self, term: Term, bound: Bound) -> Phrase:
        match term.op, term.args:
            case "matrix", (_, _, cells):
                return self.phrase(cells, bound)
            case "identity", _:
                return Phrase("identity")
            case "matrix_add", (only,):
                return self.phrase(only, bound)
            case "matrix_add", (*rest, last):
                return self.applied("plus", [term.with_args(rest), last], bound)
            case "matrix_mul", (left, right):
                if left.shape[1] is ONE:
                    return self.applied("outer", [left, right], bound)
                return self.applied("times", [left.shape[1], left, right], bound)
            case "entry", (matrix, *indices):
                return self.applied(self.phrase(matrix, bound).at(CALL), indices, bound)
            case "matrix_eq", (left, right):
                return self.applied("equal", [*left.shape, left, right], bound)
            case (("matrix_inverse" | "general_inverse"), (matrix,)):
                return self.applied("inverse", [matrix.shape[0], matrix], bound)
            case (("matrix_definite" | "matrix_semidefinite" | "trace"), (matrix,)):
                return self.applied(term.op.removeprefix("matrix_"), [matrix.shape[0], matrix], bound)
        raise NoTranslation(f"Rocq is not told what `{term.op}` means")
