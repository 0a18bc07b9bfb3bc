"""Puts one query to Z3, inside a process that `SolverRunner` has started.

That process cannot import farcheck, so this file imports only Z3 and the standard library.
"""

from typing import TYPE_CHECKING, Any

import z3

if TYPE_CHECKING:
    from farcheck.support.processes.serving import CpuLimit

MEMORY_MEGABYTES = 2048


def tactic(context: Any, strategy: str) -> Any:
    """The Z3 tactic that `strategy` names.

    `core` is the engine that works by incremental linearisation. `nlsat` is the complete procedure for real
    polynomials. It keeps its default options: with others, such as `shuffle_vars`, some versions of Z3 have
    answered `unsat` on satisfiable formulas.
    """
    if strategy == "core":
        return z3.Then(z3.With(z3.Tactic("simplify", context), som=True), z3.Tactic("smt", context))
    if strategy == "nlsat":
        return z3.Tactic("qfnra-nlsat", context)
    raise ValueError(f"there is no strategy called {strategy}")


def describe(value: Any) -> list[str]:
    """A rational number near the value. If the value is irrational, its polynomial's coefficients follow."""
    if z3.is_algebraic_value(value):
        numbers = [value.approx(30).as_string(), *(c.as_string() for c in value.poly())]
    else:
        numbers = [value.as_string() if z3.is_rational_value(value) else "0"]
    # Python refuses to read very long numbers. A model is only a hint, so any value may stand in.
    return numbers if max(map(len, numbers)) < 4000 else ["0"]


def answer(cpu_limit: "CpuLimit", script: str, strategy: str, seconds: float) -> dict[str, object]:
    """The fields of a `solver.Reply`."""
    # A new context costs 3 ms, and makes the answer independent of the queries before it.
    context = z3.Context()
    solver = tactic(context, strategy).solver()
    try:
        with cpu_limit(seconds, context.interrupt):
            solver.from_string(script)
            status = str(solver.check())
            model = solver.model() if status == "sat" else []
            return {"status": status, "model": {name.name(): describe(model[name]) for name in model}}
    except z3.Z3Exception:
        return {"status": "unknown", "model": {}}


z3.set_param("memory_max_size", MEMORY_MEGABYTES)
