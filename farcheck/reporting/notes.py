"""Remarks on how a statement was read, where its author may have meant something else."""

from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import Term, subterms
from farcheck.proof.syntax.structures import chance
from farcheck.reporting.medium import Medium

_T = Term("real", data="T")


def misreadings(statement: Statement) -> dict[str, str]:
    """How each sign of linear algebra on undeclared names was read, and what to declare to change that."""
    parts = list(subterms(*statement.formulas))
    raised = [part.args[0] for part in parts if part.op == "rpow" and part.args[1] in (_T, -_T)]
    barred = [part.args[0] for part in parts if part.op == "abs" and part.args[0].op == "abs"]
    found = {}
    for operands, reading, meant, kind in (
        (raised, "^T read as a power", "a transpose", "matrix(n, n)"),
        (barred, "||…|| read as an absolute value", "a norm", "vector(n)"),
    ):
        numbers = (each for each in subterms(*operands) if each.op == "real" and not each.args)
        if names := ", ".join(sorted(each.data for each in numbers)):
            found[reading] = (
                f"an undeclared name is a real number. For {meant}, add the assumption `{names}: {kind}`"
            )
    return found


def notes(statement: Statement, medium: Medium) -> list[str]:
    """`medium` must be about this statement."""
    found = list(misreadings(statement).values())
    if "e" in medium.printer.scope.uses.keys() - {each.name for each in statement.definitions}:
        found.append("e is a variable here; write exp(1) for Euler's number")
    if chance.SPACE in statement.hypotheses:
        found.append(
            "checked on all finite probability spaces; that covers the others by Richter's theorem, "
            "which is taken on trust"
        )
    return found
