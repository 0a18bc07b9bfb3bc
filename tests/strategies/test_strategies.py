import numpy as np
import pytest
import torch
from hypothesis import find, given, settings

from farcheck import strategies
from farcheck.checks import check_claim
from farcheck.strategies import STRUCTURES, Case, Network, Posterior, cases, far_inputs, networks
from farcheck.support.errors import InputError
from farcheck.theorems import catalog

quick = settings(max_examples=40, deadline=None, database=None, derandomize=True)


def test_a_check_reaches_every_structure_and_every_hard_case():
    evidence = check_claim(catalog.select(["probit.shrinks"])[0], examples=150)
    assert set(evidence.structures) == set(STRUCTURES)
    assert set(evidence.hard_cases) == {
        *("x = 0", "dead ray", "no biases", "ill-conditioned Σ", "duplicate points", "one training point"),
        *("tie between classes", "far point", "float32"),
    }


@quick
@given(cases(networks(outputs=(1, 3))))
def test_a_case_is_rebuilt_by_its_repr_and_its_model_is_its_network(case):
    assert (
        eval(repr(case), {"Case": Case, "Network": Network, "Posterior": Posterior, "torch": torch}) == case
    )
    logits = case.network.model()(torch.tensor(case.inputs, dtype=torch.float64))
    np.testing.assert_allclose(logits.detach(), case.network.layers(case.inputs)[-1], atol=1e-12)


@quick
@given(strategies.covariances(4))
def test_covariances_are_positive_definite(matrix):
    assert np.linalg.eigvalsh(matrix)[0] > 0


@quick
@given(far_inputs(Network([[[1.0, 1.0]]]), max_scale=1000))
def test_far_inputs_keep_to_their_range(x):
    assert 16 <= max(map(abs, x)) <= 1000


@pytest.mark.parametrize("options", [{"max_width": 0}, {"min_depth": 3, "max_depth": 2}, {"features": 65}])
def test_impossible_networks_are_refused(options):
    with pytest.raises(InputError):
        networks(**options)


def test_the_structures_keep_their_names_and_their_order():
    released = [
        *("last_layer full", "last_layer kron", "last_layer diag", "last_layer given"),
        *("all full", "all kron", "all diag", "all given", "all full hessian", "all diag hessian"),
    ]
    assert [name for name in STRUCTURES if name in released] == released


@pytest.mark.parametrize("name", [*STRUCTURES, "last_layer full hessian", "all lowrank"])
def test_a_posterior_has_the_structure_that_was_asked_for(name):
    assert find(cases(structures=[name]), lambda _: True, settings=quick).posterior.structure == name


def test_a_malformed_structure_is_refused():
    with pytest.raises(InputError, match="not 'kron'"):
        find(cases(structures=["kron"]), lambda _: True, settings=quick)
