"""Puts an export together: the prelude, a file for each claim, a Makefile and export.json."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.resources import files

from farcheck.proof.rocq.claim_proofs import ClaimProofs, Proved, claim_proofs
from farcheck.proof.rocq.derivation import Derivation
from farcheck.proof.rocq.replay.numbers import INTERVAL_TACTIC
from farcheck.proof.rocq.writing.notation import call
from farcheck.proof.rocq.writing.readable import comment
from farcheck.proof.rocq.writing.source import Given, renamed
from farcheck.support.output import to_json
from farcheck.support.processes.pool import run_jobs
from farcheck.support.templates import render
from farcheck.support.text import counted, printable

PRELUDE = ("Definitions", "Basics", "Sums", "Functions", "Trigonometry", "Limits")
"""The modules that all claims share. Each requires the one before it."""
_MOST_IN_ONE_PROCESS = 4
_ABOUT_INTEGRALS = re.compile(r"\b(has_)?(integral|expect)\b")


@dataclass(frozen=True)
class ExportedClaim:
    id: str
    module: str
    unchecked: Mapping[str, Given]
    """Each premise that Rocq takes as given, by its name, with those of the lemmas that the proof needs."""
    requires: tuple[str, ...]
    """The modules of those lemmas."""

    @property
    def file(self) -> str:
        return f"{self.module}.v"


@dataclass(frozen=True)
class Export:
    claims: tuple[ExportedClaim, ...]
    files: Mapping[str, str]


def export(derivations: Sequence[Derivation], seconds: float = math.inf) -> Export:
    """The folder for these derivations. Each must come after those that it cites.

    The search for the certificates of each gets `seconds`.
    """
    if len(derivations) <= _MOST_IN_ONE_PROCESS:
        return assembled(derivations, [claim_proofs(each, seconds) for each in derivations])
    longest_first = sorted(derivations, key=lambda each: -len(each.inferences))
    done = run_jobs(
        "Rocq proofs", {each.module: partial(claim_proofs, each, seconds) for each in longest_first}
    )
    return assembled(derivations, [done[each.module] for each in derivations])


def summary(export: Export, ids: Collection[str]) -> str:
    """Says how many of the claims with these ids have nothing unchecked, and lists the others."""
    chosen = [claim for claim in export.claims if claim.id in ids]
    partly = [
        f"  {printable(c.id)}: {counted(len(c.unchecked), 'unchecked premise')}"
        for c in chosen
        if c.unchecked
    ]
    lemmas = f" and {counted(others, 'cited result')}" if (others := len(export.claims) - len(chosen)) else ""
    whole = f"Without an unchecked premise: {len(chosen) - len(partly)} of {len(chosen)}."
    return "\n".join([f"Exported {counted(len(chosen), 'claim')}{lemmas}. {whole}", *partly])


def assembled(derivations: Sequence[Derivation], proofs: Sequence[ClaimProofs]) -> Export:
    templates = files(__package__) / "templates"
    texts = {f"{name}.v": (templates / f"{name}.v").read_text(encoding="utf-8") for name in PRELUDE}
    inherited: dict[str, list[Given]] = {}
    claims = []
    for derivation, own in zip(derivations, proofs, strict=True):
        claim, texts[f"{derivation.module}.v"] = _claim_file(derivation, own, inherited)
        claims.append(claim)
    values = {"claims": claims, "prelude": PRELUDE}
    texts |= {
        name: render(__package__, f"{name}.j2", values) for name in ("Assumptions.v", "Makefile", "README.md")
    }
    rows = [{"id": each.id, "file": each.file, "unchecked": _listed(each.unchecked)} for each in claims]
    return Export(tuple(claims), texts | {"export.json": to_json({"claims": rows})})


def _listed(premises: Mapping[str, Given]) -> list[str]:
    return [
        f"{name} ({each.description}): {' '.join(each.formula.split())}" for name, each in premises.items()
    ]


def _claim_file(
    derivation: Derivation, proofs: ClaimProofs, inherited: dict[str, list[Given]]
) -> tuple[ExportedClaim, str]:
    """A claim's entry and its file. `inherited` has each cited module's premises, and gains this one's."""

    def premises_of(proved: Proved) -> list[Given]:
        behind = ([each] if each.lemma is None else inherited[each.lemma] for each in proved.givens.values())
        return list(dict.fromkeys(premise for each in behind for premise in each))

    needs = {name: premises_of(proved) for name, proved in proofs.theorems.items()}
    numbers = {
        premise: n
        for n, premise in enumerate(dict.fromkeys(p for each in needs.values() for p in each), start=1)
    }
    inherited[derivation.module] = needs.get("cited", [])

    def supplied(given: Given) -> str:
        if given.lemma is None:
            return f"given_{numbers[given]}"
        return call(f"{given.lemma}.cited", *map(supplied, inherited[given.lemma]))

    theorems = {
        name: {
            "formula": proved.formula,
            "premises": [numbers[premise] for premise in needs[name]],
            "proof": renamed(proved.proof, {each: supplied(given) for each, given in proved.givens.items()}),
        }
        for name, proved in proofs.theorems.items()
    }
    requires = sorted(
        {given.lemma for each in proofs.theorems.values() for given in each.givens.values() if given.lemma}
    )
    formulas = [proofs.lemmas, *(p.formula for p in proofs.theorems.values()), *(p.formula for p in numbers)]
    values = {
        "derivation": derivation,
        "prelude": PRELUDE[-1],
        "requires": requires,
        "uses_interval": INTERVAL_TACTIC in proofs.lemmas,
        "uses_integrals": any(map(_ABOUT_INTEGRALS.search, formulas)),
        "premises": numbers,
        "theorems": theorems,
        "lemmas": proofs.lemmas,
    }
    stated = dict.fromkeys([*needs["claim"], *needs["claim_defined"]])
    unchecked = {f"premise_{numbers[each]}": each for each in stated}
    text = render(__package__, "Claim.v.j2", values, {"comment": comment})
    return ExportedClaim(derivation.id, derivation.module, unchecked, tuple(requires)), text
