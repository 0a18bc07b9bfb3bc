"""How much work a run does, at full size and with `--quick`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RunSizes:
    """Every size that `--quick` shrinks. experiments.json lists these fields under "plan"."""

    name: str
    seeds: int
    toy_epochs: int
    toy_width: int
    """The number of units in each hidden layer of the networks for the two-dimensional ("toy") sets."""
    image_epochs: int
    fashion_train: int
    fashion_val: int
    fashion_test: int
    probes: int
    """The size of a toy test set, and of each set of outliers."""
    rays: int
    """The number of rays in each of the three families on which far confidence is measured."""
    map_side: int
    """The number of points along each side of a confidence map."""
    priors: int
    """The number of values that the search for the prior precision tries."""
    samples: int
    """The number of samples in a Monte Carlo prediction."""
    reference_samples: int
    """The number of samples in the Monte Carlo prediction that the closed forms are compared with."""
    unit_counts: tuple[int, ...]
    """The numbers of inactive units that `inactive-units` compares. The other experiments use the last."""
    unit_steps: int
    """The number of steps for which inactive units are trained."""
    pdf: bool
    """Whether each figure is also written as a PDF file."""

    @property
    def is_quick(self) -> bool:
        return self.name == QUICK.name


FULL = RunSizes(
    name="full",
    seeds=5,
    toy_epochs=15_000,
    toy_width=20,
    image_epochs=15,
    fashion_train=20_000,
    fashion_val=2_000,
    fashion_test=10_000,
    probes=1_000,
    rays=50,
    map_side=80,
    priors=61,
    samples=100,
    reference_samples=4_000,
    unit_counts=(2, 8, 32),
    unit_steps=100,
    pdf=True,
)

QUICK = RunSizes(
    name="quick",
    seeds=2,
    toy_epochs=400,
    toy_width=8,
    image_epochs=2,
    fashion_train=1_000,
    fashion_val=200,
    fashion_test=300,
    probes=100,
    rays=5,
    map_side=20,
    priors=7,
    samples=10,
    reference_samples=200,
    unit_counts=(2, 4),
    unit_steps=3,
    pdf=False,
)
