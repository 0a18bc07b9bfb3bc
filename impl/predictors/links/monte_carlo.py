"""The Monte Carlo link, over linearised logits or over sampled networks."""

import math
import warnings
from collections.abc import Iterator

import torch
from torch import Tensor

from farcheck.impl.data.inputs import row_scale, spans
from farcheck.impl.model import likelihood
from farcheck.impl.model.subsets import CHUNK_NUMBERS, AllWeights, Linearisation, Subset
from farcheck.impl.posterior import WeightPosterior
from farcheck.impl.predictors.links.closed_forms import LOWEST_LOG_T, Link

# When the logits spread this widely their softmax is one-hot, so they can be scaled down to stay finite.
_HIGHEST_LOG_SPREAD = 600.0
_PAIRS_AT_ONCE = 128
# Near a decision boundary the mean of the samples may well pick another class, so a few strays are usual.
_USUAL_STRAY_SHARE, _USUAL_STRAYS = 0.1, 2


def draw_seed(generator: torch.Generator | None) -> int:
    """One seed for a whole call, so that every input gets the same samples however the inputs are batched."""
    if generator is None:
        return 0
    return int(torch.randint(2**62, (), generator=generator, device=generator.device))


class Sampled:
    """The mean of the softmax over posterior samples. Tempering divides their deviations by √t."""

    def __init__(
        self, subset: Subset, posterior: WeightPosterior, at: Linearisation, link: Link, seed: int
    ) -> None:
        self._mean = at.logits
        self._keeps_class = link.keeps_class(subset.layout.outputs)
        # The logits are linear in the last layer, so there a sampled network is the linearised one.
        self.samples_networks = link.pred_type == "nn" and isinstance(subset, AllWeights)
        if self.samples_networks:
            assert isinstance(subset, AllWeights)
            noise = _noise(subset.layout.size, link.n_samples, seed, posterior.device)
            sampled = torch.cat([subset.sampled_logits(at, posterior.colour(group)) for group in noise])
            scale = row_scale((sampled - at.logits).transpose(0, 1))
            self._deviations = (sampled - at.logits) / scale[:, None]
        else:
            jacobian, scale = at.jacobian.normalised()
            noise = _noise(posterior.noise_size(jacobian), link.n_samples, seed, posterior.device)
            self._deviations = torch.cat([posterior.deviations(jacobian, group) for group in noise])
        self._log_scale = scale.log()

    def log_proba(self, log_t: Tensor | None) -> Tensor:
        log_t = torch.zeros_like(self._log_scale) if log_t is None else log_t
        log_spread = (self._log_scale - log_t.clamp_min(LOWEST_LOG_T) / 2)[:, None]
        kept = log_spread.clamp_max(_HIGHEST_LOG_SPREAD)
        logits = self._mean * (kept - log_spread).exp() + self._deviations * kept.exp()
        return _log_mean_proba(logits)

    def classes(self, log_t: Tensor | None) -> Tensor:
        # A single Gaussian logit is symmetric, so the sign of its mean gives the class even if samples tie.
        return (likelihood.columns(self._mean) if self._keeps_class else self.log_proba(log_t)).argmax(1)

    def strays(self) -> Tensor:
        """For each input, whether the untempered samples pick another class than the network."""
        return self.classes(None) != likelihood.columns(self._mean).argmax(1)


def warn_of_strays(strays: Tensor) -> None:
    """Warn if sampled networks disagree with the network on many inputs, as `Sampled.strays` tells."""
    count = int(strays.sum())
    if count > max(_USUAL_STRAYS, _USUAL_STRAY_SHARE * len(strays)):
        warnings.warn(
            f"the sampled networks pick another class than the network for {count:,} of {len(strays):,} "
            "inputs, so the posterior is too wide to sample whole networks from; "
            "use pred_type='glm' or a larger prior_precision",
            stacklevel=4,
        )


def _log_mean_proba(logits: Tensor) -> Tensor:
    """The log of the probabilities' mean over the samples, which are the first axis."""
    return likelihood.log_proba(logits).logsumexp(0) - math.log(len(logits))


def _noise(size: int, samples: int, seed: int, device: torch.device) -> Iterator[Tensor]:
    """Standard normal draws in groups. Each comes with its negative, so that noise favours no class."""
    generator = torch.Generator(device).manual_seed(seed)
    for rows in spans(samples, 2 * max(1, min(_PAIRS_AT_ONCE, CHUNK_NUMBERS // size))):
        wanted = rows.stop - rows.start
        noise = torch.randn((wanted + 1) // 2, size, generator=generator, dtype=torch.float64, device=device)
        yield torch.cat([noise, -noise])[:wanted]
