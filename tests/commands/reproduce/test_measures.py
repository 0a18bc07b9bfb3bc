import pytest
import torch
from torch.nn import functional

from farcheck import MAP
from farcheck.commands.reproduce import hessian, maps, scores
from farcheck.commands.reproduce.checkpoints import Record
from farcheck.commands.reproduce.methods import Tuned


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
    record = Record()
    scores.survey(record, "row", MAP(network), lab.task("moons", 0), lab.plan)
    along = torch.linspace(-3, 3, lab.plan.map_side).abs().sigmoid().double()
    torch.testing.assert_close(
        record.arrays["row/confidence"], along.expand(len(along), -1), atol=1e-6, rtol=0
    )


def test_the_scores_of_a_plain_network_match_torchs_losses(lab):
    task, record = lab.task("clusters", 0), Record()
    network = lab.network(task)
    scores.score(record, "row", Tuned(MAP(network), {}), task, lab.plan)
    inside, outside = (network(x).detach() for x in (task.test.inputs, task.outliers["noise"]))
    nll = functional.cross_entropy(inside, task.test.labels).item()
    uniform = functional.cross_entropy(outside, torch.full_like(outside, 1 / 4)).item()
    found = record.numbers["row"]
    assert (found["nll"], found["objective"]) == pytest.approx((nll, nll + uniform), rel=1e-5)
    assert (found["changed"], found["far_worst"]) == (0, 1)


def test_the_negative_eigenvalues_are_those_of_the_training_loss(lab):
    task = lab.task("moons", 0)
    network = lab.network(task, "tanh").double()
    weights = dict(network.named_parameters())

    def loss(vector):
        parts = vector.split([weight.numel() for weight in weights.values()])
        moved = {name: part.view_as(weights[name]) for name, part in zip(weights, parts, strict=True)}
        logits = torch.func.functional_call(network, moved, task.train.inputs.double())[:, 0]
        fit = functional.binary_cross_entropy_with_logits(logits, task.train.labels.double())
        return fit + 5e-4 / 2 * vector.square().sum()

    start = torch.nn.utils.parameters_to_vector(weights.values()).detach()
    eigenvalues = torch.linalg.eigvalsh(torch.autograd.functional.hessian(loss, start))
    found = hessian.measure(lab, 0).numbers["spectrum/moons/tanh"]
    assert found["negative"] == (eigenvalues < 0).sum() > 0
    assert found["damping"] == pytest.approx(90 * (5e-4 - eigenvalues[0].item()), rel=1e-4)
    assert found["negative_ggn"] == found["negative_last_layer"] == 0
