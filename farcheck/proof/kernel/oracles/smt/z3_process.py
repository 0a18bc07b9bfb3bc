"""The child process that runs Z3: one JSON request a line in, one JSON reply a line out.

It is run as a script in isolated mode, and imports nothing of farcheck.
Its arguments are the parent's process id and the folder that holds the z3 package.
"""

import json
import os
import sys
import threading
import time
from typing import Any

GRACE_SECONDS = 0.15
MEMORY_MEGABYTES = 2048


class Watchdog(threading.Thread):
    """Stops Z3 when the query's CPU time is spent, and the process when its parent has gone."""

    def __init__(self, parent: int) -> None:
        super().__init__(daemon=True)
        self.parent = parent
        self.started = threading.Event()
        self.query: tuple[Any, float] | None = None

    def watch(self, context: Any, seconds: float) -> None:
        self.query = context, time.process_time() + seconds
        self.started.set()

    def run(self) -> None:
        while os.getppid() == self.parent:
            now, query = time.process_time(), self.query
            if query is None:
                self.started.wait(0.2)
                self.started.clear()
                continue
            late = now - query[1]
            if late > GRACE_SECONDS:
                os._exit(1)  # Z3 has ignored the interruption.
            if late > 0:
                query[0].interrupt()
            time.sleep(min(max(-late, 0.005), 0.03))
        os._exit(0)


def tactic(z3: Any, context: Any, strategy: str) -> Any:
    """`core` is the incremental-linearisation engine; the others are nlsat, with a seed for its order."""
    if strategy == "core":
        return z3.Then(z3.With(z3.Tactic("simplify", context), som=True), z3.Tactic("smt", context))
    nlsat = z3.Tactic("qfnra-nlsat", context)
    seed = int(strategy.removeprefix("nlsat") or 0)
    return z3.With(nlsat, seed=seed, shuffle_vars=True, reorder=False) if seed else nlsat


def describe(z3: Any, value: Any) -> list[str]:
    """A rational near the value; after it, for an irrational one, the coefficients of its polynomial."""
    if z3.is_algebraic_value(value):
        numbers = [value.approx(30).as_string(), *(c.as_string() for c in value.poly())]
    else:
        numbers = [value.as_string() if z3.is_rational_value(value) else "0"]
    # A model is only a hint, and Python refuses to read very long numbers.
    return numbers if max(map(len, numbers)) < 4000 else ["0"]


def answer(z3: Any, watchdog: Watchdog, script: str, strategy: str, seconds: float) -> dict[str, object]:
    # A new context costs 3 ms, and makes the answer independent of the queries before it.
    context = z3.Context()
    solver = tactic(z3, context, strategy).solver()
    watchdog.watch(context, seconds)
    try:
        solver.from_string(script)
        status = str(solver.check())
        model = solver.model() if status == "sat" else []
        return {"status": status, "model": {name.name(): describe(z3, model[name]) for name in model}}
    except z3.Z3Exception:
        return {"status": "unknown", "model": {}}
    finally:
        watchdog.query = None


def main() -> None:
    watchdog = Watchdog(int(sys.argv[1]))
    watchdog.start()
    sys.path.append(sys.argv[2])
    import z3

    z3.set_param("memory_max_size", MEMORY_MEGABYTES)
    # Replies get a descriptor of their own, so that nothing Z3 prints can be taken for one.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    print("{}", file=replies, flush=True)
    for line in sys.stdin:
        print(json.dumps(answer(z3, watchdog, **json.loads(line))), file=replies, flush=True)


if __name__ == "__main__":
    main()
