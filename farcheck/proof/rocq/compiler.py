"""Has Rocq compile an export in a temporary folder, and reads which axioms its theorems rest on."""

import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from farcheck.proof.rocq.folder import PRELUDE, Export
from farcheck.support.errors import InputError
from farcheck.support.output import write_files
from farcheck.support.processes.programs import Program, run_programs

INSTALL = "apt install coq libcoq-coquelicot libcoq-interval"
_STANDARD_MODULES = """ClassicalDedekindReals ClassicalEpsilon Classical_Prop FunctionalExtensionality
    PropExtensionality PrimInt63 Uint63 Sint63 PrimFloat FloatAxioms"""
"""The modules of Rocq's standard library whose axioms the reals, the prelude and Interval use."""
_LONGEST_ERROR = 400


@dataclass(frozen=True)
class Compilation:
    accepted: frozenset[str]
    """The modules that compiled."""
    axioms: tuple[str, ...]
    problems: tuple[str, ...]


def has_coq() -> bool:
    """Whether `coqc` is on the PATH, with the two libraries."""
    if shutil.which("coqc") is None:
        return False
    with tempfile.TemporaryDirectory() as scratch:
        write_files(
            Path(scratch), {"Probe.v": "Locate Library Coquelicot.Rbar.\nLocate Library Interval.Tactic.\n"}
        )
        return run_programs("Rocq", {"Probe": _coqc("Probe")}, Path(scratch))["Probe"].returncode == 0


def require_coq() -> None:
    if not has_coq():
        raise InputError(
            f"compiling needs coqc with Coquelicot and Interval; on Debian or Ubuntu, run `{INSTALL}`"
        )


def compile_export(export: Export) -> Compilation:
    """Compile on all cores, as the export's Makefile does. A file is skipped if one that it needs failed."""
    programs = {module: _coqc(module, *PRELUDE[:place]) for place, module in enumerate(PRELUDE)}
    programs |= {claim.module: _coqc(claim.module, *PRELUDE, *claim.requires) for claim in export.claims}
    programs["Assumptions"] = _coqc("Assumptions", *programs)
    with tempfile.TemporaryDirectory() as scratch:
        write_files(Path(scratch), export.files)
        ended = run_programs("Rocq", programs, Path(scratch))
    failed = {module: " ".join(each.stdout.split()) for module, each in ended.items() if each.returncode}
    problems = [f"Rocq rejects {module}.v: {output[:_LONGEST_ERROR]}" for module, output in failed.items()]
    axioms = axioms_in(ended["Assumptions"].stdout) if not failed else []
    foreign = (name for name in axioms if name.partition(".")[0] not in _STANDARD_MODULES.split())
    problems += [f"the proofs rest on {name}, which is not of the standard library" for name in foreign]
    return Compilation(frozenset(ended) - set(failed), tuple(axioms), tuple(problems))


def axioms_in(output: str) -> list[str]:
    """The names in the output of `Print Assumptions`. Each starts a line, and its type is indented."""
    return sorted(re.findall(r"^(\S+)", output.partition("Axioms:\n")[2], flags=re.MULTILINE))


def _coqc(module: str, *after: str) -> Program:
    return Program(["coqc", "-q", "-noglob", "-Q", ".", "Farcheck", f"{module}.v"], after)
