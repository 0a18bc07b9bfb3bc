"""The trials for a fit's precision."""

import pytest
import torch

from farcheck.checks.networks.stack import Stack
from farcheck.checks.specifications.posterior import with_exact_hessian
from farcheck.checks.specifications.reference import PlainAutograd
from farcheck.checks.specifications.trial import Examples, Trial


@pytest.mark.parametrize(("second_input", "has_hessian"), [(0.9, True), (1.0, False), (1.1, True)])
def test_the_exact_hessian_is_not_asked_for_on_the_kink_of_a_prelu(second_input, has_hessian):
    layers = [("Linear", 2, 1, False), ("PReLU", 1), ("Linear", 1, 1, False)]
    data = Examples([[0.5, second_input]], [0], [1])
    fit = {"subset_of_weights": "all", "hessian_structure": "full", "prior_precision": 1.0}
    trial = Trial(Stack((2,), layers, [1.0, -0.5, 0.25, 1.5]), data, data, fit)
    assert ("curvature" in with_exact_hessian(trial).fit) == has_hessian
    by_torch = PlainAutograd(trial).loss_hessian()
    assert torch.allclose(by_torch, by_torch.T) == has_hessian
