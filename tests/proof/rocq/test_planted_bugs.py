"""With a bug in the kernel, the checker proves a false claim. Its export must not pass for a proof."""

from dataclasses import replace

import pytest
import sympy as sp

from farcheck.commands.prove.run import assemble
from farcheck.proof.rocq import compiler, folder
from farcheck.proof.rocq.claim_proofs import claim_proofs
from farcheck.proof.rocq.derivation import derivations
from farcheck.theorems.language import Checker, Claim, Equal, Termwise, total
from tests.judge.planted_bugs import BUGS, planted

i, n = sp.symbols("i n", integer=True)
STRICT = total((i, n), sp.exp(i)) > 0

# For each bug: a false claim, what its one premise is called, and a Rocq proof that this premise is false.
CASES = {
    "empty sums compare strictly": (
        Claim("rule", goal=STRICT, proof=[Termwise(STRICT)]),
        "one use of the kernel's rule compare_sums",
        "specialize (H 0 (whole_number 0)); rewrite sum_empty in H by lra.\n"
        "apply (Rlt_irrefl 0), H; split; [exact I | intros i _ B; lra].",
    ),
    "the logarithm is defined at 0": (
        replace(assemble("0*log(x) = 0", ["x >= 0"], None, ()), id="condition"),
        "a side condition",
        "specialize (H 0); lra.",
    ),
    "a sum may have a negative number of terms": (
        Claim("sums", goal=Equal(total((i, n), 1), n)),
        "one use of the kernel's rule same_normal_form",
        "specialize (H (-1) (whole_number (-1))); rewrite sum_empty in H by lra; lra.",
    ),
}


@pytest.fixture(scope="module")
def export():
    found, proofs = [], []
    for bug, (claim, _, _) in CASES.items():
        with planted(BUGS[bug]):
            (derivation,) = derivations(Checker(), [claim])
            found.append(derivation)
            proofs.append(claim_proofs(derivation))
    return folder.assembled(found, proofs)


@pytest.mark.parametrize("bug", CASES)
def test_the_faulty_step_is_listed_as_unchecked(export, bug):
    claim, description, _ = CASES[bug]
    assert Checker().check(claim).verdict != "proved"
    (entry,) = (each for each in export.claims if each.id == claim.id)
    assert [premise.description for premise in entry.unchecked.values()] == [description]


@pytest.mark.slow
def test_rocq_proves_each_premise_false_and_rejects_a_proof_that_hides_one(coq, export):
    files = dict(export.files)
    for entry, (_, _, refutation) in zip(export.claims, CASES.values(), strict=True):
        files[entry.file] += f"Goal ~ premise_1.\nunfold premise_1; intro H.\n{refutation}\nQed.\n"
    # This is the file that an export would write if it believed the kernel.
    honest = export.files["Claim_condition.v"]
    believing = honest.replace("premise_1 -> ", "").replace("fun given_1 => ", "let given_1 := I in ")
    files["Believing.v"] = believing
    files["Makefile"] += "Believing.vo: Limits.vo\nAssumptions.vo: Believing.vo\n"
    compiled = compiler.compile_export(replace(export, files=files))
    assert compiled.accepted >= {entry.module for entry in export.claims}, compiled.problems
    assert [problem.partition(",")[0] for problem in compiled.problems] == ["Rocq rejects Believing.v"]
