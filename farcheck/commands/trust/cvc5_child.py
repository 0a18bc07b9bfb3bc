"""Runs cvc5 on a JSON list of SMT-LIB scripts from standard input, and prints one answer a line.

It is run as a script, and imports nothing of farcheck. Its argument is the CPU seconds for each script.
When they are spent the operating system ends the process, which no solver can overrun.
"""

import json
import signal
import sys

import cvc5


def answer(script: str) -> str:
    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "obligation")
    output = ""
    while not (command := parser.nextCommand()).isNull():
        output += command.invoke(solver, symbols)
    return output.strip() if output.strip() in {"sat", "unsat"} else "unknown"


if __name__ == "__main__":
    for each in json.load(sys.stdin):
        signal.setitimer(signal.ITIMER_PROF, float(sys.argv[1]))
        print(answer(each), flush=True)
        signal.setitimer(signal.ITIMER_PROF, 0)
