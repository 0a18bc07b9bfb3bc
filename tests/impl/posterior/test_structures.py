"""The choice of a structure, and what it takes to add one."""

import pytest

import farcheck as fc
from farcheck.impl.model.jacobians import Layout
from farcheck.impl.posterior import STRUCTURES
from farcheck.impl.posterior.blockwise import Blockwise, Eigenbasis
from farcheck.impl.posterior.curvature import choose_structure


@pytest.mark.parametrize(
    ("shape", "exact", "expected"),
    [
        ((2, 2048), False, "full"),
        ((2, 2049), False, "kron"),
        ((2, 2049), True, "full"),
        ((2, 16384), False, "kron"),
        ((2, 16385), False, "diag"),
        ((2, 2000, 3, 3), False, "diag"),
    ],
)
def test_auto_takes_the_richest_structure_that_fits(shape, exact, expected):
    assert choose_structure("auto", Layout({"weight": shape}, 2), exact) == expected


@pytest.mark.parametrize(
    ("asked", "exact", "message"),
    [
        ("full", False, "a full posterior over"),
        ("auto", True, "the exact Hessian over"),
        ("diag", True, "the exact Hessian over"),
        ("kron", True, "no Kronecker form"),
    ],
)
def test_a_curvature_that_cannot_be_built_is_refused(asked, exact, message):
    with pytest.raises(fc.InputError, match=message):
        choose_structure(asked, Layout({"weight": (2, 10_000)}, 2), exact)


class Isotropic(Blockwise):
    """The mean of the curvature's diagonal, for every parameter."""

    @staticmethod
    def terms(logits, jacobian):
        trace = sum(part.sum() for part in STRUCTURES["diag"].terms(logits, jacobian).values())
        return {"mean": trace / jacobian.layout.size}

    def _eigenbases(self):
        return [Eigenbasis(self.tensors["mean"].expand(size, 1)) for size in self.layout.sizes]


def test_a_new_structure_needs_only_a_class_and_a_name(monkeypatch, naive, mlp, data, close, tmp_path):
    monkeypatch.setitem(STRUCTURES, "isotropic", Isotropic)
    model, (x, y) = mlp(2, 3, 3), data(7, 2, 3)
    fc.Laplace(model, "all", "isotropic").fit((x, y)).save(tmp_path / "saved")
    precision = fc.load(tmp_path / "saved", model).posterior_precision
    close(precision, (naive.ggn(model, x, "all").diag().mean() + 1).expand(len(precision)).diag())
    with pytest.raises(fc.InputError, match="cannot hold the exact Hessian"):
        fc.Laplace(model, "all", "isotropic", "hessian").fit((x, y))
