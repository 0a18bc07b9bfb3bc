import pytest
import torch
from torch.nn import functional

from farcheck import MAP
from farcheck.commands.reproduce.lab.methods import TunedPredictor
from farcheck.commands.reproduce.measures import maps, scores
from farcheck.commands.reproduce.results.measurements import Measurements


def test_an_island_is_as_high_as_its_lowest_way_out_is_deep():
    confidence = torch.full((9, 9), 0.25, dtype=torch.float64)
    confidence[0] = 1.0
    confidence[4, 4] = 0.875
    assert maps.island_height(confidence, (4, 4)) == pytest.approx(0.625)
    confidence[4, 5:] = 0.75
    assert maps.island_height(confidence, (4, 4)) == pytest.approx(0.125)
    confidence[4, 5:] = 0.9
    assert maps.island_height(confidence, (4, 4)) == 0


@pytest.mark.parametrize("side", [11, 41])
def test_a_ramp_has_its_slope_and_no_kinks_at_any_resolution(side):
    ramp = torch.linspace(0, 1, side, dtype=torch.float64).expand(side, side)[..., None]
    assert maps.roughness(ramp) == pytest.approx(1)
    assert maps.roughness(ramp, order=2) == pytest.approx(0, abs=1e-9)
    assert maps.roughness((ramp > 0.5).double()) > 3


def test_a_map_has_the_first_input_along_its_rows(lab):
    network = torch.nn.Linear(2, 1, bias=False)
    network.weight.data = torch.tensor([[1.0, 0.0]])
    record = Measurements()
    scores.add_map(record, "row", MAP(network), lab.task("moons", 0), lab.sizes)
    along = torch.linspace(-3, 3, lab.sizes.map_side).abs().sigmoid().double()
    torch.testing.assert_close(
        record.arrays["row/confidence"], along.expand(len(along), -1), atol=1e-6, rtol=0
    )


def test_the_scores_of_a_plain_network_match_torchs_losses(lab):
    task, record = lab.task("clusters", 0), Measurements()
    network = lab.network(task)
    scores.add_scores(record, "row", TunedPredictor(MAP(network), {}), task, lab.sizes)
    inside, outside = (network(x).detach() for x in (task.test.inputs, task.outliers["noise"]))
    nll = functional.cross_entropy(inside, task.test.labels).item()
    uniform = functional.cross_entropy(outside, torch.full_like(outside, 1 / 4)).item()
    found = record.numbers["row"]
    assert (found["nll"], found["objective"]) == pytest.approx((nll, nll + uniform), rel=1e-5)
    assert (found["changed"], found["far_worst"]) == (0, 1)
