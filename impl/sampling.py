"""The Monte Carlo link, over linearised logits or over sampled networks."""

import math
from collections.abc import Iterator

import torch
from torch import Tensor

from farcheck.impl import likelihood
from farcheck.impl.inputs import row_scale, spans
from farcheck.impl.links import LOWEST_LOG_T, Link
from farcheck.impl.posterior import Posterior
from farcheck.impl.subsets import CHUNK_NUMBERS, Linearisation, Subset

# Beyond this spread the softmax is an argmax, so a sample can be scaled down to stay finite.
_HIGHEST_LOG_SPREAD = 600.0
_PAIRS_AT_ONCE = 128


def draw_seed(generator: torch.Generator | None) -> int:
    """One seed for a whole call, so that all inputs meet the same weights however they are batched."""
    if generator is None:
        return 0
    return int(torch.randint(2**62, (), generator=generator, device=generator.device))


class Sampled:
    """The mean of the softmax over posterior samples. Tempering divides their deviations by √t."""

    def __init__(
        self, subset: Subset, posterior: Posterior, at: Linearisation, link: Link, seed: int
    ) -> None:
        self._mean = at.logits
        self._keeps_class = link.keeps_class(subset.layout.outputs)
        offsets = _weight_offsets(posterior, link.n_samples, seed)
        if link.pred_type == "glm":
            jacobian, scale = at.jacobian.normalised()
            self._deviations = torch.cat([jacobian.times(group) for group in offsets])
        else:
            deviations = torch.cat([subset.sampled_logits(at, group) for group in offsets]) - at.logits
            scale = row_scale(deviations.transpose(0, 1))
            self._deviations = deviations / scale[:, None]
        self._log_scale = scale.log()

    def log_proba(self, log_t: Tensor) -> Tensor:
        log_spread = (self._log_scale - log_t.clamp_min(LOWEST_LOG_T) / 2)[:, None]
        kept = log_spread.clamp_max(_HIGHEST_LOG_SPREAD)
        logits = self._mean * (kept - log_spread).exp() + self._deviations * kept.exp()
        return likelihood.log_proba(logits).logsumexp(0) - math.log(len(logits))

    def classes(self, log_t: Tensor) -> Tensor:
        # A Gaussian logit is symmetric, so the class is its mean's sign even where the samples tie.
        return (likelihood.columns(self._mean) if self._keeps_class else self.log_proba(log_t)).argmax(1)


def _weight_offsets(posterior: Posterior, samples: int, seed: int) -> Iterator[Tensor]:
    """Draws from N(0, Σ) in groups. Each comes with its negative, so that noise favours no class."""
    generator = torch.Generator(posterior.device).manual_seed(seed)
    size = posterior.layout.size
    for rows in spans(samples, 2 * max(1, min(_PAIRS_AT_ONCE, CHUNK_NUMBERS // size))):
        wanted = rows.stop - rows.start
        shape = ((wanted + 1) // 2, size)
        noise = torch.randn(shape, generator=generator, dtype=torch.float64, device=posterior.device)
        offsets = posterior.colour(noise)
        yield torch.cat([offsets, -offsets])[:wanted]
