"""Presents the measures of trust as Markdown, as JSON and in the terminal, and exports Z3's queries."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict

from farcheck.commands.trust import second_solver
from farcheck.commands.trust.measure import Measures
from farcheck.commands.trust.mutation import MutantResult
from farcheck.commands.trust.mutation.mutants import KINDS
from farcheck.proof.rocq.compiler import INSTALL
from farcheck.proof.syntax.printing import plain
from farcheck.proof.tactics.results import Obstacle
from farcheck.support.output import to_json
from farcheck.support.templates import render
from farcheck.support.text import counted
from farcheck.theorems import library

_STOPS = {
    Obstacle.NOT_DERIVED: "The solver did not derive a step, or the goal",
    Obstacle.SIDE_CONDITION: "A side condition was not shown",
    Obstacle.PREMISE: "A hypothesis or a definition of a lemma, or a rule's premise, was not shown",
    Obstacle.TIME_LIMIT: "The time ran out",
    Obstacle.CHECKER_ERROR: "The checker raised an error",
    Obstacle.OTHER: "Branch and bound failed, or a step no longer fits its rule",
}


def files(measures: Measures) -> dict[str, str]:
    """The content of the report's two files, by name."""
    attacks = measures.attacks
    values = {
        "measures": measures,
        "totals": _totals(measures),
        "kinds": {
            words: _count(t for t in measures.trials if t.kind == kind) for kind, words in KINDS.items()
        },
        "stops": Counter(_stop(trial) for trial in measures.trials if not trial.accepted).most_common(),
        "claims": {each.claim: _count(each.trials) for each in attacks if not _is_lemma(each.claim)},
        "lemmas": {each.claim: _count(each.trials) for each in attacks if _is_lemma(each.claim)},
        "cvc5": second_solver.version(),
        "seconds": second_solver.SECONDS,
    }
    page = render(__package__, "trust.md.j2", values)
    return {"README.md": page, "trust.json": _as_json(measures)}


def smtlib(measures: Measures) -> dict[str, str]:
    """Each query as an SMT-LIB file, in a folder named after the claim whose proof needs it."""
    return {f"{name}.smt2": f"; Z3 answers unsat.\n{script}" for name, script in measures.obligations.items()}


def summary(measures: Measures) -> str:
    """One line for each measure, for the terminal."""
    totals = _totals(measures)
    mutants, faults, opinions = totals["mutants"], totals["faults"], totals["obligations"]
    second = ", ".join(f"{count} {opinion}" for opinion, count in opinions.items())
    rocq = measures.rocq
    checked = (
        f"{rocq.in_full} of {counted(rocq.claims, 'claim')} checked in full"
        if rocq
        else f"not installed; run `{INSTALL}`"
    )
    return (
        f"{_code_summary(measures)}"
        f"Mutants: {mutants['accepted']} accepted, of {mutants['false']} false "
        f"and {mutants['undefined']} undefined\n"
        f"Planted faults: {faults['caught']} caught, of {faults['planted']}\n"
        f"cvc5: {second or 'not installed; install farcheck[cvc5] for a second opinion'}\n"
        f"Rocq: {checked}"
    )


def _code_summary(measures: Measures) -> str:
    if measures.code is None:
        return ""
    totals, survivors = measures.code.totals, len(measures.code.survivors)
    return (
        f"Statements of the implementation: {totals['run']} run, of {totals['statements']}\n"
        f"Its mutants: {survivors} survive, of {totals['numbers'] + totals['error']} with an effect\n"
    )


def _is_lemma(id: str) -> bool:
    return library.is_lemma(library.by_id()[id])


def _stop(trial: MutantResult) -> str:
    """Where the checker stopped in a mutant's proof, in words."""
    return _STOPS[trial.obstacle or Obstacle.OTHER]


def _count(trials: Iterable[MutantResult]) -> dict[str, int]:
    counts = {"false": 0, "undefined": 0, "accepted": 0}
    for trial in trials:
        counts["false" if trial.false else "undefined"] += 1
        counts["accepted"] += trial.accepted
    return counts


def _totals(measures: Measures) -> dict[str, dict[str, int]]:
    opinions = Counter((measures.opinions or {}).values())
    return {
        "mutants": _count(measures.trials),
        "faults": {
            "planted": len(measures.caught),
            "caught": sum(bool(each.claims) for each in measures.caught),
        },
        "obligations": {each: opinions[each] for each in second_solver.OPINIONS.values() if opinions},
    }


def _as_json(measures: Measures) -> str:
    mutants = [
        {
            "claim": each.claim,
            "kind": trial.kind,
            "before": plain(trial.before),
            "after": None if trial.after is None else plain(trial.after),
            "certified": "false" if trial.false else "undefined",
            "accepted": trial.accepted,
            "reason": trial.reason,
        }
        for each in measures.attacks
        for trial in each.trials
    ]
    unconfirmed = {name: each for name, each in (measures.opinions or {}).items() if each != "confirmed"}
    return to_json(
        {
            "quick": measures.quick,
            "seed": measures.seed,
            "problems": measures.problems,
            "totals": _totals(measures),
            "mutants": mutants,
            "code": measures.code and measures.code.record(),
            "faults": [
                {"fault": each.fault, "caught_by": each.claims, "summary": each.summary}
                for each in measures.caught
            ],
            "unconfirmed": unconfirmed,
            "rocq": measures.rocq and {"in_full": measures.rocq.in_full, **asdict(measures.rocq)},
        }
    )
