"""Gives formulas their meaning together, so that each symbol is the same thing in all of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from farcheck.proof.kernel.logic.sorts import FUNCTION_CLASSES, SortError
from farcheck.proof.kernel.logic.terms import ONE, TRUE, Term, subterms
from farcheck.proof.syntax.latex.building import Builder, Range
from farcheck.proof.syntax.latex.kinds import MATRIX, NUMBER, Kinds
from farcheck.proof.syntax.latex.randomness import random_uses
from farcheck.proof.syntax.latex.symbols import Again, Symbols
from farcheck.proof.syntax.latex.tokens import NotRead
from farcheck.proof.syntax.latex.tree import AVERAGES, BINDERS, Node, Symbol, Use, symbols_in
from farcheck.proof.syntax.structures import chance

_MOST_ATTEMPTS = 400


@dataclass(frozen=True)
class Surroundings:
    """What the rest of a paper says about the symbols."""

    declarations: Sequence[Node] = ()
    """Their shapes. A formula that does not fit these is not read."""
    neighbours: Sequence[Node] = ()
    """Formulas that use the symbols in the same way, such as the other steps of a display."""
    elsewhere: Sequence[dict[Symbol, str]] = ()
    """The kinds that other formulas force, with the nearest first."""
    random: frozenset[str] = frozenset()
    """The stems that are said to be random. That counts only in a formula with an expectation."""
    surely_random: frozenset[str] = frozenset()
    may_be_arrays: frozenset[str] = frozenset()
    """The stems that are vectors or matrices in another part of the paper."""


@dataclass
class Meaning:
    terms: dict[Node, Term]
    """One for each formula that is required, and for each optional one that fits."""
    implied: list[Term] = field(default_factory=list)
    """What the notation takes for granted, such as that a dimension is at least 1."""


def _subscripts(*formulas: Node) -> set[str]:
    return {node.text for formula in formulas for node in formula.walk() if node.op in AVERAGES}


def _entry_like(formulas: Iterable[Node]) -> set[Symbol]:
    """The symbols whose subscript may pick an entry, as in x_i."""
    nodes = [node for formula in formulas for node in formula.walk()]
    letters = {*"ijk", *(node.text for node in nodes if node.op in BINDERS)}
    return {x.symbol for x in nodes if x.op == "name" and any(each.text in letters for each in x.args)}


def _factors(node: Node) -> set[Node]:
    """The names that a product multiplies, if it is written out."""
    if node.op in {"mul", "dot", "add", "neg", "brackets", "pow"}:
        return set().union(*map(_factors, node.args[:1] if node.op == "pow" else node.args))
    return {node} if node.op == "name" else set()


def _refuse_products(formula: Node, numbers: set[Symbol], may_be_matrices: set[Symbol]) -> None:
    """To take vectors or matrices for numbers would give their product laws that it does not have."""
    for node in formula.walk():
        found = {x for x in _factors(node) if x.symbol in numbers} if node.op in {"mul", "dot", "pow"} else ()
        matrices = {each for each in found if each.symbol in may_be_matrices and each.text[0].isupper()}
        are_vectors = node.op == "dot" and all(each in found for each in node.args)
        if len(matrices) > 1 or are_vectors:
            raise NotRead(f"{min(matrices or found).text}, which may be a number, a vector or a matrix")


def meaning(required: Sequence[Node], optional: Sequence[Node], around: Surroundings) -> Meaning:
    """Raises `NotRead` if a required formula has no sure meaning. An optional one is then left out."""
    subscripts = _subscripts(*required)
    if len(subscripts) > 1:
        raise NotRead("expectations over different variables")
    optional = [each for each in optional if _subscripts(each) <= (subscripts or {""})]
    stems = {stem for each in (*required, *optional) for stem in each.stems}
    kinds, own = Kinds(), {stem for each in required for stem in each.stems}
    declared = [each for each in around.declarations if each.args[0].text in stems]
    if not all(map(kinds.add, [*(each for each in declared if each.args[0].text in own), *required])):
        raise NotRead("numbers, vectors and matrices that do not fit together")
    kinds.prefer_vectors()
    declared, optional = list(filter(kinds.add, declared)), list(filter(kinds.add, optional))
    for neighbour in around.neighbours:
        kinds.add(neighbour)
    may_be_matrices = {symbol for symbol in kinds.symbols if kinds.may_be(symbol, MATRIX)}
    kinds.settle(around.elsewhere, _entry_like([*required, *optional]))
    numbers = {x for x in kinds.symbols if x.stem in around.may_be_arrays and kinds.of(x) == NUMBER}
    for each in required:
        _refuse_products(each, numbers, may_be_matrices)
    if unsure := sorted(kinds.unsure.intersection(x for each in required for x in symbols_in(each))):
        raise NotRead(f"{unsure[0].stem}, which may be a number or a matrix")
    optional = [each for each in optional if kinds.unsure.isdisjoint(symbols_in(each))]
    sizes = {stem for each in declared for stem in each.stems}
    random = random_uses(required, optional, around.random, around.surely_random)
    return _JointReader(kinds, Symbols(stems | sizes), random).read(required, [*declared, *optional], own)


class _JointReader:
    def __init__(self, kinds: Kinds, symbols: Symbols, random: set[Use]) -> None:
        self.kinds, self.symbols, self.random = kinds, symbols, random

    def read(self, required: Sequence[Node], optional: Sequence[Node], own: set[str]) -> Meaning:
        shapes = [each for each in optional if each.op == "shape" and each.args[0].text in own]
        kept, found = [*shapes, *required], self._built(required, shapes)
        for formula in (each for each in optional if each not in kept):
            before = self.symbols.copy()
            try:
                found = self._built(required, [*(each for each in kept if each not in required), formula])
                kept.append(formula)
            except NotRead:
                self.symbols = before
        self.symbols.name_sizes([*found.terms.values(), *found.implied])
        found = self._built(required, [each for each in kept if each not in required])
        terms = list(found.terms.values())
        sizes = (
            size for part in subterms(*terms) if part.op in {"matrix", "identity"} for size in part.shape
        )
        of_functions = (part.args[0] for part in subterms(*terms) if part.op in FUNCTION_CLASSES)
        found.implied += [Term("ge", size, ONE) for size in (*sizes, *of_functions) if size.names]
        found.implied += [chance.SPACE] * any(chance.OUTCOMES.data in term.names for term in terms)
        found.implied = list(dict.fromkeys(found.implied))
        return found

    def _built(self, required: Sequence[Node], others: Sequence[Node]) -> Meaning:
        for _ in range(_MOST_ATTEMPTS):
            try:
                return self._attempt(required, others)
            except Again:
                continue
            except SortError:
                raise NotRead("numbers, vectors and matrices that do not fit together") from None
        raise NotRead("too many symbols")

    def _attempt(self, required: Sequence[Node], others: Sequence[Node]) -> Meaning:
        found, ranges = Meaning({}), dict[str, Range]()
        free = {letter for each in required for letter in _free_indices(each)}
        for formula in [*required, *others]:
            builder = Builder(formula, self.kinds, self.symbols, self.random)
            letters = [] if formula in required else sorted(_free_indices(formula) & ranges.keys() - free)
            term = builder.build([(letter, ranges[letter]) for letter in letters])
            ranges = builder.ranges | ranges if formula in required else ranges
            found.implied += builder.implied
            if term is not TRUE:
                found.terms[formula] = term
        return found


def _free_indices(node: Node) -> set[str]:
    """The letters in subscripts that no sum binds. A hypothesis with one is meant for its whole range."""
    if node.op in {"shape", "integer"}:
        return set()
    found = {
        letter for arg in node.args for letter in (arg.stems if node.op == "name" else _free_indices(arg))
    }
    return found - {node.text} if node.op in BINDERS else found
