"""Remarks on how a statement was read, where its author may have meant something else."""

from collections.abc import Iterable

from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import ONE, Term, subterms
from farcheck.proof.syntax.structures import chance
from farcheck.proof.syntax.structures.vectors import is_matrix
from farcheck.reporting.medium import Medium

_T = Term("real", data="T")


def misreadings(statement: Statement) -> dict[str, str]:
    """How each sign was read that has another meaning on declared names, and what to declare for that."""
    parts = list(subterms(*statement.formulas))
    raised = [part.args[0] for part in parts if part.op == "rpow" and part.args[1] in (_T, -_T)]
    barred = [part.args[0] for part in parts if part.op == "abs" and part.args[0].op == "abs"]
    constants = _averaged_constants(parts) if chance.SPACE in statement.hypotheses else []
    found = {}
    if names := _plain_numbers(raised):
        vectors = [name for name in names if name[0].islower()]
        matrices = [name for name in names if name not in vectors]
        found["^T read as a power"] = _advice("a transpose", {"vector(n)": vectors, "matrix(n, n)": matrices})
    elif any(map(is_matrix, subterms(*raised))):
        found["^T read as a power"] = "T is a real number here, since it is the exponent of a number"
    if names := _plain_numbers(barred):
        found["||…|| read as an absolute value"] = _advice("a norm", {"vector(n)": names})
    if names := _plain_numbers(constants):
        found["an expectation taken of a constant"] = _advice("a random one", {"random": names})
    return found


def _plain_numbers(terms: Iterable[Term]) -> list[str]:
    return sorted(each.data for each in subterms(*terms) if each.op == "real" and not each.args)


def _advice(meant: str, names_by_kind: dict[str, list[str]]) -> str:
    declarations = [f"`{', '.join(names)}: {kind}`" for kind, names in names_by_kind.items() if names]
    noun = "assumption" if len(declarations) == 1 else "assumptions"
    return f"an undeclared name is a real number. For {meant}, add the {noun} {' and '.join(declarations)}"


def _averaged_constants(parts: Iterable[Term]) -> list[Term]:
    """What stands in an expectation, a variance or a probability, and is the same at every outcome."""
    sums = (part for part in parts if part.op == "sum" and part.args[0] is chance.OUTCOMES)
    weighted = (body for each in sums if (body := each.args[1].args[0]).op == "mul")
    return [body.args[-1] for body in weighted if not any(body.args[-1].loose[:1])]


def notes(statement: Statement, medium: Medium) -> list[str]:
    """`medium` must be about this statement."""
    found, uses = list(misreadings(statement).values()), medium.printer.scope.uses
    if "e" in uses.keys() - {each.name for each in statement.definitions}:
        found.append("e is a variable here; write exp(1) for Euler's number")
    if "T" in uses and uses["T"].op == "integer" and any(map(_transposes_a_square, subterms(statement.goal))):
        found.append("^T after a matrix is its transpose, and never its power T")
    for use in (each.args[0] for each in statement.hypotheses if _looks_like_a_definition(each)):
        function, variable = use.data, use.args[0].data
        found.append(
            f"the value of {function} is assumed at one {variable} only; "
            f"write `for all {variable}` after an equation that is meant to define {function}"
        )
    if chance.SPACE in statement.hypotheses:
        found.append(
            "checked on all finite probability spaces; that covers the others by Richter's theorem, "
            "which is taken on trust"
        )
    return found


def _looks_like_a_definition(hypothesis: Term) -> bool:
    """Whether it is an equation such as f(x) = x², with an unknown function of a free real variable."""
    match hypothesis:
        case Term(
            op="eq", args=(Term(op="real", args=(Term(op="real", args=()) as variable,)) as use, value)
        ):
            return variable.data in value.names and use.data not in value.names
    return False


def _transposes_a_square(term: Term) -> bool:
    return term.op == "transpose" and term.shape[0] is term.shape[1] is not ONE
