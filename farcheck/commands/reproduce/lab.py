"""What every experiment works with: the plan, the data, and networks that are trained only once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import nn

from farcheck.commands.reproduce import networks
from farcheck.commands.reproduce.checkpoints import Checkpoints, Record
from farcheck.commands.reproduce.fashion_files import FashionMNIST
from farcheck.commands.reproduce.plan import Plan
from farcheck.commands.reproduce.tasks import TOYS, Task, digits, fashion


@dataclass(frozen=True)
class Lab:
    plan: Plan
    checkpoints: Checkpoints
    fashion: FashionMNIST | None = None

    def step(self, name: str, compute: Callable[[], Record], *, uses_fashion: bool = False) -> Record:
        """A step that is done once. A quick run leaves the steps of an interrupted full one alone."""
        data = self.fashion.digest if self.fashion and uses_fashion else ""
        return self.checkpoints.step(f"{self.plan.name}-{name}", compute, data)

    def task_step(self, name: str, task: Task, compute: Callable[[], Record]) -> Record:
        uses_fashion = task.name.startswith("fashion-mnist")
        return self.step(f"{name}-{task.name}-{task.seed}", compute, uses_fashion=uses_fashion)

    def task(self, name: str, seed: int) -> Task:
        if name != "fashion-mnist":
            return (TOYS | {"digits": digits})[name](self.plan, seed)
        assert self.fashion is not None
        return fashion(self.fashion, self.plan, seed)

    def every_task(self, seed: int) -> Iterator[Task]:
        names = [*TOYS, "digits", *(["fashion-mnist"] if self.fashion else [])]
        return (self.task(name, seed) for name in names)

    def network(self, task: Task, activation: str = "relu") -> nn.Sequential:
        """The network trained on `task`."""
        name = f"network-{activation}"
        if task.name in TOYS:
            stored = self.step(f"{name}-{task.name}", lambda: self._toy_networks(task.name, activation))
            state = {key: stacked[task.seed] for key, stacked in stored.arrays.items()}
        else:
            state = self.task_step(name, task, lambda: self._image_network(task, activation)).arrays
        network = networks.build(task, self.plan, activation)
        network.load_state_dict(state)
        return network

    def _toy_networks(self, name: str, activation: str) -> Record:
        tasks = [self.task(name, seed) for seed in range(self.plan.seeds)]
        group = [networks.build(task, self.plan, activation) for task in tasks]
        networks.train_together(group, tasks, self.plan.toy_epochs)
        states = [network.state_dict() for network in group]
        return Record(arrays={key: torch.stack([state[key] for state in states]) for key in states[0]})

    def _image_network(self, task: Task, activation: str) -> Record:
        network = networks.build(task, self.plan, activation)
        networks.train_on_images(network, task, self.plan.image_epochs)
        return Record(arrays=network.state_dict())
