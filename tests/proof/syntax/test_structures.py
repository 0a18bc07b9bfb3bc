"""Reading and printing vectors, matrices, binders, functions and chance. Nothing here asks for a verdict."""

import json
import re
from collections import defaultdict
from pathlib import Path

import pytest

from farcheck.commands.prove.reading import read_claim, with_assumptions
from farcheck.errors import InputError
from farcheck.proof.syntax.printing.scope import Scope
from farcheck.proof.syntax.printing.tex import LatexPrinter
from farcheck.proof.syntax.printing.typed import TextPrinter
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.syntax.structures.rewriting import nameless

DECLARED = [
    "x, y: vector(n)",
    "u: vector(m)",
    "A, B: matrix(n, n)",
    "J: matrix(m, n)",
    "k, N: integer",
    "r: real",
    "X, Y: random",
    "f: function(n)",
    "a: function",
]
CORPUS = json.loads((Path(__file__).parents[2] / "structured.json").read_text(encoding="utf-8"))


def read(claim, assume=(), **keywords):
    return statement_of(read_claim(claim, [*DECLARED, *assume], **keywords))


def shown(statement, printer=TextPrinter, term=None):
    return printer(Scope(*statement.formulas)).show(statement.goal if term is None else term)


AS_TYPED = [
    "x + c*y = x/c",
    "x[0] = A[k, 1]",
    "dot(x, y) = norm(x)^2",
    "norm(x) <= norm(x, 1)",
    "norm(x, oo) <= norm(A)",
    "norm(A, fro) = norm(J, fro)^2",
    "norm(A)^2 > 0",
    "softmax(x)[0] = logsumexp(x)",
    "A*B = B^T*A^T",
    "x^T*A*y = trace(x*y^T)",
    "inv(A) = inv(A)^T",
    "det(A) = lambda_min(A)*lambda_max(A)",
    "symmetric(A) and definite(A - B) and semidefinite(J^T*J)",
    "x != y",
    "sum(a(t) for t in 1..N + 1) > max(a(t) for t in 0..N)",
    "sum(a(t) for t in 1..N) > min(a(t) for t in 0..N)",
    "sum(x[i] for i < n) > max(x[i] for i < n)",
    "sum(x[i] for i < n) > min(x[i] for i < n)",
    "sum(x[i] for i < k) > 0",
    "x[i] > 0 for all i < n",
    "(J[i, j] > 0 for all j < n) for all i < m",
    "a(t) > 0 for all t in 1..N",
    "(c > 0 and a(t) > 0) for all t in 1..N",
    "a(t) > 0 for all t",
    "c > 0 and (x[i] > 0 for all i < n)",
    "c > 0 and x[i] > 0 for all i < n",
    "Implies((x[i] > 0 for all i < n), c > 0)",
    "Implies(x[i] > 0, c > 0) for all i < n",
    "E[X*Y] = E[X]*E[Y]",
    "Var[X] = E[(X - c)^2]",
    "P[X >= c] = P[X >= c and Y < 0]",
    "(X > 0 or Y > 0) almost surely",
    "f(x) = dot(grad(f, x), y)",
    "grad(a, c) = a(c)",
    "convex(f) and strongly_convex(f, c) and smooth(f, c) and lipschitz(f, c)",
    "increasing(a) and differentiable(a)",
    "diff(dot(x, A*x), x) = 2*A*x",
    "diff(trace(A*B), A) = B^T",
    "diff(c^2, c) = 2*c",
    "c^N > 0",
    "pow(norm(x), T) > 0",
]


@pytest.mark.parametrize("text", AS_TYPED)
def test_a_statement_is_shown_as_it_was_typed(text):
    assert shown(read(text)) == text


@pytest.mark.parametrize("case", CORPUS, ids=lambda case: case["claim"])
def test_each_formula_of_the_corpus_reads_back(case):
    declarations = [each for each in case["assume"] if ":" in each]
    for text in [case["claim"], *(each for each in case["assume"] if ":" not in each)]:
        statement = statement_of(read_claim(text, declarations))
        again = statement_of(read_claim(shown(statement), declarations))
        assert nameless(again.goal) is nameless(statement.goal)


def test_different_statements_are_typeset_differently_and_safely_for_github():
    texts = defaultdict(set)
    statements = [*map(read, AS_TYPED), read("f(y) >= f(x) for all y"), read("norm(u) > 0 for all u")]
    for statement in [*statements, *(statement_of(read_claim(c["claim"], c["assume"])) for c in CORPUS)]:
        for formula in statement.formulas:
            text = shown(statement, LatexPrinter, formula)
            assert not re.search(r"[<>|*$#@`]|\\[^A-Za-z]|operatorname|\\text\{[^}]*_", text), text
            assert not re.search(r"\^\{[^{}]*\}[\^']|_\{[^{}]*\}_", text), text  # a double script
            assert (text.count("{"), text.count(r"\left")) == (text.count("}"), text.count(r"\right"))
    for statement in statements:
        texts[shown(statement, LatexPrinter)].add(statement.goal)
    assert len(texts) == len(statements)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("‖x‖ = ||y||", "norm(x) = norm(y)"),
        ("‖x‖² = ∥y∥^2", "norm(x)^2 = norm(y)^2"),
        ("|||x|| - ||y||| > 0", "abs(norm(x) - norm(y)) > 0"),
        ("norm(x, 2) = norm(A, F)", "norm(x) = norm(A, fro)"),
        ("x^T*y = xᵀ*x", "dot(x, y) = norm(x)^2"),
        ("transpose(A) = A^⊤", "A^T = A^T"),
        ("A^-1 = A^(-1)", "inv(A) = inv(A)"),
        ("A^-T = A^2", "inv(A)^T = A*A"),
        ("(x^T*A*y)^T = 1", "x^T*A*y = 1"),
        ("x^T*y*x = 0", "dot(x, y)*x = zeros(n, 1)"),
        ("J*(A + c*I) = (I + J*J^T)*J", "J*(A + c*eye(n)) = (eye(m) + J*J^T)*J"),
        ("sum(u[i] for i) = sum(x[i] for i)", "sum(u[i] for i < m) = sum(x[i] for i < n)"),
        ("sum(J[i, j] for i, j) = 0", "sum(sum(J[i, j] for j < n) for i < m) = 0"),
        ("sum(x[i] for i if x[i] > 0) = 0", "sum((x[i] if x[i] > 0 else 0) for i < n) = 0"),
        ("x[k] > 0 for all k", "x[k] > 0 for all k < n"),
        ("k^2 >= k for all k", "k^2 >= k for all integers k"),
        ("r^2 >= r for all r", "r^2 >= r for all r"),
        ("exp[t] > t^2 - t for all t", "exp(t) > t^2 - t for all t"),
        ("x[floor(t)] > t for all t", "x[floor(t)] > t for all t"),
        ("f(y) >= f(x) for all y", "f(y) >= f(x) for all vectors y of length n"),
        ("diff(f(x), x) = x", "grad(f, x) = x"),
        ("diff(a(c), c) = 1", "grad(a, c) = 1"),
        ("E(X) = Var(X)", "E[X] = Var[X]"),
        ("P[|X| > 1] <= P", "P[abs(X) > 1] <= P"),
        ("0 < X and c > 0", "(0 < X almost surely) and c > 0"),
    ],
)
def test_other_spellings(text, meaning):
    assert shown(read(text)) == meaning


@pytest.mark.parametrize(
    ("text", "words", "marked"),
    [
        ("x + u = x", "a vector of length n and a vector of length m cannot be added", "+ u"),
        ("x*y = 1", "Write dot(x, y) or x*y^T", "*y"),
        ("x = A*(J*x)", "a matrix of shape n × n cannot multiply a vector of length m", "*(J"),
        ("J = J^T", "cannot be compared", "= J"),
        ("dot(x, u) = 0", "cannot be multiplied", ", u"),
        ("1 + 2 + x = y", "a number and a vector of length n cannot be added", "+ x"),
        ("1 = det(J)", "must be square", "det"),
        ("0 < f(u)", "f takes a vector of length n, and is given a vector of length m", "f(u"),
        ("0 < exp(x)", "A number is needed here, and this is a vector of length n", "x)"),
        ("x <= y", "have no order", "<= y"),
        ("norm(z) > 0", "Add the assumption `z: vector(n)`", "z)"),
        ("‖z‖ > 0", "Add the assumption `z: vector(n)`", "z‖"),
        ("norm(u - z) > 0", "Add the assumption `z: vector(m)`", "- z"),
        ("zᵀ = 1", "Add the assumption `z: vector(n)`", "zᵀ"),
        ("det(M) = 1", "Add the assumption `M: matrix(n, n)`", "M)"),
        ("x[j] = 1", "Add the assumption `j: integer`", "j]"),
        ("z[0] = 1", "add the assumption `z: vector(n)`", "z["),
        ("convex(g)", "`g: function(n)`", "g)"),
        ("norm(x, 3) > 0", "The order of a norm", "norm"),
        ("trace(I) = n", "Write eye(n)", "I)"),
        ("||c|(x)| > 0", "This is not a function", "|c"),
        ("abs(abs(x)) > 0", "A number is needed here", "x)"),
        ("norm(x)^T > 0", "may be a transpose or a power", "T >"),
        ("P[X > 0 | Y > 0] >= P[X > 0]", "Conditioning cannot be read", "| Y"),
        ("E[X | Y] = 0", "Conditioning cannot be read", "| Y"),
        ("trace(A) > 0 for all A", "takes a number or a vector", "A"),
        ("X^2 >= X for all X", "takes a number or a vector", "X"),
        ("x[i + 1] > 0 for all i", "needs a range", "i"),
        ("sum(x[i]*u[i] for i) > 0", "indexes things of different sizes", "i)"),
        ("sum(x[n] for n) > 0", "n is a size", "n)"),
        ("x[i] > 0 for all i and c > 0", "put that in brackets", "for all"),
        ("diff(f(c*x), c) = 0", "Write the derivative of f as grad(f, …)", "diff"),
        ("diff(norm(x), 2*x) = x", "by the name of", "2*x"),
        ("outcomes > 0", "is taken", "outcomes"),
    ],
)
def test_a_refusal_names_its_cause_and_its_place(text, words, marked):
    with pytest.raises(InputError, match=re.escape(words)) as caught:
        read(text)
    *_, line, mark = str(caught.value).split("\n")
    assert line[mark.index("^") :].startswith(marked)


@pytest.mark.parametrize(
    ("text", "assume", "define", "words"),
    [
        ("z = 2*x for all x", [], {"z": "2*x"}, "would not vary"),
        ("y = 2*x for all x", ["y = 2*x"], {}, "would not vary"),
        ("norm(y) >= t for all t", ["y = t*x"], {}, "would not vary"),
        ("Y >= t for all t", ["Y = t*X"], {}, "would not vary"),
        ("sum(s*x[k] for k) > 0", [], {"s": "x[k]"}, "would not vary"),
        ("diff(norm(y)^2, x) = 0", ["y = 2*x"], {}, "would not vary"),
        ("diff(s, x) = 0", ["s = f(x)"], {}, "would not vary"),
        ("diff(norm(A*x)^2, z) = 0", [], {"z": "A*x"}, "would not vary"),
        ("sum(diff(s, x)[k] for k) = 0", [], {"s": "x[k]"}, "would not vary"),
        ("E[exp(t*X)] > 1 for all t", [], {}, "infinitely many"),
        ("E[X^k] > 1 for all k", [], {}, "infinitely many"),
        ("M > 1 for all t", [], {"M": "E[exp(t*X)]"}, "would not vary"),
        ("E[Z] > 1 for all t", [], {"Z": "exp(t*X)"}, "would not vary"),
        ("diff(M, t) > 1", [], {"M": "E[exp(t*X)]"}, "infinitely many"),
        ("lim(E[exp(-t*X^2)], t -> oo) = 0", [], {}, "infinitely many"),
        ("Implies(X > 0, E[X] > 0)", [], {}, "almost surely, or at one outcome"),
        ("z = x", [], {"z": "X*x"}, "only a number can be random"),
        ("r > 0", [], {"r": "X"}, "declared as one kind of thing"),
        ("y = x", [], {"y": "u"}, "different shapes"),
        ("c > 0", [], {"C": "A + I", "I": "2"}, "takes it for the identity"),
        ("c > 0", ["z: vector(outcomes)"], {}, "is taken"),
        ("c > 0", ["x: vector(m)"], {}, "two different things"),
        ("c > 0", ["z: vector(n), w: vector(m)"], {}, "an assumption by itself"),
        ("c > 0", ["z: vector(0)"], {}, "at least 1"),
        ("c > 0", ["for all i: x[i] > 0"], {}, "after its statement"),
    ],
)
def test_what_could_be_misread_is_refused(text, assume, define, words):
    with pytest.raises(InputError, match=words):
        read(text, assume, define=define)


def test_a_derivative_sees_through_definitions():
    define = {"z": "A*x - y", "s": "2*c", "loss": "s*norm(z)^2"}
    assert shown(read("diff(loss, x) = y", define=define)) == "diff(s*norm(A*x - y)^2, x) = y"
    assert shown(read("diff(loss, z) = y", define=define)) == "diff(s*norm(z)^2, z) = y"


def test_a_defined_name_is_of_the_kind_of_its_value():
    statement = read(
        "E[Z] = dot(z, C*z) + s for all s", define={"Z": "X^2", "z": "J*x", "C": "J*J^T", "s": "2"}
    )
    assert shown(statement) == "E[Z] = dot(z, C*z) + s for all s"
    assert [shown(statement, term=each.shown) for each in statement.definitions] == [
        "Z = X^2 almost surely",
        "z = J*x",
        "C = J*J^T",
        "s = 2",
    ]


@pytest.mark.parametrize(
    "name",
    ["E", "P", "I", "Var", "T", "sum", "norm", "for", "in", "all", "det", "dot", "diff", "outcome", "almost"],
)
def test_the_new_words_stay_free_for_numbers(name):
    text = f"{name}^2 >= {name} - 1 and ({name} if {name} > 0 else 0) >= 0"
    statement = statement_of(read_claim(text, f"{name} > 0\nz > {name}"))
    assert (shown(statement), len(statement.hypotheses)) == (text, 2)
    assert shown(statement_of(read_claim(text, define={name: "z + 1"}))) == text


@pytest.mark.parametrize(
    ("text", "assume"),
    [
        ("P[0, 1] = P[X > 0]", ["P: matrix(n, n)", "X: random"]),
        ("E[0, 1] = E[X]", ["E: matrix(n, n)", "X: random"]),
        ("E(c) > 0", ["E: function"]),
        ("I*x = x", ["I: real", "x: vector(n)"]),
        ("sum(probability[i]*mean[i] for i < n) > 0", ["probability, mean: vector(n)"]),
        ("eye(2)*ones(2, 1) = ones(2, 1)", []),
    ],
)
def test_a_declaration_settles_what_a_name_means(text, assume):
    assert shown(statement_of(read_claim(text, assume))) == text


def test_one_string_holds_declarations_and_assumptions():
    lines = ["x: vector(n)", "x[i] > 0", "  for all i", "-1 < c", "X: random", "‖x‖ < X"]
    statement = statement_of(read_claim("I[0, 0] > 0", "\n".join(lines)))
    assert [shown(statement, term=each) for each in statement.formulas] == [
        "x[i] > 0 for all i < n",
        "-1 < c",
        "norm(x) < X almost surely",
        "n >= 1",
        "each expectation exists",
        "eye(n)[0, 0] > 0",
    ]


def test_further_assumptions_know_the_symbols_of_the_claim():
    claim = read_claim("E[X] + f(x) > I", [*DECLARED, "I: real"])
    statement = statement_of(with_assumptions(claim, ["convex(f)", "X > norm(x)", "I > 0"]))
    assert {"convex(f)", "X > norm(x) almost surely", "I > 0"} <= {
        shown(statement, term=each) for each in statement.hypotheses
    }
    with pytest.raises(InputError, match="two different things"):
        with_assumptions(read_claim("z^2 >= 0"), "z: vector(n)")


@pytest.mark.parametrize(
    ("steps", "goal"),
    [
        (["A*(x + y) = A*x + A*y", "= A*y + A*x"], "A*(x + y) = A*y + A*x"),
        (["x = 2*x/2 = x + 0*y", "= y"], "x = y"),
        (["X <= abs(X) < abs(X) + 1", "<= X^2 + 2"], "X < X^2 + 2 almost surely"),
        (["0 <= c^2", "<= c^2 + X^2"], "0 <= c^2 + X^2 almost surely"),
        (["E[X] <= E[abs(X)]", "= c"], "E[X] <= c"),
    ],
)
def test_a_chain_implies_its_claim(steps, goal):
    assert shown(read(None, steps=steps)) == goal
