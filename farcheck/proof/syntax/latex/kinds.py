"""Finds out from their use which symbols are numbers, vectors and matrices.

Each operation allows some combinations of kinds. What these rules leave open is settled by the rest of the
paper, and then by custom.
"""

from collections.abc import Hashable, Iterable, Sequence
from itertools import count, product

from farcheck.proof.syntax.latex.tokens import NotRead
from farcheck.proof.syntax.latex.tree import AVERAGES, BINDERS, Node, Symbol

NUMBER, VECTOR, ROW, MATRIX = "number", "vector", "row", "matrix"
_ALL = (NUMBER, VECTOR, ROW, MATRIX)
_BY_LETTER = dict(zip("nvrm", _ALL, strict=True))

Table = list[tuple[str, ...]]


def _table(rows: str) -> Table:
    """Each row has a letter for the kind of each argument, and then one for the result."""
    return [tuple(_BY_LETTER[letter] for letter in row) for row in rows.split()]


_PRODUCTS = "nnn nvv nrr nmm vnv rnr mnm mvv rvn vrm rmr mmm"
_RULES = {
    "mul": _table(_PRODUCTS),
    "dot": _table(f"{_PRODUCTS} vvn"),
    "div": _table("nnn vnv rnr mnm"),
    "pow": _table("nnn"),
    "transpose": _table("vr rv mm"),
    "transpose_or_power": _table("vr rv mm nn"),
    "inner": _table("vvn mmn"),
    "norm": _table("vn mn"),
    "identity": _table("m"),
    "ones": _table("v"),
    "entrywise": _table("vvv mmm"),
    **dict.fromkeys(["trace", "det", "lambda_min", "lambda_max", "symmetric"], _table("mn")),
}
_ORDERS_OF_MATRICES = {r"\succeq", r"\preceq", r"\succ", r"\prec"}
_STEP_SIZES = {"eta", "alpha", "beta", "gamma", "delta", "lambda", "mu", "rho", "sigma", "tau", *"ctn"}
_STEP_SIZES |= {"epsilon", "varepsilon"}
_CONSTANTS = set("BCDGKLMNRT")
"""The capitals that stand for constants as often as for matrices."""
_CAPITAL_GREEK = {"Sigma", "Lambda", "Gamma", "Phi", "Psi", "Omega", "Theta", "Pi"}


def _is_capital(symbol: Symbol) -> bool:
    return symbol.letter in _CAPITAL_GREEK or (len(symbol.letter) == 1 and symbol.letter.isupper())


def _usual_array(symbol: Symbol) -> str:
    return MATRIX if _is_capital(symbol) and not symbol.is_function else VECTOR


def _is_whole_number(node: Node) -> bool:
    return node.text.isdigit() if node.op == "number" else node.op == "neg" and _is_whole_number(node.args[0])


class Kinds:
    """The kinds that each symbol may still have, given the formulas so far."""

    def __init__(self) -> None:
        self._possible: dict[Hashable, frozenset[str]] = {}
        self._rules: dict[Hashable, list[tuple[tuple[Hashable, ...], Table]]] = {}
        self._serial = count()
        self._open_transposes: list[tuple[Hashable, bool]] = []
        self._products: list[tuple[Hashable, Hashable, Hashable]] = []
        self.symbols: dict[Symbol, None] = {}
        self.unsure: set[Symbol] = set()
        """The capital letters that may as well be numbers as matrices."""

    def of(self, variable: Hashable) -> str:
        return min(self._possible.get(variable, _ALL), key=_ALL.index)

    def may_be(self, symbol: Symbol, kind: str) -> bool:
        return kind in self._possible[symbol]

    def add(self, formula: Node) -> bool:
        """Take in a formula, unless it conflicts with the others. Say whether it was taken."""
        before = (
            dict(self._possible),
            {key: list(rules) for key, rules in self._rules.items()},
            dict(self.symbols),
        )
        try:
            self._visit(formula)
        except NotRead:
            self._possible, self._rules, self.symbols = before
            return False
        return True

    def forced(self) -> dict[Symbol, str]:
        """The kinds that the formulas leave no doubt about, or only one between a vector and a matrix."""
        found = {}
        for symbol in self.symbols:
            if len(possible := self._possible[symbol]) == 1:
                (found[symbol],) = possible
            elif NUMBER not in possible:
                found[symbol] = _usual_array(symbol)
        return found

    def prefer_vectors(self) -> None:
        """A small letter that is no number is a vector if it can be, whatever further formulas would need."""
        for symbol in self.symbols:
            if not _is_capital(symbol) and not symbol.is_function and not self.may_be(symbol, NUMBER):
                self._prefer(symbol, VECTOR)

    def settle(self, elsewhere: Sequence[dict[Symbol, str]], entry_like: set[Symbol]) -> None:
        """Give each symbol one kind. `elsewhere` has what other formulas force, the nearest first."""
        for variable, is_variable in self._open_transposes:
            if not is_variable:
                self._prefer(variable, VECTOR, ROW, MATRIX)
        for symbol in self.symbols:
            if not _is_capital(symbol) and not symbol.is_function:
                self._prefer(symbol, NUMBER, VECTOR)
        known = {symbol: kind for found in reversed(elsewhere) for symbol, kind in found.items()}
        for symbol in self.symbols:
            if symbol in known:
                self._prefer(symbol, known[symbol])
        known |= self.forced()
        for symbol in self.symbols:
            if "_bold" in symbol.stem and symbol not in entry_like:
                self._prefer(symbol, _usual_array(symbol))
            relatives = (Symbol(symbol.stem), Symbol(symbol.letter), Symbol(symbol.letter, 1))
            kind = next((known[each] for each in relatives if each in known), NUMBER)
            if kind != NUMBER and not symbol.is_function and symbol not in entry_like:
                self._prefer(symbol, kind)
        if any(len(self._possible.get(variable, "")) > 2 for variable, _ in self._open_transposes):
            raise NotRead("a superscript T, which may be a power or a transpose")
        self._by_custom()

    def _by_custom(self) -> None:
        """Numbers are written before the vectors that they scale, and a symbol is a number if it can be."""
        for symbol in self.symbols:
            if symbol.letter in _STEP_SIZES and any(symbol in factors for *factors, _ in self._products):
                self._prefer(symbol, NUMBER)
            if _usual_array(symbol) == MATRIX:
                self._prefer(symbol, NUMBER, MATRIX)
        for left, right, result in reversed(self._products):
            if any(NUMBER not in self._possible.get(each, _ALL) for each in (left, result)):
                self._prefer(right, VECTOR, ROW, MATRIX)
        for symbol in sorted(self.symbols, key=lambda each: _usual_array(each) == MATRIX):
            before_a_vector = (
                self._possible.get(b) == frozenset([VECTOR]) for a, b, _ in self._products if a == symbol
            )
            if _usual_array(symbol) == MATRIX and {NUMBER, MATRIX} <= self._possible[symbol]:
                if any(before_a_vector) and symbol.letter not in _CONSTANTS:
                    self._prefer(symbol, MATRIX)
                elif self._is_beside_an_array(symbol):
                    self.unsure.add(symbol)
            self._prefer(symbol, NUMBER)
            self._prefer(symbol, _usual_array(symbol))
        for variable in list(self._possible):
            self._prefer(variable, self.of(variable))

    def _is_beside_an_array(self, variable: Hashable) -> bool:
        """Whether it is a factor in a product that is surely a vector or a matrix."""
        results = [result for *factors, result in self._products if variable in factors]
        return any(NUMBER not in self._possible.get(x, _ALL) or self._is_beside_an_array(x) for x in results)

    def _prefer(self, variable: Hashable, *kinds: str) -> None:
        if variable in self._possible and not self._possible[variable] <= set(kinds):
            before = dict(self._possible)
            try:
                self._narrow([variable], [(kind,) for kind in kinds])
            except NotRead:
                self._possible = before

    def _narrow(self, variables: Sequence[Hashable], table: Table) -> None:
        waiting = [(tuple(variables), table)]
        while waiting:
            tied, rows = waiting.pop()
            possible = [self._possible.setdefault(each, frozenset(_ALL)) for each in tied]
            rows = [row for row in rows if all(map(frozenset.__contains__, possible, row))]
            rows = [row for row in rows if len(set(zip(tied, row, strict=True))) == len(set(tied))]
            if not rows:
                raise NotRead("numbers, vectors and matrices that do not fit together")
            for variable, kinds in zip(tied, map(frozenset, zip(*rows, strict=True)), strict=True):
                if kinds != self._possible[variable]:
                    self._possible[variable] = kinds
                    waiting += self._rules.get(variable, [])

    def _require(self, table: Table, *variables: Hashable) -> Hashable:
        for variable in variables:
            self._rules.setdefault(variable, []).append((variables, table))
        self._narrow(variables, table)
        return variables[-1]

    def _new(self, *kinds: str) -> Hashable:
        variable = next(self._serial)
        self._possible[variable] = frozenset(kinds or _ALL)
        return variable

    def _same(self, variables: Iterable[Hashable], kinds: Sequence[str] = _ALL) -> Hashable:
        tied = tuple(variables)
        return self._require([(kind,) * len(tied) for kind in kinds], *tied)

    def _symbol(self, symbol: Symbol) -> Symbol:
        if symbol not in self.symbols:
            self.symbols[symbol] = None
            self._same([symbol], [NUMBER, VECTOR, MATRIX])
        return symbol

    def _visit(self, node: Node) -> Hashable:
        """The variable for the node's kind."""
        op, args = node.op, node.args
        if op in {"name", "call", "gradient", "class", "shape", "takes", "gives"}:
            return self._of_symbol(node)
        if op == "integer":
            return self._same([self._symbol(args[0].symbol)], [NUMBER])
        if op == "number":
            return self._new(*(_ALL if node.text == "0" else [NUMBER]))
        if op in {"add", "neg", "brackets"} or (op == "relation" and node.text in {"=", r"\ne"}):
            return self._same(map(self._visit, args))
        if op == "relation" and node.text in _ORDERS_OF_MATRICES:
            return self._same(map(self._visit, args), [MATRIX])
        if op in BINDERS or op in AVERAGES:
            for end in args[1:] if op in BINDERS else ():
                self._same([self._visit(end)], [NUMBER])
            body = self._visit(args[0])
            return body if op in {"sum", "expectation"} else self._same([body], [NUMBER])
        if op == "entry":
            self._same([self._visit(args[0])], [VECTOR if len(args) == 2 else MATRIX])
            return self._new(NUMBER)
        parts = [] if op == "identity" else [self._visit(arg) for arg in args]
        table = _RULES.get(op) or [(NUMBER,) * (len(parts) + 1)]
        if op in {"and", "or"}:
            return self._new(NUMBER)
        if op == "pow" and _is_whole_number(args[1]):
            table = table + _table("mnm")
        if op == "norm" and node.text != "2":
            table = _table("mn" if node.text == "fro" else "vn")
        if op == "trace" and args[0].op == "mul" and any("transpose" in x.op for x in args[0].walk()):
            table = table + _table("nn")
        if op == "transpose_or_power":
            self._open_transposes.append((parts[0], bool(node.text)))
        result = self._require(table, *parts, self._new())
        if op in {"mul", "dot"}:
            self._products.append((parts[0], parts[1], result))
        return result

    def _of_symbol(self, node: Node) -> Hashable:
        symbol, values = (
            self._symbol(node.args[0].symbol if node.op == "shape" else node.symbol),
            node.args[1:],
        )
        if node.op in {"shape", "gives"} or (node.op == "call" and node.text):
            self._same([symbol], [node.text])
        if node.op == "takes":
            self._same([(symbol, 0, 1)], [node.text])
        if node.op == "class":
            self._require(list(product([NUMBER], [NUMBER, VECTOR])), symbol, (symbol, 0, 1))
            return self._same([self._new(), *map(self._visit, values)], [NUMBER])
        if node.op == "gradient":
            self._same([symbol], [NUMBER])
            return self._same([(symbol, 0, 1), self._visit(values[0])], [VECTOR, MATRIX])
        for place, value in enumerate(values if node.op == "call" else ()):
            self._same([(symbol, place, len(values)), self._visit(value)], [NUMBER, VECTOR, MATRIX])
        return symbol
