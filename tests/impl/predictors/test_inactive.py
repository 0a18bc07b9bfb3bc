"""Inactive units."""

import copy

import pytest
import torch
from torch import nn

import farcheck as fc


class HeadFirst(nn.Module):
    def __init__(self):
        super().__init__()
        self.head, self.convolution, self.middle = nn.Linear(3, 2), nn.Conv1d(2, 2, 2), nn.Linear(4, 3)

    def forward(self, x):
        return self.head(self.middle(self.convolution(x).flatten(1)).tanh())


def variance(model, train, x):
    return fc.Laplace(model).fit(train).logit_moments(x)[1]


@pytest.mark.parametrize("units", [0, 3, [2, 3], [0, 2], (2, 0)])
@pytest.mark.parametrize("bias", [True, False])
def test_the_output_stays_and_the_variance_does_not_fall(mlp, data, close, units, bias):
    model, (x, y) = mlp(2, 4, 3, 1, bias=bias), data(20, 2, 1)
    state, random_state = copy.deepcopy(model.state_dict()), torch.get_rng_state()
    wider = fc.add_inactive_units(model, units)
    assert torch.equal(torch.get_rng_state(), random_state)
    assert all(torch.equal(value, state[name]) for name, value in model.state_dict().items())
    close(wider(50 * x), model(50 * x), 1e-13)
    gain = variance(wider, (x, y), 5 * x) - variance(model, (x, y), 5 * x)
    assert gain.min() > -1e-12
    assert (gain.max() > 1e-3) == (units not in (0, (2, 0)))
    assert fc.MAP(wider).limit_is_exact


def test_the_units_before_a_head_are_relus_of_the_features(data, close):
    x = data(20, 2, 1)[0]
    wider, seen = fc.add_inactive_units(nn.Linear(2, 3).double(), 4), []
    wider.head.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    wider(x)
    before = x @ wider.units.weight.T + wider.units.bias
    assert before.min() < 0 < before.max()
    close(seen[0], torch.cat([x, before.clamp_min(0)], 1), 1e-13)


def test_hidden_layers_get_the_widths_asked_for(mlp):
    wider = fc.add_inactive_units(fc.add_inactive_units(mlp(2, 4, 3, 2), [1, 2]), [1, 0])
    assert [tuple(layer.weight.shape) for layer in wider[::2]] == [(6, 2), (5, 6), (2, 5)]
    assert not wider[2].weight[:3, 4:].any()
    assert not wider[4].weight[:, 3:].any()


def test_an_mlp_with_batch_normalisation(data, close):
    model = nn.Sequential(nn.Linear(2, 3), nn.BatchNorm1d(3), nn.ReLU(), nn.Linear(3, 2)).double()
    x, _ = data(8, 2, 2)
    model(x)
    close(fc.add_inactive_units(model.eval(), [2])(x), model(x))


@pytest.mark.parametrize("given", [True, False])
def test_units_before_the_head_of_any_model(data, close, given):
    model, (x, y) = (HeadFirst() if given else nn.Linear(3, 2)).double(), data(9, (2, 3) if given else 3, 2)
    wider = fc.add_inactive_units(model, 4, example=x if given else None)
    fc.train_inactive_units(wider, (x, y), ood=5 * x, steps=3)
    close(wider(x), model(x))
    assert len(fc.Laplace(wider).fit((x, y)).mean) == 2 * (3 + 4 + 1)


@pytest.mark.parametrize("units", [8, [8]])
def test_training_raises_the_variance_on_outliers_alone(blobs, data, close, units):
    model, train, (x, _) = blobs
    outliers, unseen = (
        6 * noise / noise.norm(dim=1, keepdim=True) for noise, _ in (data(60, 2, 1, s) for s in (2, 3))
    )
    wider = fc.add_inactive_units(model, units)

    def pooled_confidence(points):
        return fc.Laplace(wider).fit(train).predict_proba(points).amax(1).mean()

    before = variance(wider, train, unseen).median(), pooled_confidence(x), pooled_confidence(unseen)
    fc.train_inactive_units(wider, train, ood=outliers, steps=100)
    assert variance(wider, train, unseen).median() > 2 * before[0]
    assert pooled_confidence(x) > before[1] - 0.05
    assert pooled_confidence(unseen) < before[2] - 0.1
    close(wider(100 * x), model(100 * x), 1e-12)
    assert all(weight.grad is None for weight in wider.parameters())


def test_training_a_frozen_deep_model_on_more_data_than_it_keeps(mlp, data, close):
    model, (x, y) = mlp(2, 3, 3, 1).requires_grad_(False), data(2500, 2, 1)
    wider = fc.add_inactive_units(model, [2, 2])
    before = wider[0].weight.clone()
    with torch.no_grad():
        fc.train_inactive_units(wider, (x, y), ood=5 * x[:50], steps=2)
    assert torch.equal(wider[0].weight[:3], before[:3])
    assert not torch.equal(wider[0].weight[3:], before[3:])
    close(wider(x), model(x))


def test_bad_requests(mlp, data):
    normalised = nn.Sequential(nn.Linear(2, 3), nn.LayerNorm(3), nn.Linear(3, 2))
    mixing = nn.Sequential(nn.Linear(2, 3), nn.Softmax(1), nn.Linear(3, 2))
    calls = [
        ("whole number", mlp(2, 3, 1), -1),
        ("whole number", mlp(2, 3, 1), [1.5]),
        ("at most", mlp(2, 3, 1), 10**9),
        ("1 hidden layers, but units has 2", mlp(2, 3, 1), [1, 1]),
        *(("plain MLP", model, [1]) for model in (normalised, mixing, HeadFirst())),
    ]
    for message, model, units in calls:
        with pytest.raises(fc.InputError, match=message):
            fc.add_inactive_units(model, units)
    with pytest.raises(fc.InputError, match="no inactive units"):
        fc.train_inactive_units(mlp(2, 3, 1), data(3, 2, 1), ood=data(3, 2, 1))
