"""Ordinary models, as people write them."""

import copy
from types import SimpleNamespace

import pytest
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

import farcheck as fc

both_subsets = pytest.mark.parametrize("subset", ["last_layer", "all"])


class Around(nn.Module):
    def __init__(self, inner, after=lambda logits: logits, before=lambda x: x):
        super().__init__()
        self.inner, self.after, self.before = inner, after, before

    def forward(self, batch):
        return self.after(self.inner(self.before(batch)))


class Transformer(nn.Module):
    def __init__(self, batch_first=True):
        super().__init__()
        self.head = nn.Linear(4, 3)
        self.embedding = nn.Embedding(5, 4)
        self.encoder = nn.TransformerEncoderLayer(4, 2, 4, batch_first=batch_first)
        self.batch_first = batch_first

    def forward(self, input_ids, attention_mask=None):
        tokens = self.embedding(input_ids if self.batch_first else input_ids.T)
        padding = None if attention_mask is None else attention_mask == 0
        encoded = self.encoder(tokens, src_key_padding_mask=padding)
        return self.head(encoded.mean(1 if self.batch_first else 0))


class Awkward(nn.Module):
    """A layer used twice, one used through its weight, an unused one, and a branch on the data."""

    def __init__(self):
        super().__init__()
        self.twice, self.other, self.head, self.unused = (nn.Linear(3, 3) for _ in range(4))

    def forward(self, x):
        hidden = self.twice(self.twice(x).tanh())
        if hidden.abs().max() > 1e6:
            raise ValueError("too large")
        return self.head(self.other(hidden).tanh() @ self.other.weight)


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.cell, self.head = nn.GRU(2, 2, batch_first=True), nn.Linear(2, 3)

    def forward(self, x):
        return self.head(self.cell(x)[0][:, -1])


def convolutional():
    layers = nn.Conv1d(2, 2, 2, padding=1, padding_mode="circular"), nn.BatchNorm1d(2), nn.ReLU(inplace=True)
    return nn.Sequential(*layers, nn.Conv1d(2, 2, 2, groups=2), nn.Flatten(), nn.Dropout(), nn.Linear(6, 3))


def predictions(model, train, x, subset):
    la = fc.Laplace(model, subset).fit(train)
    return torch.stack([la.predict_proba(x), la.limit_proba(x), fc.MAP(model).predict_proba(x)])


@both_subsets
@pytest.mark.parametrize("dtype", [torch.int64, torch.bool, torch.float32, torch.uint8])
def test_the_shapes_of_one_logit_and_its_labels(mlp, data, close, subset, dtype):
    model, (x, y) = mlp(2, 3, 1), data(5, 2, 1)
    expected = predictions(model, (x, y), x, subset)
    close(predictions(Around(model, torch.squeeze), (x, y.to(dtype)[:, None]), x, subset), expected)
    close(predictions(Around(model, torch.squeeze), (x, y.to(dtype)), x[:1], subset), expected[:, :1])


@both_subsets
@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: model.requires_grad_(False),
        lambda model: nn.Sequential(model, nn.Identity()),
        lambda model: nn.Sequential(nn.Unflatten(1, (1, 2)), model, nn.Flatten()),
        lambda model: Around(model, lambda logits: SimpleNamespace(logits=logits)),
        lambda model: Around(model, lambda logits: {"logits": logits}),
        lambda model: Around(model, lambda logits: (logits, None)),
        nn.DataParallel,
    ],
)
def test_wrappers_change_nothing(mlp, data, close, subset, wrap):
    x, y = data(5, 2, 3)
    close(predictions(wrap(mlp(2, 3, 3)), (x, y), x, subset), predictions(mlp(2, 3, 3), (x, y), x, subset))


@both_subsets
@pytest.mark.parametrize("context", [torch.no_grad, torch.inference_mode])
@pytest.mark.parametrize("curvature", ["ggn", "hessian"])
def test_without_gradients(data, close, subset, context, curvature):
    model = convolutional().double()

    def run():
        x, y = data(5, (2, 3), 3)
        la = fc.Laplace(model, subset, curvature=curvature, prior_precision=20).fit((x, y))
        return torch.stack([la.predict_proba(x), la.limit_proba(x)])

    expected = run()
    with context():
        close(run(), expected)


def test_a_bare_linear_layer(mlp, data, close):
    model, (x, y) = mlp(2, 3)[0], data(5, 2, 3)
    close(predictions(model, (x, y), x, "all"), predictions(model, (x, y), x, "last_layer"))


@both_subsets
@pytest.mark.parametrize(
    ("outputs", "squash"),
    [
        (3, nn.Softmax(1)),
        (3, nn.LogSoftmax(1)),
        (3, lambda logits: logits.log_softmax(-1)),
        (1, torch.sigmoid),
    ],
)
def test_the_logits_before_a_softmax_are_used(mlp, data, close, subset, outputs, squash):
    model, (x, y) = mlp(2, 3, outputs), data(5, 2, outputs)
    with pytest.warns(UserWarning, match="uses the logits before it"):
        found = predictions(Around(model, squash), (x, y), x, subset)
    close(found, predictions(model, (x, y), x, subset))


@pytest.mark.parametrize(
    "after", [torch.tanh, torch.relu_, lambda f: f.div_(2), lambda f: f[:, :2], lambda f: f.softmax(0)]
)
def test_other_steps_after_the_head_are_refused(mlp, data, after):
    with pytest.raises(fc.InputError, match="is not the output of its last nn"):
        fc.Laplace(Around(mlp(2, 3, 3), after)).fit(data(5, 2, 3))


def test_a_step_after_the_head_that_only_acts_far_away(mlp, data):
    x, y = data(5, 2, 3)
    la = fc.Laplace(Around(mlp(2, 3), lambda logits: logits.clamp(-50, 50))).fit((x, y))
    for call in (lambda: la.predict_proba(1e4 * x), lambda: la.limit_proba(x)):
        with pytest.raises(fc.InputError):
            call()


def test_a_head_that_is_not_linear_is_refused(data):
    class Doubled(nn.Linear):
        def forward(self, x):
            return 2 * super().forward(x)

    with pytest.raises(fc.InputError, match="Doubled, is not weight"):
        fc.Laplace(Doubled(2, 3)).fit(data(5, 2, 3))


@both_subsets
@pytest.mark.filterwarnings(
    "ignore:.*edge of the search", "ignore:no finite temperature", "ignore:the sampled"
)
def test_training_mode_is_ignored_and_nothing_is_touched(data, close, subset):
    model, (x, y) = nn.Sequential(nn.ReLU(inplace=True), *convolutional()).double(), data(6, (2, 3), 3)
    nn.utils.parametrizations.spectral_norm(model[-1])
    model[3].eval()
    train = DataLoader(TensorDataset(x, y), batch_size=4, shuffle=True)
    state, modes = copy.deepcopy(model.state_dict()), [module.training for module in model.modules()]
    inputs, random_state = x.clone(), torch.get_rng_state()

    found = predictions(model, train, x, subset)
    la = fc.Laplace(model, subset).fit(train).optimize_prior_precision("gridsearch", val=train, grid_size=3)
    fc.DynamicTempering(la).fit(train).predict_proba(x, link_approx="mc", pred_type="nn", n_samples=2)
    fc.TemperatureScaling(model).fit(train)

    assert torch.equal(torch.get_rng_state(), random_state)
    assert torch.equal(x, inputs)
    assert [module.training for module in model.modules()] == modes
    assert all(torch.equal(value, state[name]) for name, value in model.state_dict().items())
    assert all(weight.grad is None for weight in model.parameters())
    assert not any(module._forward_hooks for module in model.modules())
    close(found, predictions(model.eval(), (x, y), x, subset))


@both_subsets
def test_dicts_as_one_argument_or_as_keywords(mlp, data, close, subset):
    model, (x, y) = mlp(2, 3, 3), data(5, 2, 3)
    takes_dict = Around(model, lambda logits: SimpleNamespace(logits=logits), lambda batch: batch["x"])
    expected = fc.Laplace(model, subset).fit((x, y)).predict_proba(x)
    rows = [{"x": row, "labels": label} for row, label in zip(x, y, strict=True)]
    for train in (({"x": x}, y), [{"x": x, "labels": y}], DataLoader(rows, batch_size=2)):
        close(fc.Laplace(takes_dict, subset).fit(train).predict_proba({"x": x, "labels": y}), expected)

    model, tokens = Transformer().double(), torch.randint(5, (5, 3))
    batch = {"input_ids": tokens, "attention_mask": torch.ones_like(tokens), "labels": y}
    expected = fc.Laplace(model, subset).fit((tokens, y)).predict_proba(tokens)
    close(fc.Laplace(model, subset).fit([batch]).predict_proba(batch), expected)


@pytest.mark.parametrize(
    ("build", "shape"),
    [
        (Transformer, None),
        (lambda: Transformer(False), None),
        (Awkward, 3),
        (Recurrent, (3, 2)),
        (convolutional, (2, 3)),
    ],
)
def test_all_weights_of_any_architecture(naive, data, close, build, shape):
    torch.manual_seed(0)
    model, (x, y) = build().double().eval(), data(3, shape or 1, 3)
    x = x if shape else torch.randint(5, (3, 3))
    jacobian, ggn = naive.jacobian(model, x, "all"), naive.ggn(model, x, "all")
    for structure in ("full", "kron", "diag"):
        la = fc.Laplace(model, "all", structure).fit((x, y))
        covariance = jacobian @ la.posterior_covariance @ jacobian.mT
        close(la.predict_proba(x), naive.proba(naive.corrected(model(x), covariance, "pooled")))
        if structure != "kron":
            close(
                la.posterior_precision - torch.eye(len(ggn)),
                ggn if structure == "full" else ggn.diag().diag(),
            )
    la.prior_precision = 1e14
    close(la.predict_proba(x, link_approx="mc", pred_type="nn", n_samples=2), model(x).softmax(1), 1e-8)
    exact = fc.Laplace(model, "all", curvature="hessian", prior_precision=1e3).fit((x, y))
    with nn.attention.sdpa_kernel(nn.attention.SDPBackend.MATH):
        close(exact.posterior_precision - 1e3 * torch.eye(len(ggn)), naive.hessian(model, x, y, "all"))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_half_precision(mlp, data, close, dtype):
    x, y = data(5, 2, 3)
    close(
        predictions(mlp(2, 3, 3).to(dtype), (x, y), x, "all")[0],
        predictions(mlp(2, 3, 3), (x, y), x, "all")[0],
        0.01,
    )


def test_a_thousand_classes(data, close):
    model, (x, y) = nn.Linear(512, 1000), data(8, 512, 1000)
    for structure in ("auto", "diag"):
        la = fc.Laplace(model, hessian_structure=structure).fit((x, y))
        assert la.hessian_structure == {"auto": "kron", "diag": "diag"}[structure]
        assert torch.equal(la.predict(x), model(x.float()).argmax(1))
        close(la.logit_covariance(x[:1])[0].diag(), la.logit_moments(x[:1])[1][0])
    with pytest.raises(fc.InputError, match=r"513,000 parameters takes 1,960.8 GiB.*'kron' or 'diag'"):
        fc.Laplace(model, hessian_structure="full").fit((x, y))
    for call in (lambda: la.posterior_covariance, lambda: la.jacobian(x)):
        with pytest.raises(fc.InputError, match="GiB"):
            call()


@both_subsets
@pytest.mark.parametrize("pred_type", ["glm", "nn"])
def test_monte_carlo_without_variance(mlp, data, close, subset, pred_type):
    la = fc.Laplace(mlp(2, 3, 3, bias=False), subset, link_approx="mc", pred_type=pred_type).fit(
        data(5, 2, 3)
    )
    close(la.logit_moments(torch.zeros(1, 2))[1], [[0, 0, 0]], 0)
    close(la.predict_proba(torch.zeros(1, 2)), [[1 / 3] * 3])


def test_an_indefinite_hessian_is_refused_with_its_mends(naive, mlp, set_weights):
    model, train = (
        set_weights(mlp(1, 1, 1, bias=False), [[0.5]], [[0.5]]),
        (torch.ones(1, 1).double(), torch.ones(1)),
    )
    lowest = torch.linalg.eigvalsh(naive.hessian(model, *train, "all"))[0].item()
    message = f"smallest eigenvalue is {lowest + 0.1:.6g}.*curvature='ggn'.*above {-lowest:.6g}"
    with pytest.raises(fc.InputError, match=message):
        fc.Laplace(model, "all", curvature="hessian", prior_precision=0.1).fit(train)
    la = fc.Laplace(model, "all", curvature="hessian", prior_precision=-1.01 * lowest).fit(train)
    with pytest.raises(fc.InputError, match=message):
        la.prior_precision = 0.1
    assert la.prior_precision == -1.01 * lowest
    assert la.logit_moments(train[0])[1] > 0


def test_an_indefinite_diagonal_is_refused(mlp, set_weights):
    model = set_weights(mlp(1, 1, 1, bias=False, activation=nn.Tanh), [[1.0]], [[3.0]])
    with pytest.raises(fc.InputError, match="smallest eigenvalue is -"):
        fc.Laplace(model, "all", "diag", "hessian", prior_precision=0.1).fit(([[1.0]], [0]))


@pytest.mark.parametrize(
    ("middle", "size"), [(nn.ReLU(), 1e38), (nn.Tanh(), 1e38), (nn.LayerNorm(3), 1e20), (nn.Tanh(), 1e60)]
)
def test_an_overflow_inside_the_network_is_an_error(data, middle, size):
    model = nn.Sequential(nn.Linear(2, 3), middle, nn.Linear(3, 2))
    model[0].weight.data = torch.tensor([[9.0, 9.0], [1.0, -2.0], [-3.0, 1.0]])
    with pytest.raises(fc.InputError, match="overflowed"):
        fc.Laplace(model).fit(data(5, 2, 2)).predict_proba([[size, size]])
