import pytest
import torch
from torch.nn import functional

from farcheck.commands.reproduce.experiments import hessian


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
