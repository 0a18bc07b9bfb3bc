"""Cuts an unsatisfiable query down to the assertions that it needs, inside a process of `SolverRunner`.

That process cannot import farcheck, so this file imports only Z3 and the standard library.
"""

from functools import cache
from typing import TYPE_CHECKING, Any

import z3

if TYPE_CHECKING:
    from farcheck.support.processes.serving import CpuLimit

_STRATEGIES = (("simplify", "qfnra-nlsat"), ("simplify", "smt"))
_PATIENCE = 10
"""The whole query may take this many times as long as each part of it."""


def answer(cpu_limit: "CpuLimit", script: str, seconds: float) -> list[int] | str:
    """The places of the assertions, of which earlier ones are preferred, or else "sat" or "unknown"."""
    context = z3.Context()
    assertions = list(z3.parse_smt2_string(script, ctx=context))

    @cache
    def solver_for(strategy: tuple[str, str]) -> Any:
        return z3.Then(*strategy, ctx=context).solver()

    def status(strategy: tuple[str, str], places: list[int], limit: float = seconds) -> str:
        solver = solver_for(strategy)
        solver.push()
        try:
            with cpu_limit(limit, context.interrupt):
                for place in places:
                    z3.Z3_solver_assert(context.ref(), solver.solver, assertions[place].as_ast())
                return str(solver.check())
        except z3.Z3Exception:
            return "unknown"
        finally:
            solver.pop()

    def needed(strategy: tuple[str, str], kept: list[int], candidates: list[int]) -> list[int]:
        """Those of the candidates that `kept` needs to be unsatisfiable, by halving."""
        if len(candidates) == 1:
            return candidates
        first, second = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        if status(strategy, kept + first) == "unsat":
            return needed(strategy, kept, first)
        late = needed(strategy, kept + first, second)
        return (
            late if status(strategy, kept + late) == "unsat" else needed(strategy, kept + late, first) + late
        )

    everything = list(range(len(assertions)))
    for limit in (seconds, _PATIENCE * seconds):
        for strategy in _STRATEGIES:
            if (found := status(strategy, everything, limit)) != "unknown":
                return needed(strategy, [], everything) if found == "unsat" else found
    return "unknown"


z3.set_param("memory_max_size", 2048)
