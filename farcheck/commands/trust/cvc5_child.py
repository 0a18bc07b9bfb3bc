"""Puts one script to cvc5, inside a process that `SolverRunner` has started.

That process cannot import farcheck, so this file imports only cvc5 and the standard library.
"""

from typing import TYPE_CHECKING

import cvc5

if TYPE_CHECKING:
    from farcheck.support.processes.serving import CpuLimit


def answer(cpu_limit: "CpuLimit", script: str, seconds: float) -> str:
    """`sat`, `unsat` or `unknown`. If the time runs out, the process ends without an answer."""
    # cvc5 lets no Python thread run while it works, so nothing can interrupt it.
    with cpu_limit(seconds, None):
        printed = _run(script).strip()
    return printed if printed in {"sat", "unsat"} else "unknown"


def _run(script: str) -> str:
    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "obligation")
    printed = ""
    while not (command := parser.nextCommand()).isNull():
        printed += command.invoke(solver, symbols)
    return printed
