import math
from dataclasses import replace

import pytest
import torch
from torch import nn

import farcheck as fc
from farcheck.checks.far_confidence import FarField, nearest
from farcheck.commands.audit.search.certificate import challenge, onto_surface
from farcheck.commands.audit.search.climbing import HillClimber
from farcheck.commands.audit.search.curves import leaving
from farcheck.commands.audit.search.effort import SearchEffort
from farcheck.commands.audit.search.rays import survey
from farcheck.impl.model.memo import remembering
from farcheck.impl.model.network import Classifier


def climber(model, field, rays=6):
    network = Classifier(model)
    network.logits(field.train)
    return HillClimber(network, field, SearchEffort(rays, 30, 4, 12), torch.Generator().manual_seed(0))


def test_the_search_finds_the_one_bad_direction_among_a_hundred():
    """With f = w·x and Σ = I, the worst ray is w itself, where the limit is σ(‖w‖/√(π/8))."""
    model = nn.Linear(100, 1, bias=False)
    nn.init.constant_(model.weight, 0.3)
    laplace = fc.Laplace.from_covariance(model, torch.eye(100))
    inputs = torch.randn(50, 100, generator=torch.Generator().manual_seed(1))
    field = FarField.around(inputs, inputs + 0.1)
    found = survey({"laplace": laplace}, field, inputs, climber(model, field))
    far = found.confidence["laplace"]
    assert far.families["random"].worst < 0.9
    assert far.worst == pytest.approx(1 / (1 + math.exp(-3 / math.sqrt(math.pi / 8))), abs=1e-4)


def test_the_search_reaches_the_worst_ray_of_a_fine_sweep(model, train, val):
    laplace = fc.Laplace(model, prior_precision=0.1).fit(train)
    field = FarField.around(train[0], val[0])
    angles = torch.linspace(0, 2 * torch.pi, 20_000)
    swept = float(field.confidence(laplace, field.rays(torch.stack([angles.cos(), angles.sin()], 1))).max())
    far = survey({"laplace": laplace}, field, val[0], climber(model, field)).confidence["laplace"]
    sampled = max(spread.worst for family, spread in far.families.items() if family != "search")
    assert far.mean < sampled < far.worst == pytest.approx(swept, abs=2e-4)


def test_points_settle_at_the_radius_even_in_a_hole_of_the_data():
    angles = torch.linspace(0, 2 * torch.pi, 200, dtype=torch.float64)
    ring = torch.stack([angles.cos(), angles.sin()], 1) + 1000
    field = FarField.around(ring, ring)
    settled = onto_surface(torch.tensor([[1000.9, 1000], [1005, 1000]], dtype=torch.float64), field, 0.3)
    assert (settled - 1000).flatten().tolist() == pytest.approx([0.7, 0, 1.3, 0], abs=1e-6)
    assert nearest(onto_surface(ring[:9], field, 3.0), ring)[0].tolist() == pytest.approx([3] * 9)


@pytest.mark.parametrize("scales", [(1.0, 1.0), (20.0, 5.0)])
def test_the_search_breaks_a_certificate_whose_radius_is_too_small(result, model, train, val, scales):
    scales = torch.tensor(scales).double()
    tempered = fc.DynamicTempering(result.predictor.laplace, scales=scales).fit(train, val)
    field = FarField.around(train[0], val[0], scales)
    true = tempered.certificate()
    for certificate, broken in ((true, False), (replace(true, lengthscale=0.7 * true.lengthscale), True)):
        guarantee, point = challenge(tempered, certificate, field, climber(model, field))
        assert guarantee.broken is broken
        assert float(torch.cdist(point[None] / scales, train[0] / scales).min()) >= certificate.radius
        assert float(tempered.predict_proba(point[None]).max()) == pytest.approx(guarantee.highest_found)


def test_a_costly_network_gets_a_smaller_search_even_if_its_passes_are_remembered():
    images = torch.ones(2, 16, 32, 32)
    costly = Classifier(nn.Sequential(nn.Conv2d(16, 64, 9), nn.Flatten(), nn.Linear(64 * 24 * 24, 2)))
    expected = SearchEffort.affordable(costly, images)
    with remembering(costly.model):
        for _ in range(2):
            costly.logits(images[:1])
        assert SearchEffort.affordable(costly, images) == expected
    assert expected.rounds < SearchEffort.affordable(Classifier(nn.Linear(2, 2)), torch.ones(2, 2)).rounds


def test_the_curves_leave_data_that_stretches_along_its_own_rays():
    line = torch.linspace(1, 100, 200)[:, None] * torch.ones(2)
    field, plain = FarField.around(line, line[:20]), fc.MAP(nn.Linear(2, 1))
    curves = leaving({"map": plain}, field, line[:20], 3.0, SearchEffort(6, 1, 2, 3))
    assert curves.places[0] == 0 and curves.places[-1] >= 3
    torch.testing.assert_close(curves.log_odds["map"][0, 0].float(), plain.model(line[0])[0].abs())


@pytest.mark.parametrize(("slope", "rounds"), [(0, 8), (1e-9, 30)])
def test_a_climb_ends_early_only_on_ground_that_is_exactly_flat(model, train, slope, rounds):
    calls = []

    def log_proba(points):
        calls.append(len(points))
        return (slope * points.double()).log_softmax(1)

    climber(model, FarField.around(train[0], train[0])).climb(train[0], log_proba, torch.clone, 1.0, "")
    assert len(calls) == 1 + rounds
