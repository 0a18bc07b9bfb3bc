"""Saving and loading."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import nn

import farcheck as fc

LOAD_AND_PREDICT = """
import json, pathlib, sys, torch, farcheck as fc
model = torch.nn.Sequential(torch.nn.Linear(2, 12), torch.nn.ReLU(), torch.nn.Linear(12, 3)).double()
folder = pathlib.Path(sys.argv[1])
model.load_state_dict(torch.load(folder / "weights.pt"))
loaded = [fc.load(path, model) for path in sorted(folder.glob("*.safetensors"))]
found = [[type(p).__name__, p.limit_is_exact, p.predict_proba([[0.3, 2.0]]).tolist()] for p in loaded]
print(json.dumps(found))
"""


@pytest.fixture
def saved(blobs, tmp_path):
    model, train, _ = blobs
    fc.Laplace(model).fit(train).save(tmp_path / "saved")
    return tmp_path / "saved", model


def test_every_predictor_gives_the_same_output_in_a_new_process(blobs, tmp_path):
    model, train, val = blobs
    predictors = [
        fc.MAP(model),
        fc.TemperatureScaling(model).fit(val),
        *(
            fc.Laplace(model, s, h).fit(train)
            for s in ("last_layer", "all")
            for h in ("full", "kron", "diag")
        ),
        fc.Laplace(model, "all", curvature="hessian", link_approx="probit", prior_precision=50).fit(train),
        fc.Laplace(model, "all", link_approx="mc", n_samples=7, pred_type="nn").fit(train),
        fc.Laplace.from_covariance(model, torch.eye(39)),
        fc.DynamicTempering(fc.Laplace(model).fit(train).optimize_prior_precision()).fit(train, val=val),
    ]
    torch.save(model.state_dict(), tmp_path / "weights.pt")
    for index, predictor in enumerate(predictors):
        predictor.save(tmp_path / f"{index:02}.safetensors")
    printed = subprocess.check_output([sys.executable, "-c", LOAD_AND_PREDICT, tmp_path])
    expected = [
        [type(p).__name__, p.limit_is_exact, p.predict_proba([[0.3, 2.0]]).tolist()] for p in predictors
    ]
    assert json.loads(printed) == expected


@pytest.mark.parametrize("structure", ["full", "kron", "diag"])
def test_a_file_of_format_1_keeps_opening(set_weights, close, structure):
    """The files hold this very predictor, with a prior precision of 2 and a length-scale of 0.5."""
    model = nn.Sequential(nn.Linear(1, 2), nn.ReLU(), nn.Linear(2, 2)).double()
    set_weights(model, [[1.0], [-1.0]], [0.5, 0.25], [[1.0, -2.0], [0.5, 1.0]], [0.0, 0.125])
    train = ([[1.0], [-0.5], [0.0]], [0, 1, 1])
    fresh = fc.DynamicTempering(fc.Laplace(model, "all", structure, prior_precision=2).fit(train), 0.5).fit(
        train
    )
    loaded = fc.load(Path(__file__).parents[1] / "format_1" / f"{structure}.safetensors", model)
    close(loaded.predict_proba([[0.7], [-1.5]]), fresh.predict_proba([[0.7], [-1.5]]))
    close(loaded.certificate().radius, fresh.certificate().radius)
    close(loaded.laplace.log_marginal_likelihood(), fresh.laplace.log_marginal_likelihood())


def test_only_tempering_stores_training_data(blobs, tmp_path):
    model, (x, y), _ = blobs
    la = fc.Laplace(model).fit((x, y))
    la.save(tmp_path / "laplace")
    fc.DynamicTempering(la, 1.0).fit((x, y)).save(tmp_path / "tempered")
    plain, tempered = load_file(tmp_path / "laplace"), load_file(tmp_path / "tempered")
    assert set(plain) == {"example", "posterior.curvature"}
    assert not plain["example"].any()
    assert set(tempered) - set(plain) == {"points"}
    assert torch.equal(tempered["points"], x)


def test_other_weights_are_refused(saved, mlp):
    path, _ = saved
    for other in (mlp(2, 12, 3), mlp(2, 3)):
        with pytest.raises(fc.InputError, match="saved for other weights"):
            fc.load(path, other)


def test_other_buffers_are_refused(tmp_path):
    model = nn.Sequential(nn.BatchNorm1d(2), nn.Linear(2, 2))
    fc.MAP(model).save(tmp_path / "saved")
    model[0].running_mean += 1
    with pytest.raises(fc.InputError, match="saved for other weights"):
        fc.load(tmp_path / "saved", model)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda whole: b"", "truncated"),
        (lambda whole: whole[:30], "truncated"),
        (lambda whole: whole[:-8], "truncated"),
        (lambda whole: whole[:-3] + b"abc", "checksum"),
        (lambda whole: whole.replace(b"pooled", b"probit"), "checksum"),
    ],
)
def test_a_damaged_file_is_refused(saved, damage, message):
    path, model = saved
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(fc.InputError, match=message):
        fc.load(path, model)


def test_missing_foreign_and_newer_files_are_refused(saved):
    path, model = saved
    with safe_open(path, "pt") as file:
        metadata = file.metadata()
    assert metadata["version"] == "1"
    save_file(load_file(path), path.with_name("newer"), metadata | {"version": "3"})
    save_file(model.state_dict(), path.with_name("weights"))
    for name, message in (
        ("newer", "upgrade"),
        ("weights", "not a saved predictor"),
        ("none", "cannot read"),
    ):
        with pytest.raises(fc.InputError, match=message):
            fc.load(path.with_name(name), model)


def test_a_failed_save_leaves_nothing_behind(saved):
    path, model = saved
    path.with_name("folder").mkdir()
    for target in (path.with_name("folder"), path.with_name("missing") / "file"):
        with pytest.raises(fc.InputError, match="cannot write"):
            fc.MAP(model).save(target)
    assert sorted(entry.name for entry in path.parent.iterdir()) == ["folder", "saved"]
