"""Refuses a statement in which a name seems to vary with a bound variable, and does not.

Given x·f = 1, a reader takes lim(f, x → ∞) for 0. But the x of the hypothesis is another variable than the x
of the limit, and f is a constant there. So a name may be both bound and free only if nothing ties the free
one to a symbol under the binder.
"""

from collections.abc import Iterator, Sequence, Set
from functools import lru_cache

from farcheck.proof.kernel.logic.binders import apply, bind, fresh
from farcheck.proof.kernel.logic.budget import seconds_left
from farcheck.proof.kernel.logic.definitions import Definition
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import SYMBOLS, TRUE, Term, all_of, conjuncts, subterms
from farcheck.proof.syntax.structures import chance
from farcheck.support.errors import InputError

_QUANTIFIERS = {"forall", "forall_index", "exists", "exists_index", "eventually"}


def refuse_hidden_variables(statement: Statement, *steps: Term, lets: Sequence[Definition] = ()) -> None:
    """Raise if a binder or a parameter in the statement, a step or a `Let` hides a variable in that way."""
    definitions, goals = (*statement.definitions, *lets), (statement.goal, *steps)
    _refuse(definitions, statement.hypotheses, goals)
    # Under a quantifier its variable is as good as free, so an inner binder can hide that one too.
    for body in _quantified_parts(goals):
        _refuse(definitions, statement.hypotheses, [body])


def _refuse(definitions: Sequence[Definition], hypotheses: Sequence[Term], goals: Sequence[Term]) -> None:
    formulas = (*hypotheses, *goals)
    shown = [*(each.shown for each in definitions), *formulas]
    nodes = list(subterms(*shown))
    symbols = [node for node in nodes if node.op in SYMBOLS]
    everything, numbers = {node.data for node in symbols}, {node.data for node in symbols if not node.args}
    reals = {node.data for node in symbols if node.op == "real" and not node.args}
    defined = {definition.name for definition in definitions}
    sizes = _sizes(nodes) - defined
    random = chance.random_names(*shown) if chance.SPACE in hypotheses else set()
    # These are the names that an author thinks of as one value each, unlike the members of a family.
    values = reals | random | {_cell(node).data for node in nodes if _is_matrix_symbol(node)}
    premises = (node.args[0] for node in subterms(*goals) if node.op == "implies")
    assumed, tested = conjuncts(*hypotheses, *premises), list(_tested(*goals))

    def check(
        what: str, function: Term, suspects: Set[str], ties: Sequence[Term], is_derivative: bool = False
    ) -> None:
        may_be_a_vector = is_derivative or function.variable is Sort.POINT
        if (name := function.data) not in (everything if may_be_a_vector else numbers):
            return
        held = function.names
        if function.variable is Sort.INTEGER:
            # In a sum of a(i) over i, the family a does vary, whatever is assumed of one a(i).
            held = frozenset(_not_varying(function.args[0], 0)) | (held & defined)
        if hidden := sorted(_tied_to(name, suspects, ties, definitions) & held):
            raise InputError(
                f"{what} {name} holds {hidden[0]}, which is given in terms "
                f"of {name}, but would not vary with it. Write its value out, or rename one"
            )

    # A statement about one δ often bounds it by constants, and also defines or assumes things for every δ
    # with those constants. So for a definition or a quantifier, only an equation between numbers is a tie.
    said = [*map(chance.opened, assumed), *tested] if random else [*assumed, *tested]
    equations = [each for each in said if each.op in {"eq", "matrix_eq"}]
    for binder, function in _functions(*(each.value for each in definitions), *formulas):
        conditions = [*(each for each in assumed if not _ties_nothing(each, binder, function)), *tested]
        conditions += (each.shown for each in definitions if each.name == function.data)
        suspects, ties = (
            (values, equations) if binder.op in {"forall", "exists"} else (everything, conditions)
        )
        if binder.op == "derivative":  # It may be by a whole vector, and no size moves with that.
            check("a derivative by", function, suspects - sizes, ties, is_derivative=True)
        else:
            check("a sum, limit or quantifier over", function, suspects, ties)
    for definition in definitions:
        for parameter in definition.named:
            check(
                f"the definition of {definition.name} in", bind(parameter, definition.value), reals, equations
            )


def _sizes(nodes: Sequence[Term]) -> set[str]:
    """The names in the shapes of the matrices among these terms."""
    return {name for node in nodes if node.op == "matrix" for size in node.shape for name in size.names}


def _ties_nothing(assumed: Term, binder: Term, function: Term) -> bool:
    """Whether the other symbols of a hypothesis can stay as they are while the bound variable moves."""
    if binder.op == "derivative":
        return assumed.op in {"ne", "lt", "gt"}  # These go on holding near the point.
    if function.variable is Sort.INTEGER and assumed.op in {"lt", "gt"}:
        # As in i < n, which only keeps a free index in its range.
        return assumed.args[0 if assumed.op == "lt" else 1] is Term("integer", data=function.data)
    return assumed.op == "ne"


def _quantified_parts(goals: Sequence[Term]) -> Iterator[Term]:
    """The body of each quantifier, at any depth, with its variable made free and the premises above it."""
    waiting, seen = [(goal, TRUE) for goal in goals], set()
    while waiting:
        seconds_left()
        term, given = place = waiting.pop()
        if place in seen or not _has_quantifier(term):
            continue
        seen.add(place)
        if term.op in _QUANTIFIERS:
            function = term.args[-1]
            is_index = term.op in {"forall_index", "exists_index"}
            variable = (
                fresh("i", Sort.INTEGER) if is_index else Term(function.variable.value, data=function.data)
            )
            body = apply(function, variable)
            # What `Exists` says of its value can tie a name to it, as a premise does.
            said = conjuncts(body) if term.op in {"exists", "exists_index"} else []
            if not is_index:
                yield Term("implies", all_of([given, *said]), body)
            for part in said or [body]:
                waiting.append((part, all_of([given, *(other for other in said if other is not part)])))
        elif term.op == "implies":
            premise, conclusion = term.args
            waiting += [(premise, given), (conclusion, all_of([given, premise]))]
        elif term.op == "lambda":
            waiting.append((apply(term, fresh("x", term.variable)), given))
        else:
            waiting += [(part, given) for part in term.args]


@lru_cache(maxsize=1 << 14)
def _has_quantifier(term: Term) -> bool:
    return term.op in _QUANTIFIERS or any(map(_has_quantifier, term.args))


def _not_varying(body: Term, depth: int) -> Iterator[str]:
    """The symbols with a use that does not mention the variable of the λ that lies `depth` others away."""
    if len(body.loose) <= depth or body.loose[depth] is None:
        yield from body.names
    else:
        for arg in dict.fromkeys(body.args):
            yield from _not_varying(arg, depth + 1 if body.op == "lambda" else depth)


def _tested(*formulas: Term) -> Iterator[Term]:
    """The parts of goals that act as hypotheses where they are true, or where they are false."""
    for node in subterms(*formulas):
        if node.op == "ite":
            yield from conjuncts(node.args[0])
        elif node.op == "or" and TRUE in node.args:
            continue  # This is true whatever its other parts say.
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


def _cell(node: Term) -> Term:
    return node.args[2].args[0].args[0] if node.op == "matrix" else node


def _is_matrix_symbol(node: Term) -> bool:
    cell = _cell(node)
    return node.op == "matrix" and cell.op in SYMBOLS and {arg.op for arg in cell.args} == {"bound"}


def _tied_to(
    name: str, suspects: Set[str], ties: Sequence[Term], definitions: Sequence[Definition]
) -> set[str]:
    """The suspects that share a formula or a definition with this name, directly or through each other."""

    def behind(names: Set[str]) -> set[str]:
        found = set(names)
        for definition in reversed(definitions):
            if definition.name in found:
                found |= definition.function.names
        return found

    groups = [behind(tie.names) for tie in ties]
    tied = {name}
    while True:
        more = {other for group in groups if group & tied for other in group if other in suspects}
        more |= {each.name for each in definitions if each.function.names & tied}
        if more <= tied:
            return tied - {name}
        tied |= more
