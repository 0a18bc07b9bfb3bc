"""Gaussian posteriors over weights, one structure a module."""

from farcheck.impl.posterior.base import LaplacePosterior, WeightPosterior
from farcheck.impl.posterior.diag import Diagonal
from farcheck.impl.posterior.full import Full
from farcheck.impl.posterior.kron import Kronecker

STRUCTURES: dict[str, type[LaplacePosterior]] = {"full": Full, "kron": Kronecker, "diag": Diagonal}

__all__ = ["STRUCTURES", "LaplacePosterior", "WeightPosterior"]
