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
from farcheck.commands.audit.pages.numbers import probability, rounded_up, share
from farcheck.commands.audit.record import judge
from farcheck.impl.model.memo import remembering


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
    for name in ("confidence.png", "lengthscale.png", "outliers.png", "reliability.png", "map.png"):
        assert f"]({name})" in page
        assert (tmp_path / name).read_bytes().startswith(b"\x89PNG")
    record = json.loads((tmp_path / "audit.json").read_text(encoding="utf-8"))
    assert (record["schema"], record["certificate"]["radius"]) == (1, result.certificate.radius)
    loaded = fc.load(tmp_path / "predictor.safetensors", model)
    assert torch.equal(loaded.predict_proba(val[0]), result.predictor.predict_proba(val[0]))
    assert result._repr_markdown_().count("](data:image/png;base64,") == 5


def test_rounding_neither_shows_certainty_nor_shrinks_the_radius():
    assert [probability(p) for p in (0.97, 0.999_998, 1 - 2e-9, 1.0)] == [
        "0.970",
        "0.9999980",
        "1 - 2e-9",
        "1",
    ]
    assert [rounded_up(value) for value in (4.15201, 0.1 + 0.01, 0.0)] == ["4.153", "0.11", "0"]
    assert [*map(share, (0, 0.001, 0.5, 0.999, 1))] == ["0%", "under 1%", "50%", "over 99%", "100%"]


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


def test_the_callers_autocast_and_precision_change_nothing_and_are_restored(brief, model, train, val):
    expected, seen = fc.audit(model, train, val), set()
    backends = torch.backends
    watched = copy.deepcopy(model)
    settings = backends.cuda.matmul, backends.cudnn.conv, backends.cudnn.rnn, backends.mkldnn.matmul
    watched[1].register_forward_hook(lambda *_: seen.update(each.fp32_precision for each in settings))
    before, chosen = [each.fp32_precision for each in settings], ["tf32", "ieee", "tf32", "bf16"]
    try:
        for each, precision in zip(settings, chosen, strict=True):
            each.fp32_precision = precision
        with torch.autocast("cpu"):
            found = fc.audit(watched, train, val)
            assert torch.is_autocast_enabled("cpu")
        assert [each.fp32_precision for each in settings] == chosen
    finally:
        for each, precision in zip(settings, before, strict=True):
            each.fp32_precision = precision
    assert (found.methods, found.claims, seen) == (expected.methods, expected.claims, {"ieee"})


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_a_models_own_autocast_and_a_scripted_backbone(brief, result, model, train, val):
    class Autocasting(nn.Sequential):
        def forward(self, x):
            with torch.autocast("cpu"):
                return super().forward(x)

    scripted = nn.Sequential(torch.jit.script(model[:-1]), model[-1])
    statuses = []
    for network in (Autocasting(*model), scripted):
        other = fc.audit(network, train, val)
        assert other.methods["tempered"].nll == pytest.approx(result.methods["tempered"].nll, rel=0.02)
        statuses.append({claim.status for claim in other.claims})
    # Rounding to bfloat16 is too coarse for the claims' tolerances, and must not count as their failure.
    assert (statuses[0], "held" in statuses[1], "failed" in statuses[1]) == ({"unchecked"}, True, False)


def test_weights_that_change_during_or_after_an_audit_are_refused(brief, model, train, val, tmp_path):
    changing = copy.deepcopy(model)
    audited = fc.audit(changing, train, val)
    changing[1].register_forward_hook(lambda *_: changing[2].bias.data.add_(1e-3) is None or None)
    for call in (lambda: fc.audit(changing, train, val), lambda: audited.save(tmp_path / "report")):
        with pytest.raises(fc.InputError, match="weights have changed"):
            call()
    assert not (tmp_path / "report").exists()


def test_the_methods_share_each_pass_through_the_network(model, train):
    counting, passes = copy.deepcopy(model), []
    first, second = (fc.Laplace(counting).fit(train) for _ in range(2))
    expected = first.predict_proba(train[0]), first.limit_proba(train[0])
    counting[0].register_forward_hook(lambda _, inputs, __: passes.append(len(inputs[0])))
    with remembering(counting):
        for laplace in (first, second):
            assert torch.equal(laplace.predict_proba(train[0]), expected[0])
            assert torch.equal(laplace.limit_proba(train[0]), expected[1])
        assert not torch.equal(first.predict_proba(train[0].flip(0)), expected[0])
    first.predict_proba(train[0])
    # A single row is run besides, to tell whether the network is piecewise affine.
    assert sum(rows for rows in passes if rows > 1) == 4 * len(train[0])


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
