"""The data sets. A seed draws the points, the split and the outliers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from sklearn.datasets import load_digits, make_blobs, make_moons
from torch import Tensor

from farcheck.checks.far_confidence import FarField
from farcheck.commands.reproduce.fashion_files import CLASSES, FashionMNIST, Images
from farcheck.commands.reproduce.plan import Plan

SCALE = 100
"""The factor of the scaled inputs."""

# Where scikit-learn's make_blobs puts four centres with random_state=42, as in the review's code.
CENTRES = ((-2.509, 9.014), (4.640, 1.973), (-6.880, -6.880), (-8.838, 7.324))


class Split(NamedTuple):
    inputs: Tensor
    labels: Tensor

    def part(self, rows: Tensor | slice) -> "Split":
        return Split(self.inputs[rows], self.labels[rows])


@dataclass(frozen=True)
class Task:
    """One draw of a data set. Only `train`, `val` and `tuning_outliers` may shape a predictor."""

    name: str
    seed: int
    train: Split
    val: Split
    test: Split
    tuning_outliers: Tensor
    outliers: dict[str, Tensor]
    field: FarField
    half_side: float | None = None
    """Two-dimensional data is mapped over the square with this half side, around the origin."""

    @property
    def classes(self) -> int:
        return int(self.train.labels.max()) + 1

    def grid(self, side: int) -> Tensor:
        """The map's points, a row of the picture after another, from the bottom."""
        assert self.half_side is not None
        axis = torch.linspace(-self.half_side, self.half_side, side)
        return torch.cartesian_prod(axis, axis).flip(1)

    def generator(self) -> torch.Generator:
        """A fresh stream, the same at each call, and unrelated to the one that drew the data."""
        return torch.Generator().manual_seed(1000 + self.seed)


def moons(plan: Plan, seed: int) -> Task:
    """Two moons, at the sizes of the review's code."""
    state = np.random.RandomState(seed)
    sizes = (90, 200, plan.probes)
    return _toy("moons", seed, lambda size: make_moons(size, noise=0.1, random_state=state), sizes, 3.0)


def clusters(plan: Plan, seed: int) -> Task:
    """Four Gaussian clusters, at the sizes of the review's code."""
    state = np.random.RandomState(seed)

    def draw(size: int) -> tuple[np.ndarray, ...]:
        return tuple(make_blobs(size, centers=CENTRES, cluster_std=1.2, random_state=state))

    return _toy("clusters", seed, draw, (500, 100, plan.probes), 15.0)


TOYS = {"moons": moons, "clusters": clusters}


def digits(plan: Plan, seed: int) -> Task:
    """scikit-learn's 1,797 digits, with pixels in [0, 1]."""
    pixels, labels = load_digits(return_X_y=True)
    generator = torch.Generator().manual_seed(seed)
    data = _split(pixels / 16, labels).part(torch.randperm(len(labels), generator=generator))
    train, val, test = (data.part(rows) for rows in (slice(1000), slice(1000, 1300), slice(1300, None)))
    return _images("digits", seed, (train, val, test), plan.probes, generator)


def fashion(data: FashionMNIST, plan: Plan, seed: int) -> Task:
    """Fashion-MNIST, with pixels in [0, 1]. Validation images come from the published training set."""
    generator = torch.Generator().manual_seed(seed)

    def draw(images: Images, sizes: list[int]) -> list[Split]:
        order = torch.randperm(len(images.labels), generator=generator)[: sum(sizes)]
        return [Split(images.pixels[rows] / 255, images.labels[rows]) for rows in torch.split(order, sizes)]

    train, val = draw(data.train, [plan.fashion_train, plan.fashion_val])
    (test,) = draw(data.test, [plan.fashion_test])
    return _images("fashion-mnist", seed, (train, val, test), plan.probes, generator)


def hold_out(task: Task, probes: int) -> Task:
    """`task` without two of its classes, which become its outliers. Five seeds hold out each class once."""
    pair = torch.tensor([task.seed, task.seed + CLASSES // 2]) % CLASSES

    def known(split: Split) -> Split:
        inputs, labels = split.part(~torch.isin(split.labels, pair))
        return Split(inputs, labels - (labels[:, None] > pair).sum(dim=1))

    train, val, test = known(task.train), known(task.val), known(task.test)
    return replace(
        task,
        name=f"{task.name}-held-out",
        train=train,
        val=val,
        test=test.part(slice(probes)),
        tuning_outliers=_shuffled(val.inputs, task.generator()),
        outliers={"held-out": task.test.inputs[torch.isin(task.test.labels, pair)][:probes]},
        field=FarField.around(train.inputs, val.inputs),
    )


def _toy(
    name: str, seed: int, draw: Callable[[int], tuple[np.ndarray, ...]], sizes: tuple[int, ...], half: float
) -> Task:
    train, val, test = (_split(*draw(size)) for size in sizes)
    generator = torch.Generator().manual_seed(seed)
    tuning, noise = (half * (2 * torch.rand(size, 2, generator=generator) - 1) for size in sizes[1:])
    field = FarField.around(train.inputs, val.inputs)
    outliers = {"noise": noise[field.is_far(noise)], "scaled": SCALE * test.inputs}
    return Task(name, seed, train, val, test, tuning, outliers, field, half)


def _images(
    name: str, seed: int, splits: tuple[Split, Split, Split], probes: int, generator: torch.Generator
) -> Task:
    train, val, test = splits
    noise = torch.rand(probes, train.inputs.shape[1], generator=generator)
    outliers = {"noise": noise, "scaled": SCALE * test.inputs[:probes]}
    field = FarField.around(train.inputs, val.inputs)
    return Task(name, seed, train, val, test, _shuffled(val.inputs, generator), outliers, field)


def _shuffled(images: Tensor, generator: torch.Generator) -> Tensor:
    """Each image with its pixels in a random order: outliers of a kind that no test uses."""
    return images.gather(1, torch.rand(images.shape, generator=generator).argsort(dim=1))


def _split(inputs: np.ndarray, labels: np.ndarray) -> Split:
    return Split(torch.tensor(inputs, dtype=torch.float32), torch.tensor(labels, dtype=torch.long))
