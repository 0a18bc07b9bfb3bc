"""The searches for the prior precision and for the length-scale."""

import pytest
import torch
from torch import nn

import farcheck as fc

GRID = {"log_prior_prec_min": -4, "log_prior_prec_max": 4, "grid_size": 17}


def nll(predictor, val):
    return nn.functional.nll_loss(predictor.predict_log_proba(val[0]), val[1]).item()


@pytest.mark.parametrize("structure", ["full", "kron", "diag"])
@pytest.mark.parametrize("subset", ["last_layer", "all"])
def test_the_marginal_likelihood_is_maximised(blobs, subset, structure):
    model, train, _ = blobs
    la = fc.Laplace(model, subset, structure).fit(train).optimize_prior_precision()
    prior, best = la.prior_precision, la.log_marginal_likelihood()
    for factor in (0.1, 0.9999, 1.0001, 10):
        la.prior_precision = prior * factor
        assert la.log_marginal_likelihood() < best


@pytest.mark.filterwarnings("ignore:.*edge of the search")
@pytest.mark.parametrize("link", ["pooled", "probit", "mc"])
@pytest.mark.parametrize("structure", ["full", "kron", "diag"])
@pytest.mark.parametrize("subset", ["last_layer", "all"])
def test_held_out_searches_equal_brute_force(blobs, close, subset, structure, link):
    model, train, (x, y) = blobs
    val, ood = (x[:30], y[:30].where(torch.arange(30) > 2, (y[:30] + 1) % 3)), 6 * x[30:40]
    la = fc.Laplace(model, subset, structure, link_approx=link, n_samples=20).fit(train)
    grid, inside, outside = torch.logspace(-4, 4, 17, dtype=torch.float64), [], []
    for prior in grid:
        la.prior_precision = prior
        inside.append(nll(la, val))
        outside.append(-la.predict_log_proba(ood).mean().item())
    inside, outside = torch.tensor([inside, outside], dtype=torch.float64)
    close(la.optimize_prior_precision("gridsearch", val=val, **GRID).prior_precision, grid[inside.argmin()])
    la.optimize_prior_precision("ood", val=val, ood=ood, ood_weight=0.3, **GRID)
    close(la.prior_precision, grid[(inside + 0.3 * outside).argmin()])


@pytest.mark.parametrize(("low", "high", "edge"), [(-9, -8, 1e-8), (5, 6, 1e5)])
def test_a_prior_at_the_edge_warns(blobs, close, low, high, edge):
    model, train, val = blobs
    la = fc.Laplace(model).fit(train)
    for method, given in (("marglik", {}), ("ood", {"val": val, "ood": 9 * val[0], "ood_weight": 0.2})):
        with pytest.warns(UserWarning, match="edge of the search"):
            la.optimize_prior_precision(method, log_prior_prec_min=low, log_prior_prec_max=high, **given)
        close(la.prior_precision / edge, 1)


@pytest.mark.filterwarnings("ignore:.*edge of the search")
def test_searches_skip_priors_that_leave_the_hessian_indefinite(mlp, data):
    train = data(30, 2, 3)
    la = fc.Laplace(mlp(2, 4, 3), "all", curvature="hessian", prior_precision=100).fit(train)
    for method, given in (("marglik", {}), ("gridsearch", {"val": train})):
        la.optimize_prior_precision(method, **given)
        assert torch.linalg.eigvalsh(la.posterior_precision)[0] > 0
    with pytest.raises(fc.InputError, match="raise log_prior_prec_max"):
        la.optimize_prior_precision(log_prior_prec_max=-3)


def test_bad_searches_change_nothing(blobs):
    model, train, val = blobs
    la = fc.Laplace(model).fit(train)
    calls = [
        ("method must be one of", {"method": "cv"}),
        ("takes val=", {"method": "gridsearch"}),
        ("takes no data", {"val": val}),
        ("takes val= and ood=", {"method": "ood", "val": val}),
        ("ood holds no data", {"method": "ood", "val": val, "ood": []}),
        ("ood_weight", {"method": "ood", "val": val, "ood": val, "ood_weight": -1}),
        ("must be below", {"log_prior_prec_min": 5}),
        ("grid_size", {"grid_size": 10**9}),
    ]
    for message, arguments in calls:
        with pytest.raises(fc.InputError, match=message):
            la.optimize_prior_precision(**arguments)
    assert la.prior_precision == 1


@pytest.mark.parametrize("link", ["pooled", "probit", "mc"])
@pytest.mark.parametrize(("copies", "margin"), [(1, 2**0.25), (8, 1)])
def test_the_lengthscale_is_the_smallest_that_keeps_the_nll(blobs, link, copies, margin):
    """Only a small validation set gets a margin."""
    model, train, (x, _) = blobs
    x = x.repeat(copies, 1)
    # With the network's own classes as labels, no predictor beats the plain network.
    la, val = (
        fc.Laplace(model, link_approx=link, prior_precision=30).fit(train),
        (x, fc.MAP(model).predict(x)),
    )
    tempered = fc.DynamicTempering(la).fit(train, val=val)
    target = 1.01 * nll(fc.MAP(model), val) + 0.001
    tempered.lengthscale /= margin
    assert nll(tempered, val) <= target
    tempered.lengthscale /= 2 ** (1 / 8)
    assert nll(tempered, val) > target


def test_without_validation_data_each_point_is_left_out_of_its_own_sum(blobs):
    model, (x, y), _ = blobs
    la = fc.Laplace(model, prior_precision=100).fit((x, y))
    x, y = x[:25], fc.MAP(model).predict(x[:25])

    def left_out_nll(lengthscale):
        others = (fc.DynamicTempering(la, lengthscale).fit(x[torch.arange(25) != i]) for i in range(25))
        return sum(nll(other, (x[i : i + 1], y[i : i + 1])) for i, other in enumerate(others)) / 25

    found = fc.DynamicTempering(la).fit((x, y)).lengthscale / 2 ** (1 / 4)
    target = 1.01 * nll(fc.MAP(model), (x, y)) + 0.001
    assert left_out_nll(found) <= target < left_out_nll(found / 2 ** (1 / 8))
    for train in (x, (x[:1], y[:1])):
        with pytest.raises(fc.InputError, match="tuning needs val="):
            fc.DynamicTempering(la).fit(train)


def test_a_lengthscale_at_either_edge_warns(blobs):
    model, (x, y), _ = blobs
    la = fc.Laplace(model, prior_precision=1e6).fit((x, y))
    for val in ((x, y), (100 * x, fc.MAP(model).predict(100 * x))):
        with pytest.warns(UserWarning, match="length-scale.*edge of the search"):
            fc.DynamicTempering(la).fit((x, y), val=val)
