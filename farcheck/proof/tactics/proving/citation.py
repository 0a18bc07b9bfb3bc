"""Applies a proved statement: substitutes for its symbols, and shows its definitions and hypotheses here."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from farcheck.proof.kernel.logic import rules
from farcheck.proof.kernel.logic.binders import apply, bind, fresh, function, map_args, map_body, substitute
from farcheck.proof.kernel.logic.definitions import Equation, abstract
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.sorts import Sort, SortError
from farcheck.proof.kernel.logic.statement import Declaration, Statement, declare
from farcheck.proof.kernel.logic.terms import SYMBOLS, Term, conjuncts, eq
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.syntax.from_sympy import Converter
from farcheck.proof.syntax.operators import Expr
from farcheck.proof.tactics.derived import cut, follows, under_quantifiers, unfolding
from farcheck.proof.tactics.proving.context import Context
from farcheck.support.errors import InputError

Bindings = tuple[tuple[Term, Term], ...]
Show = Callable[[str, Term], Theorem]
"""Proves an obligation in the context, or raises an error that names it."""


class Lemma(NamedTuple):
    """A statement, and the theorem that its goal follows from its definitions and hypotheses."""

    statement: Statement
    theorem: Theorem


def read_bindings(lemma: Statement, where: Mapping[Expr, Expr], context: Context) -> Bindings:
    """Each pattern and its value. A parameter is a point if the lemma's function takes one there."""
    bindings, signature = [], lemma.signature()
    for symbol, value in where.items():
        pattern, converter = Converter(signature).term(symbol), context.converter()
        converter.points |= {each.data for each in pattern.args if each.op == "point"}
        bindings.append((pattern, converter.term(value)))
    return tuple(bindings)


def shown_instance(goal: Term, bindings: Bindings, at: Term | None, context: Context) -> list[Term]:
    """The displayed terms that must be defined for a citation to be.

    These are each number or matrix that is put in, and each function that is put in wherever the goal uses
    it.
    """
    values, functions = [] if at is None else [at], {}
    for pattern, value in bindings:
        if pattern.op in SYMBOLS and pattern.args:
            for parameter in reversed(pattern.args):
                value = bind(parameter, value)
            functions[pattern.data] = _for_all_reals(value)
        else:
            values.append(value)
            functions |= {pattern.data: value} if pattern.op in SYMBOLS else {}
    is_used = any(pattern.op in SYMBOLS and pattern.args for pattern, _ in bindings)
    return list(map(context.in_scope, [*values, substitute(goal, functions)] if is_used else values))


def cite(lemma: Lemma, bindings: Bindings, at: Term | None, context: Context, show: Show) -> Theorem:
    """The lemma's goal in the context's terms."""
    values = _given_values(lemma.statement, bindings, at, context)
    agreeing = set(values)
    equations = [definition.equation for definition in lemma.statement.definitions]
    for equation in equations:
        if equation.name not in values:
            values[equation.name] = _unfolded(equation, values, context)
    for value in values.values():
        declare(context.names, value)
    theorem = rules.substitute(lemma.theorem, tuple(values.items()))
    premises = []
    for equation in equations:
        formula = substitute(equation.formula, values)
        if equation.name in agreeing:
            name = f"the definition of {equation.name}"
            premises.append(
                under_quantifiers(formula, context.new_variable, partial(_agreement, context, show, name))
            )
        elif equation.name not in equation.function.names:
            premises.append(
                under_quantifiers(formula, context.new_variable, lambda same: rules.rewrite(same.args[0]))
            )
    for number, hypothesis in enumerate(lemma.statement.hypotheses, start=1):
        shown = show(f"hypothesis {number}", substitute(lower(hypothesis), values))
        premises += [follows(substitute(lower(part), values), shown) for part in conjuncts(hypothesis)]
    return cut(theorem, *premises)


def _given_values(lemma: Statement, bindings: Bindings, at: Term | None, context: Context) -> dict[str, Term]:
    """A value for each of the lemma's symbols, but for those that it defines and the
    context does not know.
    """
    signature, values = lemma.signature(), {}
    for pattern, value in bindings:
        use, _, equation = abstract(pattern, value)
        if use.data not in signature or len(signature[use.data].arguments) != len(use.args):
            raise InputError(f"the lemma has no symbol {use.data} with {len(use.args)} arguments")
        values[use.data] = context.in_scope(_for_all_reals(equation.function))
        declare(context.names, values[use.data])
    first = None if at is None else lower(context.read(at))
    defined = {definition.name for definition in lemma.definitions}
    for name, declared in signature.items():
        if name in values:
            continue
        if name in context.scope and not declared.arguments:
            values[name] = context.scope[name]
        elif first is not None and context.names.get(name) == (
            declared.sort,
            (Sort.REAL, *declared.arguments),
        ):
            values[name] = _itself(name, declared, first)
        elif name in context.names or name not in defined:
            values[name] = _itself(name, declared)
    return values


def _for_all_reals(value: Term) -> Term:
    """A λ with its whole-number variables made real, where its body allows. A lemma may apply it to any."""
    if value.op != "lambda":
        return value
    if value.variable is Sort.INTEGER:
        with suppress(SortError):
            return function(value.data, Sort.REAL, lambda x: _for_all_reals(_body_at_real(value, x)))
    return function(value.data, value.variable, lambda x: _for_all_reals(apply(value, x)))


def _body_at_real(value: Term, real: Term) -> Term:
    index = fresh(value.data, Sort.INTEGER)

    def widen(term: Term) -> Term:
        return real if term is index else map_args(term, widen) if index.data in term.names else term

    return map_body(apply(value, index), widen)


def _itself(name: str, declared: Declaration, *first: Term) -> Term:
    """The λ that applies the symbol of this name to its variables, after the arguments `first`."""
    parameters = [fresh("x", sort) for sort in declared.arguments]
    result = Term(declared.sort.value, *first, *parameters, data=name)
    for parameter in reversed(parameters):
        result = bind(parameter, result)
    return result


def _unfolded(equation: Equation, values: Mapping[str, Term], context: Context) -> Term:
    """The value for a symbol that only the lemma defines."""
    value = substitute(equation.function, values)
    if equation.name not in equation.function.names:
        return value
    # A recursive one cannot be unfolded away, so it becomes a definition here, under its own unused name.
    context.define(replace(equation, function=value))
    return _itself(equation.name, context.names[equation.name])


def _agreement(context: Context, show: Show, name: str, goal: Term) -> Theorem:
    """That a symbol's value here meets the lemma's definition of it, at arbitrary arguments."""
    use, wanted = goal.args
    ours = context.equations.get(use.data) if use.op in SYMBOLS else None
    if ours is None or (value := ours.value(use)) is None:
        return show(name, goal)
    same = eq(value, wanted)
    agreed = follows(same, show(name, context.normal(same)), context.normal_equation(same))
    return rules.chain(goal, unfolding(ours, use), agreed)
