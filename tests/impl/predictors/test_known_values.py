"""Values that are known exactly."""

import math

import pytest
import torch
from torch import nn

import farcheck as fc

every_posterior = pytest.mark.parametrize(
    ("subset", "structure"), [(s, h) for s in ("last_layer", "all") for h in ("full", "kron", "diag")]
)


@pytest.mark.parametrize(("dtype", "far"), [(torch.float32, [1e20, 1e30]), (torch.float64, [1e160, 1e300])])
@every_posterior
def test_one_relu_unit(set_weights, close, subset, structure, dtype, far):
    model = set_weights(nn.Sequential(nn.ReLU(), nn.Linear(1, 1, bias=False)).to(dtype), [[1.0]])
    la = fc.Laplace(model, subset, structure).fit((torch.ones(1, 1), torch.ones(1)))
    close(la.predict_proba([[1.0]]), [[1 - 0.704268, 0.704268]], 5e-7)
    close(la.limit_proba([[1.0], [-1.0], [0.0]])[:, 1], [0.851398, 0.5, 0.5], 5e-7)
    close(la.predict_proba([[value] for value in far])[:, 1], [0.851398] * 2, 5e-7)


@pytest.mark.parametrize("scale", [1e-8, 1, 1e8])
@pytest.mark.parametrize("outputs", [1, 2])
def test_temperature(set_weights, close, scale, outputs):
    model = set_weights(nn.Linear(1, outputs, bias=False).double(), [[0.0], [scale]][-outputs:])
    scaled = fc.TemperatureScaling(model).fit((torch.full((4, 1), 2.0), [1, 1, 1, 0]))
    close(scaled.temperature / scale, 2 / math.log(3), 1e-8)
    close(scaled.predict_proba([[2.0]]), [[0.25, 0.75]], 1e-8)


@pytest.mark.filterwarnings("ignore:no finite temperature")
@pytest.mark.parametrize("seed", range(12))
def test_temperature_is_positive_and_never_hurts(naive, mlp, data, seed):
    outputs = 1 + seed % 3
    model, (x, y) = mlp(2, outputs, seed=seed), data(1 + seed, 2, outputs, seed)
    x = x * 10.0 ** (seed % 4)
    temperature = fc.TemperatureScaling(model).fit((x, y)).temperature
    assert 0 < temperature < math.inf
    assert naive.loss(model(x) / temperature, y) <= naive.loss(model(x), y)


@pytest.mark.parametrize("label", [0, 1])
def test_a_temperature_without_an_optimum_warns(set_weights, label):
    model = set_weights(nn.Linear(1, 1, bias=False), [[1.0]])
    with pytest.warns(UserWarning, match="no finite temperature"):
        fc.TemperatureScaling(model).fit((torch.ones(3, 1), [label] * 3))


@every_posterior
def test_a_dead_unit_keeps_the_prior_variance(mlp, data, close, subset, structure):
    model = mlp(2, 3, 1)
    model[0].bias.data[1] = -100
    la = fc.Laplace(model, subset, structure, prior_precision=4).fit(data(10, 2, 1))
    close(la.posterior_covariance[-3, -3], 1 / 4)


@every_posterior
def test_the_curvature_is_a_sum_over_the_data(mlp, data, close, subset, structure):
    model, (x, y) = mlp(2, 3, 3), data(11, 2, 3)

    def curvature(train):
        precision = fc.Laplace(model, subset, structure).fit(train).posterior_precision
        return precision - torch.eye(len(precision))

    close(curvature([(x, y), (x, y)]), 2 * curvature((x, y)), 1e-12)
    close(curvature(list(zip(x.split(4), y.split(4), strict=True))), curvature((x, y)), 1e-12)


@pytest.mark.parametrize("link", ["pooled", "probit"])
@pytest.mark.parametrize("outputs", [1, 4])
@pytest.mark.parametrize("distance", [1e3, 1e12, 1e200])
def test_far_from_the_data_tempering_is_uniform_and_keeps_the_class(
    mlp, data, close, link, outputs, distance
):
    model, (x, y) = mlp(2, outputs), data(20, 2, outputs)
    la = fc.Laplace(model, link_approx=link).fit((x, y))
    tempered, far = fc.DynamicTempering(la, 1.0).fit(x), distance * x / x.norm(dim=1, keepdim=True)
    assert tempered.log_t(far).isfinite().all() == (distance < 1e150)
    close(tempered.distance(far) / distance, torch.ones(20), 0.01)
    close(tempered.predict_proba(far), torch.full((20, max(outputs, 2)), 1 / max(outputs, 2)), 1e-15)
    # The review's closed form can change the class among several, with or without tempering.
    expected = la.predict(far) if link == "probit" and outputs > 1 else fc.MAP(model).predict(far)
    assert len(expected.unique()) > 1
    assert torch.equal(tempered.predict(far), expected)


def test_log_probabilities_survive_where_probabilities_round(set_weights, close):
    network = fc.MAP(set_weights(nn.Linear(1, 1, bias=False), [[1.0]]))
    close(network.predict_log_proba([[2000.0]]), [[-2000, 0]])
    assert network.predict([[1e-30], [-1e-30]]).tolist() == [1, 0]
