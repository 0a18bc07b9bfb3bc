import sys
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
    harmless = replace(FAULTS[0], wrong=lambda right, *arguments: right(*arguments))
    assert catch(harmless).claims == ()


def test_a_target_that_cannot_be_replaced_is_refused():
    def gone():
        pass

    gone.__module__, gone.__qualname__ = "farcheck.impl.model.likelihood", "gone"
    for target in (gone, fc.Laplace.from_covariance, fc.Laplace.mean.fget):
        with pytest.raises(LookupError, match="has no function or ordinary method"):
            planted(replace(FAULTS[0], target=target))
    with pytest.raises(LookupError, match="is not part of"):
        planted(replace(FAULTS[0], target=catch))


def test_a_fault_reaches_the_modules_that_import_its_target_by_name():
    faulty = load_implementation("farcheck.checks.faults:pooled-without-two")
    theirs, ours = (each.Laplace.fit.__globals__["STRUCTURES"]["full"] for each in (faulty, fc))
    values = torch.tensor([1.0, -1.0])
    wrong, right = (each.terms.__globals__["contrasts"](values, 0)[0].item() for each in (theirs, ours))
    assert (wrong, right) == pytest.approx((1, 2**0.5))


def test_planting_changes_no_imported_module():
    planted(FAULTS[0])
    before = {
        name: dict(vars(each)) for name, each in sys.modules.items() if name.startswith("farcheck.impl")
    }
    names = set(sys.modules)
    planted(replace(FAULTS[3], name="planted-again"))
    assert set(sys.modules) == names
    assert {name: vars(sys.modules[name]) for name in before} == before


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
