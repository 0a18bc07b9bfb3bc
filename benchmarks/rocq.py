"""How many of the true statements in a file Rocq checks in full. It needs Coq.

python benchmarks/rocq.py tests/statements.json
"""

import json
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from farcheck.commands.prove.run import assemble
from farcheck.proof.rocq import compiler, folder
from farcheck.proof.rocq.claim_proofs import claim_proofs
from farcheck.proof.rocq.derivation import derivations
from farcheck.proof.tactics.checker import Checker
from farcheck.support.errors import InputError


def main(path: Path) -> None:
    compiler.require_coq()
    cases = [case for case in json.loads(path.read_text(encoding="utf-8")) if case["truth"] == "true"]
    claims = [
        replace(assemble(case["claim"], case["assume"], None, ()), id=str(number))
        for number, case in enumerate(cases)
    ]
    outcomes, proofs = dict.fromkeys((claim.id for claim in claims), "not proved"), {}
    proved = derivations(Checker(timeout=60), claims)
    for derivation in proved:
        try:
            proofs[derivation.id] = claim_proofs(derivation)
        except InputError:
            outcomes[derivation.id] = "refused by the export"
    export = folder.assembled([each for each in proved if each.id in proofs], list(proofs.values()))
    compiled = compiler.compile_export(export)
    for claim in export.claims:
        outcomes[claim.id] = "compiled with premises" if claim.unchecked else "checked in full"
        if claim.module not in compiled.accepted:
            outcomes[claim.id] = "rejected by Rocq"
    for case, outcome in zip(cases, outcomes.values(), strict=True):
        print(f"{outcome:24}{case['claim']}")
    print(*compiled.problems, sep="\n")
    for outcome, count in Counter(outcomes.values()).most_common():
        print(f"{count} of {len(cases)} {outcome}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
