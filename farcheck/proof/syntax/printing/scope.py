"""What a reader must know about the symbols of some formulas: their names and their shapes."""

import re
import unicodedata
from typing import NamedTuple

from farcheck.proof.kernel.logic.sorts import FUNCTION_CLASSES, Sort
from farcheck.proof.kernel.logic.terms import ONE, SYMBOLS, Term, subterms
from farcheck.proof.syntax.structures import chance
from farcheck.proof.syntax.structures.calculus import UnknownFunction
from farcheck.proof.syntax.structures.vectors import matrix_symbol

PLAIN_NAME = re.compile(r"[^\W\d]\w*'*")
"""Any other name is shown in quotes. SymPy takes any text as a name, and a+b must not read as a sum."""

# Greek and Cyrillic letters that are drawn like Latin ones.
# Unicode would also fold `ℓ` to `l`, although they look different, so `ℓ` is mapped to a sign of its own.
_DRAWN_AS = str.maketrans("ΑΒΕΖΗΙΚΜΝΟΡΤΧοАВЕКМНОРСТХаеорсухℓ", "ABEZHIKMNOPTXoABEKMHOPCTXaeopcyx$")
_ROW, _COLUMN = (Term("bound", data=depth, variable=Sort.INTEGER) for depth in (1, 0))


class NamedMatrix(NamedTuple):
    """A symbol whose last arguments run through the entries of a matrix, while any others are fixed."""

    name: str
    indices: int
    """One for a vector, and two for any other matrix."""
    rows: Term
    columns: Term


class Scope:
    """The symbols of some terms.

    A matrix may be shown by its symbol alone only if it has the shape recorded here, which is the one that
    the statement declares. Any other part of the same symbol is written out with its ranges.
    """

    def __init__(self, *terms: Term) -> None:
        self.uses: dict[str, Term] = {}
        """The first use of each symbol, which shows its sort and those of its arguments."""
        self.matrices: dict[tuple[str, int], NamedMatrix] = {}
        """The first matrix of each symbol, by its name and its number of indices."""
        self.bound_names: set[str] = set()
        self.index_places: set[tuple[str, int]] = set()
        """Each name and place of an argument at which a whole-number variable stands somewhere."""
        self.has_chance = chance.SPACE in terms
        self.random = chance.random_names(*terms) if self.has_chance else set()
        self.dimensions: dict[str, Term] = {}
        """The length of the vector that each function takes, if it takes one."""
        for node in subterms(*terms):
            if node.op == "real" and [arg.op for arg in node.args] == ["point_of"]:
                self.dimensions.setdefault(node.data, node.args[0].args[0])
            elif node.op in {"gradient", *FUNCTION_CLASSES}:
                (use,) = node.args[1].args
                if use.op == "real" and [arg.op for arg in use.args] == ["bound"]:
                    self.dimensions.setdefault(use.data, node.args[0])
            if node.op in SYMBOLS:
                self.uses.setdefault(node.data, node)
                for place, arg in enumerate(node.args):
                    if arg.sort is Sort.INTEGER and (arg.names or arg.loose):
                        self.index_places.add((node.data, place))
            elif node.op == "lambda":
                self.bound_names.add(node.data)
            elif node.op == "matrix" and (matrix := named_matrix(node)) is not None:
                self.matrices.setdefault((matrix.name, matrix.indices), matrix)

    def meanings(self) -> dict[str, Term | UnknownFunction]:
        """What each name would be declared as in a text."""
        meanings: dict[str, Term | UnknownFunction] = {}
        for name, use in self.uses.items():
            if self.has_chance and name in chance.OWN_NAMES:
                continue
            if name in self.random:
                meanings[name] = chance.random(name)
            elif whole := self.whole_matrix(name):
                meanings[name] = matrix_symbol(name, whole.rows, whole.columns)
            elif use.op == "real" and use.args:
                meanings[name] = UnknownFunction(name, self.dimensions.get(name))
            elif use.op != "point" and not use.args:
                meanings[name] = use
        return meanings

    def is_function(self, name: str) -> bool:
        """Whether the symbol is shown with brackets after it that could be those of a built-in call."""
        if name in self.random:
            return False
        return bool(self.uses[name].args) and self.whole_matrix(name) is None

    def whole_matrix(self, name: str) -> NamedMatrix | None:
        """The vector or matrix that takes up all the arguments of the symbol, if there is one."""
        return self.matrices.get((name, len(self.uses[name].args)))

    def matrices_of(self, name: str) -> list[NamedMatrix]:
        return [self.matrices[name, indices] for indices in (2, 1) if (name, indices) in self.matrices]


def cell_of(matrix: Term) -> Term:
    """The body of a `matrix` term, in which its row and its column are loose variables."""
    return matrix.args[2].args[0].args[0]


def named_matrix(matrix: Term) -> NamedMatrix | None:
    """The symbol that a `matrix` term tabulates, if it does no more than that and its shape is fixed."""
    (rows, columns), cell = matrix.shape, cell_of(matrix)
    indices = (_ROW,) if columns is ONE else (_ROW, _COLUMN)
    if cell.op not in SYMBOLS or cell.args[-len(indices) :] != indices or rows.loose or columns.loose:
        return None
    if any(sort for arg in cell.args[: -len(indices)] for sort in arg.loose[:2]):
        return None
    return NamedMatrix(cell.data, len(indices), rows, columns)


def drawn(name: str) -> str:
    """The same text for all names that look alike, such as a Latin and a Cyrillic x."""
    return name if name.isascii() else unicodedata.normalize("NFKC", name.translate(_DRAWN_AS))
