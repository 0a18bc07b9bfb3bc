"""The refutations' witnesses are posteriors that really occur, and give independently computed figures."""

import pytest

from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.syntax.from_sympy import convert
from farcheck.proof.tactics.points.closed import decided
from farcheck.theorems import catalog
from farcheck.theorems.language import Equal

pytestmark = pytest.mark.xdist_group("proofs")

CLAIMS = {claim.id: claim for claim in catalog.claims()}
STATIONARY = {
    "dpt.decay": [0],
    "dpt.frozen-bias": [0.731059],
    "dpt.lemma1": [1],
    "dpt.near-data": [0.847677, 0.781394, 0.982014],
    "dpt.theorem1": [1.451480, 1.743991, 2.052702, 2.466376, 2.1, 0.575277],
    "dpt.theorem2": [0.676232],
    "far.multiclass-integral": [0.360774],
    "inactive.still-a-mode": [0.268941, -0.268941],
    "inactive.variance": [4 / 9],
    "laplace.bound": [0.763462, 0.728163],
    "laplace.not-extreme": [0.999981],
    "map.confidence": [0.268941, 0.731059],
    "map.limit": [0],
    "multiclass.extends-binary": [0.655704, 0.696122],
    "multiclass.not-extreme": [0.9999984],
}
OTHERS = {
    "dpt.kde-mass": [2.506628],
    "inactive.same-function": [2, 1],
    "laplace.hessian-definite": [-2.328219],
    "map.almost-all": [0.5],
    "multiclass.keeps-class": [0.741087, 0.847367],
    "multiclass.scaling": [2, 1],
}


def is_stationary(id):
    gradient = CLAIMS[id].witnesses[0].network.loss_gradient
    return {decided(lower(convert(Equal(slope, 0))))[0] for slope in gradient}


@pytest.mark.parametrize("id", [id for id, claim in CLAIMS.items() if claim.fault])
def test_a_witness_gives_its_figures(id, checker):
    shown = list(checker.check(CLAIMS[id]).point.values.values())
    for figure in (STATIONARY | OTHERS)[id]:
        assert pytest.approx(figure, abs=6e-7) in shown


@pytest.mark.parametrize("id", STATIONARY)
def test_a_witness_is_exactly_stationary(id):
    assert is_stationary(id) == {True}


def test_the_indefinite_hessian_is_at_no_stationary_point():
    assert is_stationary("laplace.hessian-definite") == {False}
