"""Apply a proved statement: substitute for its symbols, and list what must be shown here."""

from collections.abc import Sequence
from dataclasses import replace

from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.statement import Definition, Statement, abstract, declare
from farcheck.proof.kernel.logic.terms import SYMBOLS, Term, apply, bind, eq, fresh, is_integer, substitute
from farcheck.proof.tactics.proving.context import Context
from farcheck.support.errors import InputError


def instantiate(
    lemma: Statement, bindings: Sequence[tuple[Term, Term]], at: Term | None, context: Context
) -> tuple[list[tuple[str, Term]], Term]:
    """The lemma's definitions and hypotheses as named obligations, and its goal, all in the context's terms.

    A lemma holds for all values of its symbols, so any substitution that keeps their kinds is sound.
    """
    signature = lemma.signature()
    values: dict[str, Term] = {}
    for pattern, value in bindings:
        name, parameters, function = abstract(pattern, value)
        if name not in signature or signature[name][1] != len(parameters):
            raise InputError(f"the lemma has no symbol {name} with {len(parameters)} arguments")
        values[name] = context.in_scope(function)
        declare(context.names, values[name])
    first = None if at is None else lower(context.read(at))
    defined = {definition.name for definition in lemma.definitions}
    for name, (kind, arity) in signature.items():
        if name in values:
            continue
        if name in context.scope and not arity:
            values[name] = context.scope[name]
        elif first is not None and context.names.get(name) == (kind, arity + 1):
            values[name] = _curried(Term(kind, first, data=name), arity)
        elif name in context.names or name not in defined:
            values[name] = _curried(Term(kind, data=name), arity)
    obligations = []
    for definition in lemma.definitions:
        function = substitute(definition.function, values)
        if definition.name in values:
            equation = _agreement(definition, values[definition.name], function, context)
            obligations.append((f"the definition of {definition.name}", equation))
        elif definition.name in definition.function.names:
            # It cannot be unfolded away, so it becomes a definition here, under its own unused name.
            context.define(replace(definition, function=function, shown=function))
            values[definition.name] = _curried(
                Term(signature[definition.name][0], data=definition.name), len(definition.parameters)
            )
        else:
            values[definition.name] = function
    for name, (kind, arity) in signature.items():
        value = apply(values[name], *(fresh("x") for _ in range(arity)))
        if kind == "integer" and not is_integer(value):
            raise InputError(f"{name} is a whole number in the lemma, and must be one here")
        declare(context.names, values[name])
    for number, hypothesis in enumerate(lemma.hypotheses, start=1):
        obligations.append((f"hypothesis {number}", substitute(lower(hypothesis), values)))
    return obligations, substitute(lower(lemma.goal), values)


def _curried(use: Term, arity: int) -> Term:
    parameters = [fresh("x") for _ in range(arity)]
    result = use.with_args([*use.args, *parameters])
    for parameter in reversed(parameters):
        result = bind(parameter, result)
    return result


def _agreement(definition: Definition, value: Term, function: Term, context: Context) -> Term:
    """The symbol's value here meets the lemma's definition of it, at arbitrary arguments."""
    scratch = context.child()
    arguments = [scratch.fix("x", parameter.op) for parameter in definition.parameters]
    use = apply(value, *arguments)
    ours = context.definitions.get(use.data) if use.op in SYMBOLS else None
    unfolded = apply(ours.function, *use.args) if ours and ours.accepts(use) else use
    equation = eq(unfolded, apply(function, *arguments))
    return context.normal(equation) if ours else equation
