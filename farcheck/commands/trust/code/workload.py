"""A fixed use of the whole implementation, which shows whether a mutant changes any result.

It shares no network, data or statement with the checks, and knows no right answers. Its networks are larger
than theirs, and have random weights.
"""

import warnings
from collections.abc import Generator, Iterator
from itertools import product
from typing import Any, Literal

import torch
from torch import Tensor, nn

Effect = Literal["none", "numbers", "error"]

_ROUNDING, _SAMPLING = 1e-6, 0.03
"""A result has changed if it moves by more than this. Other random samples do not count as a change."""

_SAMPLES = 3000

Fits = list[tuple[str, str]]
Result = tuple[Any, float]


class _Mixed(nn.Module):
    """Calls piecewise affine functions in its own code."""

    def forward(self, x: Tensor) -> Tensor:
        wide = nn.functional.pad(torch.cat([x.abs() / 2, x.clamp(-0.3, 0.4)], 1), (1, 1), value=0.5)
        peaks = wide.amax((1, 2), keepdim=True) + wide.max(1).values[:, None]
        return (
            nn.functional.hardtanh(wide) - torch.minimum(2 * wide, peaks - 1) + nn.functional.leaky_relu(wide)
        )


def _models() -> Iterator[tuple[nn.Sequential, tuple[int, ...], Fits]]:
    """Each with the shape of its inputs, and the posteriors to fit."""
    every = list(product(("last_layer", "all"), ("full", "kron", "diag")))
    dense = [nn.Linear(3, 5), nn.BatchNorm1d(5), nn.ReLU(), nn.Linear(5, 4), nn.ReLU(), nn.Linear(4, 1)]
    yield nn.Sequential(*dense), (3,), every[1::2]
    image = [nn.Conv2d(1, 2, 2), nn.BatchNorm2d(2), nn.LeakyReLU(0.1), nn.MaxPool2d(2)]
    image += [nn.Conv2d(2, 2, 1, groups=2), nn.Flatten()]
    yield nn.Sequential(*image, nn.Linear(8, 4)), (1, 5, 5), every
    yield nn.Sequential(nn.Linear(8, 10), nn.Tanh(), nn.Linear(10, 6, bias=False)), (8,), every[3:4]
    yield nn.Sequential(nn.Conv1d(1, 2, 2), nn.PReLU(2), _Mixed(), nn.Flatten(), nn.Linear(16, 2)), (1, 3), []


def _of_posterior(fc: Any, laplace: Any, train: Any, val: Any, x: Tensor) -> Iterator[Any]:
    tempered = fc.DynamicTempering(laplace, 0.8).fit(train)
    yield from (laplace.posterior_precision, laplace.posterior_covariance, laplace.log_marginal_likelihood())
    yield from (laplace.jacobian(x), laplace.logit_covariance(x), *laplace.logit_moments(x))
    yield laplace.logit_moments(x.repeat_interleave(12, 0))[1]
    for predictor, link in product((laplace, tempered), ("pooled", "probit")):
        yield predictor.predict_proba(torch.cat([x, 1e100 * x]), link_approx=link)
        yield from (each(x, link_approx=link) for each in (predictor.predict_proba, predictor.predict))
        yield predictor.corrected_logits(x, link_approx=link).value
        yield predictor.limit_proba(torch.cat([x[:3], 0 * x[:1]]), link_approx=link)
    certificate = tempered.certificate(0.02)
    yield from (certificate.radius, certificate.bound, certificate.confidence_bound([1.0, 3.0]))
    yield tempered.certificate(0.1, link_approx="probit").radius
    for method, data in [("gridsearch", {"val": val}), ("ood", {"val": val, "ood": 3 * x}), ("marglik", {})]:
        yield laplace.optimize_prior_precision(method, grid_size=30, **data).prior_precision


def _of_model(fc: Any, model: nn.Sequential, shape: tuple[int, ...], fits: Fits) -> Iterator[Result]:
    inputs, x = (
        torch.randn(100, *shape, dtype=torch.float64),
        1.5 * torch.randn(6, *shape, dtype=torch.float64),
    )
    logits = nn.functional.pad(model(inputs).detach(), (int(model[-1].out_features == 1), 0))
    labels = torch.multinomial((2 * logits).softmax(1), 1)[:, 0]
    train, val = (
        [(inputs[:25], labels[:25]), (inputs[25:40], labels[25:40])],
        [(inputs[40:90], labels[40:90]), (inputs[90:], labels[90:])],
    )
    scaled = fc.TemperatureScaling(model).fit(val)
    plain = [scaled.temperature, scaled.predict_proba(x), scaled.predict(x), scaled.limit_proba(x)]
    yield from (
        (each, _ROUNDING) for each in [*plain, *(fc.outer_region(model, x) if scaled.limit_is_exact else ())]
    )
    sizes = torch.logspace(-0.5, 1.5, len(x)).reshape(-1, *[1] * len(shape))
    for subset, structure in fits:
        laplace = fc.Laplace(model, subset, structure, prior_precision=0.7).fit(train)
        tempered = fc.DynamicTempering(laplace, 0.8).fit(train)
        for predictor in (laplace, tempered):
            yield predictor.predict_proba(x * sizes, link_approx="mc", n_samples=_SAMPLES), _SAMPLING
        yield from ((each, _ROUNDING) for each in _of_posterior(fc, laplace, train, val, x))
    if fits and x.ndim == 2:
        yield laplace.predict_proba(x[:2], link_approx="mc", pred_type="nn", n_samples=_SAMPLES), _SAMPLING
        yield from ((each, _ROUNDING) for each in _of_other_parts(fc, model, train, val, x))


def _of_other_parts(fc: Any, model: nn.Sequential, train: Any, val: Any, x: Tensor) -> Iterator[Any]:
    for structure in ("full", "diag"):
        yield (
            fc.Laplace(model, "all", structure, "hessian", prior_precision=500).fit(train).posterior_precision
        )
    laplace = fc.Laplace(model).fit(train)
    given = fc.Laplace.from_covariance(model, laplace.posterior_covariance, example=x)
    yield from (given.predict_proba(x), given.posterior_precision)
    for options in ({}, {"val": val}, {"val": val, "max_nll": 1.4}):
        yield fc.DynamicTempering(laplace).fit(train, **options).lengthscale
    many = torch.randn(1100, *x.shape[1:], dtype=x.dtype)
    for points, scales in [(many, None), (many.float() + 50, None), (3 * many, "std"), (many, [2.0])]:
        tempered = fc.DynamicTempering(laplace, 0.5, scales=scales).fit(points)
        queries = torch.cat([x, points[:2].double() + 1e-5, 1e140 * x[:1]])
        yield from (tempered.log_t(queries), tempered.distance(queries))
    for units in [3, *([[2, 1]] if len(model) == 6 and x.ndim == 2 else [])]:
        wide = fc.add_inactive_units(model, units, generator=torch.Generator().manual_seed(1), example=x)
        yield from fc.Laplace(wide).fit(train).logit_moments(x)
        yield from (
            fc.Laplace(fc.train_inactive_units(wide, train, 3 * x, steps=3)).fit(train).logit_moments(x)
        )


def results(fc: Any) -> Generator[tuple[Tensor, float], None, None]:
    """Each result of this implementation, with the change in it that counts."""
    with torch.random.fork_rng(devices=[]), warnings.catch_warnings(action="ignore"):
        torch.manual_seed(0)
        for model, shape, fits in list(_models()):
            for tensor in [*model.parameters(), *(each for each in model.buffers() if each.ndim)]:
                nn.init.uniform_(tensor, -1 if tensor.requires_grad else 0.5, 1)
            for value, tolerance in _of_model(fc, model.double().eval(), shape, fits):
                yield torch.as_tensor(value, dtype=torch.float64), tolerance


def effect(fc: Any, expected: list[tuple[Tensor, float]]) -> Effect:
    """How this implementation first differs from the one that gave the `expected` results."""
    found = results(fc)
    try:
        for (value, _), (right, tolerance) in zip(found, expected, strict=True):
            if value.shape != right.shape or not torch.allclose(value, right, tolerance, tolerance):
                return "numbers"
    except Exception:
        return "error"
    finally:
        found.close()
    return "none"
