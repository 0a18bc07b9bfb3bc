"""The textbook facts about matrices and functions that the automatic prover takes on trust."""

from functools import cache

from farcheck.proof.kernel.logic import rules
from farcheck.proof.kernel.logic.binders import bind, fresh
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.syntax.claim import Fact
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.syntax.structures.calculus import coordinates
from farcheck.proof.syntax.text.declarations import DeclaredNames
from farcheck.proof.syntax.text.parser import parse

_HORN = "R. A. Horn and C. R. Johnson, Matrix Analysis"
_NESTEROV = "Y. Nesterov, Lectures on Convex Optimization"
_SYMBOLS = "A, B: matrix(n, n)\nx, y: vector(n)\nf: function(n)"

# Each row has the book, the hypotheses and the goal. The goal may say that some vector v exists.
_FACTS = {
    "inverse": (_HORN, "det(A) != 0", "A*inv(A) = I and inv(A)*A = I and det(inv(A))*det(A) = 1"),
    "definite": (_HORN, "definite(A)", "det(A) > 0 and definite(inv(A))"),
    "determinant": (
        _HORN,
        "True",
        "det(A*B) = det(A)*det(B) and det(A^T) = det(A) and det(c*A) = c^n*det(A) and det(I) = 1",
    ),
    "rank-one-update": (_HORN, "det(A) != 0", "det(A + x*y^T) = det(A)*(1 + dot(y, inv(A)*x))"),
    "largest-eigenvalue": (
        _HORN,
        "symmetric(A)",
        "semidefinite(lambda_max(A)*I - A) and norm(v)^2 = 1 and dot(v, A*v) = lambda_max(A)",
    ),
    "trace-of-product": (_HORN, "semidefinite(A) and semidefinite(B)", "trace(A*B) >= 0"),
    "subgradient": (
        _NESTEROV,
        "strongly_convex(f, c)",
        "f(y) >= f(x) + dot(v, y - x) + c/2*norm(y - x)^2 for all y",
    ),
    "gradient-inequality": (
        _NESTEROV,
        "strongly_convex(f, c)",
        "f(y) >= f(x) + dot(grad(f, x), y - x) + c/2*norm(y - x)^2",
    ),
    "smooth": (
        _NESTEROV,
        "smooth(f, c)",
        "differentiable(f) and c >= 0 and norm(grad(f, y) - grad(f, x))^2 <= c^2*norm(y - x)^2"
        " and -c/2*norm(y - x)^2 <= f(y) - f(x) - dot(grad(f, x), y - x) <= c/2*norm(y - x)^2",
    ),
    "smooth-convex": (
        _NESTEROV,
        "strongly_convex(f, m) and smooth(f, c)",
        "norm(grad(f, y) - grad(f, x) - m*(y - x))^2"
        " <= 2*(c - m)*(f(y) - f(x) - dot(grad(f, x), y - x) - m/2*norm(y - x)^2)",
    ),
    "lipschitz": (
        _NESTEROV,
        "lipschitz(f, c)",
        "c >= 0 and f(y) - f(x) <= c*norm(y - x) and Implies(differentiable(f), norm(grad(f, x))^2 <= c^2)",
    ),
}


@cache
def fact(name: str) -> Fact:
    book, hypothesis, text = _FACTS[name]
    declarations, point = DeclaredNames(), fresh("v", "point")
    declarations.take_from(_SYMBOLS)
    declared = {**declarations.meanings, "v": coordinates(point, Term("integer", data="n"))}
    goal = parse(text, "statement", declared=declared)
    if point.data in goal.names:
        goal = Term("exists", bind(point, goal))
    assume = [
        *declarations.hypotheses(),
        *([] if hypothesis == "True" else [parse(hypothesis, None, None, declared)]),
    ]
    return Fact(f"fact.{name}", goal=goal, assume=assume, source=book)


def facts() -> list[Fact]:
    return list(map(fact, _FACTS))


def stating(statement: Statement) -> Fact | None:
    """The fact with this statement, if it is one of these."""
    return next((each for each in facts() if _trusted(each).arguments[1] == statement), None)


@cache
def _trusted(trusted: Fact) -> Theorem:
    return rules.trust(trusted.id, statement_of(trusted))


def instance(name: str, **values: Term) -> Theorem:
    """A fact at core values for all of its symbols. Its hypotheses are still to be shown."""
    return rules.substitute(_trusted(fact(name)), tuple(values.items()))
