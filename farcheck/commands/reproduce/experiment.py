"""What a module must provide to be an experiment."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from matplotlib.figure import Figure

from farcheck.commands.reproduce.lab.workbench import Lab
from farcheck.commands.reproduce.results.criteria import Criterion
from farcheck.commands.reproduce.results.measurements import Measurements, MeasurementsBySeed


@dataclass(frozen=True)
class Experiment:
    """How to run one experiment, draw it and judge it. Its text is in the template of the same name."""

    title: str
    measure: Callable[[Lab, int], Measurements]
    """Runs the experiment with one seed."""
    draw: Callable[[MeasurementsBySeed], dict[str, Figure]] = lambda _: {}
    """Draws the figures. Each key is a file name without its suffix."""
    statements: tuple[Criterion, ...] = ()
    """What the review says."""
    variants: Mapping[Criterion, Criterion] = field(default_factory=dict)
    """For some of the `statements`, the same statement under another reading of the review's text."""
    questions: tuple[Criterion, ...] = ()
    """Our own questions, which are answered by the same rule as the statements."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """The words that its tables use for keys of its own. They add to the common ones in `pages/labels.py`."""
    skewed_columns: tuple[str, ...] = ()
    """Columns of its own that vary too much between seeds for a mean. Tables show their median and range."""
    fashion: Literal["unused", "optional", "needed"] = "unused"
    """Whether it uses Fashion-MNIST, and whether it can run without."""
