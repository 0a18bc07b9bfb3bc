from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch import nn

import farcheck as fc
from farcheck.checks import check_claim
from farcheck.checks.cases.hard_cases import layers_in
from farcheck.checks.networks.drawing import in_the_drafts_class
from farcheck.checks.networks.unrolled import unroll
from farcheck.theorems import library
from farcheck.theorems.specifications import SPECIFICATIONS


def test_the_dense_form_computes_what_torchs_layers_do_for_every_kind_of_layer():
    kinds = set()
    for seed in range(40):
        stack = in_the_drafts_class(Random(seed), outputs=2)
        x = np.random.default_rng(seed).normal(size=(5, *stack.shape))
        expected = stack.model()(torch.tensor(x)).detach()
        np.testing.assert_allclose(unroll(stack).layers(x)[-1], expected, atol=1e-12)
        kinds.update(layers_in(stack))
    assert len(kinds) == 6


@pytest.mark.parametrize("asks", [False, True])
def test_a_foreign_implementation_gets_other_layers_only_if_it_asks(asks):
    seen = set()

    def plain(model):
        seen.update(map(type, model))
        return fc.MAP(model)

    offer = SimpleNamespace(MAP=plain, **({"rich_cases": True} if asks else {}))
    assert check_claim(library.by_id()["relu.piecewise-affine"], offer).passed
    assert (seen == {nn.Linear, nn.ReLU}) != asks
    reason = "it needs Laplace" if asks else "the implementation does not set rich_cases"
    assert check_claim(SPECIFICATIONS["impl.curvature"], offer, examples=2).skipped == reason
