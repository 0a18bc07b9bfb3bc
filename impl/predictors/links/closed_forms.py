"""From a Gaussian over logits to class probabilities: the closed forms, in log space."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, TypedDict

import torch
from torch import Tensor

from farcheck.impl.data import arguments
from farcheck.impl.model import likelihood
from farcheck.support.errors import InputError

PROBIT_SCALE = math.pi / 8
# Very far from the data even log t overflows, so it is clamped here. That changes no probability or class.
LOWEST_LOG_T = -1e300
MOST_SAMPLES = 10**6
# Torch would make a tensor of the number 1 in every call, which shows in the time for one row.
_ONE = torch.ones((), dtype=torch.float64, device="cpu")


class LinkOptions(TypedDict, total=False):
    """The keywords by which one call can change the link. None leaves a setting as it is."""

    link_approx: str | None
    n_samples: int | None
    generator: torch.Generator | None
    pred_type: str | None


@dataclass(frozen=True)
class Link:
    """How a Gaussian over the logits becomes probabilities, with the settings of Monte Carlo."""

    link_approx: str = "pooled"
    n_samples: int = 100
    generator: torch.Generator | None = None
    pred_type: str = "glm"

    def __post_init__(self) -> None:
        arguments.choice("link_approx", self.link_approx, ("pooled", "probit", "mc"))
        arguments.choice("pred_type", self.pred_type, ("glm", "nn"))
        object.__setattr__(self, "n_samples", arguments.count("n_samples", self.n_samples))
        if self.n_samples > MOST_SAMPLES:
            raise InputError(f"n_samples must be at most {MOST_SAMPLES:,}, not {self.n_samples:,}")
        if not isinstance(self.generator, torch.Generator | None):
            raise InputError(f"generator must be a torch.Generator, not {type(self.generator).__name__}")

    def overridden(self, options: LinkOptions) -> Self:
        """This link with those of `options` that are not None."""
        if not options:
            return self
        known = list(LinkOptions.__annotations__)
        for name in options:
            if name not in known:
                raise InputError(f"there is no option {name!r}; the link takes {', '.join(known)}")
        given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        link = replace(self, **given) if given else self
        if options.get("pred_type") == "nn" and not link.is_monte_carlo:
            raise InputError("pred_type='nn' samples networks, so it needs link_approx='mc'")
        return link

    @property
    def is_monte_carlo(self) -> bool:
        return self.link_approx == "mc"

    def keeps_class(self, outputs: int) -> bool:
        """Whether the predicted class is the network's, whatever the variance."""
        return self.pools(outputs) or (outputs == 1 and not (self.is_monte_carlo and self.pred_type == "nn"))

    def pools(self, outputs: int) -> bool:
        """Whether all logits share one variance. With a single logit there is nothing to pool."""
        return self.link_approx == "pooled" and outputs > 1


class SignedLog(NamedTuple):
    """Numbers stored as sign · exp(log_abs), so that they neither overflow nor underflow."""

    sign: Tensor
    log_abs: Tensor

    @property
    def value(self) -> Tensor:
        return self.sign * self.log_abs.exp()


class ClosedForm(NamedTuple):
    """The corrected logits z = f/√(1 + cv/t), whose softmax is the prediction.

    Here f is the mean, c = π/8, and v is each logit's own variance or the pooled one. Without tempering
    t = 1, for which `log_t` may be None. If v is too large or too small for a float, it is `variance` times
    the square of each row's `scale`.
    """

    mean: Tensor
    variance: Tensor
    scale: Tensor | None = None

    @property
    def log_variance(self) -> Tensor:
        return unscaled_log(self.variance, self.scale)

    def corrected(self, log_t: Tensor | None) -> SignedLog:
        """z, computed as f·√t/√(t + cv) in log space, because t may be far too small for a float."""
        return SignedLog(self.mean.sign(), self.mean.abs().log() + self._log_factor(log_t))

    def log_proba(self, log_t: Tensor | None) -> Tensor:
        if log_t is None and self.scale is None:
            return likelihood.log_proba(self.mean / self._log_divisor(None).exp_())
        # Where the factor underflows, z is below 1e-15 whatever f is, and so changes no probability.
        return likelihood.log_proba(self.mean * self._log_factor(log_t).exp_())

    def classes(self, log_t: Tensor | None) -> Tensor:
        """The argmax of z. The factor that all logits share is left out, since it may round them all to 0."""
        log_divisor = self._log_divisor(self._as_column(log_t))
        relative = self.mean * (log_divisor.amin(-1, keepdim=True) - log_divisor).exp()
        return likelihood.columns(relative).argmax(-1)

    def unbounded_limit(self) -> Tensor:
        """The limit of z when f and √v grow without bound at the same rate, which is f/√(cv)."""
        log_divisor = self._log_divisor(self.mean.new_tensor(-math.inf))
        return SignedLog(self.mean.sign(), self.mean.abs().log() - log_divisor).value

    def _as_column(self, log_t: Tensor | None) -> Tensor:
        return self.mean.new_zeros(()) if log_t is None else log_t.clamp_min(LOWEST_LOG_T)[:, None]

    def _log_factor(self, log_t: Tensor | None) -> Tensor:
        """The log of √t/√(t + cv), by which f is multiplied."""
        column = self._as_column(log_t)
        return column / 2 - self._log_divisor(column)

    def _log_divisor(self, log_t: Tensor | None) -> Tensor:
        """log √(t + cv). None stands for t = 1 with a variance that needs no scale, which is far cheaper."""
        if log_t is None:
            return torch.add(_ONE, self.variance, alpha=PROBIT_SCALE).sqrt_().log_()
        return torch.logaddexp(log_t, math.log(PROBIT_SCALE) + self.log_variance) / 2


def unscaled_log(variance: Tensor, scale: Tensor | None) -> Tensor:
    """The log of a variance that was computed from a Jacobian divided by `scale`, if there is one."""
    return variance.log() if scale is None else variance.log() + 2 * scale.log()[:, None]
