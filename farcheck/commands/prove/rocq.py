"""Exports the proof of a user's claim for `farcheck prove --rocq`."""

from pathlib import Path

from farcheck.commands.prove.answer import Answer
from farcheck.proof.rocq import folder
from farcheck.proof.rocq.derivation import derivations
from farcheck.proof.tactics.checker import Checker
from farcheck.proof.tactics.results import Verdict
from farcheck.support.errors import InputError
from farcheck.support.output import staged, write_files
from farcheck.support.text import printable


def write_export(answer: Answer, out: Path, timeout: float) -> str:
    """Write the folder if the claim is proved, and say in a sentence what was done."""
    if answer.result.verdict != Verdict.PROVED:
        return f"Nothing was written to {printable(str(out))}, as only a proved claim has a proof to export."
    claim = answer.result.claim
    with staged(out, "export") as scratch:
        # An answer does not keep the kernel's record, so the proof is found once more.
        found = derivations(Checker(timeout=timeout), [claim])
        if not found:
            raise InputError("the time ran out while the proof was being exported; give a longer --timeout")
        exported = folder.export(found, timeout)
        write_files(scratch, exported.files)
    return f"{folder.summary(exported, [claim.id])}\nTo check it, run `make` in {printable(str(out))}"
