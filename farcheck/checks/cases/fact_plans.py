"""The values on which the trusted facts are checked, by quadrature."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import SearchStrategy


@dataclass(frozen=True)
class Wave:
    """lift + sin(frequency·ω + phase)·exp(−decay·‖ω‖²). Points are numbers, or the rows of an array."""

    frequency: float
    phase: float
    decay: float = 0.0
    lift: float = 0.0

    def __call__(self, omega: Any) -> Any:
        along, square = (omega.sum(1), (omega**2).sum(1)) if np.ndim(omega) == 2 else (omega, omega**2)
        return self.lift + np.sin(self.frequency * along + self.phase) * np.exp(-self.decay * square)


@dataclass(frozen=True)
class Waves:
    """An indexed family of waves."""

    waves: tuple[Wave, ...]

    def __call__(self, index: int, omega: Any) -> Any:
        return self.waves[index](omega)


@dataclass(frozen=True)
class Settling:
    """A function of δ and ω that rises from half of `limit` to `limit` as δ grows."""

    limit: Wave

    def __call__(self, delta: float, omega: Any) -> Any:
        return self.limit(omega) * (1 - 1 / (2 + abs(delta)))


_NUMBERS = st.sampled_from([1.0, 0.0, -0.5, 0.25, 1.5, -1.25, 0.75, -2.0])
_DIMENSIONS = st.integers(1, 2)


def _waves(**fixed: float) -> SearchStrategy[Wave]:
    return st.builds(Wave, _NUMBERS, _NUMBERS, **{name: st.just(value) for name, value in fixed.items()})


def _values(**strategies: SearchStrategy[Any]) -> SearchStrategy[dict[str, Any]]:
    return st.fixed_dictionaries(strategies)


def _mixture(wave: SearchStrategy[Wave], **more: SearchStrategy[Any]) -> SearchStrategy[dict[str, Any]]:
    parts, weights = st.tuples(wave, wave).map(Waves), st.tuples(_NUMBERS, _NUMBERS)
    return _values(r=st.integers(0, 2), phi=parts, w=weights, **more)


FACT_PLANS: dict[str, SearchStrategy[dict[str, Any]]] = {
    "fact.linear-integral": _mixture(_waves(decay=0.5), d=st.just(1)),
    "fact.linear-expectation": _mixture(_waves(), d=_DIMENSIONS, B=_waves(), b=_NUMBERS),
    "fact.bounded": _values(d=_DIMENSIONS, F=_waves(), eta=st.just(1.125)),
    "fact.monotone": st.tuples(_waves(), _NUMBERS, _DIMENSIONS).map(
        lambda drawn: {
            "F": drawn[0],
            "B": Wave(drawn[0].frequency, drawn[0].phase, lift=0.125 - drawn[1]),
            "eta": drawn[1],
            "d": drawn[2],
        }
    ),
    "fact.fatou": _waves(lift=1.5).map(lambda B: {"d": 1, "phi": Settling(B), "B": B, "eta": 0.0625}),
    "fact.reflection": _values(F=_waves(), a=_NUMBERS.map(lambda shift: shift / 4)),
    "fact.gaussian-integral": _values(
        d=_DIMENSIONS, sigma=st.sampled_from([1.0, 2.0, 0.75]), mu=st.tuples(_NUMBERS, _NUMBERS)
    ),
    "fact.moments": _values(d=st.integers(1, 4)),
    "fact.normal-cdf": _values(a=_NUMBERS),
    "fact.probit-convolution": _values(a=_NUMBERS, b=_NUMBERS),
    "fact.orthant": _values(rho=st.integers(-9, 9).map(lambda tenths: tenths / 10)),
}
