"""Some small claims use every rule of the kernel between them, and Rocq accepts their proofs."""

import re
from dataclasses import replace
from unittest.mock import patch

import pytest
import sympy as sp

from farcheck.commands.prove.run import assemble
from farcheck.proof.kernel.logic.sealing import RULES
from farcheck.proof.rocq import compiler, folder
from farcheck.proof.rocq.claim_proofs import claim_proofs
from farcheck.proof.rocq.derivation import CITATION, derivations
from farcheck.proof.rocq.replay.rules import Replay
from farcheck.theorems import library
from farcheck.theorems.language import (
    Chain,
    Checker,
    Claim,
    Define,
    Definite,
    Equal,
    Fact,
    ForAll,
    Have,
    Induct,
    Let,
    Use,
    when,
)

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("rocq")]

LEMMAS = ("lemma.identity", "lemma.same-tail", "lemma.logistic-steepest", "lemma.logistic-tangent")
TYPED = {}
ONLY_FOR_POINTS = {"at_point"}


def claims():
    typed = [replace(assemble(goal, assume, None, ()), id=id) for id, (goal, *assume) in TYPED.items()]
    return [*(library.by_id()[id] for id in LEMMAS), *typed]
