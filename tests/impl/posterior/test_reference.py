"""Every fast path against the naive dense reference, on random networks."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

import farcheck as fc
from farcheck.impl.predictors.gaussian import fit_of

STRUCTURES = ["full", "kron", "diag"]
SUBSETS = ["last_layer", "all"]
some_examples = settings(max_examples=20, deadline=None, derandomize=True, database=None)
networks = st.fixed_dictionaries(
    {
        "widths": st.lists(st.integers(1, 4), min_size=2, max_size=4),
        "bias": st.booleans(),
        "activation": st.sampled_from([nn.ReLU, nn.Tanh, nn.GELU, lambda: nn.LeakyReLU(0.2, inplace=True)]),
        "seed": st.integers(0, 1000),
    }
)


def build(mlp, data, network, rows):
    widths, seed = network["widths"], network["seed"]
    model = mlp(*widths, bias=network["bias"], activation=network["activation"], seed=seed)
    x, y = data(rows, widths[0], widths[-1], seed)
    return model, x, y, torch.cat([x[:1], 0 * x[:1], 3 * data(2, widths[0], 1, seed + 1)[0]])


@pytest.mark.parametrize("structure", STRUCTURES)
@pytest.mark.parametrize("subset", SUBSETS)
@some_examples
@given(network=networks, rows=st.integers(1, 5), prior=st.floats(0.01, 100), lengthscale=st.floats(0.7, 3))
def test_posterior_links_and_certificate(
    naive, mlp, data, close, subset, structure, network, rows, prior, lengthscale
):
    model, x, y, queries = build(mlp, data, network, rows)
    la = fc.Laplace(model, subset, structure).fit([(x[:2], y[:2]), (x[2:], y[2:])])
    la.prior_precision = prior
    tempered = fc.DynamicTempering(la, lengthscale).fit(x)

    precision = naive.precision(model, x, subset, structure, prior)
    jacobian, mean = naive.jacobian(model, queries, subset), model(queries).detach()
    covariance = jacobian @ precision.inverse() @ jacobian.mT
    close(la.posterior_precision, precision, 1e-12)
    close(la.posterior_covariance, precision.inverse())
    close(la.jacobian(queries), jacobian, 1e-12)
    close(la.logit_covariance(queries), covariance)
    close(torch.stack(la.logit_moments(queries)), torch.stack([mean, covariance.diagonal(dim1=1, dim2=2)]))

    t = ((queries[:, None] - x).square().sum(2) / (-2 * lengthscale**2)).exp().sum(1, keepdim=True)
    for link in ("pooled", "probit"):
        for predictor, temper in ((la, 1.0), (tempered, t)):
            logits = naive.corrected(mean, covariance, link, temper)
            close(predictor.corrected_logits(queries, link_approx=link).value, logits)
            close(predictor.predict_proba(queries, link_approx=link), naive.proba(logits))
            classes = (logits[:, 0] > 0).long() if logits.shape[1] == 1 else logits.argmax(1)
            assert predictor.predict(queries, link_approx=link).tolist() == classes.tolist()

    weights = nn.utils.parameters_to_vector(naive.parameters(model, subset)).detach()
    head = nn.utils.parameters_to_vector(model[-1].parameters()).detach()
    padded = nn.functional.pad(head, (len(weights) - len(head), 0))
    close(tempered.certificate().K ** 2, padded @ precision @ padded)
    log_determinant = (precision / prior).logdet()
    evidence = -naive.loss(model(x), y) - (prior * weights @ weights + log_determinant) / 2
    close(la.log_marginal_likelihood(), evidence)


@pytest.mark.parametrize("structure", ["full", "diag"])
@pytest.mark.parametrize("subset", SUBSETS)
@some_examples
@given(network=networks, rows=st.integers(1, 5))
def test_exact_hessian(naive, mlp, data, close, subset, structure, network, rows):
    model, x, y, _ = build(mlp, data, network, rows)
    la = fc.Laplace(model, subset, structure, "hessian", prior_precision=30).fit((x, y))
    hessian = naive.hessian(model, x, y, subset)
    expected = hessian if structure == "full" else hessian.diag().diag()
    close(la.posterior_precision - 30 * torch.eye(len(hessian)), expected, 1e-12)


@pytest.mark.parametrize("subset", SUBSETS)
@some_examples
@given(network=networks)
def test_given_covariance(naive, mlp, data, close, subset, network):
    model, x, _, queries = build(mlp, data, network, 1)
    jacobian = naive.jacobian(model, queries, subset)
    root = torch.randn(jacobian.shape[2], jacobian.shape[2] + 2, dtype=torch.float64)
    la = fc.Laplace.from_covariance(model, root @ root.T, subset)
    covariance = jacobian @ root @ root.T @ jacobian.mT
    close(la.predict_proba(queries), naive.proba(naive.corrected(model(queries), covariance, "pooled")))
    close(la.posterior_precision @ root @ root.T, torch.eye(len(root)), 1e-8)
    head = la.mean.clone()
    head[: len(head) - sum(weight.numel() for weight in model[-1].parameters())] = 0
    close(fc.DynamicTempering(la, 1).fit(x).certificate().K ** 2, head @ la.posterior_precision @ head, 1e-8)


@pytest.mark.parametrize("structure", STRUCTURES)
@pytest.mark.parametrize("outputs", [1, 3])
def test_convolutions(naive, data, close, structure, outputs):
    torch.manual_seed(0)
    convolutions = nn.Conv2d(2, 3, 3, padding=1), nn.Tanh(), nn.Conv2d(3, 2, 2, 2, bias=False), nn.ReLU()
    model = nn.Sequential(*convolutions, nn.Flatten(), nn.Linear(8, outputs)).double()
    x, y = data(5, (2, 4, 4), outputs)
    la = fc.Laplace(model, "all", structure).fit((x, y))
    precision, jacobian = naive.precision(model, x, "all", structure, 1), naive.jacobian(model, x, "all")
    close(la.posterior_precision, precision, 1e-12)
    covariance = jacobian @ precision.inverse() @ jacobian.mT
    close(la.predict_proba(x), naive.proba(naive.corrected(model(x), covariance, "pooled")))


@pytest.mark.parametrize("structure", STRUCTURES)
@pytest.mark.parametrize("subset", SUBSETS)
def test_monte_carlo_is_the_gaussian_integral(naive, mlp, data, close, subset, structure):
    model, (x, y) = mlp(2, 4, 3), data(20, 2, 3)
    la = fc.Laplace(model, subset, structure, prior_precision=0.3).fit((x, y))
    tempered = fc.DynamicTempering(la, 1.0).fit(x)
    queries = 2 * x[:3]
    weights = fit_of(la).posterior.colour(torch.eye(len(la.mean), dtype=torch.float64))
    close(weights.T @ weights, la.posterior_covariance)
    for predictor, t in ((la, torch.ones(3)), (tempered, tempered.log_t(queries).exp())):
        covariance = la.logit_covariance(queries) / t[:, None, None]
        samples = torch.distributions.MultivariateNormal(model(queries), covariance).sample([40_000])
        # The two estimates differ with a standard deviation of at most 0.005.
        close(
            predictor.predict_proba(queries, link_approx="mc", n_samples=20_000),
            samples.softmax(2).mean(0),
            0.015,
        )


def test_sampled_networks_are_not_linearised(mlp, data, close):
    model, (x, y) = mlp(2, 3, 2), data(10, 2, 2)
    with torch.no_grad():
        model[2].weight *= 8
    la = fc.Laplace(model, "all", link_approx="mc", n_samples=20_000).fit((x, y))
    weights = torch.distributions.MultivariateNormal(la.mean, la.posterior_covariance).sample([40_000])
    first, first_bias, second, second_bias = weights.split([6, 3, 6, 2], 1)
    hidden = (x @ first.view(-1, 3, 2).mT + first_bias[:, None]).relu()
    expected = (hidden @ second.view(-1, 2, 3).mT + second_bias[:, None]).softmax(2).mean(0)
    close(la.predict_proba(x, pred_type="nn"), expected, 0.015)
    assert (la.predict_proba(x) - expected).abs().max() > 0.04


def test_monte_carlo_follows_its_generator_and_not_the_batching(mlp, data, close):
    x, y = data(9, 2, 3)
    la = fc.Laplace(mlp(2, 4, 3), link_approx="mc").fit((x, y))
    first, again, other = (la.predict_proba(x, generator=torch.Generator().manual_seed(s)) for s in (1, 1, 2))
    assert torch.equal(first, again)
    assert not torch.equal(first, other)
    close(la.predict_proba(x)[4:], la.predict_proba(x[4:]))
    close(la.predict_proba(x, pred_type="nn"), la.predict_proba(x))


@some_examples
@given(
    dimension=st.integers(1, 30),
    offset=st.sampled_from([0, 1e3, 1e9]),
    gap=st.sampled_from([0, 1e7]),
    lengthscale=st.sampled_from([1e-6, 0.3, 1e3]),
    dtype=st.sampled_from([torch.float32, torch.float64]),
)
def test_kernel_sum(mlp, data, close, dimension, offset, gap, lengthscale, dtype):
    """Far from the origin, in two distant clusters, with duplicates, and across several blocks."""
    x, y = data(1100, dimension, 1)
    points = (x + offset + gap * y[:, None]).to(dtype)
    queries = torch.cat([points[:2].double(), points[-2:].double() + 1e-6, 1e4 * x[:2]])
    la = fc.Laplace(mlp(dimension, 1)).fit((x, y))
    tempered = fc.DynamicTempering(la, lengthscale).fit(points)
    distances = (queries[:, None] - points.double()).norm(dim=2)
    close(tempered.log_t(queries), (distances.square() / (-2 * lengthscale**2)).logsumexp(1))
    torch.testing.assert_close(tempered.distance(queries), distances.amin(1), rtol=1e-11, atol=0)


def test_a_prior_below_the_rounding_of_the_curvature(mlp, data, close):
    """A common shift of the logits then has a huge variance, which must not leak into the pooled one."""
    x, y = data(40, 2, 3)
    la = fc.Laplace(mlp(2, 3), prior_precision=1e-9).fit((x, y))
    expected = la.predict_proba(x)
    la.prior_precision = 1e-18
    close(la.predict_proba(x), expected, 1e-6)
