"""The kinds of posterior that the strategies draw, and their names."""

from typing import NamedTuple, Self

from farcheck.impl import posterior
from farcheck.support.errors import InputError

GIVEN = "given"
"""The shape of a posterior whose covariance is arbitrary, and not fitted."""


class PosteriorKind(NamedTuple):
    """The weights that a posterior covers, the shape of its precision, and its curvature."""

    subset: str
    shape: str
    curvature: str = "ggn"

    @property
    def name(self) -> str:
        """Such as `last_layer kron` or `all full hessian`. The default curvature is left out."""
        name = f"{self.subset} {self.shape}"
        return f"{name} hessian" if self.curvature == "hessian" else name

    @classmethod
    def named(cls, name: str) -> Self:
        """Read a name that a caller of the public strategies has given."""
        match name.split():
            case [subset, shape]:
                return cls(subset, shape)
            case [subset, shape, "hessian"]:
                return cls(subset, shape, "hessian")
        raise InputError(f"a structure has a name like 'last_layer kron' or 'all full hessian', not {name!r}")


KINDS = (
    *(
        PosteriorKind(subset, shape)
        for subset in ("last_layer", "all")
        for shape in (*posterior.STRUCTURES, GIVEN)
    ),
    PosteriorKind("all", "full", "hessian"),
    PosteriorKind("all", "diag", "hessian"),
)

STRUCTURES = tuple(kind.name for kind in KINDS)
"""The names of the kinds of posterior that are drawn by default.

A name gives the subset of weights, then the Hessian's structure or `given` for an arbitrary covariance, and
then `hessian` if the curvature is the exact Hessian and not the generalised Gauss-Newton matrix.
"""
