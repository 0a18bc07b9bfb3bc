"""Models that switch their own modes, hide from autograd, are partly frozen, or have no linear head."""

import copy
import warnings

import pytest
import torch
from sklearn.datasets import load_iris
from torch import nn
from torch.utils.checkpoint import checkpoint

import farcheck as fc
from farcheck.impl.predictors import storage

both_subsets = pytest.mark.parametrize("subset", ["last_layer", "all"])


class Wrapped(nn.Module):
    """A network whose first layers are run by `run(layers, x)`."""

    def __init__(self, model, run):
        super().__init__()
        self.backbone, self.head, self.run = model[:-1], model[-1], run

    def forward(self, x):
        return self.head(self.run(self.backbone, x))


@pytest.mark.parametrize("outputs", [2, 3])
@pytest.mark.parametrize("sigmoid", [nn.Sigmoid(), None])
def test_a_sigmoid_on_several_outputs_is_refused(data, outputs, sigmoid):
    class Functional(nn.Sequential):
        def forward(self, x):
            return super().forward(x).sigmoid()

    model = nn.Sequential(nn.Linear(2, outputs), sigmoid) if sigmoid else Functional(nn.Linear(2, outputs))
    x, y = data(5, 2, outputs)
    for call in (lambda: fc.MAP(model).predict_proba(x), lambda: fc.Laplace(model).fit((x, y))):
        with pytest.raises(fc.InputError, match="not exclusive classes"):
            call()


def test_what_was_once_saved_for_such_a_model_opens_with_a_warning(data, close, tmp_path):
    head, (x, y), path = nn.Linear(2, 3), data(5, 2, 3), tmp_path / "saved"
    laplace = fc.Laplace(head).fit((x, y))
    laplace.save(path)
    record, tensors = storage.read(path, torch.device("cpu"))
    storage.write(path, storage.Saved(record | {"squash": "sigmoid"}, tensors))
    with pytest.warns(UserWarning, match="not exclusive classes"):
        loaded = fc.load(path, nn.Sequential(head, nn.Sigmoid()))
    close(loaded.predict_proba(x), laplace.predict_proba(x))


def fused_step(model):
    optimiser = torch.optim.AdamW(model.parameters(), fused=True)
    model(torch.ones(1, 2).double()).sum().backward()
    optimiser.step()


@pytest.mark.filterwarnings("ignore:no finite temperature")
@pytest.mark.parametrize(
    "change",
    [
        fused_step,
        lambda model: model[0].weight.data.mul_(5),
        lambda model: model[2].bias.detach().numpy().fill(1),
    ],
    ids=["fused optimiser", "through .data", "through NumPy"],
)
def test_a_write_that_torch_does_not_note_is_found_before_anything_is_kept(mlp, data, tmp_path, change):
    model, train = mlp(2, 3, 3), data(5, 2, 3)
    scaled, laplace = fc.TemperatureScaling(model).fit(train), fc.Laplace(model).fit(train)
    first, second = (fc.DynamicTempering(fc.Laplace(model).fit(train), 1.0).fit(train) for _ in range(2))
    change(model)
    for predictor in (scaled, laplace, first):
        with pytest.raises(fc.InputError, match="weights have changed"):
            predictor.save(tmp_path / "saved")
    assert not list(tmp_path.iterdir())
    for call in (second.certificate, lambda: second.predict_proba(train[0])):
        with pytest.raises(fc.InputError, match="weights have changed"):
            call()


class OwnDropout(nn.Module):
    def __init__(self):
        super().__init__()
        self.share, self.frozen = 0.5, nn.BatchNorm1d(8).eval()

    def train(self, mode=True):
        self.share = 0.5 if mode else 0.0
        return super().train(mode)

    def forward(self, x):
        return nn.functional.dropout(self.frozen(x), self.share)


@pytest.mark.parametrize("outer_trains", [True, False])
def test_a_modules_own_train_method_is_called_and_every_mode_is_restored(data, close, outer_trains):
    model, (x, y) = nn.Sequential(nn.Linear(2, 8), OwnDropout(), nn.Linear(8, 3)).double(), data(5, 2, 3)
    model.training = outer_trains
    modes, ready = [module.training for module in model.modules()], copy.deepcopy(model).eval()
    close(fc.MAP(model).predict_proba(x), ready(x).softmax(1))
    close(*(fc.Laplace(each, "all").fit((x, y)).predict_proba(x) for each in (model, ready)))
    assert ([module.training for module in model.modules()], model[1].share) == (modes, 0.5)


def without_gradients(layers, x):
    with torch.no_grad():
        return layers(x)


HIDING = {
    "no_grad": without_gradients,
    "detach": lambda layers, x: layers(x).detach(),
    "reentrant checkpoint": lambda layers, x: checkpoint(layers, x, use_reentrant=True),
    "the same after a layer": lambda layers, x: checkpoint(layers[1:], layers[0](x), use_reentrant=True),
}


@pytest.mark.filterwarnings("ignore:None of the inputs have requires_grad")
@pytest.mark.parametrize("run", HIDING.values(), ids=HIDING)
def test_layers_that_hide_from_autograd_are_named(mlp, data, close, run):
    plain, (x, y) = mlp(2, 3, 3, 3), data(5, 2, 3)
    model = Wrapped(plain, run)
    with pytest.raises(fc.InputError, match=r"'backbone\.2\.weight', 'backbone\.2\.bias', which the model"):
        fc.Laplace(model, "all").fit((x, y))
    expected = fc.Laplace(plain).fit((x, y)).predict_proba(x)
    close(fc.Laplace(model).fit((x, y)).predict_proba(x), expected)
    model.backbone.requires_grad_(False)
    close(fc.Laplace(model, "trainable").fit((x, y)).predict_proba(x), expected)


@pytest.mark.parametrize("middle", [nn.ReLU, lambda: nn.LayerNorm(3)])
def test_the_checkpoint_that_is_advised_gives_the_right_jacobian(naive, mlp, data, close, middle):
    plain, (x, y) = mlp(2, 3, 3, 3, activation=middle), data(5, 2, 3)
    model = Wrapped(plain, lambda layers, x: checkpoint(layers, x, use_reentrant=False))
    close(fc.Laplace(model, "all").fit((x, y)).jacobian(x), naive.jacobian(plain, x, "all"))
    for network in (plain, model):
        network.float().requires_grad_(False)
    exact = (fc.Laplace(each, "all", "full", "hessian", prior_precision=99) for each in (model, plain))
    close(*(la.fit((x, y)).limit_proba(x) for la in exact), 1e-6)


@pytest.mark.parametrize("frozen", [("0.weight", "0.bias"), ("0.weight", "2.weight"), ("0.bias",)])
def test_the_trainable_weights_are_a_subset(naive, mlp, data, close, tmp_path, frozen):
    model, (x, y) = mlp(2, 3, 3), data(5, 2, 3)
    jacobian, ggn = naive.jacobian(model, x, "all"), naive.ggn(model, x, "all")
    hessian = naive.hessian(model, x, y, "all")
    kept = torch.cat([torch.full([w.numel()], name not in frozen) for name, w in model.named_parameters()])
    for name in frozen:
        model.get_parameter(name).requires_grad_(False)
    with pytest.warns(UserWarning, match=f"all 21 weights.*'trainable' for just the other {kept.sum()}"):
        assert len(fc.Laplace(model, "all").fit((x, y)).mean) == 21
    for curvature, expected in (("hessian", hessian), ("ggn", ggn)):
        la = fc.Laplace(model, "trainable", curvature=curvature, prior_precision=30).fit((x, y))
        close(la.posterior_precision - 30 * torch.eye(kept.sum()), expected[kept][:, kept])
    for structure in ("full", "kron", "diag"):
        la = fc.Laplace(model, "trainable", structure).fit((x, y))
        close(la.jacobian(x), jacobian[..., kept])
        close(la.limit_proba(x), la.predict_proba(1e10 * x), 1e-6)
    tempered = fc.DynamicTempering(la, 1.0).fit(x)
    if "2.weight" in frozen:
        with pytest.raises(fc.InputError, match="head is frozen"):
            tempered.certificate()
    else:
        assert tempered.predict_proba([[tempered.certificate().radius + 5, 0.0]]).max() <= 1 / 3 + 0.01
    la.save(tmp_path / "saved")
    close(fc.load(tmp_path / "saved", mlp(2, 3, 3)).predict_proba(x), la.predict_proba(x))
    with pytest.raises(fc.InputError, match="every weight of the model is frozen"):
        fc.Laplace(model.requires_grad_(False), "trainable").fit((x, y))


def test_sampled_networks_that_stray_from_the_network_get_a_warning(mlp):
    model, (x, y) = mlp(4, 32, 32, 3), map(torch.tensor, load_iris(return_X_y=True))
    optimiser = torch.optim.Adam(model.parameters(), 0.02)
    for _ in range(150):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(x), y).backward()
        optimiser.step()
    la = fc.Laplace(model, "all", link_approx="mc", pred_type="nn").fit((x, y))
    with pytest.warns(UserWarning, match="another class than the network") as caught:
        strays = int((la.predict(x) != model(x).argmax(1)).sum())
    assert f"for {strays} of 150 inputs" in str(caught[0].message)
    la.prior_precision = 1e4
    with warnings.catch_warnings(action="error"):
        assert (la.predict(x) == y).double().mean() > 0.95


@both_subsets
def test_the_callers_autocast_changes_nothing(mlp, data, close, subset):
    model, (x, y) = mlp(2, 3, 3).float(), data(5, 2, 3)
    expected = fc.Laplace(model, subset).fit((x, y)).predict_proba(x)
    with torch.autocast("cpu"):
        close(fc.Laplace(model, subset).fit((x, y)).predict_proba(x), expected, 0)
        assert torch.is_autocast_enabled("cpu")


class Autocasting(nn.Sequential):
    def forward(self, x):
        with torch.autocast("cpu"):
            return super().forward(x)


def scripted(model, compile=torch.jit.script):
    with warnings.catch_warnings(action="ignore"):
        return nn.Sequential(compile(model[:-1]), model[-1])


@both_subsets
@pytest.mark.parametrize(
    ("wrap", "tolerance"),
    [
        (lambda model: Autocasting(*model), 0.01),
        (scripted, 1e-6),
        (lambda model: scripted(model, lambda part: torch.jit.trace(part, torch.ones(1, 2))), 1e-6),
    ],
    ids=["own autocast", "scripted backbone", "traced backbone"],
)
def test_autocast_and_torchscript_inside_the_model(mlp, data, close, tmp_path, subset, wrap, tolerance):
    def results(model):
        la = fc.Laplace(model, subset).fit((x, y))
        fc.DynamicTempering(la, 1.0).fit(x).save(tmp_path / "saved")
        tempered = fc.load(tmp_path / "saved", model)
        probabilities = [la.predict_proba(x), la.predict_proba(1e12 * x), tempered.predict_proba(2 * x)]
        return torch.stack([*probabilities, la.limit_proba(x)]), tempered.certificate().K

    x, y = data(5, 2, 3)
    for found, expected in zip(
        results(wrap(mlp(2, 3, 3).float())), results(mlp(2, 3, 3).float()), strict=True
    ):
        close(found, expected, tolerance)


def convolutional_head(outputs, *after):
    torch.manual_seed(0)
    return nn.Sequential(nn.Conv2d(1, 4, 2), nn.ReLU(), nn.Conv2d(4, outputs, 1), *after).double()


@pytest.mark.filterwarnings("ignore:no finite temperature")
@pytest.mark.parametrize("outputs", [1, 3])
@pytest.mark.parametrize(
    "after", [(), (nn.Flatten(),), (nn.AdaptiveMaxPool2d(1), nn.Flatten(), nn.LeakyReLU())]
)
def test_predictors_without_a_posterior_need_only_logits(naive, data, close, tmp_path, outputs, after):
    model, (x, y) = convolutional_head(outputs, *after), data(20, (1, 2, 2), outputs)
    logits = model(x).flatten(1)
    close(fc.MAP(model).predict_proba(x[:1]), naive.proba(logits)[:1])
    fc.TemperatureScaling(model).fit((x, y)).save(tmp_path / "saved")
    scaled = fc.load(tmp_path / "saved", model)
    close(scaled.predict_proba(x), naive.proba(logits / scaled.temperature))
    close(scaled.limit_proba(x), scaled.predict_proba(1e18 * x))
    assert scaled.limit_is_exact
    with pytest.raises(fc.InputError, match=r"no nn\.Linear"):
        fc.Laplace(model)


@pytest.mark.parametrize(
    ("after", "side", "message"),
    [
        ([nn.Softmax(1)], 2, "seem to be probabilities"),
        ([nn.Sigmoid()], 2, "seem to be"),
        ([], 3, "one row of"),
    ],
)
def test_an_output_that_is_no_logits_is_refused(data, after, side, message):
    with pytest.raises(fc.InputError, match=message):
        fc.MAP(convolutional_head(3, *after)).predict(data(5, (1, side, side), 3)[0])
