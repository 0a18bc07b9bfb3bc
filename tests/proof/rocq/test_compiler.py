"""What `compile_export` makes of Rocq's answers. The prelude is left empty here, which saves its time."""

from dataclasses import replace

import pytest

from farcheck.proof.rocq import compiler, folder


def compiled(assumptions):
    export = folder.assembled([], [])
    files = {**export.files, **{f"{name}.v": "" for name in folder.PRELUDE}, "Assumptions.v": assumptions}
    return compiler.compile_export(replace(export, files=files))


@pytest.mark.parametrize("cheat", ["Axiom gap : False.", "Lemma gap : False. Admitted."])
def test_an_axiom_from_outside_the_standard_library_is_a_problem(coq, cheat):
    assert compiled(f"{cheat}\nPrint Assumptions gap.\n").problems == (
        "the proofs rest on gap, which is not of the standard library",
    )


def test_a_rejected_file_is_named_with_rocqs_reason(coq):
    (problem,) = compiled("\nLemma wrong : False. Proof. exact I. Qed.\n").problems
    assert problem.startswith("Rocq rejects Assumptions.v, line 2: The term")
    assert problem.endswith('it is expected to have type "False".')
