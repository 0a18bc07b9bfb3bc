"""Has Rocq check the exported proofs, if Coq is installed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from farcheck.proof.rocq import compiler, folder
from farcheck.proof.rocq.derivation import derivations
from farcheck.proof.syntax.claim import Claim
from farcheck.proof.tactics.checker import Checker
from farcheck.support.progress import track


@dataclass(frozen=True)
class RocqCheck:
    claims: int
    """How many claims were to be checked. Their lemmas are not counted."""
    unchecked: Mapping[str, Sequence[str]]
    """For each of those whose file compiled, a description of each premise."""
    axioms: Sequence[str]
    problems: Sequence[str]

    @property
    def in_full(self) -> int:
        return sum(not premises for premises in self.unchecked.values())


def check(claims: Sequence[Claim]) -> RocqCheck | None:
    """Export and compile the proofs of these claims. Without Coq, the result is None."""
    if not compiler.has_coq():
        return None
    exported = folder.export(derivations(Checker(), track(claims, "proofs")))
    return outcome([claim.id for claim in claims], exported, compiler.compile_export(exported))


def outcome(ids: Sequence[str], exported: folder.Export, compiled: compiler.Compilation) -> RocqCheck:
    by_id = {claim.id: claim for claim in exported.claims}
    unchecked = {
        id: [premise.description for premise in by_id[id].unchecked.values()]
        for id in ids
        if id in by_id and by_id[id].module in compiled.accepted
    }
    missing = [f"{id} was not proved, so it was not exported" for id in ids if id not in by_id]
    return RocqCheck(len(ids), unchecked, compiled.axioms, [*missing, *compiled.problems])
