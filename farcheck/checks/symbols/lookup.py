"""Answer an evaluator's questions about symbols from a trial."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from flint import arb

from farcheck.checks.numeric.environment import Scope
from farcheck.checks.numeric.evaluator import Evaluator, Sources
from farcheck.checks.protocol import Broken, NotOffered
from farcheck.checks.symbols.from_example import GIVENS
from farcheck.checks.symbols.from_implementation import READINGS
from farcheck.checks.symbols.recorded_calls import Call, RecordedCalls
from farcheck.proof.kernel.logic.statement import Definition

REALS = (1.0, 4.0, 2.0**12)
"""Where "for all δ" is sampled: at the input, beyond the data, and far away."""
_INCIDENTAL = {"K", "s", "o", "rate", "offset"}
"""A claim can do without the predictors that these symbols are read from."""


class Binding:
    def __init__(self, trial: RecordedCalls) -> None:
        self.trial = trial
        self.lacking: dict[str, NotOffered] = {}
        """By the symbol that could not be read."""
        self.calls: dict[str, list[Call]] = {}
        """The calls behind each symbol."""
        self._computed: dict[tuple[str, int, Any], Any] = {}
        self._given: dict[str, Any] = dict(trial.case.values)

    def evaluator(self, definitions: Iterable[Definition], scales: Sequence[float]) -> Evaluator:
        return Evaluator(definitions, Sources(self.exact, self.computed, self.trial.precision, scales, REALS))

    def computed(self, name: str, arguments: Scope) -> Any:
        if (reading := READINGS.get((name, len(arguments)))) is None:
            return None
        on_ray = len(arguments) - reading.indices
        delta = arguments[0] if on_ray else None
        if isinstance(delta, arb):
            return None
        if (key := (name, reading.indices, delta)) not in self._computed:
            self._computed[key] = self._noted(name, lambda: reading.read(self.trial, delta))
        return _entry(name, self._computed[key], arguments[on_ray:])

    def exact(self, name: str, arguments: Scope) -> Any:
        if name not in self._given:
            self._given[name] = (
                self._noted(name, lambda: GIVENS[name](self.trial)) if name in GIVENS else None
            )
        value = self._given[name]
        return value(*arguments) if callable(value) else _entry(name, value, arguments)

    def _noted(self, name: str, read: Any) -> Any:
        before = len(self.trial.asked)
        try:
            value = read()
        except NotOffered as absent:
            self.lacking[name] = absent
            if absent.predictor and name not in _INCIDENTAL:
                raise
            return None
        except np.linalg.LinAlgError as error:
            raise Broken(f"{self.trial.asked[-1].member} is not a finite matrix") from error
        self.calls.setdefault(name, []).extend(self.trial.asked[before:])
        return value.tolist() if hasattr(value, "tolist") else value


def _entry(name: str, value: Any, indices: Scope) -> Any:
    try:
        for index in indices:
            if value is None:
                break
            value = value[index]
    except IndexError:
        raise Broken(f"{name} has no entry {list(indices)}") from None
    return value
