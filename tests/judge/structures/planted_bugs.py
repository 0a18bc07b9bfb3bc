"""Bugs to plant in the trusted parts of the structured language, as in `tests.judge.planted_bugs`."""

from typing import NamedTuple

from farcheck.proof.kernel.logic import conditions
from farcheck.proof.kernel.logic.terms import ZERO, Term, le, lift
from farcheck.proof.kernel.oracles import explicit
from farcheck.proof.syntax.structures import calculus, chance, ranges, vectors
from farcheck.proof.syntax.structures.constructs import CONSTRUCTS
from farcheck.proof.tactics.proving.structured import textbook
from tests.judge.planted_bugs import without_own_condition
from tests.judge.structures.shapes import Manner


class PlantedBug(NamedTuple):
    family: str
    pattern: str
    """A regular expression. The bug is looked for only in statements whose text has it, to save time."""
    manner: Manner
    changes: list


def _built_by(build):
    return lambda construct: construct._replace(build=build)


def _misquoted(right, wrong):
    def spoil(row):
        assert any(right in part for part in row)
        return tuple(part.replace(right, wrong) for part in row)

    return spoil


def _largest_diagonal_entry(largest_eigenvalue):
    def faulty(matrix):
        return largest_eigenvalue(
            [[cell if i == j else ZERO for j, cell in enumerate(row)] for i, row in enumerate(matrix)]
        )

    return faulty


def _smooth_from_below_only(membership):
    def faulty(op, value, variables, constant=ZERO):
        if op == "smooth":
            return Term("and", le(0, constant), membership("convex", value, variables, -constant))
        return membership(op, value, variables, constant)

    return faulty


_SIDE_CONDITIONS = conditions._Conditions
_, _PROOF, _POINTS = Manner
BUGS = {
    "the spectral norm is the Frobenius norm": PlantedBug(
        "spectra",
        r"norm\([A-K]|‖[A-K]",
        _POINTS,
        [(vectors, "spectral_norm", lambda _: vectors.frobenius_norm)],
    ),
    "the maximum norm is the sum norm": PlantedBug(
        "vectors", "oo", _POINTS, [(vectors, "max_norm", lambda _: vectors.sum_norm)]
    ),
    "the least eigenvalue is the largest": PlantedBug(
        "spectra", "lambda_min", _POINTS, [(CONSTRUCTS, "lambda_min", _built_by(vectors.lambda_max))]
    ),
    "the variance is the second moment": PlantedBug(
        "chance", "Var", _POINTS, [(CONSTRUCTS, "Var", _built_by(lambda x: chance.expectation(x**2)))]
    ),
    "a range leaves out its last index": PlantedBug(
        "ends",
        "for all t",
        _POINTS,
        [(ranges, "from_zero", lambda right: lambda first, last, body: right(first, last - 1, body))],
    ),
    "a gradient is that by the first entry alone": PlantedBug(
        "gradients",
        "diff",
        _POINTS,
        [(calculus, "_moved", lambda right: lambda x, step, row, place: right(x, step, lift(0), place))],
    ),
    "a singular matrix has an inverse": PlantedBug(
        "products", r"inv|\^-", _PROOF, [(_SIDE_CONDITIONS, "_own", without_own_condition("general_inverse"))]
    ),
    "any square matrix has a largest eigenvalue": PlantedBug(
        "spectra", "lambda_max", _POINTS, [(_SIDE_CONDITIONS, "_own", without_own_condition("eigenvalue"))]
    ),
    "0 has negative powers": PlantedBug(
        "ends",
        r"^(0\*|abs\().*\^k\)? >?= 0$",
        _PROOF,
        [(_SIDE_CONDITIONS, "_own", without_own_condition("whole_power"))],
    ),
    "the eigenvalues are the diagonal entries": PlantedBug(
        "spectra", "lambda_max", _POINTS, [(explicit, "largest_eigenvalue", _largest_diagonal_entry)]
    ),
    "a smooth function may curve upwards without bound": PlantedBug(
        "classes", "smooth", _POINTS, [(explicit, "membership", _smooth_from_below_only)]
    ),
    "the textbook halves a Lipschitz constant": PlantedBug(
        "classes",
        r"^f\(x\) - f\(y\) <= .*/2$",
        _PROOF,
        [(textbook._FACTS, "lipschitz", _misquoted("c*norm", "c/2*norm"))],
    ),
    "the textbook takes smooth functions to be convex": PlantedBug(
        "classes",
        r"^f\(x\) \+ .* <= f\(y\)$",
        _PROOF,
        [(textbook._FACTS, "smooth", _misquoted("-c/2*norm(y - x)^2 <=", "0 <="))],
    ),
}
