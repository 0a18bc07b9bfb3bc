"""Limits along rays, always compared with predictions at a large finite distance."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn
from torch.nn import functional

import farcheck as fc
from farcheck.impl.model.rays import outer_region


class Residual(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(
            nn.Conv2d(1, 3, 3, padding=1), nn.BatchNorm2d(3), nn.ReLU(True), nn.MaxPool2d(3, 2, 1)
        )
        self.block = nn.Sequential(nn.Conv2d(3, 3, 3, padding="same"), nn.PReLU(3), nn.Dropout2d())
        self.pool, self.head = nn.AdaptiveAvgPool2d(1), nn.Linear(3, 3)
        self.stem[1].running_mean.normal_()
        self.stem[1].bias.data.normal_()

    def forward(self, x):
        x = self.stem((x - 0.5) / 0.25)
        out = self.block(x)
        out += x
        return self.head(self.pool(functional.relu(out)).view(x.size(0), -1))


class Between(nn.Module):
    def __init__(self, step):
        super().__init__()
        torch.manual_seed(0)
        self.first, self.step = nn.Linear(2, 6), step
        self.head = nn.Linear(step(torch.ones(2, 6)).shape[1], 3)

    def forward(self, x):
        return self.head(self.step(self.first(x)))


def changed_through_a_view(x):
    x.view(-1).relu_()
    return x


AFFINE = [
    *(
        nn.ReLU6(),
        nn.Hardtanh(-0.2, 0.4),
        nn.LeakyReLU(-2.0),
        torch.abs,
        nn.Dropout(),
        nn.ConstantPad1d(1, 2.0),
    ),
    lambda x: torch.cat([x.clamp(min=0.1), 1 - x, torch.ones_like(x)], dim=1),
    lambda x: torch.maximum(*x.chunk(2, 1)) - 2 * torch.minimum(x[:, :3], -x[:, 3:]),
    lambda x: x.view(-1, 2, 3).max(2).values + x.view(-1, 3, 2).amax(1),
    lambda x: functional.adaptive_max_pool1d(x[:, None], 4).flatten(1).mul_(3).relu_(),
    lambda x: x.double().to(x.dtype) @ torch.ones(6, 2).to(x),
]
CURVED = [
    *(nn.Tanh(), nn.GELU(), nn.LayerNorm(6), changed_through_a_view),
    lambda x: x * x.sigmoid(),
    lambda x: x * x.clamp(0, 1),
    lambda x: x / (1 + x.abs()),
    lambda x: x.relu() if x.sum() > -1e30 else x.abs(),
    lambda x: x + torch.from_numpy(x.detach().numpy()),
]


def assert_exact_limits(model, x, y, close, subset, link="pooled"):
    la = fc.Laplace(model, subset, link_approx=link).fit((x, y))
    rays = torch.cat([x, 0 * x[:1]])
    beta, slope, offset = outer_region(model, rays)
    for delta in (beta, 3 * beta + 1):
        far = rays * delta.view(-1, *[1] * (x.ndim - 1))
        close(fc.MAP(model).logits(far), delta[:, None] * slope + offset, 1e-8)
    for predictor in (fc.MAP(model), la, fc.DynamicTempering(la, 1.0).fit(x)):
        assert predictor.limit_is_exact
        close(predictor.limit_proba(rays), predictor.predict_proba(1e13 * rays), 1e-7)
        close(predictor.limit_proba(1e-200 * rays), predictor.limit_proba(rays), 1e-9)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    widths=st.lists(st.integers(1, 4), min_size=2, max_size=4),
    bias=st.booleans(),
    seed=st.integers(0, 1000),
    subset=st.sampled_from(["last_layer", "all"]),
    link=st.sampled_from(["pooled", "probit"]),
)
def test_relu_networks(mlp, data, close, widths, bias, seed, subset, link):
    model = mlp(*widths, bias=bias, seed=seed)
    assert_exact_limits(model, *data(4, widths[0], widths[-1], seed), close, subset, link)


@pytest.mark.parametrize("subset", ["last_layer", "all"])
def test_a_residual_network(data, close, subset):
    torch.manual_seed(0)
    assert_exact_limits(Residual().double(), *data(3, (1, 6, 6), 3), close, subset)


@pytest.mark.parametrize("step", AFFINE)
def test_other_piecewise_affine_steps(data, close, step):
    assert_exact_limits(Between(step).double(), *data(3, 2, 3), close, "all")


@pytest.mark.parametrize("step", CURVED)
def test_other_networks_get_a_labelled_estimate(data, close, step):
    model, (x, y) = Between(step).double(), data(4, 2, 3)
    la = fc.Laplace(model).fit((x, y))
    for predictor in (fc.MAP(model), la):
        assert not predictor.limit_is_exact
        close(predictor.limit_proba(x), predictor.predict_proba(1e10 * x), 1e-6)
    with pytest.raises(fc.InputError, match="not piecewise affine"):
        outer_region(model, x)
    assert fc.DynamicTempering(la, 1.0).fit(x).limit_is_exact


def test_code_that_bypasses_the_tracing_is_noticed(data):
    def hidden_tanh(x):
        with torch._C.DisableTorchFunctionSubclass():
            return x.tanh()

    assert not fc.MAP(Between(lambda x: x + hidden_tanh(x))).limit_is_exact


def test_beta_is_the_last_kink_and_may_be_huge(mlp, set_weights, close):
    model = set_weights(mlp(1, 2, 1), [[1.0], [1e-30]], [-3.0, -1.0], [[0.0, -1.0]], [2.0])
    close(outer_region(model, [[2.0], [-1.0]]).beta, [5e29, 0])
    close(fc.MAP(model).limit_proba([[2.0], [-1.0]])[:, 1], [0, torch.tensor(2.0).double().sigmoid()])


@pytest.mark.filterwarnings("ignore:no finite temperature")
def test_tied_classes_share_the_limit_by_their_offsets(mlp, set_weights, close):
    model = set_weights(mlp(1, 3), [[1.0], [1.0], [0.0]], [0.0, 1.0, 9.0])
    scaled = fc.TemperatureScaling(model).fit(([[9.0], [9.0], [9.0]], [0, 1, 2]))
    for predictor, temperature in ((fc.MAP(model), 1), (scaled, scaled.temperature)):
        shares = torch.tensor([0, 1 / temperature, -torch.inf], dtype=torch.float64).softmax(0)
        close(predictor.limit_proba([[1.0], [-1.0]]), [shares.tolist(), [0, 0, 1]])


def test_a_variance_that_grows_only_in_the_common_shift(mlp, set_weights, close):
    """Two units cancel, so the features are constant, and all classes have the same hidden gradient."""
    weights = [[1.0], [1.0]], [1.0, 0.0], [[1.0, -1.0]], [0.0], [[0.1]] * 3, [0.0, 1.0, 2.0]
    la = fc.Laplace(set_weights(mlp(1, 2, 1, 3), *weights), "all").fit(([[1.0]], [0]))
    close(la.limit_proba([[1.0]]), la.predict_proba([[2.0**30]]))
    assert la.limit_proba([[1.0]]).max() > 0.4


@pytest.mark.parametrize("side", [4, 12])
@pytest.mark.parametrize(
    "settings",
    [{}, {"stride": (2, 1), "padding": (1, 0)}, {"dilation": 2, "padding": 1, "bias": False}, {"groups": 2}],
)
def test_convolutions_of_small_and_of_large_images(data, close, side, settings):
    torch.manual_seed(0)
    x, y = data(3, (2, side, side + 1), 3)
    body = nn.Sequential(nn.Conv2d(2, 4, (3, 2), **settings), nn.ReLU(), nn.Flatten()).double()
    model = nn.Sequential(body, nn.Linear(body(x).shape[1], 3).double())
    beta, slope, offset = fc.outer_region(model, x)
    delta = beta.max() + 1
    close(model(delta * x), delta * slope + offset)
    laplace = fc.Laplace(model, "all", "diag").fit((x, y))
    close(laplace.limit_proba(x), laplace.predict_proba(1e12 * x), 1e-6)
