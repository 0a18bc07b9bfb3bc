"""Gaussian posteriors over weights, with one module for each structure of the covariance."""

from farcheck.impl.posterior.base import LaplacePosterior, WeightPosterior
from farcheck.impl.posterior.diag import Diagonal
from farcheck.impl.posterior.full import Full
from farcheck.impl.posterior.kron import Kronecker

# The values of `hessian_structure`. To add one, subclass `LaplacePosterior` in a new module and list it here.
# The order matters: "auto" takes the first structure whose `suits_auto` says yes.
STRUCTURES: dict[str, type[LaplacePosterior]] = {"full": Full, "kron": Kronecker, "diag": Diagonal}

__all__ = ["STRUCTURES", "LaplacePosterior", "WeightPosterior"]
