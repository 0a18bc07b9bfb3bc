"""Some small claims use every rule of the kernel between them, and Rocq accepts their proofs."""

import re
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import pytest
import sympy as sp

from farcheck.commands.prove.run import assemble
from farcheck.proof.kernel.logic.sealing import RULES
from farcheck.proof.rocq import compiler, folder
from farcheck.proof.rocq.claim_proofs import claim_proofs
from farcheck.proof.rocq.derivation import CITATION, derivations
from farcheck.proof.rocq.replay.rules import RuleReplay
from farcheck.theorems import library
from farcheck.theorems.language import (
    Checker,
    Claim,
    Define,
    Definite,
    ForAll,
    Have,
    Induct,
    Let,
    Semidefinite,
    Tends,
    Termwise,
    total,
    when,
)

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("rocq")]

LEMMAS = (
    "lemma.same-tail",
    "lemma.logistic-steepest",
    "lemma.logistic-tangent",
    "lemma.congruence",
)
# Each statement is followed by its assumptions.
TYPED = {
    "far end": ["log(1 + 1/x) >= 2/(2*x + 1)", "x > 0"],
    "mirror": ["max(sigmoid(x), 1 - sigmoid(x)) = sigmoid(abs(x))"],
    "angles": ["sin(x + 4*pi) = sin(x) and sin(atan(x)) = x*cos(atan(x))"],
    "taylor": ["cos(x) >= 1 - x^2/2", "0 <= x <= 1"],
    "powers": ["x^101 < y^101 and x^100 < y^100", "0 < x < y"],
    "whole power": ["q^(T + 1) = q*q^T", "T: integer", "T >= 0"],
    "abbreviations": ["tan(x)*cos(x) = sin(x) and erf(0) = 0 and sign(x) = ceil(x) - floor(x)", "0 < x < 1"],
    "points": ["f(x + y) = f(y + z)", "x, y, z: vector(n)", "f: function(n)", "x = z"],
    "maximum": ["max(x[i] for i) >= x[0]", "x: vector(n)"],
    "gradient": ["diff(logsumexp(x), x) = softmax(x)", "x: vector(n)"],
    "symmetry": ["dot(x, A*y) = dot(y, A*x)", "x, y: vector(n)", "A: matrix(n, n)", "symmetric(A)"],
    "semidefinite": [
        "A[0, 1] + B[0, 1] = A[1, 0] + B[1, 0]",
        "A, B: matrix(n, n)",
        "n > 1",
        "semidefinite(A + B)",
    ],
    "eigenvalue": ["semidefinite(lambda_max(A)*I - A)", "A: matrix(n, n)", "semidefinite(A)"],
    "convexity": ["f(y) >= f(x) + dot(grad(f, x), y - x)", "x, y: vector(n)", "f: function(n)", "convex(f)"],
}
ONLY_FOR_COUNTEREXAMPLES = {"at_point"}

i, l, n = sp.symbols("i l n", integer=True)  # noqa: E741
x, y = sp.symbols("x y")
a, f = sp.Function("a"), sp.Function("f")
A, B = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("B", n, n)
# These mean something to Rocq or to the generated proof, or are no identifiers at all.
ODD_NAMES = [sp.Symbol(name) for name in ("fun", "Admitted", "PI", "R", "t1", "λ", "x₁", "x1", "a b", "a.b")]
GROWS = ForAll((l, n), a(l) >= 1)
SUM_TENDS = Tends(x, total((i, n), a(i) / x), 0)
WRITTEN = [
    Claim(
        "recursion",
        goal=GROWS,
        define=[Define(a(l), when(l <= 0, 1, 2 * a(l - 1)), (l, n))],
        proof=[Induct(GROWS)],
    ),
    Claim("abbreviation", goal=(x + 1) ** 2 >= 0, proof=[Let(Define(y, x + 1)), Have(y**2 >= 0)]),
    Claim('odd *) "names', title="*) Goal False. (*", goal=sum(each**2 for each in ODD_NAMES) >= 0),
    Claim("weaker", goal=Semidefinite(A), assume=[Definite(A)]),
    Claim("limit of a sum", goal=SUM_TENDS, proof=[Termwise(SUM_TENDS)]),
    Claim("limit of a product", goal=Tends(x, 8 * f(x) / sp.pi, 8 / sp.pi), assume=[Tends(x, f(x), 1)]),
    Claim("same entries", goal=Definite(B), define=[Define(B, A.T * A)], assume=[Definite(A.T * A)]),
]


@pytest.fixture(scope="module")
def replayed():
    """The export of all these claims, and the rules of the lines that it has a proof of."""
    typed = [replace(assemble(goal, assume, None, ()), id=id) for id, (goal, *assume) in TYPED.items()]
    claims = [*(library.by_id()[id] for id in LEMMAS), *typed, *WRITTEN]
    found = derivations(Checker(), claims)
    assert {claim.id for claim in claims} <= {each.id for each in found}
    rules, by_rule = set(), RuleReplay._by_rule

    def recording(replay, line):
        proof = by_rule(replay, line)
        rules.add(line.rule)
        return proof

    with patch.object(RuleReplay, "_by_rule", recording):
        return folder.assembled(found, list(map(claim_proofs, found))), rules


def test_every_rule_is_replayed(replayed):
    assert replayed[1] == RULES.keys() - ONLY_FOR_COUNTEREXAMPLES | {CITATION}


def test_the_only_premises_are_textbook_facts_and_a_limit_of_logarithms(replayed):
    premises = {
        (claim.id, premise.description)
        for claim in replayed[0].claims
        for premise in claim.unchecked.values()
    }
    assert premises == {
        ("far end", "one use of the kernel's rule expansion"),
        ("eigenvalue", "the textbook fact fact.largest-eigenvalue"),
        ("convexity", "the textbook fact fact.gradient-inequality"),
    }


def test_nothing_is_admitted_or_assumed(replayed):
    words = re.compile(r"\b(Admitted|admit|Axioms?|Conjecture|Hypothes[ie]s|Parameters?|Variables?)\b(?!')")
    sources = {name: text for name, text in replayed[0].files.items() if name.endswith(".v")}
    assert [name for name, text in sources.items() if words.search(text)] == []


def test_rocq_accepts_every_proof_with_the_standard_axioms_alone(coq, replayed):
    """The test of the definitions comes along, so that the prelude is compiled only once."""
    files = {
        **replayed[0].files,
        "Known.v": Path(__file__).with_name("known_values.v").read_text(encoding="utf-8"),
    }
    files["Makefile"] += "Known.vo: Limits.vo\nAssumptions.vo: Known.vo\n"
    compiled = compiler.compile_export(replace(replayed[0], files=files))
    assert compiled.problems == ()
    assert compiled.accepted >= {"Known", *(claim.module for claim in replayed[0].claims)}
    assert "Classical_Prop.classic" in compiled.axioms
