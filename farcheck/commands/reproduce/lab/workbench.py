"""What every experiment works with: the sizes, the data, and networks that are trained only once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import nn

from farcheck.commands.reproduce.data.fashion_files import FashionMNIST
from farcheck.commands.reproduce.data.tasks import TOYS, LearningTask, digits, fashion
from farcheck.commands.reproduce.lab import networks
from farcheck.commands.reproduce.lab.checkpoints import Checkpoints
from farcheck.commands.reproduce.results.measurements import Measurements
from farcheck.commands.reproduce.sizes import RunSizes


@dataclass(frozen=True)
class Lab:
    """Hands out the data sets and the trained networks. `fashion` is None if that data was not read."""

    sizes: RunSizes
    checkpoints: Checkpoints
    fashion: FashionMNIST | None = None

    def step(
        self, name: str, compute: Callable[[], Measurements], *, uses_fashion: bool = False
    ) -> Measurements:
        """Call `compute`, unless this run or an interrupted one has already finished the step `name`.

        Quick and full runs use different file names, so neither overwrites the other's steps.
        """
        data = self.fashion.digest if self.fashion and uses_fashion else ""
        return self.checkpoints.step(f"{self.sizes.name}-{name}", compute, data)

    def task_step(self, name: str, task: LearningTask, compute: Callable[[], Measurements]) -> Measurements:
        """Like `step`, for work that is done once for each data set and seed."""
        uses_fashion = task.name.startswith("fashion-mnist")
        return self.step(f"{name}-{task.name}-{task.seed}", compute, uses_fashion=uses_fashion)

    def task(self, name: str, seed: int) -> LearningTask:
        """The data set `name`, as `seed` draws and splits it."""
        if name != "fashion-mnist":
            return (TOYS | {"digits": digits})[name](self.sizes, seed)
        assert self.fashion is not None
        return fashion(self.fashion, self.sizes, seed)

    def every_task(self, seed: int) -> Iterator[LearningTask]:
        """Each data set that is available in this run."""
        names = [*TOYS, "digits"]
        if self.fashion:
            names.append("fashion-mnist")
        return (self.task(name, seed) for name in names)

    def network(self, task: LearningTask, activation: str = "relu") -> nn.Sequential:
        """The network trained on `task`."""
        name = f"network-{activation}"
        if task.name in TOYS:
            stored = self.step(f"{name}-{task.name}", lambda: self._toy_networks(task.name, activation))
            state = {key: stacked[task.seed] for key, stacked in stored.arrays.items()}
        else:
            state = self.task_step(name, task, lambda: self._image_network(task, activation)).arrays
        network = networks.build(task, self.sizes, activation)
        network.load_state_dict(state)
        return network

    def _toy_networks(self, name: str, activation: str) -> Measurements:
        """Train the networks of all seeds at once. Each array has the seed as its first axis."""
        tasks = [self.task(name, seed) for seed in range(self.sizes.seeds)]
        group = [networks.build(task, self.sizes, activation) for task in tasks]
        networks.train_together(group, tasks, self.sizes.toy_epochs)
        states = [network.state_dict() for network in group]
        return Measurements(arrays={key: torch.stack([state[key] for state in states]) for key in states[0]})

    def _image_network(self, task: LearningTask, activation: str) -> Measurements:
        network = networks.build(task, self.sizes, activation)
        networks.train_on_images(network, task, self.sizes.image_epochs)
        return Measurements(arrays=network.state_dict())
