"""Large batches share work between the logits, and must get the variances that single examples get."""

import pytest
import torch

import farcheck as fc
from farcheck.impl.posterior import layer_pairs
from farcheck.impl.predictors.gaussian import fit_of


@pytest.fixture(autouse=True)
def even_for_tiny_networks(monkeypatch):
    monkeypatch.setattr(layer_pairs, "_SMALL_STEP", 0)


def shared(laplace, x):
    fit = fit_of(laplace)
    jacobian = fit.subset.linearise(x).jacobian
    assert layer_pairs.is_worthwhile(jacobian)
    return layer_pairs.LayerPairs(laplace.posterior_covariance).variance(jacobian)


@pytest.mark.parametrize(
    ("bias", "frozen"), [(True, []), (False, []), (True, ["0.bias", "2.weight"])], ids=str
)
def test_the_variances_are_those_of_the_dense_jacobian(naive, mlp, data, close, monkeypatch, bias, frozen):
    monkeypatch.setattr(layer_pairs, "_PIECE_NUMBERS", 1000)
    model, (x, y) = mlp(2, 5, 5, 3, bias=bias), data(70, 2, 3)
    for name in frozen:
        model.get_parameter(name).requires_grad_(False)
    laplace = fc.Laplace(model, "trainable", "full").fit((x, y))
    jacobian = laplace.jacobian(x)
    covariance = jacobian @ torch.linalg.solve(laplace.posterior_precision, jacobian.mT)
    variance, is_accurate = shared(laplace, x)
    assert is_accurate.all()
    close(variance, covariance.diagonal(dim1=1, dim2=2))
    for link in ("pooled", "probit"):
        expected = naive.proba(naive.corrected(model(x), covariance, link))
        close(laplace.predict_proba(x, link_approx=link), expected)


def test_sums_that_cancel_or_overflow_are_not_used(mlp, data, close):
    model, (x, y) = mlp(2, 5, 3), data(70, 2, 3)
    laplace = fc.Laplace(model, "all", "full", prior_precision=1e-10).fit((x, y))
    fit = fit_of(laplace)
    for inputs in (x, torch.cat([x, 1e200 * x[:3]])):
        close(laplace.predict_proba(inputs), torch.cat([*map(laplace.predict_proba, inputs.split(9))]))
    jacobian = fit.subset.linearise(x).jacobian
    solved = [fit.posterior.variance(jacobian.examples(rows), True) for rows in torch.arange(70).split(9)]
    close(fit.posterior.variance(jacobian, True), torch.cat(solved))
