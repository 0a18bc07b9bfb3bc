"""Each further inactive unit can only lower the confidence."""

from farcheck.theorems.inactive import variance
from farcheck.theorems.language import (
    All,
    Define,
    Definite,
    Equal,
    Have,
    Iff,
    Quadratic,
    Use,
    dot,
    sigmoid,
    sqrt,
)
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.place import CONSTANTS, with_definitions
from farcheck.theorems.notation.symbols import c, number, theta
from farcheck.theorems.notation.widening import POSTERIORS, VARIANCES, A, E, phi, phiw, v_new, v_old, widened
from farcheck.theorems.witnesses.examples import NARROW, SILENT, SILENT_WIDE, WIDE

z_old = number("z_old", "z", "the old network's logit after the probit correction")
z_new = number("z_new", r"\tilde z", "the widened network's logit after the probit correction")

growth = with_definitions(
    "inactive.growth",
    CONSTANTS,
    title="Further units leave the variance no smaller, the confidence no larger and the class the same",
    source="ours",
    reading="For one logit and a last-layer posterior. The old network may have inactive units already, "
    "so this covers each further unit.",
    requires={Needs.INACTIVE_UNITS, Needs.ONE_LOGIT},
    define=[
        *VARIANCES,
        Define(z_old, dot(theta, phi) / sqrt(1 + c * v_old)),
        Define(z_new, dot(E * theta, phiw) / sqrt(1 + c * v_new)),
    ],
    setting=POSTERIORS,
    goal=All(
        v_new >= v_old,
        sigmoid(abs(z_new)) <= sigmoid(abs(z_old)),
        Iff(z_new > 0, z_old > 0),
        Iff(z_new < 0, z_old < 0),
    ),
    proof=[
        variance.OLD_PRECISION,
        Have(v_old >= 0, [Quadratic(Definite(A), A.I * phi)]),
        Have(v_new >= v_old, [Use(variance.schur)]),
        Have(Equal(dot(E * theta, phiw), dot(theta, phi)), unfold=[phi]),
        Have(abs(z_new) <= abs(z_old)),
    ],
    witnesses=[widened(NARROW, WIDE), widened(SILENT, SILENT_WIDE)],
)

CLAIMS = [growth]
