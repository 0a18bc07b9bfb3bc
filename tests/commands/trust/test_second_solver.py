import pytest

from farcheck.commands.trust.second_solver import recheck
from farcheck.support.errors import InputError

pytest.importorskip("cvc5")


def script(*assertions):
    body = "".join(f"(assert {each})" for each in assertions)
    return f"(set-logic QF_NRA)(declare-fun x () Real){body}(check-sat)"


def pigeons(holes):
    """Unsatisfiable, and far too hard for any solver's search."""
    seats = [[f"p{bird}_{hole}" for hole in range(holes)] for bird in range(holes + 1)]
    lines = [f"(declare-fun {name} () Bool)" for row in seats for name in row]
    lines += [f"(assert (or {' '.join(row)}))" for row in seats]
    for hole in zip(*seats, strict=True):
        lines += [f"(assert (not (and {a} {b})))" for n, a in enumerate(hole) for b in hole[:n]]
    return f"(set-logic QF_UF){''.join(lines)}(check-sat)"


def test_each_script_gets_its_own_opinion_even_after_one_that_runs_out_of_time():
    scripts = [script("(< (* x x) 0.0)"), pigeons(14), script("(> x 0.0)"), script("(< x x)")]
    assert recheck(scripts, seconds=0.5) == ["confirmed", "open", "contradicted", "confirmed"]


def test_a_script_that_cvc5_cannot_read_is_an_error():
    with pytest.raises(InputError, match="cvc5 failed"):
        recheck([script("(< y 0.0)")])
