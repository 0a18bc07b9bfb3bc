"""Tempering in units of each column's scale, and the ways in which its kernel sum is taken."""

import pytest
import torch
from safetensors import safe_open
from torch import nn

import farcheck as fc

UNITS = torch.tensor([1e-3, 50.0], dtype=torch.float64)


def tempering(points, lengthscale=0.7, **options):
    model = nn.Sequential(nn.Flatten(), nn.Linear(points[0].numel(), 2)).double()
    laplace = fc.Laplace(model).fit((points[:2], [0, 1]))
    return fc.DynamicTempering(laplace, lengthscale, **options).fit(points)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("offset", [0, 3, 1e4])
@pytest.mark.parametrize("scales", [None, UNITS[:, None]])
def test_distances_and_t_are_those_of_plain_differences(data, close, dtype, offset, scales):
    points = (data(1100, (2, 3), 2)[0] + offset).to(dtype)
    near = torch.cat([points[:3].double(), points[:3].double() + 1e-7, points.double().mean(0)[None]])
    queries = torch.cat([near, 3 * near, 1e100 * near[:1]])
    differences = (queries[:, None] - points) / (1 if scales is None else scales)
    squares = differences.square().sum((2, 3))
    tempered = tempering(points, scales=scales)
    for rows in (slice(None), slice(4, 5)):
        torch.testing.assert_close(
            tempered.distance(queries[rows]), squares[rows].amin(1).sqrt(), rtol=1e-11, atol=0
        )
        close(tempered.log_t(queries[rows]), (-squares[rows] / (2 * 0.7**2)).logsumexp(1), 1e-11)


def test_with_standard_deviations_the_columns_units_do_not_matter(blobs, close):
    model, (x, y), (val, labels) = blobs
    rescaled = nn.Sequential(nn.Linear(2, 2, bias=False), model).double()
    rescaled[0].weight.data = torch.diag(1 / UNITS)
    first, second = (
        fc.DynamicTempering(fc.Laplace(network).fit((x * units, y)), scales="std").fit(
            x * units, (val * units, labels)
        )
        for network, units in ((model, 1), (rescaled, UNITS))
    )
    close(first.scales, x.std(0, correction=0))
    close(second.scales, first.scales * UNITS)
    close(second.predict_proba(2 * val * UNITS), first.predict_proba(2 * val))
    radius = second.certificate().radius
    close(radius, first.certificate().radius)
    beyond = second.distance(3 * val * UNITS) >= radius
    assert 0 < beyond.sum() < len(val)
    assert second.predict_proba(3 * val * UNITS)[beyond].max() <= 1 / 3 + 0.01


def test_a_constant_column_has_the_scale_one():
    points = torch.tensor([[0.1, 0.0, 1.0], [0.1, 0.0, 3.0]]).double().repeat(7, 1)
    assert tempering(points * 3, scales="std").scales.tolist() == [1, 1, 3]


@pytest.mark.parametrize(("scales", "version"), [(None, "1"), ("std", "2"), ([2.0, 0.5], "2")])
def test_scales_are_saved_in_a_format_that_older_releases_refuse(data, close, tmp_path, scales, version):
    x, _ = data(9, 2, 2)
    tempered = tempering(x, scales=scales)
    tempered.save(tmp_path / "saved")
    with safe_open(tmp_path / "saved", "pt") as file:
        assert file.metadata()["version"] == version
    loaded = fc.load(tmp_path / "saved", tempered.model)
    close(loaded.log_t(2 * x), tempered.log_t(2 * x), 0)
    close(loaded.fit(3 * x).log_t(x), tempered.fit(3 * x).log_t(x), 0)


@pytest.mark.parametrize("scales", ["range", [1, 0], [1, -1], [1, torch.nan], [1, torch.inf], [1, 2, 3]])
def test_bad_scales_are_refused(data, scales):
    with pytest.raises(fc.InputError, match="scales"):
        tempering(data(9, 2, 2)[0], scales=scales)


def test_the_lengthscale_is_the_smallest_within_the_nll_that_the_user_accepts(blobs):
    def nll():
        return nn.functional.nll_loss(tempered.predict_log_proba(val[0]), val[1]).item()

    model, train, val = blobs
    tempered = fc.DynamicTempering(fc.Laplace(model).fit(train)).fit(train, val)
    usual, limit = tempered.lengthscale, nll() + 0.1
    assert tempered.fit(train, val, max_nll=limit).lengthscale < usual
    with pytest.raises(fc.InputError, match=r"no length-scale keeps the held-out NLL within 0\.001"):
        tempered.fit(train, val, max_nll=0.001)
    assert nll() <= limit
    tempered.lengthscale /= 2 ** (1 / 8)
    assert nll() > limit
    with pytest.raises(fc.InputError, match="only one of the two"):
        tempered.fit(train, val, max_nll=limit)
