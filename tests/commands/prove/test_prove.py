import json
import math
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy as sp

import farcheck as fc
from farcheck.commands.prove.display import as_json
from farcheck.proof.kernel.logic.terms import lift
from farcheck.proof.tactics.checker import Checker
from farcheck.theorems.language import Claim, Have, summed, total

x, y = sp.symbols("x y")


def test_each_verdict_comes_with_its_grounds():
    proved = fc.prove("log(1+x) <= x", assume=["x > -1"])
    assert (proved.verdict, proved.counterexample, proved.advice, bool(proved)) == ("proved", None, "", True)
    refuted = fc.prove("(x^2 - 2)^2 > 0", assume="x > 0")
    assert (refuted.verdict, refuted.counterexample, bool(refuted)) == ("refuted", {"x": sp.sqrt(2)}, False)
    undefined = fc.prove("log(1+x) <= x")
    assert (undefined.verdict, undefined.condition) == ("undefined", "1 + x > 0")
    assert undefined.counterexample["x"] <= -1
    assert undefined.condition in undefined.advice
    vacuous = fc.prove("x > 5", assume=["1 < x < 0"])
    assert (vacuous.verdict, vacuous.counterexample, bool(vacuous)) == ("vacuous", None, False)


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("e^x ≥ 1 + x", []),
        ("λ^2 < λ < π", ["0 < λ < 1"]),
        ("lambda*E + N*S + beta*gamma > 0", ["lambda > 0, E > 0", "N = S", "beta == gamma"]),
        ("ln(x) <= relu(x)", ["x > 0"]),
        ("softplus(x) > max(x, 0)", []),
        ("|tanh(x)| < 1", []),
        ("lim((1 + a/n)^n, n -> oo) = e^a", []),
        ("lim(x*log(x), x -> 0+) = 0", []),
        ("lim(a*x, x -> -oo) = -oo", ["a > 0"]),
        (sp.log(1 + x) <= x, [x > -1]),
        (sp.log(x) < x, "x > 0"),
    ],
    ids=str,
)
def test_input_as_people_write_it(claim, assume):
    assert fc.prove(claim, assume).verdict == "proved"


def test_the_answer_echoes_its_reading():
    answer = fc.prove("-x**2/2/y ≤ e", assume=["y > 0"])
    fields = json.loads(as_json(answer))
    assert (fields["claim"], fields["assume"]) == ("-x^2/2/y <= e", ["y > 0"])
    assert "e is a variable" in str(answer)
    assert r"$y \gt 0$" in answer._repr_markdown_()


def test_a_sign_declared_on_a_symbol_is_shown_as_a_hypothesis():
    p = sp.Symbol("p", positive=True)
    assert json.loads(as_json(fc.prove(sp.log(p) < p)))["assume"] == ["p > 0"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"claim": sp.Eq(x / x, 1)}, "collapsed"),
        ({"claim": "x + 1"}, "statement"),
        ({"claim": x + 1}, "formula"),
        ({"claim": object()}, "SymPy"),
        ({"claim": "x > 0", "assume": ["x > 1", "x >"]}, "assumption 2"),
        ({"claim": "e^x > x", "assume": ["x > e"]}, "Euler"),
        ({"claim": "α > 0", "assume": ["alpha > 1"]}, "two variables"),
        ({"claim": "x > 0", "assume": iter(lambda: "x > 1", None)}, "limit is 200"),
        ({"claim": "x > 0", "define": {"x": "x + 1"}}, "itself"),
        ({"claim": "x > 0", "define": {"x + 1": "2"}}, "plain name"),
        ({"claim": "x > 0", "steps": ["< 1"]}, "no left side"),
        *(({"claim": "x > 0", "timeout": bad}, "timeout") for bad in [0, -1, math.nan, math.inf, "1"]),
    ],
)
def test_bad_input_is_named(arguments, words):
    with pytest.raises(fc.InputError, match=words):
        fc.prove(**arguments)


def test_text_that_names_a_file_is_not_run(tmp_path):
    script = tmp_path / "claims.py"
    script.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(fc.InputError):
        fc.prove(f"{script}:lemma")
    assert not (tmp_path / "ran").exists()


def test_a_time_out_is_unknown():
    answer = fc.prove("exp(x) >= 1 + x + x^2/2 + x^3/6", timeout=1e-6)
    assert answer.verdict == "unknown"
    assert "--timeout" in answer.advice


@pytest.mark.parametrize("threaded", [False, True])
def test_work_that_never_asks_for_the_time_is_stopped_too(monkeypatch, threaded):
    finished = []

    def builds_terms(*arguments):
        for number in range(3000):
            time.sleep(0.01)
            lift(10**9 + number)
        finished.append(True)

    monkeypatch.setattr(Checker, "_decide", builds_terms)
    with ThreadPoolExecutor(1) as pool:
        call = lambda: fc.prove("x^2 >= 0", timeout=0.05)  # noqa: E731
        answer = pool.submit(call).result() if threaded else call()
    assert (answer.verdict, answer.timed_out, finished) == ("unknown", True, [])


def test_steps_that_there_was_no_time_for_are_listed_as_unknown():
    answer = fc.prove("x <= x + 2", steps=["x <= x + 1", "<= x + 2"], timeout=1e-9)
    assert (answer.verdict, verdicts(answer)) == ("unknown", ["unknown", "unknown"])


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda n: fc.prove(f"x^2 + {n} >= 4*x"), range(8)))
    assert [answer.verdict for answer in answers] == ["refuted"] * 4 + ["proved"] * 4


def verdicts(answer):
    return [step.verdict for step in answer.steps]


def test_a_sound_derivation_holds():
    answer = fc.prove("2*a*b <= a^2 + b^2", steps=["2*a*b = a^2 + b^2 - (a-b)^2", "<= a^2 + b^2"])
    assert (bool(answer), verdicts(answer)) == (True, ["proved", "proved"])


def test_every_false_step_is_shown_and_a_true_claim_stays_true():
    answer = fc.prove("x <= x + 3", steps=["x <= x - 1", "<= x + 4", "<= x + 3"])
    assert (answer.verdict, bool(answer)) == ("proved", False)
    assert (verdicts(answer), answer.broken) == (["refuted", "proved", "refuted"], [1, 3])


def test_a_false_step_cannot_prove_a_false_claim():
    answer = fc.prove(None, steps=["x <= x - 1 <= x - 1/2"])
    assert (answer.verdict, answer.broken) == ("refuted", [1])


def test_an_undefined_step_breaks_the_derivation():
    assert verdicts(fc.prove("x = x", steps=["x = x^2/x", "= x"])) == ["undefined", "undefined"]


def test_true_steps_that_end_elsewhere_are_no_derivation():
    steps = ["x <= x + 1", "<= x + 2"]
    astray = fc.prove("x <= x + 3", steps=steps)
    assert (astray.verdict, astray.broken, bool(astray)) == ("proved", [], False)
    assert astray.gap
    assert fc.prove("x <= x + 3", steps=[*steps, "x <= x + 3"])


def test_a_claim_in_python_may_hold_sums():
    m, i = sp.symbols("m i", integer=True)
    a = sp.Function("a")(i)
    goal = total((i, m), 1 + a) <= total((i, m), sp.exp(a))
    assert fc.prove(Claim("sum", goal=goal, proof=[summed((i, m), 1 + a <= sp.exp(a))]))
    broken = fc.prove(Claim("sum", goal=goal, proof=[Have(x > 0), summed((i, m), 1 + a <= sp.exp(a))]))
    assert verdicts(broken) == ["refuted", "proved"]


def test_assumptions_are_added_to_a_claim():
    claim = Claim("positive", goal=x**3 > 0)
    assert [fc.prove(claim, assume).verdict for assume in ([], ["x > 0"])] == ["refuted", "proved"]
