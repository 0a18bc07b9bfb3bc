"""A Rocq statement says what the claim says. Rocq checks the proof, but nothing checks this."""

from types import SimpleNamespace

import pytest

from farcheck.commands.prove.run import assemble
from farcheck.proof.kernel.logic.functions import DERIVED, FUNCTIONS
from farcheck.proof.kernel.logic.terms import Term, le
from farcheck.proof.rocq.definedness import definedness
from farcheck.proof.rocq.replay.displayed import displayed, with_limits
from farcheck.proof.rocq.writing.notation import WORDS, NoTranslation
from farcheck.proof.rocq.writing.readable import comment
from farcheck.proof.syntax.statements import statement_of

SQUARE = "A: matrix(n, n)"


def stated(goal, *assume):
    """The conclusions of `statement` and of `statement_defined`, each on one line."""
    statement = statement_of(assemble(goal, assume, None, ()))
    shown = displayed(statement)
    texts = shown.text(), shown.text(with_limits(definedness(statement)))
    return tuple(" ".join(text.rpartition("->\n" if "->\n" in text else ",\n")[2].split()) for text in texts)


@pytest.mark.parametrize(
    ("claim", "goal", "conditions"),
    [
        (["a - (b - c) = -a^2/(b*c)"], "a - (b - c) = - a ^ 2 / (b * c)", "b * c <> 0"),
        (["0*log(x) = sqrt(y)"], "0 * ln x = sqrt y", "0 < x /\\ 0 <= y"),
        (["tan(x) > asin(x)"], "tan x > asin x", "cos x <> 0 /\\ -1 <= x /\\ x <= 1"),
        (["x^y > 0"], "power x y > 0", "0 < x \\/ x = 0 /\\ 0 < y"),
        (["q^T > 0", "T: integer"], "whole_power q T > 0", "0 <= T \\/ q <> 0"),
        (["lim(1/x, x -> oo) = 0"], "tends (fun x : R => 1 / x) 0", "eventually (fun x : R => x <> 0)"),
        (["x[k] > 0", "x: vector(n)", "k: integer"], "column x k 0 > 0", "0 <= k /\\ k < n"),
        (
            ["trace(inv(A)) > 0", SQUARE],
            "trace n (inverse n A) > 0",
            "determinant n (fun i => fun i' => A i i') <> 0",
        ),
        (
            ["lambda_max(A) > 0", SQUARE],
            "lambda_max n (fun i => fun j => A i j) > 0",
            "1 <= n /\\ each n (fun i => each n (fun i' => A i i' = A i' i))",
        ),
    ],
)
def test_the_goal_and_its_side_conditions_are_as_written(claim, goal, conditions):
    assert stated(*claim) == (goal, conditions)


def test_each_function_of_the_kernel_has_a_word():
    assert {*FUNCTIONS, *DERIVED} <= WORDS.keys()


def test_an_operator_without_a_meaning_in_rocq_is_refused():
    goal = le(0, Term("gamma", Term("real", data="x")))
    statement = SimpleNamespace(definitions=(), hypotheses=(), goal=goal, formulas=[goal])
    with pytest.raises(NoTranslation, match="what `gamma` means"):
        displayed(statement).text()
    with pytest.raises(NoTranslation, match="where `gamma` is defined"):
        definedness(statement)


@pytest.mark.parametrize("text", ["*) Axiom gap : False. (*", '"', "(*)", "**))", "a\nb"])
def test_no_text_leaves_its_comment(text):
    inside = comment(text).removeprefix("(*").removesuffix("*)")
    assert [mark for mark in ("(*", "*)", '"', "\n") if mark in inside] == []
