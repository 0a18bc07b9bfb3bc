"""A theorem comes only from a rule, and never changes."""

import copy
import pickle

import pytest

from farcheck.proof.kernel.logic.rules import assume, cut, discharge
from farcheck.proof.kernel.logic.terms import FALSE
from farcheck.proof.kernel.logic.theorem import Theorem


@pytest.mark.parametrize(
    "make",
    [
        Theorem,
        lambda: Theorem(frozenset(), FALSE, "assume", ()),
        lambda: Theorem.__new__(Theorem),
        lambda: type("Forged", (Theorem,), {}),
    ],
)
def test_it_cannot_be_constructed_or_subclassed(make):
    with pytest.raises(TypeError, match=r"only the kernel's rules|cannot be subclassed"):
        make()


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps, lambda x: pickle.dumps(x, 0)])
def test_it_cannot_be_copied_or_pickled(duplicate):
    with pytest.raises(TypeError, match="store its record"):
        duplicate(assume(FALSE))


@pytest.mark.parametrize("field", [*Theorem.__slots__, "__class__", "other"])
def test_it_cannot_be_changed(field):
    theorem = assume(FALSE)
    with pytest.raises(AttributeError, match="immutable"):
        setattr(theorem, field, frozenset())
    with pytest.raises(AttributeError, match="immutable"):
        delattr(theorem, field)
    assert type(theorem.hypotheses) is frozenset and not hasattr(theorem, "__dict__")


def test_its_history_has_each_premise_once_and_before_its_uses():
    first = assume(FALSE)
    second = discharge(first, FALSE)
    last = cut(second, first, second)
    assert list(last.history()) == [first, second, last]
