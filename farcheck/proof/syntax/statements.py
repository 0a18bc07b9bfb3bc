"""Reads a claim, or a definition in its proof, into the statement that the kernel checks."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import sympy as sp

from farcheck.proof.kernel.logic.definitions import Definition, head
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import SYMBOLS, ZERO, Term, conjuncts, subterms
from farcheck.proof.syntax.claim import Approach, Claim, Define, Enclose, Step
from farcheck.proof.syntax.from_sympy import Converter, check_bound_declaration
from farcheck.proof.syntax.hidden_variables import refuse_hidden_variables
from farcheck.proof.syntax.operators import Expr
from farcheck.proof.syntax.structures import chance
from farcheck.proof.syntax.structures.calculus import gradients_exist
from farcheck.support.errors import InputError


def statement_of(claim: Claim) -> Statement:
    """The claim as the kernel reads it. Raises `InputError` if it is malformed."""
    statement = read_statement(claim.define, [*claim.setting, *claim.assume], claim.goal)
    return _with_signs(statement, _declared_signs([*claim.proof, *claim.printed]))


def read_statement(define: Iterable[Define], assume: Iterable[Expr], goal: Expr) -> Statement:
    """Convert and check a statement. Signs declared on its symbols become hypotheses."""
    converter, define = Converter(), list(define)
    stated = [*assume, goal]
    terms = converter.together([*(part for each in define for part in (each.symbol, each.value)), *stated])
    *hypotheses, conclusion = terms[2 * len(define) :]
    converter.has_chance |= chance.SPACE in hypotheses
    definitions = tuple(read_definition(each, converter) for each in define)
    space = [chance.SPACE] if converter.has_chance else []
    assumed = dict.fromkeys([*converter.assumed, *hypotheses, *space, *gradients_exist(*terms)])
    statement = Statement(definitions, tuple(assumed), conclusion)
    if converter.has_chance:
        chance.require_other_names(converter.symbol_names)
        for formula in statement.formulas:
            chance.require_finitely_many(formula)
    refuse_hidden_variables(statement)
    _check_shapes(*statement.formulas)
    return statement


def read_definition(define: Define, converter: Converter) -> Definition:
    symbol, value = converter.together([define.symbol, define.value])
    ranges = [(converter.term(index), converter.term(size)) for index, size in define.ranges]
    if converter.has_chance and chance.is_variable(symbol):
        ranges = [(chance.OUTCOME, chance.OUTCOMES)]
    elif converter.has_chance and chance.is_random(value):
        raise InputError("a definition with a random value must be that of a random variable")
    definition = Definition(symbol, value, tuple(ranges))
    # A parameter is bound, as a quantifier's variable is. An index starts at 0.
    for parameter in define.symbol.free_symbols if isinstance(define.symbol, sp.Basic) else ():
        if any(each.data == parameter.name for each in definition.named):
            check_bound_declaration(parameter, sp.S.Zero if parameter.is_integer else None)
    return definition


def _check_shapes(*formulas: Term) -> None:
    """A matrix of a symbol's entries is displayed as that symbol, so a symbol may have only one shape."""
    shapes: dict[str, tuple[Term, ...]] = {}
    for node in subterms(*formulas):
        if node.op == "matrix" and not node.loose:
            use, indices = head(node)
            whole = use.op in SYMBOLS and use.args == tuple(each for each in indices if each is not ZERO)
            if whole and shapes.setdefault(use.data, node.shape) != node.shape:
                raise InputError(f"{use.data} is used as two matrices of different shapes")


def _with_signs(statement: Statement, signs: Iterable[Term]) -> Statement:
    """Add the signs that the steps declare as hypotheses. A step may not narrow the statement itself."""
    added, known = [], conjuncts(*map(lower, statement.hypotheses))
    for sign in signs:
        (name,) = sign.names
        if name not in statement.signature():
            added.append(sign)
        elif lower(sign) not in known:
            raise InputError(
                f"a step declares a sign for {name}, and the claim does not; use one symbol for both"
            )
    return replace(statement, hypotheses=(*statement.hypotheses, *added)) if added else statement


def _declared_signs(steps: Iterable[Step]) -> list[Term]:
    """The signs declared on the symbols in these steps, but for those that a step binds or names itself."""
    converter, local = Converter(), set[str]()
    for expr, naming in _expressions(list(steps)):
        if any(x.is_nonnegative or x.is_nonpositive or x.is_nonzero for x in expr.atoms(sp.Symbol)):
            if naming:
                _check_named(expr, naming)
            term = converter.term(expr)
            local |= term.names if naming else {node.data for node in subterms(term) if node.op == "lambda"}
    return [sign for sign in converter.assumed if sign.names.isdisjoint(local)]


def _check_named(symbol: Expr, owner: object) -> None:
    """Refuse a sign on a symbol that a step names, unless the step guarantees it. SymPy has relied on it."""
    # A `Let` has to prove the sign of its symbol, and a margin is positive.
    is_safe = isinstance(owner, Define) or (isinstance(owner, Approach) and symbol.is_positive)
    if isinstance(symbol, sp.Symbol) and not is_safe:
        check_bound_declaration(symbol, sp.Rational(owner.low) if isinstance(owner, Enclose) else None)


def _expressions(part: object, naming: object = None) -> Iterator[tuple[Expr, object]]:
    """Each SymPy expression in a step, and the step or definition whose own name it is, if any."""
    if isinstance(part, sp.Basic):
        yield part, naming
    elif isinstance(part, Step | Define):
        own = {"symbol", "variable", "margin"} if isinstance(part, Approach) else {"symbol", "variable"}
        for name, value in vars(part).items():
            yield from _expressions(value, part if name in own else None)
    elif isinstance(part, list | tuple | Mapping):
        for value in part.values() if isinstance(part, Mapping) else part:
            yield from _expressions(value)
