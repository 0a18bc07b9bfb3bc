import pytest
import sympy as sp

from farcheck.checks.cases.plans import PLANS
from farcheck.checks.run import check_claim
from farcheck.checks.symbols.rows import given, index_rows
from farcheck.checks.symbols.table import TABLE
from farcheck.support.errors import InputError
from farcheck.theorems.language import Claim
from farcheck.theorems.notation import binary
from farcheck.theorems.notation.symbols import GLOSSARY, number


def test_every_row_is_for_a_declared_symbol_with_that_many_arguments():
    assert index_rows(TABLE).keys() <= GLOSSARY.keys()


@pytest.mark.parametrize("name", ["s", "T", "beta"])
def test_a_claim_cannot_declare_a_symbol_of_the_table_with_another_meaning(name):
    with pytest.raises(ValueError, match="already means something else"):
        number(name, name, "something new")


def test_two_rows_for_one_symbol_are_refused():
    with pytest.raises(ValueError, match="two rows for f with 1 arguments"):
        index_rows({binary.point.f: TABLE[binary.point.f], binary.ray.f: given(lambda _: 0)})


def test_a_symbol_without_a_row_is_named(monkeypatch):
    monkeypatch.setitem(PLANS, "new", PLANS["map.confidence"])
    with pytest.raises(InputError, match="needs a value for unheard_of"):
        check_claim(Claim("new", goal=sp.Symbol("unheard_of") > 0))
