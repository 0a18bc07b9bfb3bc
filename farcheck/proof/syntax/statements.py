"""Reads a claim, or a definition in its proof, into the statement that the kernel checks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import sympy as sp

from farcheck.proof.kernel.logic.lowering import lower, shape
from farcheck.proof.kernel.logic.statement import Definition, Statement, abstract, as_formula, head
from farcheck.proof.kernel.logic.terms import (
    SYMBOLS,
    ZERO,
    Term,
    all_of,
    apply,
    bind,
    le,
    lift,
    subterms,
    within,
)
from farcheck.proof.syntax.claim import Approach, Claim, Define, Step
from farcheck.proof.syntax.from_sympy import Converter
from farcheck.proof.syntax.operators import Expr
from farcheck.support.errors import InputError


def statement_of(claim: Claim) -> Statement:
    """The claim as the kernel reads it. Raises `InputError` if it is malformed."""
    statement = read_statement(claim.define, [*claim.setting, *claim.assume], claim.goal)
    return statement.with_signs(_declared_signs([*claim.proof, *claim.printed]))


def read_statement(define: Iterable[Define], assume: Iterable[Expr], goal: Expr) -> Statement:
    """Convert and check a statement. Signs declared on its symbols become hypotheses."""
    converter = Converter()
    definitions = tuple(read_definition(each, converter) for each in define)
    hypotheses, conclusion = list(map(converter.term, assume)), converter.term(goal)
    statement = Statement(definitions, tuple(dict.fromkeys([*converter.assumed, *hypotheses])), conclusion)
    for formula in (*statement.hypotheses, conclusion):
        as_formula(formula)
    statement.signature()
    shown = [*(each.shown for each in definitions), *hypotheses, conclusion]
    statement.refuse_hidden_variables(*shown)
    _check_shapes(*shown)
    return statement


def _check_shapes(*formulas: Term) -> None:
    """A matrix of a symbol's entries is displayed as that symbol, so a symbol may have only one shape."""
    shapes: dict[str, tuple[Term, ...]] = {}
    for node in subterms(*formulas):
        if node.op == "matrix" and not node.reach:
            use, indices = head(node)
            whole = use.op in SYMBOLS and use.args == tuple(each for each in indices if each is not ZERO)
            if whole and shapes.setdefault(use.data, node.args[:2]) != node.args[:2]:
                raise InputError(f"{use.data} is used as two matrices of different shapes")


def read_definition(define: Define, converter: Converter) -> Definition:
    symbol, value = converter.term(define.symbol), converter.term(define.value)
    name, parameters, function = abstract(symbol, value)
    if symbol.op == "matrix" and shape(symbol) != shape(value):
        raise InputError(f"{name} and its value have different shapes")
    if any(node.op == "limit" for node in subterms(function)):
        raise InputError(
            f"{name} cannot be defined as a limit, which may not exist; state it as a hypothesis"
        )
    if name in function.names:
        _check_recursion(name, parameters, apply(function, *parameters))
    shown = Term("matrix_eq" if symbol.op == "matrix" else "eq", symbol, value)
    ranges = {converter.term(index): converter.term(size) for index, size in define.ranges}
    named = [parameter for parameter in parameters if "#" not in parameter.data]
    if set(ranges) != {parameter for parameter in named if parameter.op == "integer"}:
        raise InputError(f"give one range for each index of {name}")
    sizes = {index: lower(size) for index, size in ranges.items()}
    for place, parameter in enumerate(named):
        if parameter in ranges and any(later.data in ranges[parameter].names for later in named[place:]):
            raise InputError(f"the range of an index of {name} may depend only on the indices before it")
    if symbol.op == "matrix":
        sizes |= {p: shape(symbol)[1 if p.data.startswith("j#") else 0] for p in parameters if p not in named}
    domain = all_of(within(index, size) for index, size in sizes.items())
    for parameter in reversed(parameters):
        domain = bind(parameter, domain, "index" if parameter.op == "integer" else "number")
    for parameter in reversed(named):
        body = bind(parameter, shown)
        shown = (
            Term("forall_index", ranges[parameter], body)
            if parameter in ranges
            else Term("forall_real", body)
        )
    return Definition(name, parameters, function, shown, domain if sizes else None)


def _check_recursion(name: str, parameters: Sequence[Term], body: Term) -> None:
    calls = [node for node in subterms(body) if node.op in SYMBOLS and node.data == name]
    for place, index in enumerate(parameters):
        descends = body.op == "ite" and body.args[0] is le(index, 0) and name not in body.args[1].names
        below = (index - 1, index + lift(-1))
        if descends and all(
            len(call.args) == len(parameters) and call.args[place] in below for call in calls
        ):
            return
    raise InputError(f"{name} may refer to itself only as when(l <= 0, base, … {name}(l - 1, …) …)")


def _declared_signs(steps: Iterable[Step]) -> list[Term]:
    """The signs declared on the symbols in these steps, but for those that a step binds or names itself."""
    converter, local = Converter(), set[str]()
    for expr, naming in _expressions(list(steps)):
        if any(x.is_nonnegative or x.is_nonpositive or x.is_nonzero for x in expr.atoms(sp.Symbol)):
            term = converter.term(expr)
            local |= term.names if naming else {node.data for node in subterms(term) if node.op == "lambda"}
    return [sign for sign in converter.assumed if sign.names.isdisjoint(local)]


def _expressions(part: object, naming: bool = False) -> Iterator[tuple[Expr, bool]]:
    """Each SymPy expression in a step, and whether it introduces a name."""
    if isinstance(part, sp.Basic):
        yield part, naming
    elif isinstance(part, Step | Define):
        own = {"symbol", "variable", "margin"} if isinstance(part, Approach) else {"symbol", "variable"}
        for name, value in vars(part).items():
            yield from _expressions(value, name in own)
    elif isinstance(part, list | tuple | Mapping):
        for value in part.values() if isinstance(part, Mapping) else part:
            yield from _expressions(value)
