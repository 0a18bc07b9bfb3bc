import numpy as np
import pytest

from farcheck.checks.symbols.reference import exact_precision
from farcheck.impl.posterior import STRUCTURES
from farcheck.strategies import Case, Network, Posterior
from farcheck.support.errors import InputError


def case(structure):
    return Case(
        Network([[[0.0, 0.0]]]), [1.0, 1.0], [[2.0, 0.0]], [1], Posterior(hessian_structure=structure)
    )


@pytest.mark.parametrize("structure", STRUCTURES)
def test_every_structure_has_a_reference(structure):
    # The logit is 0, so the curvature is xxᵀ/4. It is diagonal, so every structure holds it exactly.
    np.testing.assert_allclose(exact_precision(case(structure)), [[2, 0], [0, 1]])


def test_an_unknown_structure_is_not_taken_for_a_dense_one():
    with pytest.raises(InputError, match="no reference for the structure 'banded'"):
        exact_precision(case("banded"))
