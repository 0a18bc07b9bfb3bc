"""Answer an evaluator's questions about symbols from the table and a probe."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from flint import arb

from farcheck.checks.calls.recipes import Call
from farcheck.checks.numeric.environment import Scope, SymbolAt
from farcheck.checks.numeric.evaluator import Evaluator, Missing, Sources
from farcheck.checks.numeric.functions import Undefined
from farcheck.checks.protocol import Broken, NotOffered
from farcheck.checks.symbols.example_probe import ExampleProbe
from farcheck.checks.symbols.probe import REALS, Probe
from farcheck.checks.symbols.rows import Read, SymbolRow, index_rows
from farcheck.checks.symbols.table import TABLE
from farcheck.proof.kernel.logic.definitions import Definition

_ROWS = index_rows(TABLE)


class SymbolValues:
    """The values that the table gives with one probe. Each symbol is read once at each δ."""

    def __init__(self, probe: Probe) -> None:
        self._probe = probe
        self._values: dict[tuple[Read, float | None], Any] = {}

    def evaluator(self, definitions: Iterable[Definition], scales: Sequence[float]) -> Evaluator:
        """An evaluator that uses these values, and samples a limit at `scales`."""
        return Evaluator(
            definitions, Sources(self.given, self.computed, self._probe.precision, scales, REALS)
        )

    def can_recompute(
        self, use: SymbolAt, definitions: Iterable[Definition], scales: Sequence[float]
    ) -> bool:
        """Whether every symbol in the definition of `use` has a value, so that the two can be compared."""

        def others(name: str, arguments: Scope) -> Any:
            return None if (name, *arguments) == use else self.computed(name, arguments)

        try:
            Evaluator(
                definitions, Sources(self.given, others, self._probe.precision, scales, REALS)
            ).value_of(use)
        except (Missing, Undefined):
            return False
        return True

    def given(self, name: str, arguments: Scope) -> Any:
        return self._look_up(name, arguments, computed=False)

    def computed(self, name: str, arguments: Scope) -> Any:
        return self._look_up(name, arguments, computed=True)

    def _look_up(self, name: str, arguments: Scope, computed: bool) -> Any:
        if (name, len(arguments)) not in _ROWS:
            return None
        row, takes_delta = _ROWS[name, len(arguments)]
        read = row.computed if computed else row.given
        delta, indices = (arguments[0], arguments[1:]) if takes_delta else (None, arguments)
        # A δ that is known only as a ball gives no input to call the implementation with.
        if read is None or isinstance(delta, arb):
            return None
        if (read, delta) not in self._values:
            value = self._read(name, row, read, delta)
            self._values[read, delta] = value.tolist() if hasattr(value, "tolist") else value
        return entry_at(name, self._values[read, delta], indices)

    def _read(self, name: str, row: SymbolRow, read: Read, delta: float | None) -> Any:
        return read(self._probe.at(delta))


class RecordedSymbolValues(SymbolValues):
    """The values on a drawn example, with a record of what the implementation was asked and lacked."""

    def __init__(self, probe: ExampleProbe) -> None:
        super().__init__(probe)
        self._drawn, self._asked = probe.case.values, probe.calls.asked
        self.lacking: dict[str, NotOffered] = {}
        """What the implementation does not offer, by the name of the symbol that needed it."""
        self.calls: dict[str, list[Call]] = {}
        """The calls that each symbol's value came from."""

    def given(self, name: str, arguments: Scope) -> Any:
        """A value that the case itself holds comes before the table's."""
        if name in self._drawn:
            return entry_at(name, self._drawn[name], arguments)
        return super().given(name, arguments)

    def _read(self, name: str, row: SymbolRow, read: Read, delta: float | None) -> Any:
        before = len(self._asked)
        try:
            value = super()._read(name, row, read, delta)
        except NotOffered as absent:
            self.lacking[name] = absent
            if absent.predictor and not row.optional:
                raise
            return None
        except np.linalg.LinAlgError as error:
            raise Broken(f"{self._asked[-1].member} is not a finite matrix") from error
        self.calls.setdefault(name, []).extend(self._asked[before:])
        return value


def entry_at(name: str, value: Any, indices: Scope) -> Any:
    """One entry of a symbol's value, or None if the probe does not know that part of it."""
    if callable(value):
        return value(*indices)
    try:
        for index in indices:
            if value is None:
                break
            value = value[index]
    except IndexError:
        raise Broken(f"{name} has no entry {list(indices)}") from None
    return value
