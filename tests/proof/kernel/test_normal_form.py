"""The normal form and the grounding of a term keep its value, as a naive evaluation in SymPy gives it."""

import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from farcheck.proof.kernel.logic import rules
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.kernel.oracles.points import Assignment
from farcheck.proof.kernel.oracles.sums.normal_form import Known, Normaliser
from farcheck.proof.syntax.from_sympy import convert
from farcheck.proof.tactics.points.certify import WitnessValues
from farcheck.proof.tactics.proving.context import Context
from farcheck.theorems.language import Definite, Equal, entry, total, when

n, m, x = *sp.symbols("n m", integer=True), sp.Symbol("x")
INDICES = sp.symbols("i j k", integer=True)
a, b = sp.Function("a"), sp.Function("b")
M, A = sp.MatrixSymbol("M", n, n), sp.MatrixSymbol("A", n, n)
small = st.integers(-3, 3)


def square(size):
    return st.lists(st.lists(small, min_size=size, max_size=size), min_size=size, max_size=size)


def value(term, values):
    number = Assignment((), WitnessValues(values, {}))(term)
    assert number.op == "num", number
    return number.data


@st.composite
def sums(draw, values, bound=(), depth=4):
    """An expression, and a function from the bound indices to its value."""
    leaves, branches = ["x", "number"], ["sum", "sum", "add", "mul", "mul"]
    if bound:
        leaves += ["index", "a", "b", "b"]
        branches.append("delta")
    kind = draw(st.sampled_from(branches if depth else leaves))
    p, q = (draw(st.sampled_from(bound or [None])) for _ in range(2))
    if kind == "sum":
        index, size = draw(st.sampled_from(INDICES)), draw(st.sampled_from([n, m, sp.S(2), *bound]))
        body, inner = draw(sums(values, (*bound, index), depth - 1))
        return total((index, size), body), lambda at: sum(
            inner({**at, index: each}) for each in range(size.subs({n: values["n"], m: values["m"], **at}))
        )
    if kind == "delta":
        body, inner = draw(sums(values, bound, depth - 1))
        return when(Equal(p, q), body), lambda at: inner(at) * (at[p] == at[q])
    if kind in {"add", "mul"}:
        (left, first), (right, second) = (
            draw(sums(values, bound, draw(st.integers(0, depth - 1)))) for _ in "lr"
        )
        combine = sp.Add if kind == "add" else sp.Mul
        return combine(left, right), lambda at: combine(first(at), second(at))
    number = sp.S(draw(small))
    return {
        "x": (x, lambda at: values["x"]),
        "number": (number, lambda at: number),
        "index": (p, lambda at: at[p]),
        "a": (a(p or 0), lambda at: values["a"][at[p]]),
        "b": (b(p or 0, q or 0), lambda at: values["b"][at[p]][at[q]]),
    }[kind]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.data(), st.integers(-1, 3), st.integers(0, 3), small, square(3))
def test_nested_sums_keep_their_value(data, first, second, number, cells):
    values = {"n": first, "m": second, "x": number, "a": cells[0], "b": cells}
    expression, reference = data.draw(sums(values))
    term = lower(convert(expression))
    assert value(term, values) == value(Context(0).normal(term), values) == reference({})


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.integers(1, 3).flatmap(lambda size: st.tuples(square(size), square(size))),
    st.lists(st.sampled_from([M, M.I, M.T, A, A.T, A + M]), min_size=2, max_size=4),
    st.booleans(),
)
def test_products_with_a_definite_matrix_keep_their_value(matrices, factors, traced):
    root, other = map(sp.Matrix, matrices)
    explicit = {M: root * root.T + sp.eye(root.rows), A: other, n: root.rows}
    assume(root.rows > 1 or traced)
    values = {"n": root.rows, "M": explicit[M].tolist(), "A": other.tolist()}
    product = sp.prod(factor.xreplace(explicit).doit() for factor in factors)
    context = Context(0)
    context.learn(rules.assume(lower(convert(Definite(M)))))
    written = sp.MatMul(*factors)
    term = lower(convert(sp.Trace(written) if traced else entry(written, 0, 1)))
    expected = product.trace() if traced else product[0, 1]
    assert value(term, values) == value(context.normal(term), values) == expected


def test_the_normal_form_does_not_depend_on_what_was_computed_before():
    """A replay computes it again, in another process."""
    other, tall, short = sp.MatrixSymbol("H", m, m), sp.MatrixSymbol("E", m, n), sp.MatrixSymbol("F", m, m)
    coupling = sp.MatMul(tall.T, other, short)
    outer = [sp.MatMul(sp.Transpose(coupling), M.I), sp.MatMul(M.I, coupling)]
    left, right = (sp.MatMul(outer[0], middle, outer[1]) for middle in (M, sp.MatMul(tall.T, other, tall)))
    term = lower(Term("matrix_eq", convert(left), convert(right)))
    known = Known(tuple(Context(0).normal(lower(convert(Definite(each)))) for each in (M, other)))
    assert len({Normaliser(known)(term, {}) for _ in range(40)}) == 1
