"""The shape that every experiment has."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from matplotlib.figure import Figure

from farcheck.commands.reproduce.checkpoints import Record
from farcheck.commands.reproduce.lab import Lab
from farcheck.commands.reproduce.results import Results, Statement


@dataclass(frozen=True)
class Experiment:
    title: str
    measure: Callable[[Lab, int], Record]
    """Runs one seed."""
    draw: Callable[[Results], dict[str, Figure]] = lambda _: {}
    """The figures, by the stems of their files."""
    statements: tuple[Statement, ...] = ()
    """What the review says."""
    variants: tuple[Statement, ...] = ()
    """Some of those again, under another reading of the review's text."""
    questions: tuple[Statement, ...] = ()
    """What we ask ourselves, answered by the same rule."""
    fashion: Literal["unused", "optional", "needed"] = "unused"
