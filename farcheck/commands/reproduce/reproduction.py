"""A finished run of the experiments, with its verdicts. The report only presents this."""

from dataclasses import dataclass
from functools import cached_property

from farcheck.commands.reproduce.experiment import Experiment
from farcheck.commands.reproduce.results.criteria import JudgedCriterion
from farcheck.commands.reproduce.results.measurements import MeasurementsBySeed
from farcheck.commands.reproduce.sizes import RunSizes


@dataclass(frozen=True)
class FinishedExperiment:
    """An experiment with its results, by which its statements, variants and questions are judged."""

    experiment: Experiment
    results: MeasurementsBySeed

    @cached_property
    def statements(self) -> list[JudgedCriterion]:
        return [statement.judge(self.results) for statement in self.experiment.statements]

    @cached_property
    def variants(self) -> list[JudgedCriterion]:
        return [variant.judge(self.results) for variant in self.experiment.variants.values()]

    @cached_property
    def questions(self) -> list[JudgedCriterion]:
        return [question.judge(self.results) for question in self.experiment.questions]

    @property
    def changed_verdicts(self) -> int:
        """How many variants get another verdict than the statement that they vary."""
        return sum(
            statement.judge(self.results).verdict != variant.judge(self.results).verdict
            for statement, variant in self.experiment.variants.items()
        )


@dataclass(frozen=True)
class Reproduction:
    """One run of `farcheck reproduce`."""

    sizes: RunSizes
    experiments: dict[str, FinishedExperiment]
    lacks_fashion: bool
    """Whether Fashion-MNIST was wanted and not found."""
    other_images: bool
    """Whether the files that were read as Fashion-MNIST hold something else."""
    resumed_steps: int
    """How many steps came from an earlier run. They count towards the CPU time, but not the wall time."""
    wall_seconds: float
    cpu_seconds: float

    @property
    def statements(self) -> list[JudgedCriterion]:
        """The review's statements from all the experiments."""
        return [statement for finished in self.experiments.values() for statement in finished.statements]
