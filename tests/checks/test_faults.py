from dataclasses import replace

import pytest
import torch

import farcheck as fc
from farcheck.checks import check_claim, load_implementation
from farcheck.checks.faults import FAULTS, catch
from farcheck.checks.faults.planting import planted
from farcheck.strategies import Network
from farcheck.theorems import catalog


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_the_claim_that_should_catch_a_fault_does(fault):
    assert catch(fault).claims == (fault.claim,)


def test_a_copy_without_a_change_is_not_caught():
    assert catch(replace(FAULTS[0], name="no-fault", wrong=FAULTS[0].right)).claims == ()


def test_a_fault_whose_place_is_gone_is_refused():
    with pytest.raises(LookupError, match="0 times"):
        planted(replace(FAULTS[0], name="stale", right="no such source"))


def test_planting_leaves_the_original_alone():
    model, x = Network([[[1.0]], [[1.0]]]).model(), torch.ones(1, 1).double()
    faulty = load_implementation("farcheck.checks.faults:no-probit-constant")
    wrong, right = (
        each.Laplace(model).fit((x, torch.tensor([1]))).predict_proba(x)[0, 1] for each in (faulty, fc)
    )
    assert right == pytest.approx(0.704268, abs=1e-6)
    assert wrong < 0.69


def test_a_failure_comes_with_code_that_reproduces_it():
    (claim,) = catalog.select(["dpt.t-bounds"])
    violation = check_claim(claim, "farcheck.checks.faults:squared-distance").violation
    printed = []
    exec(violation.code, {"print": printed.append})
    assert printed[0].item() == violation.values["d"] != violation.values["d by definition"]
