"""The files that a release wrote still open, and today's JSON files have every key that its own had."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import farcheck as fc
from tests.released.json_keys import broken_keys, key_types
from tests.released.programs import JSON_WRITERS, claim_outcome, predictor_outputs, read_json, run

ROOT = Path(__file__).parents[2]
MANIFEST = ".farcheck-files.json"
SLOW_TO_WRITE = ("results.json", "audit.json", "trust.json", "experiments.json")


@pytest.fixture
def saved(release, empty_folder):
    """Unpack the release's files into the current folder, and give what the release got from each."""
    shutil.unpack_archive(release / "saved.zip")
    return read_json(release / "saved.json")


def files_like(pattern):
    names = sorted(path.name for path in Path().glob(pattern))
    assert names
    return names


def assert_same_outputs(predictor, model, saved, name):
    today = predictor_outputs(predictor, torch.tensor(saved["inputs"]))
    tolerance = 1e-9 if next(model.parameters()).dtype == torch.float64 else 1e-5
    for output, released in saved[name].items():
        np.testing.assert_allclose(today[output], released, rtol=tolerance, err_msg=f"{output} of {name}")


def test_saved_predictors_load_and_predict_the_same(saved):
    for name in files_like("*.safetensors"):
        network = name.partition(".")[0]
        model = fc.load_model(f"model.py:{network}", f"{network}.pt")
        predictor = fc.load(name, model)
        assert_same_outputs(predictor, model, saved, name)
        predictor.save("again")
        assert_same_outputs(fc.load("again", model), model, saved, name)


def test_widened_models_that_were_pickled_whole_load_and_can_be_trained(saved):
    with np.load("data.npz") as arrays:
        x, y = torch.tensor(arrays["X"]), torch.tensor(arrays["y"])
    for name in files_like("*.widened.pt"):
        model = torch.load(name, weights_only=False)
        assert_same_outputs(fc.Laplace(model).fit((x, y)), model, saved, name)
        logits, weights = model(x), torch.nn.utils.parameters_to_vector(model.parameters())
        fc.train_inactive_units(model, (x, y), ood=10 * x, steps=3)
        assert not torch.equal(torch.nn.utils.parameters_to_vector(model.parameters()), weights)
        torch.testing.assert_close(model(x), logits)


def test_toml_claims_are_read_whole(saved):
    for name in files_like("*.toml"):
        assert claim_outcome(name) == saved[name]


def test_the_plugin_runs_a_toml_claim_with_its_implementation(saved):
    shutil.copy("every-key.toml", "every-key.claim.toml")
    done = run("pytest --farcheck-examples 10 --farcheck-seed 1 --farcheck-timeout 100")
    assert done.returncode == 0, done.stdout
    assert "2 passed" in done.stdout


@pytest.mark.parametrize(
    ("folder", "command"),
    [
        pytest.param("selection-report", "verify relu.homogeneous --examples 5", marks=pytest.mark.slow),
        ("claim-report", "prove refuted.toml"),
    ],
)
def test_a_report_is_replaced_and_the_users_own_file_is_kept(saved, folder, command):
    folder = Path(folder)
    old_page = (folder / "README.md").read_bytes()
    (folder / "notes.txt").write_text("mine", encoding="utf-8")
    done = run(f"farcheck {command} --out {folder}")
    assert (folder / "README.md").read_bytes() != old_page, done.stderr
    files = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    assert files == {*read_json(folder / MANIFEST)["files"], MANIFEST, "notes.txt"}
    assert "claims/dpt.lemma1.md" not in files


@pytest.mark.slow
def test_a_selection_does_not_replace_a_complete_report(saved):
    folder = Path("complete-report")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    done = run(f"farcheck verify relu.homogeneous --examples 5 --out {folder}")
    assert done.returncode == 0, done.stderr
    assert {path: path.read_bytes() for path in before} == before
    assert read_json(folder / "selection/results.json")["complete"] is False


@pytest.mark.parametrize(
    "path",
    [
        pytest.param(path, marks=pytest.mark.slow if path.endswith(SLOW_TO_WRITE) else ())
        for path in JSON_WRITERS
    ],
)
def test_a_command_writes_every_key_that_it_wrote(release, saved, path, monkeypatch):
    released = read_json(release / "json-keys.json").get(path)
    if released is None:
        pytest.skip("this release did not have the command")
    if path.endswith("trust.json"):
        pytest.importorskip("cvc5")
        monkeypatch.setenv("PATH", "")  # This hides Coq, which is slow, and which other tests run.
    done = run(JSON_WRITERS[path])
    assert done.returncode == released["status"], done.stderr
    assert broken_keys(released["keys"], key_types(read_json(path))) == []


@pytest.mark.skipif(not (ROOT / "reports").is_dir(), reason="a source distribution has no reports")
def test_the_committed_reports_have_every_key_that_they_had(release):
    """These come from full runs, so they have keys that the quick commands do not write."""
    recorded = read_json(release / "json-keys.json")
    paths = [name.removeprefix("committed ") for name in recorded if name.startswith("committed ")]
    assert paths
    for path in paths:
        assert broken_keys(recorded[f"committed {path}"]["keys"], key_types(read_json(ROOT / path))) == [], (
            path
        )


@pytest.mark.parametrize(
    ("claims", "problems"),
    [
        ([{"id": "a", "nll": 1, "new": True}], []),
        ([{"name": "a", "nll": 0.5}], ["/claims/*/id is gone"]),
        ([], ["/claims/*/id is gone", "/claims/*/nll is gone"]),
        ([{"id": 1, "nll": 0.5}], ["/claims/*/id was ['string'], and is ['integer']"]),
        ([{"id": "a", "nll": None}], ["/claims/*/nll was ['float'], and is ['null']"]),
        ([{"id": "a", "nll": 0.5}, {"id": "b"}], ["/claims/*/nll was ['float'], and is ['absent', 'float']"]),
    ],
)
def test_a_lost_key_or_a_changed_type_is_noticed(claims, problems):
    released = key_types({"claims": [{"id": "a", "nll": 0.5}]})
    assert broken_keys(released, key_types({"claims": claims})) == problems
