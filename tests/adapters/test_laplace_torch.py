"""Runs only where laplace-torch is installed."""

import pytest

from farcheck.checks import check_claim
from farcheck.theorems import catalog

pytest.importorskip("laplace")
ADAPTER = "farcheck.adapters.laplace_torch:adapter"


def test_its_curvature_conforms():
    evidence = check_claim(catalog.select(["laplace.ggn-definite"])[0], ADAPTER)
    assert evidence.passed and len(evidence.structures) == 6


def test_its_overflow_in_float32_is_found():
    problem = check_claim(catalog.select(["laplace.limit"])[0], ADAPTER, examples=200).problem
    assert "is 0.5 where" in problem and "float32" in problem
