import pytest
import torch

from farcheck import InputError
from farcheck.checks.far_confidence import FarField, lengths, nearest


class SureInAShell:
    """Uniform in the limit, yet certain at lengths between `low` and `high`."""

    def __init__(self, low, high):
        self.low, self.high = low, high

    def predict_proba(self, x):
        top = torch.where((lengths(x) > self.low) & (lengths(x) < self.high), 1.0, 0.5).double()
        return torch.stack([top, 1 - top], dim=1)

    def limit_proba(self, x):
        return torch.full((len(x), 2), 0.5, dtype=torch.float64)


def randn(*shape, seed=0):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


def test_nearest_is_exact_across_blocks_and_at_an_offset():
    train, points = randn(5000, 2, 3) + 1000, randn(40, 2, 3, seed=1) + 1000
    expected = (points[:, None].double() - train.double()).flatten(2).norm(dim=2).min(dim=1)
    distance, index = nearest(points, train)
    assert torch.equal(index, expected.indices)
    torch.testing.assert_close(distance, expected.values)
    assert not nearest(train[:9], train)[0].any()


def test_distinct_neighbours_pass_over_copies():
    train = torch.tensor([[0.3], [0.3], [2.3]], dtype=torch.float64)
    assert nearest(train, train, distinct=True)[0].tolist() == pytest.approx([2, 2, 2])
    assert nearest(train[:2], train[:2], distinct=True)[0].isinf().all()


def test_every_family_starts_at_the_typical_length_and_drops_the_zero_ray():
    train = randn(101, 3)
    field = FarField.around(train, randn(20, 3, seed=1))
    families = field.families(torch.cat([train[:4], torch.zeros(1, 3)]), 8, torch.Generator().manual_seed(0))
    assert {name: len(rays) for name, rays in families.items()} == {"data": 4, "random": 8, "noise": 8}
    for rays in families.values():
        assert lengths(rays).tolist() == pytest.approx([float(train.norm(dim=1).median())] * len(rays))


def test_a_uniform_limit_does_not_hide_confidence_at_a_finite_distance():
    field = FarField.around(torch.tensor([[1.0], [-1.0]]), torch.tensor([[1.1]]))
    assert field.profile(SureInAShell(50, 200), torch.tensor([[1.0]])).tolist() == [[0.5, 1, 0.5, 0.5]]
    assert field.confidence(SureInAShell(50, 200), torch.tensor([[1.0]])).tolist() == [1]


def test_a_point_that_lands_on_the_data_is_not_far():
    field = FarField.around(torch.tensor([[1.0], [1.0], [10.05]]), torch.tensor([[1.1]]))
    assert field.confidence(SureInAShell(5, 20), torch.tensor([[1.0], [-1.0]])).tolist() == [0.5, 1]


def test_data_that_is_all_zero_is_refused():
    with pytest.raises(InputError, match="every training input is zero"):
        FarField.around(torch.zeros(3, 2), torch.zeros(1, 2))
