"""Textbook inequalities that are proved with no hint, each beside a false one that differs a little."""

import pytest

from farcheck.proof.kernel.logic.binders import substitute
from farcheck.proof.kernel.logic.budget import GaveUp, deadline
from farcheck.proof.kernel.logic.terms import all_of, negate
from farcheck.proof.tactics.points.candidates import candidates
from farcheck.proof.tactics.search.scalar import entails

COINS = "0 < p < 1; 0 < q < 1"
KL = "(p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)))"
ENTROPY = "(-p*log(p) - (1 - p)*log(1 - p))"

# Each text has a gap, followed by what makes it true and what makes it false.
TWINS = [
    ("x >= 0 |- (1 + x)*log(1 + x) - x >= x^2/(2 + _*x)", "2/3", "0.66"),
    ("0 <= x < 2 |- exp(x) - 1 - x <= x^2/(2*(1 - x/_))", "3", "3.01"),
    ("0 <= x < 1 |- -log(1 - x) - x <= x^2/(_*(1 - x))", "2", "2.001"),
    ("x <= _ |- exp(x) <= 1 + x + x^2", "1.79", "1.8"),
    ("0 <= x <= _ |- exp(-x) <= 1 - x/2", "1.5", "1.6"),
    ("exp(x) _ 1 + x + x^2/2 + x^3/6", ">=", ">"),
    ("x != _ |- exp(x) > 1 + x + x^2/2 + x^3/6", "0", "1"),
    ("x >= _ |- log(1 + x) >= 2*x/(2 + x)", "0", "-0.01"),
    ("x >= 0 |- log(1 + x) <= x/sqrt(1 + _*x)", "1", "1.01"),
    ("x > 0 |- log(1 + 1/x) > 1/(x + _)", "1/2", "0.49"),
    ("x > 0 |- x*log(x) _ -exp(-1)", ">=", ">"),
    ("x > 0 |- x*log(x) - x + 1 >= _*(x - 1)^2/(x + 2)", "3/2", "1.501"),
    ("x > 0 |- exp(x) - log(x) > _", "2.33", "2.331"),
    ("a > 0; x >= 0 |- x*exp(-a*x) <= 1/(a*_)", "exp(1)", "2.72"),
    ("x >= 0 |- tanh(x) >= x - x^3/_", "3", "3.01"),
    ("abs(tanh(x) - tanh(y)) <= _*abs(x - y)", "1", "0.999"),
    ("log(cosh(x)) <= x^2/_", "2", "2.001"),
    ("log(cosh(x)) >= abs(x) - _", "log(2)", "0.693"),
    ("softplus(y) <= softplus(x) + sigmoid(x)*(y - x) + (y - x)^2/_", "8", "8.1"),
    ("abs(softplus(x) - relu(x)) _ log(2)", "<=", "<"),
    ("x*sigmoid(x) >= _", "-0.2785", "-0.2784"),
    ("x >= 0 |- sigmoid(x) >= 1/2 + x/4 - x^3/_", "48", "49"),
    ("abs(sigmoid(x) - Phi(sqrt(pi/8)*x)) <= _", "0.0177", "0.01767"),
    ("x >= 0 |- 1 - Phi(x) _ exp(-x^2/2)/2", "<=", "<"),
    ("x > 0 |- 1 - Phi(x) < exp(-x^2/2)/(x*_)", "sqrt(2*pi)", "2.6"),
    (f"{COINS} |- {KL} >= _*(p - q)^2", "2", "2.01"),
    (f"{COINS} |- abs(p - q) <= sqrt({KL}/_)", "2", "2.01"),
    (f"{COINS}; _ |- {KL} >= (p - q)^2/(2*q)", "p <= q", "p >= q"),
    (f"{COINS} |- (p - q)*(logit(p) - logit(q)) >= _*(p - q)^2", "4", "4.1"),
    (f"0 < p < 1 |- {ENTROPY} <= log(2) - _*(p - 1/2)^2", "2", "2.01"),
    (f"0 < p < 1 |- {ENTROPY} > _", "0", "10^-9"),
    ("0 <= p <= 1 |- log(1 - p + p*exp(x)) <= p*x + x^2/_", "8", "8.1"),
    ("0 <= p <= 1 |- log(1 - p + p*exp(x)) _ p*(exp(x) - 1)", "<=", "<"),
    ("0 < d <= _ |- d - (1 + d)*log(1 + d) <= -d^2/3", "1", "2"),
    ("y > 0 |- x*y <= exp(x) + y*log(y) - _*y", "1", "1.001"),
    ("0 < y < x |- (x - y)/(log(x) - log(y)) <= (x + y)/_", "2", "2.001"),
    ("x > -1; r >= _ |- (1 + x)^r >= 1 + r*x", "1", "0.9"),
    ("x > 0 |- (1 + 1/x)^x < _", "exp(1)", "2.718"),
    ("0 <= x <= 1 |- asin(x) >= _*x", "1", "1.001"),
    ("y = 2*x + 1; x >= 0 |- log(y) >= 2*x - _*x^2", "2", "1.99"),
    ("exp(x) > x^2 + _ or x < 0", "0.99", "1"),
    ("1 < x; x < y |- (x + 1)^40 < (y + _)^61", "2", "-1"),
    ("0 < x < _ |- x^301 < x^7", "1", "1.001"),
    ("_ < x < y |- x^1000 < y^1000", "0", "-1"),
    ("0 < abs(x) < 1 |- 1/sin(x)^2 > 1/x^2 + _", "0.33", "0.334"),
    ("T >= 1 |- 1/(T + _) <= log(T + 1) - log(T)", "1", "0.49"),
    ("(exp(t) + exp(-t))/2 <= exp(t^2/_)", "2", "2.01"),
]


@pytest.mark.parametrize(("text", "true", "false"), TWINS)
def test_the_true_twin_is_proved_and_the_false_one_has_a_witness(sequent, text, true, false):
    assert entails(*sequent(text.replace("_", true)))
    facts, goal = sequent(text.replace("_", false))
    assert not entails(facts, goal, 0)
    failure = all_of([*facts, negate(goal)])
    assert entails([], substitute(failure, next(candidates([failure]))), 1)


def test_the_search_keeps_to_the_deadline(sequent):
    with pytest.raises(GaveUp, match="time limit"), deadline(0.05):
        entails(*sequent("x >= 0 |- 2*Phi(x) - 1 <= sqrt(1 - exp(-2*x^2/pi))"))
