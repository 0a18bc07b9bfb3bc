"""Refuses a statement in which a name seems to vary with a bound variable, and does not.

Given x·f = 1, a reader takes lim(f, x → ∞) for 0. But the x of the hypothesis is another variable than the x
of the limit, and f is a constant there. So a name may be both bound and free only if nothing ties the free
one to a symbol under the binder.
"""

from collections.abc import Iterator, Set

from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import SYMBOLS, Term, conjuncts, subterms
from farcheck.support.errors import InputError


def refuse_hidden_variables(statement: Statement, *steps: Term) -> None:
    """Raise if a binder in the statement, or in one of these steps, hides a free variable in that way."""
    signature = statement.signature()
    numbers = {name for name, declared in signature.items() if not declared.arguments}
    reals = {name for name in numbers if signature[name].sort is Sort.REAL}
    ties = [part.names for part in conjuncts(*statement.hypotheses)]
    ties += [each.names for each in _conditions(statement.goal, *steps)]
    values = [definition.source[1] for definition in statement.definitions]
    defined = {definition.name for definition in statement.definitions}
    for binder, function in _functions(*values, *statement.hypotheses, statement.goal, *steps):
        if (name := function.data) not in numbers:
            continue
        # A statement about one δ often assumes something of every δ, with the same families and sizes.
        suspects = reals if binder.op in {"forall", "exists"} else signature.keys()
        held = function.names
        if function.variable is Sort.INTEGER:
            # In a sum of a(i) over i, the family a does vary, whatever is assumed of one a(i).
            held = frozenset(_not_varying(function.args[0], 0)) | (held & defined)
        if hidden := sorted(_tied_to(name, suspects, ties, statement) & held):
            raise InputError(
                f"a sum, limit or quantifier over {name} holds {hidden[0]}, which is given in terms "
                f"of {name}, but would not vary with it. Write its value out, or rename one"
            )


def _not_varying(body: Term, depth: int) -> Iterator[str]:
    """The symbols with a use that does not mention the variable of the λ that lies `depth` others away."""
    if len(body.loose) <= depth or body.loose[depth] is None:
        yield from body.names
    else:
        for arg in dict.fromkeys(body.args):
            yield from _not_varying(arg, depth + 1 if body.op == "lambda" else depth)


def _conditions(*formulas: Term) -> Iterator[Term]:
    """The parts of goals that act as hypotheses: a premise, a branch's condition, or a side of an `or`."""
    for node in subterms(*formulas):
        if node.op in {"implies", "ite"}:
            yield from conjuncts(node.args[0])
        elif node.op in {"or", "iff", "not"}:
            yield from conjuncts(*node.args)


def _functions(*terms: Term) -> Iterator[tuple[Term, Term]]:
    """Each binder, with each λ whose variable the author has named.

    A matrix symbol has two that they have not.
    """
    for node in subterms(*terms):
        for function in node.args if node.op != "lambda" and not _is_matrix_symbol(node) else ():
            while function.op == "lambda":
                yield node, function
                function = function.args[0]


def _is_matrix_symbol(node: Term) -> bool:
    cell = node.args[2].args[0].args[0] if node.op == "matrix" else node
    return node.op == "matrix" and cell.op in SYMBOLS and {arg.op for arg in cell.args} == {"bound"}


def _tied_to(name: str, suspects: Set[str], ties: list[frozenset[str]], statement: Statement) -> set[str]:
    """The suspects that share a formula with this name or are defined by it, directly or
    through each other.
    """
    tied = {name}
    while True:
        more = {other for tie in ties if tie & tied for other in tie if other in suspects}
        more |= {each.name for each in statement.definitions if each.function.names & tied}
        if more <= tied:
            return tied - {name}
        tied |= more
