"""A check that passes on an implementation which returns only constants tests nothing but its formula."""

from types import SimpleNamespace

import pytest
import torch
from torch import nn

import farcheck as fc
from farcheck.checks import check_claim, run
from farcheck.checks.protocol import FACTORIES
from farcheck.theorems import catalog
from farcheck.theorems.specifications import SPECIFICATIONS


class Constant:
    """Stands for a function or an object of farcheck's. Every number that comes out of it is `value`."""

    def __init__(self, inner, value):
        vars(self).update(inner=inner, value=value)

    def __call__(self, *arguments, **options):
        arguments = [each.inner if isinstance(each, Constant) else each for each in arguments]
        return self.flattened(self.inner(*arguments, **options))

    def __getattr__(self, name):
        return self.flattened(getattr(self.inner, name))

    def __setattr__(self, name, value):
        setattr(self.inner, name, value)

    def flattened(self, result):
        if isinstance(result, torch.Tensor):
            return torch.full_like(result, self.value)
        if isinstance(result, float):
            return self.value
        if isinstance(result, nn.Module):
            for weight in result.parameters():
                nn.init.constant_(weight, self.value)
            return result
        if type(result) is tuple:
            return tuple(map(self.flattened, result))
        return None if result is None else Constant(result, self.value)


@pytest.mark.parametrize("value", [0.5])
@pytest.mark.parametrize("claim", [*catalog.claims(), *SPECIFICATIONS.values()], ids=lambda claim: claim.id)
def test_every_check_fails_on_constants(claim, value, monkeypatch):
    monkeypatch.setattr(run, "_EXAMPLES_FOR_FALSE_CLAIM", 1)
    members = {name: Constant(getattr(fc, name), value) for name in [*FACTORIES, "train_inactive_units"]}
    evidence = check_claim(claim, SimpleNamespace(rich_cases=True, **members), examples=12, shrinks=0)
    assert not evidence.passed
    # That a refuted claim met no counterexample in so few examples would not count.
    assert evidence.violation is not None or evidence.hypotheses_held == evidence.undecided
