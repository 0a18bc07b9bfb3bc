"""How much work a run does."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    """Every size that `--quick` shrinks."""

    name: str
    seeds: int
    toy_epochs: int
    toy_width: int
    image_epochs: int
    fashion_train: int
    fashion_val: int
    fashion_test: int
    probes: int
    """The size of a toy test set, and of each set of outliers."""
    rays: int
    """Rays in each of the three families."""
    map_side: int
    priors: int
    """Values in the search for the prior."""
    samples: int
    """Monte Carlo samples of a prediction."""
    reference_samples: int
    """Monte Carlo samples of the reference that the closed forms are held against."""
    unit_counts: tuple[int, ...]
    """The numbers of inactive units to compare; the last is the one that is used elsewhere."""
    unit_steps: int
    pdf: bool
    """Whether each figure is also written as a PDF file."""


FULL = Plan(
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

QUICK = Plan(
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
