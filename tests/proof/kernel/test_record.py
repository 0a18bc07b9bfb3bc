"""Every proof replays from its record with the kernel alone, and no altered record does."""

import json
import os
import pickle
import random
import subprocess
import sys
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest
from sympy import Function, Symbol, symbols

from farcheck.commands.prove.run import assemble
from farcheck.proof.kernel.logic import rules
from farcheck.proof.kernel.logic.binders import fresh, function
from farcheck.proof.kernel.logic.budget import GaveUp
from farcheck.proof.kernel.logic.definitions import Equation
from farcheck.proof.kernel.logic.sealing import RULES
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import FALSE, ONE, TRUE, ZERO, Term, eq, le, lift, lt, negate
from farcheck.proof.kernel.logic.theorem import DoesNotFollow
from farcheck.proof.kernel.record import Earlier, Inference, ProofRecord, record_of, replay
from farcheck.proof.kernel.verdicts import Verdict
from farcheck.support.errors import InputError
from farcheck.theorems import catalog, library
from farcheck.theorems.language import Checker, Claim, Equal, Fact, Use, total

CASES = json.loads((Path(__file__).parents[2] / "statements.json").read_text(encoding="utf-8"))
X = Term("real", data="x")

REPLAY_ALONE = """
import json, pickle, sys

for name in ("farcheck.proof.syntax", "farcheck.proof.tactics", "sympy"):
    sys.modules[name] = None  # Importing it now raises an error.

from farcheck.proof.kernel.record import replay

outcomes = {}
for name, stored in pickle.load(sys.stdin.buffer).items():
    try:
        ruling = replay(pickle.loads(stored))
        outcomes[name] = [ruling.verdict, ruling.oracles, len(ruling.trusted)]
    except Exception as error:
        outcomes[name] = repr(error)
print(json.dumps(outcomes))
"""


def assert_replays_elsewhere(rulings):
    """The other process has other addresses and hashes, and has made other names before each record."""
    stored = {name: pickle.dumps(record_of(ruling)) for name, ruling in reversed(rulings.items())}
    finished = subprocess.run(
        [sys.executable, "-c", REPLAY_ALONE],
        input=pickle.dumps(stored),
        stdout=subprocess.PIPE,
        env={**os.environ, "PYTHONHASHSEED": "random"},
        check=True,
    )
    outcomes = json.loads(finished.stdout)
    expected = {name: [each.verdict, list(each.oracles), len(each.trusted)] for name, each in rulings.items()}
    assert {name: outcomes[name] for name in expected if outcomes[name] != expected[name]} == {}


def ruling_on(claim, checker=None):
    checker = checker or Checker()
    result = checker.check(claim)
    assert result.verdict != "unknown", (claim.id, result.reason)
    assert checker.rulings[claim].verdict == result.verdict
    return checker.rulings[claim]


def typed(text, *assume, **define):
    return assemble(text, assume, define, ())


@cache
def examples():
    """A few rulings, which between them have every verdict and use every oracle."""
    (i, j, n), x, a = symbols("i j n", integer=True), Symbol("x"), Function("a")
    square = total((i, n), total((j, n), a(i) * a(j)))
    fact = Fact("positive", goal=a(x) > 0)
    claims = {
        "proved": typed("log(1 + y) <= y", "x > 0", y="2*x"),
        "calculus": typed("log(1 + x) >= 2*x/(2 + x)", "x >= 0"),
        "limit": typed("lim(a*x/(1 + x), x -> oo) = a"),
        "sums": Claim("sums", goal=Equal(square, total((i, n), a(i)) ** 2)),
        "trusted": Claim("trusted", goal=a(1) > -1, proof=[Use(fact, {x: 1})]),
        "refuted": typed("exp(x) > 1 + y", y="x"),
        "undefined": typed("x/x = 1"),
        "vacuous": typed("x = 3", "x > 1", "x < 0"),
    }
    return {name: ruling_on(claim) for name, claim in claims.items()}


def example(name):
    return record_of(examples()[name])


def test_some_proofs_replay_with_the_kernel_alone():
    assert {each.verdict for each in examples().values()} == set(Verdict) - {Verdict.UNKNOWN}
    assert_replays_elsewhere(examples())


@pytest.mark.slow
@pytest.mark.xdist_group("proofs")
def test_the_papers_claims_and_lemmas_replay_with_the_kernel_alone(checker):
    claims = [each for each in library.closure(catalog.claims()) if not isinstance(each, Fact)]
    assert_replays_elsewhere({claim.id: ruling_on(claim, checker) for claim in claims})


@pytest.mark.slow
def test_the_labelled_statements_replay_with_the_kernel_alone():
    assert_replays_elsewhere(
        {case["name"]: ruling_on(typed(case["claim"], *case["assume"])) for case in CASES}
    )


def with_line(record, number, **changes):
    lines = list(record.lines)
    lines[number] = lines[number]._replace(**changes)
    return record._replace(lines=tuple(lines))


def with_statement(record, **changes):
    parts = {name: getattr(record.statement, name) for name in ("definitions", "hypotheses", "goal")}
    return record._replace(statement=Statement(**parts | changes))


def with_query(record, **changes):
    """Alter the last question to Z3, along with what its line says that the answer gives."""
    number = max(number for number, line in enumerate(record.lines) if line.rule == "by_z3")
    query, *laws = record.lines[number].arguments
    query = query._replace(**changes)
    return with_line(
        record, number, arguments=(query, *laws), goal=query.goal, hypotheses=frozenset(query.facts)
    )


def with_premise(record, line):
    return with_line(record, -1, rule="cut", arguments=(Earlier(line),))


ALTERATIONS = {
    "a goal": ("proved", lambda r: with_line(r, -1, goal=FALSE), "is not what"),
    "a hypothesis dropped": ("proved", lambda r: with_line(r, -1, hypotheses=frozenset()), "is not what"),
    "the facts of a query": ("vacuous", lambda r: with_query(r, facts=()), "Z3 does not confirm"),
    "the goal of a query": ("proved", lambda r: with_query(r, goal=FALSE), "Z3 does not confirm"),
    "an unknown rule": ("proved", lambda r: with_line(r, 0, rule="seal"), "names no rule"),
    "a line as its own premise": ("proved", lambda r: with_premise(r, len(r.lines) - 1), "lines before it"),
    "a premise counted from the end": ("proved", lambda r: with_premise(r, -1), "lines before it"),
    "another premise": ("proved", lambda r: with_premise(r, 0), "is not what"),
    "the last line dropped": ("sums", lambda r: r._replace(lines=r.lines[:1]), "something else|assumes more"),
    "no lines": ("proved", lambda r: r._replace(lines=()), "empty"),
    "the statement's goal": ("proved", lambda r: with_statement(r, goal=lt(X, 0)), "something else"),
    "the statement's hypotheses": ("proved", lambda r: with_statement(r, hypotheses=()), "assumes more"),
    "the statement's definitions": ("proved", lambda r: with_statement(r, definitions=()), "assumes more"),
    "proved to vacuous": ("proved", lambda r: r._replace(verdict=Verdict.VACUOUS), "something else"),
    "proved to refuted": ("proved", lambda r: r._replace(verdict=Verdict.REFUTED), "a point is needed"),
    "refuted to proved": ("refuted", lambda r: r._replace(verdict=Verdict.PROVED), "all points"),
    "refuted to undefined": ("refuted", lambda r: r._replace(verdict=Verdict.UNDEFINED), "no such thing"),
    "undefined to refuted": ("undefined", lambda r: r._replace(verdict=Verdict.REFUTED), "no such thing"),
    "another condition": ("undefined", lambda r: r._replace(condition=lt(0, X)), "no side condition"),
    "a counterexample": ("refuted", lambda r: r._replace(values={"x": ONE}), "something else"),
    "an undefined point": ("undefined", lambda r: r._replace(values={"x": ONE}), "something else"),
}


@pytest.mark.parametrize(("name", "alter", "complaint"), ALTERATIONS.values(), ids=ALTERATIONS)
def test_an_altered_record_is_rejected(name, alter, complaint):
    record = example(name)
    assert replay(record).verdict == record.verdict
    with pytest.raises(DoesNotFollow, match=complaint):
        replay(alter(record))


@pytest.mark.parametrize("name", ["proved", "limit", "sums", "trusted", "vacuous"])
def test_no_line_that_a_later_one_uses_can_be_dropped(name):
    record = example(name)
    for number in range(len(record.lines) - 1):
        with pytest.raises((DoesNotFollow, InputError)):
            replay(record._replace(lines=record.lines[:number] + record.lines[number + 1 :]))


def one_change(record, rng):
    """The record with one field of one line changed, and whether the change is to the line's conclusion."""
    number = rng.randrange(len(record.lines))
    line = record.lines[number]
    match rng.choice(["goal", "hypotheses", "rule", "argument", "argument"]):
        case "goal":
            return with_line(record, number, goal=negate(line.goal)), True
        case "hypotheses":
            toggled = rng.choice([FALSE, *sorted(line.hypotheses, key=repr)])
            return with_line(record, number, hypotheses=line.hypotheses ^ {toggled}), True
        case "rule":
            return with_line(record, number, rule=rng.choice(sorted(RULES.keys() - {line.rule}))), False
    arguments = list(line.arguments)
    others = [each for other in record.lines for each in other.arguments]
    arguments[rng.randrange(len(arguments))] = rng.choice([*others, FALSE, ZERO, None])
    return with_line(record, number, arguments=tuple(arguments)), False


@pytest.mark.parametrize("name", ["proved", "calculus", "limit", "sums", "trusted", "refuted", "vacuous"])
def test_a_single_change_is_rejected_unless_it_derives_the_same_lines(name):
    record, rng, rejected = example(name), random.Random(name), 0
    for _ in range(100):
        changed, concludes_otherwise = one_change(record, rng)
        try:
            ruling = replay(changed)
        except (DoesNotFollow, InputError, GaveUp, TypeError, AttributeError, ValueError):
            rejected += 1
        else:
            assert not concludes_otherwise
            assert (ruling.verdict, ruling.theorem.goal) == (record.verdict, record.lines[-1].goal)
    assert rejected >= 70


def test_a_statement_that_a_record_takes_on_trust_is_listed():
    false = Statement((), (), lt(1, 0))
    line = Inference(rules.trust.__name__, ("anything", false), frozenset(), false.goal)
    assert replay(ProofRecord(Verdict.PROVED, false, (line,), None, None)).trusted == [false]


def test_a_stored_statement_or_equation_brings_nothing_worked_out():
    statement, equation = Statement((), (), le(0, ONE / X)), Equation("y", Sort.REAL, lift(Fraction(1, 2)))
    honest = statement.promised, eq(Term("real", data="y"), Fraction(1, 2))
    vars(statement)["promised"], vars(equation)["formula"] = TRUE, FALSE
    statement, equation = pickle.loads(pickle.dumps((statement, equation)))
    assert (statement.promised, equation.formula) == honest


def test_a_new_variable_cannot_capture_a_symbol_from_another_process():
    serial = int(fresh("x").data.partition("#")[2])
    for ahead in range(1, 40):
        foreign = Term("real", data=f"x#{serial + 2 * ahead}")
        bodies = [function("x", Sort.REAL, foreign.__add__) for _ in range(2)]
        assert all(foreign.data in body.names for body in bodies)
