"""The networks and their training.

Where the review's text leaves out a setting of the toy networks, we take it from the review's code.
"""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from farcheck.commands.reproduce.data.tasks import LearningTask
from farcheck.commands.reproduce.sizes import RunSizes
from farcheck.support.progress import track

ACTIVATIONS = {"relu": nn.ReLU, "tanh": nn.Tanh}
WEIGHT_DECAY = 5e-4
_LEAST_IMAGES = 3_000


def build(task: LearningTask, sizes: RunSizes, activation: str) -> nn.Sequential:
    """An untrained, fully connected network with two hidden layers. For two classes it has one logit."""
    toy, inputs = task.half_side is not None, task.train.inputs.shape[1]
    widths = (inputs, sizes.toy_width, sizes.toy_width) if toy else (inputs, min(256, 2 * inputs), 64)
    layers: list[nn.Module] = []
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(task.seed)
        for before, after in pairwise(widths):
            layers.append(nn.Linear(before, after))
            if toy and task.classes > 2:
                layers.append(nn.BatchNorm1d(after))
            layers.append(ACTIVATIONS[activation]())
        layers.append(nn.Linear(widths[-1], task.classes if task.classes > 2 else 1, bias=not toy))
    return nn.Sequential(*layers).eval()


def train_on_images(network: nn.Module, task: LearningTask, epochs: int) -> None:
    """Train with AdamW, in batches of 128 and on a cosine schedule."""
    inputs, labels = task.train
    generator = task.generator()
    # One pass over a small set has too few steps, so an epoch repeats it until it has seen enough images.
    passes = epochs * math.ceil(_LEAST_IMAGES / len(labels))
    orders = (torch.randperm(len(labels), generator=generator) for _ in range(passes))
    batches = [rows for order in orders for rows in torch.split(order, 128)]
    adam = torch.optim.AdamW(network.parameters(), 2e-3, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(adam, len(batches))
    for rows in batches:
        _step(adam, functional.cross_entropy(network(inputs[rows]), labels[rows]))
        schedule.step()
    network.zero_grad()


def train_together(networks: list[nn.Sequential], tasks: list[LearningTask], epochs: int) -> None:
    """Train each network on its own task, by full-batch gradient descent with momentum.

    These networks are so small that most of a step's time is Torch's overhead. So their weights are stacked,
    and one step updates them all. The result is that of training each alone.
    """
    weights, buffers = torch.func.stack_module_state(list(networks))
    state = weights | buffers
    inputs = torch.stack([task.train.inputs.T for task in tasks])
    labels = torch.stack([task.train.labels for task in tasks])
    sgd = torch.optim.SGD(weights.values(), 1e-3, momentum=0.9, weight_decay=WEIGHT_DECAY, fused=True)
    for _ in track(range(epochs), "training"):
        logits = _stacked_forward(networks[0], state, inputs)
        if logits.shape[1] == 1:
            loss = functional.binary_cross_entropy_with_logits(logits[:, 0], labels.to(logits.dtype))
        else:
            loss = functional.cross_entropy(logits, labels)
        # The loss is a mean over the networks too. Undo that, so that each gets its own full gradient.
        _step(sgd, len(networks) * loss)
    for index, network in enumerate(networks):
        network.load_state_dict({name: stacked[index] for name, stacked in state.items()})


def _stacked_forward(layers: nn.Sequential, state: dict[str, Tensor], x: Tensor) -> Tensor:
    """Run stacked networks in training mode on `x`, shaped (networks, features, points).

    This is faster than `torch.vmap`.
    """
    for name, layer in layers.named_children():
        if isinstance(layer, nn.Linear):
            weight, bias = state[f"{name}.weight"], state.get(f"{name}.bias")
            x = weight @ x if bias is None else torch.baddbmm(bias[..., None], weight, x)
        elif isinstance(layer, nn.BatchNorm1d):
            parts = ("running_mean", "running_var", "weight", "bias")
            mean, variance, weight, bias = (state[f"{name}.{part}"].view(-1) for part in parts)
            x = functional.batch_norm(x.flatten(0, 1)[None], mean, variance, weight, bias, True).view_as(x)
        else:
            x = layer(x)
    return x


def _step(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    optimiser.step()
