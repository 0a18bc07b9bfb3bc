"""The far-field certificate."""

import math

import pytest
from torch import nn

import farcheck as fc


@pytest.mark.parametrize("link", ["pooled", "probit"])
@pytest.mark.parametrize("outputs", [1, 2, 4])
@pytest.mark.parametrize("structure", ["full", "kron", "diag"])
@pytest.mark.parametrize("subset", ["last_layer", "all"])
def test_the_bound_holds_at_every_distance(mlp, data, close, subset, structure, outputs, link):
    model, (x, y) = mlp(2, 5, outputs, activation=nn.SiLU), data(3, 2, outputs)
    la = fc.Laplace(model, subset, structure, link_approx=link, prior_precision=50).fit((x, y))
    tempered = fc.DynamicTempering(la, 0.8).fit(x)
    certificate, queries = tempered.certificate(0.02), 4 * data(200, 2, 1, seed=5)[0]
    distance, confidence = tempered.distance(queries), tempered.predict_proba(queries).amax(1)
    assert (confidence <= certificate.confidence_bound(distance) + 1e-15).all()
    assert confidence[distance >= certificate.radius].max() <= certificate.bound
    close(certificate.confidence_bound(certificate.radius), 1 / max(outputs, 2) + 0.02)

    classes, zeta = (
        max(outputs, 2),
        certificate.K * math.sqrt(8 * 3 / math.pi) * math.exp(-(4.0**2) / (4 * 0.8**2)),
    )
    gap = zeta * (2 if link == "probit" and outputs > 1 else math.sqrt(classes - 1))
    close(certificate.confidence_bound(4.0), 1 / (1 + (classes - 1) * math.exp(-gap)), 1e-13)


def test_the_binary_radius_is_attained_by_one_weight_and_one_point(mlp, set_weights, close):
    la = fc.Laplace(set_weights(mlp(1, 1, bias=False), [[2.0]])).fit(([[1.0]], [1]))
    tempered = fc.DynamicTempering(la, 3.0).fit([[1.0]])
    certificate = tempered.certificate(1e-3)
    alpha = math.log(1.002 / 0.998)
    close(certificate.radius**2, 2 * 9 * math.log(8 * certificate.K**2 / (math.pi * alpha**2)))
    close(tempered.predict_proba([[1 + certificate.radius]]).max(), 0.501, 1e-9)


@pytest.mark.parametrize("weight", [0.0, 1e-9])
def test_a_network_that_is_unsure_everywhere_has_radius_zero(mlp, set_weights, weight):
    la = fc.Laplace(set_weights(mlp(1, 1, bias=False), [[weight]])).fit(([[1.0]], [1]))
    assert fc.DynamicTempering(la, 1.0).fit([[1.0]]).certificate().radius == 0


def test_it_follows_the_prior_and_the_lengthscale(blobs, close):
    model, train, _ = blobs
    la = fc.Laplace(model).fit(train)
    tempered = fc.DynamicTempering(la, 1.0).fit(train)
    before = tempered.certificate()
    tempered.lengthscale = 2
    close(tempered.certificate().radius, 2 * before.radius)
    la.prior_precision = 3
    close(tempered.certificate().K ** 2, before.K**2 + 2 * la.mean.square().sum())


class Shared(nn.Module):
    def __init__(self, how):
        super().__init__()
        self.first, self.head, self.how = nn.Linear(2, 2), nn.Linear(2, 2), how
        if how in ("weight", "bias"):
            setattr(self.first, how, getattr(self.head, how))

    def forward(self, x):
        hidden = self.head(x) if self.how == "module" else self.first(x)
        return self.head((hidden @ self.head.weight if self.how == "function" else hidden).relu())


@pytest.mark.parametrize("subset", ["last_layer", "all"])
@pytest.mark.parametrize("how", ["weight", "bias", "module", "function"])
def test_a_head_shared_with_the_features_is_refused(data, subset, how):
    train = data(5, 2, 2)
    la = fc.Laplace(Shared(how).requires_grad_(False), subset).fit(train)
    tempered = fc.DynamicTempering(la, 1.0).fit(train)
    assert not tempered.limit_is_exact
    with pytest.raises(fc.InputError, match="shared with the features"):
        tempered.certificate()


def test_monte_carlo_claims_no_certificate_and_no_uniform_limit(set_weights, close):
    model = nn.Sequential(nn.ReLU(), nn.Linear(1, 3, bias=False)).double()
    set_weights(model, [[1 / 3], [1 / 3], [-2 / 3]])
    train = ([[1.0], [1.0]], [0, 1])
    la = fc.Laplace(model, link_approx="mc", prior_precision=3 / (2 * math.e + 1)).fit(train)
    tempered = fc.DynamicTempering(la, 1.0).fit(train)
    assert not tempered.limit_is_exact
    # A Gaussian orthant probability; the standard error is below 0.002.
    close(tempered.limit_proba([[1.0]], n_samples=100_000)[0, 2], 0.360774, 0.005)
    with pytest.raises(fc.InputError, match="no uniform limit"):
        tempered.certificate()
    assert tempered.certificate(link_approx="pooled").radius > 0
