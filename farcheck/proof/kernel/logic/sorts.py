"""The sorts of terms, and the sorts that each operator takes and gives.

A vector is a matrix with one column. A random variable is a function of a point.
"""

from enum import StrEnum
from typing import NamedTuple

from farcheck.support.errors import InputError


class Sort(StrEnum):
    REAL = "real"
    INTEGER = "integer"
    """A number whose form makes it whole. It may stand wherever a real number may."""
    POINT = "point"
    """What an integral ranges over, and a function of a vector takes. Only `component` looks inside one."""
    FORMULA = "formula"
    MATRIX = "matrix"
    """Each term of this sort also has a shape."""
    FUNCTION = "function"
    """A λ. It stands only as the argument of a binder, or as the value of a family of symbols."""
    INFINITY = "infinity"

    def fits(self, wanted: "Sort") -> bool:
        """Whether a term of this sort may stand where one of the sort `wanted` is needed."""
        return self is wanted or (self is Sort.INTEGER and wanted is Sort.REAL)


class SortError(InputError):
    """A term was to be built from parts of the wrong sorts or shapes."""


class Binding(NamedTuple):
    """An argument that is one λ for each of `variables`, around a body.

    None allows a variable of any sort.
    """

    variables: tuple[Sort | None, ...]
    body: Sort


class Operator(NamedTuple):
    takes: tuple[Sort | Binding, ...]
    gives: Sort
    """INTEGER stands for a whole number if all arguments are whole, and otherwise for a real one."""
    repeats: bool = False
    """Whether it takes its one argument any number of times."""


def _each(
    names: str, takes: tuple[Sort | Binding, ...], gives: Sort, repeats: bool = False
) -> dict[str, Operator]:
    return dict.fromkeys(names.split(), Operator(takes, gives, repeats))


_REAL, _WHOLE, _FORMULA, _MATRIX = Sort.REAL, Sort.INTEGER, Sort.FORMULA, Sort.MATRIX
_SEQUENCE, _CELLS = Binding((_WHOLE,), _REAL), Binding((_WHOLE, _WHOLE), _REAL)
_OF_A_REAL, _OF_A_POINT = Binding((_REAL,), _REAL), Binding((Sort.POINT,), _REAL)

# An index ranges over 0 … n−1, where n is the binder's first argument. A limit is taken at +∞.
CORE = {
    **_each("pi", (), _REAL),
    **_each("add mul", (_REAL,), _WHOLE, repeats=True),
    **_each("neg abs pow", (_REAL,), _WHOLE),  # The `data` of a power is its exponent, from 0 up.
    **_each("max min", (_REAL, _REAL), _WHOLE),
    **_each("root", (_REAL,), _REAL),  # The `data` is the degree, from 2 up.
    **_each("div", (_REAL, _REAL), _REAL),
    **_each("ite", (_FORMULA, _REAL, _REAL), _REAL),  # if, then, else
    **_each("eq le lt", (_REAL, _REAL), _FORMULA),
    **_each("and or", (_FORMULA,), _FORMULA, repeats=True),  # With no arguments they are true and false.
    **_each("not", (_FORMULA,), _FORMULA),
    **_each("implies iff", (_FORMULA, _FORMULA), _FORMULA),
    **_each("sum minimum", (_WHOLE, _SEQUENCE), _REAL),
    **_each("forall_index", (_WHOLE, Binding((_WHOLE,), _FORMULA)), _FORMULA),
    **_each("forall", (Binding((None,), _FORMULA),), _FORMULA),
    **_each("eventually", (Binding((_REAL,), _FORMULA),), _FORMULA),
    **_each("converges diverges", (_OF_A_REAL,), _FORMULA),  # To diverge is to tend to +∞.
    **_each("limit", (_OF_A_REAL,), _REAL),
    **_each("definite semidefinite", (_WHOLE, _CELLS), _FORMULA),
    **_each("inverse", (_WHOLE, _CELLS, _WHOLE, _WHOLE), _REAL),  # One entry: its row and column come last.
    **_each("integral expect", (_WHOLE, _OF_A_POINT), _REAL),  # over ℝⁿ; under the standard normal law
    **_each("integrable", (_WHOLE, _OF_A_POINT), _FORMULA),  # The `data` is "integral" or "expect".
    **_each("component", (Sort.POINT, _WHOLE), _REAL),
    **_each("point_of", (_WHOLE, _SEQUENCE), Sort.POINT),  # It has these n coordinates, and then zeros.
    **_each("whole_power", (_REAL, _WHOLE), _REAL),
    **_each("determinant", (_WHOLE, _CELLS), _REAL),
    **_each("eigenvalue", (_WHOLE, _CELLS), _REAL),  # the largest value of yᵀMy at a y of length 1
    # These take the λ as a function on ℝⁿ, with the Euclidean norm.
    **_each("gradient", (_WHOLE, _OF_A_POINT, Sort.POINT, _WHOLE), _REAL),  # one entry, at a point
    **_each("differentiable", (_WHOLE, _OF_A_POINT), _FORMULA),
    **_each("convex", (_WHOLE, _OF_A_POINT, _REAL), _FORMULA),  # f(x) − μ‖x‖²/2 is convex
    **_each("lipschitz", (_WHOLE, _OF_A_POINT, _REAL), _FORMULA),  # |f(x) − f(y)| ≤ G‖x − y‖
    **_each("smooth", (_WHOLE, _OF_A_POINT, _REAL), _FORMULA),  # ∇f exists, and ‖∇f(x) − ∇f(y)‖ ≤ L‖x − y‖
}
"""The operators that rules and oracles understand, beside numbers, symbols and those in `functions`."""

ABBREVIATIONS = {
    **_each("ge gt ne", (_REAL, _REAL), _FORMULA),
    **_each("rpow", (_REAL, _REAL), _REAL),  # a power with a real exponent
    **_each("relu", (_REAL,), _WHOLE),
    **_each("exists_index", CORE["forall_index"].takes, _FORMULA),
    **_each("exists", CORE["forall"].takes, _FORMULA),
    **_each("range_sum", (_WHOLE, _WHOLE, _SEQUENCE), _REAL),  # from the first index to the last
    **_each("derivative", (_OF_A_REAL, _REAL), _REAL),  # of a function, at a point
    **_each("infinity", (), Sort.INFINITY),
    **_each("matrix", (_WHOLE, _WHOLE, _CELLS), _MATRIX),  # rows, columns, entries
    **_each("identity", (_WHOLE,), _MATRIX),
    **_each("matrix_add", (_MATRIX,), _MATRIX, repeats=True),
    **_each("matrix_mul", (_MATRIX, _MATRIX), _MATRIX),
    **_each("transpose matrix_inverse general_inverse", (_MATRIX,), _MATRIX),
    **_each("scale", (_REAL, _MATRIX), _MATRIX),
    **_each("entry", (_MATRIX, _WHOLE, _WHOLE), _REAL),
    **_each("trace", (_MATRIX,), _REAL),
    **_each("matrix_eq", (_MATRIX, _MATRIX), _FORMULA),
    **_each("matrix_definite matrix_semidefinite", (_MATRIX,), _FORMULA),
}
"""The operators that a statement displays, and that `lowering` spells out in core ones."""

FUNCTION_CLASSES = frozenset({"differentiable", "convex", "lipschitz", "smooth"})

OPERATORS = CORE | ABBREVIATIONS
NAMED_FUNCTION = Operator((_REAL,), _REAL)
"""Any other operator is a function of one number, such as exp. `functions` says what each one means."""
ROUNDING = frozenset({"floor", "ceil"})
"""The functions whose values are whole, whatever their argument."""


def mismatch(op: str, found: Sort, wanted: Sort) -> SortError:
    """The error for an argument of the sort `found`, where `op` needs one of the sort `wanted`."""
    if found is Sort.INFINITY:
        return SortError("infinity may only be the value of a limit")
    if found is Sort.MATRIX and wanted is Sort.REAL:
        return SortError("a matrix stands where a number belongs; entry(x.T * y) makes a number of a 1×1 one")
    if found is Sort.POINT and wanted is Sort.REAL:
        return SortError("a point stands where a number belongs; component(point, 0) is its first coordinate")
    if found is Sort.REAL and wanted is Sort.INTEGER:
        return SortError("a size or an index must be a whole number; declare its symbols with integer=True")
    name = "number" if wanted in (Sort.REAL, Sort.INTEGER) else wanted
    return SortError(f"{op} takes a {name} here")
