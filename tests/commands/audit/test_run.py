import copy
import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.metrics import log_loss, roc_auc_score
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

import farcheck as fc
from farcheck.commands.audit.pages.report import _rounded_up, probability
from farcheck.commands.audit.record import judge


def test_the_scores_are_those_of_the_network_and_of_the_predictor(result, model, train, val):
    inputs, labels = val
    own = model(inputs)[:, 0].double().sigmoid().detach()
    assert result.methods["map"].nll == pytest.approx(log_loss(labels, own), rel=1e-5)
    assert result.methods["map"].accuracy == float(((own > 0.5) == labels).double().mean())
    inside, outside = (result.predictor.predict_proba(x) for x in (inputs, train[0] + 5))
    assert result.methods["tempered"].nll == pytest.approx(log_loss(labels, inside))
    expected = roc_auc_score([1] * len(inside) + [0] * len(outside), torch.cat([inside, outside]).amax(1))
    assert result.methods["tempered"].auroc == pytest.approx(expected)


def test_only_tempering_fixes_a_one_logit_network(result):
    verdicts = {name: method.verdict for name, method in result.methods.items()}
    assert verdicts == dict.fromkeys(["map", "temperature", "laplace"], "overconfident") | {
        "tempered": "fixed"
    }
    assert result.methods["map"].far_confidence.worst == 1
    assert 0.5 < result.certificate.highest_found <= result.certificate.bound == 0.51
    assert result.certificate.found_at_distance >= result.certificate.radius


def test_the_neighbour_distance_is_the_median_over_the_training_inputs(result, train):
    distances = torch.cdist(train[0].double(), train[0].double()).fill_diagonal_(torch.inf)
    assert result.certificate.neighbour_distance == pytest.approx(float(distances.amin(1).median()))


def test_a_method_that_is_unsure_everywhere_is_no_success(result):
    plain, good = result.methods["map"], result.methods["tempered"]
    assert judge(replace(good, mean_confidence=0.51), plain, good.far_confidence, 2) == "unsure"
    assert judge(replace(good, nll=2 * plain.nll), plain, good.far_confidence, 2) == "worse"


def test_a_report_is_saved_whole_and_shown_in_a_notebook(result, tmp_path, model, val):
    result.save(tmp_path)
    page = (tmp_path / "README.md").read_text(encoding="utf-8")
    for name in ("confidence.png", "reliability.png", "map.png"):
        assert f"]({name})" in page
        assert (tmp_path / name).read_bytes().startswith(b"\x89PNG")
    record = json.loads((tmp_path / "audit.json").read_text(encoding="utf-8"))
    assert (record["schema"], record["certificate"]["radius"]) == (1, result.certificate.radius)
    loaded = fc.load(tmp_path / "predictor.safetensors", model)
    assert torch.equal(loaded.predict_proba(val[0]), result.predictor.predict_proba(val[0]))
    assert result._repr_markdown_().count("](data:image/png;base64,") == 3


def test_rounding_neither_shows_certainty_nor_shrinks_the_radius():
    assert [probability(p) for p in (0.97, 0.999_998, 1 - 2e-9, 1.0)] == [
        "0.970",
        "0.9999980",
        "1 - 2e-9",
        "1",
    ]
    assert [_rounded_up(value) for value in (4.15201, 0.1 + 0.01, 0.0)] == ["4.153", "0.11", "0"]


def test_a_cnn_in_training_mode_is_left_as_it_was_and_the_audit_repeats(brief):
    generator = torch.Generator().manual_seed(0)
    data = TensorDataset(torch.rand(40, 1, 4, 4, generator=generator), torch.arange(40) % 3)
    layers = [nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.ReLU(), nn.Flatten(), nn.Dropout(), nn.Linear(8, 3)]
    cnn = nn.Sequential(*layers, nn.LogSoftmax(1))
    before, random_state = copy.deepcopy(cnn.state_dict()), torch.get_rng_state()
    first = fc.audit(cnn, DataLoader(data, 16, shuffle=True))
    assert all(layer.training for layer in cnn.modules())
    assert all(weight.grad is None for weight in cnn.parameters())
    assert torch.equal(torch.get_rng_state(), random_state)
    torch.testing.assert_close(cnn.state_dict(), before, rtol=0, atol=0)
    with torch.inference_mode():
        assert fc.audit(cnn, DataLoader(data, 16, shuffle=True)).methods == first.methods
    notes = " ".join(first.notes)
    assert "8 training examples were held out. The network has seen them" in notes
    assert "The model ends in a log-softmax" in notes


def test_test_data_is_measured_and_not_tuned_on(brief, result, model, train, val):
    other = fc.audit(model, train, val, test=(val[0], 1 - val[1]))
    assert other.methods["tempered"].settings == result.methods["tempered"].settings
    assert other.methods["map"].accuracy == pytest.approx(1 - result.methods["map"].accuracy)
    assert any("Check the weights" in note for note in other.notes)


def test_validation_data_that_is_the_training_data_is_noticed(brief, model, train):
    assert any("also training inputs" in note for note in fc.audit(model, train, train).notes)


def test_notes_are_sentences_but_a_files_name_keeps_its_case(brief, files, model, train, val):
    np.savez("the integers.npz", X=val[0].long(), y=val[1])
    separable = val[0], fc.MAP(model).predict(val[0])
    notes = fc.audit(model, train, separable, test="the integers.npz").notes
    assert "the integers.npz holds integers, which were used as they are, unscaled." in notes
    assert any(note.startswith("No finite temperature is best") for note in notes)
    assert any(note.startswith("The best prior") and note.endswith("edge of the search.") for note in notes)


def test_a_shared_head_gets_no_certificate(brief, train, val):
    layer = nn.Linear(2, 2)
    shared = fc.audit(nn.Sequential(layer, nn.ReLU(), layer), train, val)
    assert shared.certificate is None
    assert any(note.startswith("No certificate: ") for note in shared.notes)
    assert "No certificate" in shared._repr_markdown_()


def test_an_overflow_is_an_error_and_not_uniform_confidence(brief, model, train, val):
    with pytest.raises(fc.InputError, match="overflow"):
        fc.audit(model, (train[0] * 1e35, train[1]), (val[0] * 1e35, val[1]))
    steep = copy.deepcopy(model)
    steep[0].weight.data *= 1e36
    steep[2].weight.data /= 1e36
    with pytest.raises(fc.InputError, match="network overflowed"):
        fc.audit(steep, train, val)


def test_tokens_are_refused(train):
    tokens = nn.Sequential(nn.EmbeddingBag(5, 3), nn.Linear(3, 2))
    with pytest.raises(fc.InputError, match="tokens"):
        fc.audit(tokens, (torch.ones(120, 4, dtype=torch.long), train[1]))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("outputs", [1, 3])
def test_a_model_on_a_gpu(result, model, train, val, outputs, tmp_path):
    on_gpu = fc.audit(copy.deepcopy(model).cuda(), train, val, ood=train[0] + 5, out=tmp_path)
    assert on_gpu.methods["tempered"].nll == pytest.approx(result.methods["tempered"].nll, rel=1e-4)
    assert [each.status for each in on_gpu.claims] == [each.status for each in result.claims]

    layers = [nn.Conv2d(32, 32, 3), nn.BatchNorm2d(32), nn.ReLU(), nn.Flatten(), nn.Linear(1152, outputs)]
    cnn = fc.audit(nn.Sequential(*layers).cuda(), (torch.rand(60, 32, 8, 8).cuda(), torch.arange(60) % 2))
    statuses = {each.id: each.status for each in cnn.claims}
    assert (statuses["relu.outer-region"], "failed" in statuses.values()) == ("held", False)
