"""Calls of the predictors: each form of data gives the same fit, and bad arguments are refused."""

import math
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn
from torch.utils.data import DataLoader, Subset, TensorDataset

import farcheck as fc


@pytest.fixture
def fitted(mlp, data):
    x, y = data(7, 2, 3)
    la = fc.Laplace(mlp(2, 3, 3).float()).fit((x.float(), y))
    return la, fc.DynamicTempering(la, 1.0).fit(x), x, y


@pytest.mark.parametrize(
    "form",
    [
        lambda x, y: (x, y),
        lambda x, y: [x, y[:, None]],
        lambda x, y: (x.numpy()[::-1], y.numpy()[::-1]),
        lambda x, y: (x.tolist(), y.tolist()),
        lambda x, y: (pd.DataFrame(x.numpy()), pd.Series(y.numpy())),
        lambda x, y: TensorDataset(x, y),
        lambda x, y: Subset(TensorDataset(x, y), range(7)),
        lambda x, y: DataLoader(TensorDataset(x, y, torch.arange(7)), batch_size=3),
        lambda x, y: [(x[:3], y[:3], "extra"), (x[3:], y[3:], "extra")],
        lambda x, y: ((x[:0], y[:0]), (x, y)),
        lambda x, y: iter([(x[:1], y[:1]), (x[:0], y[:0]), (x[1:], y[1:])]),
    ],
)
def test_every_form_of_data_gives_the_same_fit(fitted, close, form):
    la, tempered, x, y = fitted
    other = fc.Laplace(la.model).fit(form(x, y))
    close(other.predict_proba(x.numpy()), la.predict_proba(x.float()), 1e-6)
    close(fc.DynamicTempering(other, 1.0).fit(form(x, y)).log_t(x), tempered.log_t(x))


def test_tempering_with_a_given_lengthscale_needs_no_labels_and_keeps_its_own_copy(fitted, close):
    la, tempered, x, _ = fitted
    for form in (lambda x: x, lambda x: x.numpy(), lambda x: list(x.split(4)), TensorDataset, DataLoader):
        points = x.clone()
        other = fc.DynamicTempering(la, 1.0).fit(form(points))
        points.zero_()
        close(other.log_t(x), tempered.log_t(x))


@pytest.mark.parametrize("rows", [0, 1, 1030])
def test_shapes_and_types_for_any_number_of_rows(fitted, close, rows):
    la, tempered, x, _ = fitted
    pick = torch.arange(rows) % 7
    for predictor in (la, tempered, fc.MAP(la.model)):
        assert predictor.predict_proba(x[pick]).dtype == torch.float64
        close(predictor.predict_proba(x[pick]), predictor.predict_proba(x)[pick], 1e-6)
        close(predictor.limit_proba(x[pick]), predictor.limit_proba(x)[pick], 1e-6)
        assert torch.equal(predictor.predict(x[pick]), predictor.predict(x)[pick])
    assert tempered.log_t(x[pick]).shape == tempered.distance(x[pick]).shape == (rows,)
    assert [part.shape for part in la.logit_moments(x[pick])] == [(rows, 3)] * 2


BAD_CALLS = {
    "no data": [lambda p, x, y: p.fit([]), lambda p, x, y: p.fit((x[:0], y[:0]))],
    "NaN or infinity": [
        lambda p, x, y: p.fit([(x, y), (x * math.nan, y)]),
        lambda p, x, y: p.predict_proba(x / 0),
        lambda p, x, y: p.limit_proba(x * math.nan),
    ],
    "whole numbers from 0 to 2": [
        lambda p, x, y: p.fit((x, y + 1)),
        lambda p, x, y: p.fit((x, y - 1)),
        lambda p, x, y: p.fit((x, y / 2)),
        lambda p, x, y: p.fit((x, y * math.nan)),
    ],
    "need labels shaped": [lambda p, x, y: p.fit((x, y[1:])), lambda p, x, y: p.fit((x, torch.eye(3)[y]))],
    "array of numbers": [lambda p, x, y: p.fit((x, ["a"] * 7)), lambda p, x, y: p.predict("text")],
    "a Dataset": [lambda p, x, y: p.fit(None), lambda p, x, y: p.fit("train.csv")],
    "shape": [
        lambda p, x, y: p.predict_proba(x[:, :1]),
        lambda p, x, y: p.predict(x[0]),
        lambda p, x, y: p.fit((x[:, :1], y)),
    ],
    "floating-point": [lambda p, x, y: p.limit_proba(x.long()), lambda p, x, y: p.limit_proba({"ids": x})],
}


@pytest.mark.filterwarnings("ignore:no finite temperature")
@pytest.mark.parametrize("message", BAD_CALLS)
def test_bad_data_names_the_cause_and_changes_nothing(fitted, message):
    la, tempered, x, y = fitted
    for predictor in (la, tempered, fc.TemperatureScaling(la.model).fit((x, y))):
        before, random_state = predictor.predict_proba(x), torch.get_rng_state()
        for call in BAD_CALLS[message]:
            with pytest.raises(fc.InputError, match=message):
                call(predictor, x, y)
        assert torch.equal(predictor.predict_proba(x), before)
        assert torch.equal(torch.get_rng_state(), random_state)
        assert la.model.training


@pytest.mark.parametrize("value", [0, -1, math.nan, math.inf, "1", [1, 2]])
def test_numbers_out_of_range(fitted, value):
    la, tempered, _, _ = fitted
    calls = [
        ("prior_precision", lambda: fc.Laplace(la.model, prior_precision=value)),
        ("prior_precision", lambda: setattr(la, "prior_precision", value)),
        ("lengthscale", lambda: fc.DynamicTempering(la, value)),
        ("lengthscale", lambda: setattr(tempered, "lengthscale", value)),
        ("eps", lambda: tempered.certificate(value)),
        ("n_samples", lambda: fc.Laplace(la.model, n_samples=value)),
    ]
    for name, call in calls:
        with pytest.raises(fc.InputError, match=f"{name} must"):
            call()
    assert (la.prior_precision, tempered.lengthscale) == (1, 1)


def test_other_bad_arguments(fitted):
    la, tempered, x, y = fitted
    calls = {
        "torch.nn.Module": lambda: fc.MAP(print),
        "no nn.Linear": lambda: fc.Laplace(nn.ReLU()),
        "subset_of_weights must be one of": lambda: fc.Laplace(la.model, "first"),
        "hessian_structure must be one of": lambda: fc.Laplace(la.model, hessian_structure="lowrank"),
        "curvature must be one of": lambda: fc.Laplace(la.model, curvature="fisher"),
        "link_approx must be one of": lambda: la.predict_proba(x, link_approx="bridge"),
        "no option 'samples'": lambda: la.predict_proba(x, samples=3),
        "needs link_approx='mc'": lambda: la.predict_proba(x, pred_type="nn"),
        "n_samples must be at most": lambda: la.predict_proba(x, n_samples=10**9),
        "torch.Generator": lambda: la.predict_proba(x, generator=0),
        "no corrected logits": lambda: la.corrected_logits(x, link_approx="mc"),
        "no Kronecker form": lambda: fc.Laplace(la.model, "all", "kron", "hessian").fit((x, y)),
        "no labels": lambda: la.fit(x),
        "takes a fitted Laplace": lambda: fc.DynamicTempering(la.model),
        "tokens": lambda: tempered.fit((x.long(), y)),
        "strictly between 0 and 1 - 1/3": lambda: tempered.certificate(2 / 3),
        "must be 12 × 12": lambda: fc.Laplace.from_covariance(la.model, np.eye(3)),
        "positive definite": lambda: fc.Laplace.from_covariance(la.model, -np.eye(12)),
        "symmetric": lambda: fc.Laplace.from_covariance(la.model, np.triu(np.ones((12, 12)))),
        "has no prior": lambda: fc.Laplace.from_covariance(la.model, np.eye(12)).optimize_prior_precision(),
    }
    for message, call in calls.items():
        with pytest.raises(fc.InputError, match=message):
            call()


def test_use_before_fit(fitted, tmp_path):
    la, _, x, _ = fitted
    for predictor in (fc.Laplace(la.model), fc.DynamicTempering(la, 1.0), fc.TemperatureScaling(la.model)):
        for method in (predictor.predict, predictor.predict_proba, predictor.limit_proba):
            with pytest.raises(fc.InputError, match="not fitted"):
                method(x)
        with pytest.raises(fc.InputError, match="not fitted"):
            predictor.save(tmp_path / "file")
    with pytest.raises(fc.InputError, match="Laplace is not fitted"):
        fc.DynamicTempering(fc.Laplace(la.model)).fit(x)


def test_a_fit_is_not_applied_to_changed_weights(fitted, close):
    la, tempered, x, _ = fitted
    before, radius = tempered.predict_proba(x), tempered.certificate().radius
    la.model.load_state_dict({name: w.clone() for name, w in la.model.state_dict().items()}, assign=True)
    close(tempered.predict_proba(x), before)
    close(tempered.certificate().radius, radius)
    with torch.no_grad():
        la.model[0].weight += 1
    with pytest.raises(fc.InputError, match="weights have changed"):
        tempered.predict_proba(x)


def test_the_library_does_not_import_sympy():
    code = "import farcheck as fc, sys; fc.load, fc.train_inactive_units; sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
