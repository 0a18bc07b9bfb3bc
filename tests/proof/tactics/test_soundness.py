"""Seeded random statements, held against a naive evaluator at 200 digits."""

import itertools
import os
import random
from fractions import Fraction

import mpmath
import pytest

from farcheck.proof.kernel.logic import laws
from farcheck.proof.kernel.logic.binders import substitute
from farcheck.proof.kernel.logic.budget import GaveUp
from farcheck.proof.kernel.logic.derivative import derivative
from farcheck.proof.kernel.logic.functions import FUNCTIONS
from farcheck.proof.kernel.logic.sealing import RULES
from farcheck.proof.kernel.logic.terms import PI, Term, eq, le, lift, lt
from farcheck.proof.kernel.oracles.balls import decide, enclosure, evaluated
from farcheck.proof.tactics.search import stages
from farcheck.proof.tactics.search.portfolio import Portfolio
from farcheck.proof.tactics.search.scalar import entails

SCALE = int(os.environ.get("FARCHECK_SOUNDNESS_SCALE", "1"))
X, Y = (Term("real", data=name) for name in "xy")
NUMBERS = [lift(Fraction(k, 2)) for k in (0, 1, 2, 2, -2, 4, -1, 6)]
GRID = [k / 4 for k in range(-12, 13)] + [sign * size for sign in (1, -1) for size in (2**-10, 1 + 2**-10, 5)]
SMOOTH = ["add", "add", "mul", "div", "neg", "pow", "root", "exp", "log", "sigmoid", "Phi"]
EVERY = [*SMOOTH, "asin", "abs", "max", "min", "sin", "cos", "atan", "floor"]


def draw(rng, depth, leaves, ops=EVERY):
    if not depth:
        return rng.choice(leaves if rng.random() < 0.7 else NUMBERS)
    op = rng.choice(ops)
    count = 2 if op in {"add", "mul", "div", "max", "min"} else 1
    args = [draw(rng, depth - 1 if i == 0 else rng.randrange(depth), leaves, ops) for i in range(count)]
    return Term(op, *args, data=rng.choice([2, 2, 3]) if op in {"pow", "root"} else None)


def holds_everywhere(reference, facts, goal):
    names = sorted(goal.names.union(*(fact.names for fact in facts)))
    grid = GRID if len(names) < 2 else [-2, -1, -0.5, 0, 0.5, 1, 3]
    points = (dict(zip(names, values, strict=True)) for values in itertools.product(grid, repeat=len(names)))
    return all(reference(goal, point) for point in points if all(reference(fact, point) for fact in facts))


@pytest.fixture
def impatient(monkeypatch):
    """Longer runs of Z3 would add time, but no rule."""
    monkeypatch.setattr(stages, "CALCULUS_SECONDS", 1.0)
    for stage in ("moderate", "patient"):
        monkeypatch.setattr(Portfolio, stage, lambda self: False)


def test_decide_agrees_with_the_reference(reference):
    rng, decided = random.Random(0), 0
    for _ in range(600 * SCALE):
        formula = rng.choice([eq, le, lt])(*(draw(rng, rng.randrange(4), [PI, *NUMBERS]) for _ in range(2)))
        try:
            answer = decide(formula)
        except GaveUp:
            continue
        if answer is not None:
            decided += 1
            assert reference(formula, {}) == answer, formula
            assert reference(formula, {}, lambda x: mpmath.mpf(100)) == answer, formula
    assert decided > 300 * SCALE


def test_every_lemma_is_true_inside_and_outside_the_domains(reference):
    rng, used = random.Random(1), set()
    for op in ["div", "root", "pow", *FUNCTIONS] * 3 * SCALE:
        first = draw(rng, 1, [X, -X], [op])
        second = first.with_args(draw(rng, 0, [Y, X + Y]) for _ in first.args)
        weights = {draw(rng, 1, [X, Y, X - Y], ["exp", "log"]): rng.randint(-2, 2) for _ in range(3)}
        closed = draw(rng, 2, [PI])
        angles = tuple((rng.choice([X, Y, X * Y, PI / 2]), rng.random() < 0.5) for _ in range(3))
        turns = lift(rng.randint(-1, 1))
        angle = sum((-u if subtracted else u for u, subtracted in angles), PI * turns * rng.choice([1, 2, 2]))
        calls = [
            (laws.powers, X ** rng.randint(1, 4), rng.choice([X, Y]) ** rng.randint(1, 4)),
            (laws.angle_sum, angle, angles, turns),
            (laws.wave_taylor, draw(rng, 1, [X], ["sin", "cos"]), rng.choice(NUMBERS), rng.randrange(7)),
            (laws.arc, draw(rng, 1, [X], ["asin", "atan"])),
            *((lemma, first) for lemma in (laws.meaning, laws.through_exp)),
            *((lemma, first, second) for lemma in (laws.related, laws.mirrored)),
            (rng.choice([laws.product, laws.tangent]), tuple(weights.items())),
            (enclosure, closed, 8),
            (evaluated, lt(closed, 1)),
            (laws.whole, lt(draw(rng, 1, [X, *NUMBERS]), 1)),
        ]
        for lemma, *arguments in calls:
            used.add(lemma)
            assert holds_everywhere(reference, [], lemma(*arguments).goal), (lemma, arguments)
    assert used == {
        enclosure,
        evaluated,
        *(each for each in RULES.values() if each.__module__ == laws.__name__),
    }


def comparison(rng):
    facts = [
        rng.choice([le, lt])(draw(rng, 0, [X, Y]), draw(rng, 1, [X, Y])) for _ in range(rng.randrange(3))
    ]
    return facts, rng.choice([le, lt])(draw(rng, rng.randrange(3), [X, Y]), draw(rng, 2, [X, Y]))


def tangent_bound(rng):
    """A function against its tangent, which is tight at one point and often true near it."""
    term, anchor = draw(rng, 2, [X, X, X + 1], SMOOTH), rng.choice(NUMBERS)
    value, slope = (substitute(part, {"x": anchor}) for part in (term, derivative(term, X)))
    sides = [term, value + slope * (X - anchor) + (X - anchor) ** 2 * rng.choice(NUMBERS[:2])]
    facts = rng.choice([[], [le(anchor, X)], [lt(anchor, X)], [lt(0, X)], [le(0, X), le(X, 2)]])
    return facts, rng.choice([le, le, lt])(*rng.sample(sides, 2))


@pytest.mark.parametrize(("statement", "count"), [(comparison, 70), (tangent_bound, 40)])
def test_no_false_statement_is_proved(reference, impatient, statement, count):
    rng, proved, false = random.Random(2), 0, 0
    for _ in range(count * SCALE):
        facts, goal = statement(rng)
        true = holds_everywhere(reference, facts, goal)
        found = bool(entails(facts, goal))
        assert true or not found, (facts, goal)
        proved, false = proved + found, false + (not true)
    assert min(proved, false) >= count * SCALE / 10


@pytest.mark.parametrize(
    ("text", "where_it_holds"),
    [
        ("x > -1 |- log(1 + x) >= x - x^2/2", "x > 0"),
        ("exp(x) <= 1 + x + x^2", "x < 1"),
        ("x >= 0 |- tanh(x) < x", "x > 0"),
        ("x != 1 |- 1/(1 - x) >= exp(x)", "x < 1"),
        ("x != 0 |- log(x^2) <= 2*x - 2", "x > 0"),
        ("0 <= x <= 3 |- exp(x) < 3*x + 1.1", "x < 1"),
        ("x != 0 |- log(1 + 1/x) > 1/(x + 1/2)", "x > 0"),
        ("x > -1 |- log(1 + x) >= 2*x/(2 + x) + y", "x > 0 and y < 0"),
    ],
)
def test_misleading_points_lead_to_no_proof(monkeypatch, impatient, read, sequent, text, where_it_holds):
    """The rules alone must stop a search whose points all lie where the goal is true."""
    sample = stages.sample
    monkeypatch.setattr(
        stages, "sample", lambda facts, variables: sample([*facts, read(where_it_holds)], variables)
    )
    monkeypatch.setattr(Portfolio, "light", lambda self: False)
    facts, goal = sequent(text)
    assert not entails(facts, goal)
    assert entails([*facts, read(where_it_holds)], goal)
