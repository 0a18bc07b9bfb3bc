"""The questions that the table of symbols can ask both of a drawn example and of an audited model."""

from abc import ABC, abstractmethod
from copy import copy
from typing import Any, Literal, Self

from flint import arb

from farcheck.checks.numeric.tolerance import Precision

REALS = (1.0, 4.0, 2.0**12)
"""The values at which "for all δ" is sampled: at the input, beyond the data, and far away."""

PredictorName = Literal["plain", "scaled", "laplace", "tempered"]
RayPart = Literal["slope", "offset"]
"""Far along a ray, a ReLU network's logits are δ·slope + offset."""


class Probe(ABC):
    """Reads a model and its predictors at one input x, or at δx.

    An answer is a number, or nested lists or an array of numbers. A probe gives a ball where it knows the
    rounding error. A float is taken to be rounded to `precision`. None means that the probe has no answer.

    An answer "by class" counts one logit f as the two logits (0, f). One "by output" does not.
    """

    precision: Precision
    outputs: int
    """The number of logits."""
    classes: int
    parameters: int
    """The number of parameters in the posterior."""
    x: Any
    """The input, as a flat tensor."""
    training_size: int
    lengthscale: float | None
    delta: float | None = None
    """The factor that scales the input, or None at x itself."""

    def at(self, delta: float | None) -> Self:
        """The same probe at δx. The two share what has been computed."""
        moved = copy(self)
        moved.delta = delta
        return moved

    @abstractmethod
    def logits(self) -> Any:
        """The network's logits, by output."""

    @abstractmethod
    def units(self) -> Any:
        """The values of the units before their ReLU, by layer. Only those of the last layer are known."""

    @abstractmethod
    def as_last_layer(self, values: Any) -> list[Any]:
        """Place values by output in a list by layer, as the entry of the last layer."""

    @abstractmethod
    def far_logits(self, part: RayPart) -> Any:
        """The slope or the offset of the logits far along the ray through x, by output."""

    @abstractmethod
    def gradient(self) -> Any:
        """The first logit's gradient in the posterior's parameters."""

    @abstractmethod
    def class_gradients(self) -> Any:
        """The logits' gradients, by class."""

    @abstractmethod
    def posterior_covariance(self) -> Any:
        """The dense covariance of the posterior's parameters."""

    @abstractmethod
    def variance(self) -> Any:
        """The first logit's variance under the posterior."""

    @abstractmethod
    def logit_covariance(self) -> Any:
        """The logits' covariance under the posterior, by class."""

    @abstractmethod
    def corrected_logits(self, predictor: Literal["laplace", "tempered"], link: str) -> list[arb]:
        """The logits after the correction for their variance, by class."""

    @abstractmethod
    def probabilities(self, predictor: PredictorName, link: str | None = None) -> list[arb] | None:
        """The predicted probabilities, by class. Only Laplace and tempering take a link."""

    @abstractmethod
    def scaling_temperature(self) -> Any:
        """The constant that temperature scaling divides the logits by."""

    @abstractmethod
    def log_t(self) -> float:
        """The logarithm of the dynamic temperature."""

    @abstractmethod
    def distance(self) -> float:
        """The distance to the nearest training input."""

    @abstractmethod
    def certificate_constant(self) -> float:
        """The certificate's K."""
