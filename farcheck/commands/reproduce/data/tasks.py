"""The data sets. The seed decides the points, their split into parts, and the outliers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from sklearn.datasets import load_digits, make_blobs, make_moons
from torch import Tensor

from farcheck.checks.far_confidence import FarField
from farcheck.commands.reproduce.data.fashion_files import CLASSES, ByteImages, FashionMNIST
from farcheck.commands.reproduce.sizes import RunSizes

SCALE = 100
"""The outliers called "scaled" are the test inputs multiplied by this."""

# Where scikit-learn's make_blobs puts four centres with random_state=42, as in the review's code.
CENTRES = ((-2.509, 9.014), (4.640, 1.973), (-6.880, -6.880), (-8.838, 7.324))


class DataSplit(NamedTuple):
    """The training, validation or test part of a data set."""

    inputs: Tensor
    labels: Tensor

    def part(self, rows: Tensor | slice) -> "DataSplit":
        return DataSplit(self.inputs[rows], self.labels[rows])


@dataclass(frozen=True)
class LearningTask:
    """A data set as one seed draws it.

    A predictor may be fitted and tuned only on `train`, `val` and `tuning_outliers`. It is measured on `test`
    and on `outliers`, which holds a set of inputs for each kind of outlier.
    """

    name: str
    seed: int
    train: DataSplit
    val: DataSplit
    test: DataSplit
    tuning_outliers: Tensor
    outliers: dict[str, Tensor]
    field: FarField
    half_side: float | None = None
    """Maps of two-dimensional data run from minus this to plus this on both axes. It is None for images."""

    @property
    def classes(self) -> int:
        return int(self.train.labels.max()) + 1

    def grid(self, side: int) -> Tensor:
        """The `side` × `side` points of a map, row by row from the bottom."""
        assert self.half_side is not None
        axis = torch.linspace(-self.half_side, self.half_side, side)
        return torch.cartesian_prod(axis, axis).flip(1)

    def generator(self) -> torch.Generator:
        """A new generator that gives the same numbers at each call, but not those that drew the data."""
        return torch.Generator().manual_seed(1000 + self.seed)


def moons(sizes: RunSizes, seed: int) -> LearningTask:
    """Two moons, at the sizes of the review's code."""
    state = np.random.RandomState(seed)
    counts = (90, 200, sizes.probes)
    return _toy("moons", seed, lambda size: make_moons(size, noise=0.1, random_state=state), counts, 3.0)


def clusters(sizes: RunSizes, seed: int) -> LearningTask:
    """Four Gaussian clusters, at the sizes of the review's code."""
    state = np.random.RandomState(seed)

    def draw(size: int) -> tuple[np.ndarray, ...]:
        return tuple(make_blobs(size, centers=CENTRES, cluster_std=1.2, random_state=state))

    return _toy("clusters", seed, draw, (500, 100, sizes.probes), 15.0)


TOYS = {"moons": moons, "clusters": clusters}


def digits(sizes: RunSizes, seed: int) -> LearningTask:
    """scikit-learn's 1,797 digits, with pixels in [0, 1]."""
    pixels, labels = load_digits(return_X_y=True)
    generator = torch.Generator().manual_seed(seed)
    data = _split(pixels / 16, labels).part(torch.randperm(len(labels), generator=generator))
    train, val, test = (data.part(rows) for rows in (slice(1000), slice(1000, 1300), slice(1300, None)))
    return _images("digits", seed, (train, val, test), sizes.probes, generator)


def fashion(data: FashionMNIST, sizes: RunSizes, seed: int) -> LearningTask:
    """Fashion-MNIST, with pixels in [0, 1]. Validation images come from the published training set."""
    generator = torch.Generator().manual_seed(seed)

    def draw(images: ByteImages, counts: list[int]) -> list[DataSplit]:
        order = torch.randperm(len(images.labels), generator=generator)[: sum(counts)]
        return [
            DataSplit(images.pixels[rows] / 255, images.labels[rows]) for rows in torch.split(order, counts)
        ]

    train, val = draw(data.train, [sizes.fashion_train, sizes.fashion_val])
    (test,) = draw(data.test, [sizes.fashion_test])
    return _images("fashion-mnist", seed, (train, val, test), sizes.probes, generator)


def hold_out(task: LearningTask, probes: int) -> LearningTask:
    """`task` without two of its classes, which become its outliers. Five seeds hold out each class once."""
    pair = torch.tensor([task.seed, task.seed + CLASSES // 2]) % CLASSES

    def known(split: DataSplit) -> DataSplit:
        inputs, labels = split.part(~torch.isin(split.labels, pair))
        # Renumber the remaining classes without gaps.
        return DataSplit(inputs, labels - (labels[:, None] > pair).sum(dim=1))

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
    name: str, seed: int, draw: Callable[[int], tuple[np.ndarray, ...]], counts: tuple[int, ...], half: float
) -> LearningTask:
    """A two-dimensional task. `counts` are the numbers of training, validation and test points."""
    train, val, test = (_split(*draw(size)) for size in counts)
    generator = torch.Generator().manual_seed(seed)
    tuning, noise = (half * (2 * torch.rand(size, 2, generator=generator) - 1) for size in counts[1:])
    field = FarField.around(train.inputs, val.inputs)
    outliers = {"noise": noise[field.is_far(noise)], "scaled": SCALE * test.inputs}
    return LearningTask(name, seed, train, val, test, tuning, outliers, field, half)


def _images(
    name: str,
    seed: int,
    splits: tuple[DataSplit, DataSplit, DataSplit],
    probes: int,
    generator: torch.Generator,
) -> LearningTask:
    """A task on images, with `probes` outliers of each kind."""
    train, val, test = splits
    noise = torch.rand(probes, train.inputs.shape[1], generator=generator)
    outliers = {"noise": noise, "scaled": SCALE * test.inputs[:probes]}
    field = FarField.around(train.inputs, val.inputs)
    return LearningTask(name, seed, train, val, test, _shuffled(val.inputs, generator), outliers, field)


def _shuffled(images: Tensor, generator: torch.Generator) -> Tensor:
    """Each image with its pixels in a random order. These are for tuning: no test uses outliers like them."""
    return images.gather(1, torch.rand(images.shape, generator=generator).argsort(dim=1))


def _split(inputs: np.ndarray, labels: np.ndarray) -> DataSplit:
    return DataSplit(torch.tensor(inputs, dtype=torch.float32), torch.tensor(labels, dtype=torch.long))
