"""Runs an export's Makefile in a temporary folder, and reads which axioms its theorems rest on."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from farcheck.proof.rocq.folder import Export
from farcheck.support.errors import InputError
from farcheck.support.output import write_files
from farcheck.support.processes.pool import MAX_WORKERS, cores
from farcheck.support.processes.programs import output_lines
from farcheck.support.progress import track

INSTALL = "apt install make coq libcoq-coquelicot libcoq-interval"
_STANDARD_MODULES = """ClassicalDedekindReals ClassicalEpsilon Classical_Prop FunctionalExtensionality
    PropExtensionality PrimInt63 Uint63 Sint63 PrimFloat FloatAxioms"""
"""The modules of Rocq's standard library whose axioms the reals, the prelude and Interval use."""
_PROBE = "Locate Library Coquelicot.Rbar.\nLocate Library Interval.Tactic.\n"
_ERROR = re.compile(
    r'^File "\./(\w+\.v)", (line \d+).*\nError:((?:.*\n)*?)(?=make|coqc|File |\Z)', re.MULTILINE
)
_LONGEST_ERROR = 400


@dataclass(frozen=True)
class Compilation:
    accepted: frozenset[str]
    """The modules that compiled."""
    axioms: tuple[str, ...]
    problems: tuple[str, ...]


def has_coq() -> bool:
    """Whether `make` and `coqc` are on the PATH, and Coq has the two libraries."""
    coqc = shutil.which("coqc")
    return coqc is not None and shutil.which("make") is not None and _has_libraries(coqc)


@cache
def _has_libraries(coqc: str) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        write_files(Path(scratch), {"Probe.v": _PROBE})
        list(output_lines([coqc, "-q", "Probe.v"], Path(scratch)))
        return Path(scratch, "Probe.vo").exists()


def require_coq() -> None:
    if not has_coq():
        raise InputError(
            f"compiling needs make, and coqc with Coquelicot and Interval; on Debian, run `{INSTALL}`"
        )


def compile_export(export: Export) -> Compilation:
    """Compile on all cores. A file is skipped if Rocq rejects one that it needs."""
    with tempfile.TemporaryDirectory() as scratch:
        write_files(Path(scratch), export.files)
        output = _make(Path(scratch), sum(name.endswith(".v") for name in export.files))
        accepted = frozenset(path.stem for path in Path(scratch).glob("*.vo"))
    if "Assumptions" not in accepted:
        errors = [(f"Rocq rejects {file}, {line}", text) for file, line, text in _ERROR.findall(output)]
        errors = errors or [("make failed", output[-_LONGEST_ERROR:])]
        problems = (f"{place}: {' '.join(text.split())[:_LONGEST_ERROR]}" for place, text in errors)
        return Compilation(accepted, (), tuple(problems))
    # In the output of `Print Assumptions`, each name starts a line, and its type is indented.
    axioms = sorted(re.findall(r"^\S+", output.partition("Axioms:\n")[2], flags=re.MULTILINE))
    foreign = (name for name in axioms if name.partition(".")[0] not in _STANDARD_MODULES.split())
    problems = (f"the proofs rest on {name}, which is not of the standard library" for name in foreign)
    return Compilation(accepted, tuple(axioms), tuple(problems))


def _make(folder: Path, files: int) -> str:
    """What `make` prints. It names each file as it starts on it, which shows the progress."""
    command = ["make", "--keep-going", "--no-print-directory", f"--jobs={min(cores(), MAX_WORKERS)}"]
    printed = []

    def started(lines: Iterator[str]) -> Iterator[str]:
        for line in lines:
            printed.append(line)
            if line.endswith(".v\n"):
                yield line

    with closing(output_lines(command, folder)) as lines:
        list(track(started(lines), "Rocq", files))
    return "".join(printed)
