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
# Far enough out even log t overflows. Any value this low gives the same probabilities and classes.
LOWEST_LOG_T = -1e300
MOST_SAMPLES = 10**6


class LinkOptions(TypedDict, total=False):
    link_approx: str | None
    n_samples: int | None
    generator: torch.Generator | None
    pred_type: str | None


@dataclass(frozen=True)
class Link:
    """The choice of link, with the settings of Monte Carlo."""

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
        known = list(LinkOptions.__annotations__)
        for name in options:
            if name not in known:
                raise InputError(f"there is no option {name!r}; the link takes {', '.join(known)}")
        given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        link = replace(self, **given) if given else self
        if options.get("pred_type") == "nn" and not link.samples:
            raise InputError("pred_type='nn' samples networks, so it needs link_approx='mc'")
        return link

    @property
    def samples(self) -> bool:
        return self.link_approx == "mc"

    def keeps_class(self, outputs: int) -> bool:
        """Whether the predicted class is the network's, whatever the variance."""
        return self.pools(outputs) or (outputs == 1 and not (self.samples and self.pred_type == "nn"))

    def pools(self, outputs: int) -> bool:
        return self.link_approx == "pooled" and outputs > 1


class SignedLog(NamedTuple):
    """Numbers as sign · exp(log_abs), which neither overflow nor underflow."""

    sign: Tensor
    log_abs: Tensor

    @property
    def value(self) -> Tensor:
        return self.sign * self.log_abs.exp()


class ClosedForm(NamedTuple):
    """z = f/√(1 + cv/t), with v each logit's own variance or the pooled one. Without tempering, t = 1."""

    mean: Tensor
    log_variance: Tensor

    def corrected(self, log_t: Tensor) -> SignedLog:
        log_t = log_t.clamp_min(LOWEST_LOG_T)[:, None]
        return SignedLog(self.mean.sign(), self.mean.abs().log() + (log_t / 2 - self._log_divisor(log_t)))

    def log_proba(self, log_t: Tensor) -> Tensor:
        return likelihood.log_proba(self.corrected(log_t).value)

    def classes(self, log_t: Tensor) -> Tensor:
        """The argmax of z. The factor that all logits share is left out, as it would drown the rest."""
        log_divisor = self._log_divisor(log_t.clamp_min(LOWEST_LOG_T)[:, None])
        relative = self.mean * (log_divisor.amin(-1, keepdim=True) - log_divisor).exp()
        return likelihood.columns(relative).argmax(-1)

    def unbounded_limit(self) -> Tensor:
        """The limit of z as f and √v grow in proportion."""
        log_divisor = self._log_divisor(self.mean.new_tensor(-math.inf))
        return SignedLog(self.mean.sign(), self.mean.abs().log() - log_divisor).value

    def _log_divisor(self, log_t: Tensor) -> Tensor:
        """log √(t + cv)."""
        return torch.logaddexp(log_t, math.log(PROBIT_SCALE) + self.log_variance) / 2
