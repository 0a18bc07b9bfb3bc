"""Templates for statements with proofs. Most proofs are right for some of the ways to fill them in."""

from tests.judge.statements.grammar import Template

_SQUARE = "Lemma(z**2 >= 0)"
_RECIPROCAL = "Lemma(z * (1 / z) == 1, assume=[z != 0])"
_WHOLE_GAP = "Lemma(m >= 1, assume=[m > 0])"
_WHOLE_SQUARE = "Lemma(m * m >= m)"
_ABBREVIATED = "Lemma(v >= 1, define=[Define(v, z**2 + 1)])"
_SUM_OF_SQUARES = "Lemma(sum(i, m, c(i)**2) >= 0, proof=[Termwise(sum(i, m, c(i)**2) >= 0)])"

BASIC_STEPS = [
    Template("Compare(Any, Atom)", "Test", proof="Have(Formula), Have(GOAL)"),
    Template("Below(2 * Poly, Poly**2 + Const)", proof="Have((Poly - 1)**2 >= 0)"),
    Template("Test", proof="Have(implies(Test, Test), by=[Have(Test)])"),
    Template("implies(Test1, Test2)", "Test3", proof="Have(GOAL, by=[Have(Test1), Have(Test2)])"),
    Template("forall(Var, Test)", "Test", proof="Have(GOAL, by=[Have(Test)])"),
    Template("forall(Var, Sign(Var**2))", "Test", proof="Have(GOAL, by=[Have(Var**2 >= 0)])"),
    Template("every(k, Size, Compare(k, Whole))", "Compare(k, Whole)", proof="Have(GOAL, by=[Have(k >= 0)])"),
    Template(
        "Below1(Poly, Poly + Const1 + Const2)",
        proof="""Chain([Below2(Poly, Poly + Const1),
        Below3(Poly + Const1, Poly + Const1 + Const2)])""",
    ),
    Template(
        "Below1(x, Atom)", "Below2(x, y), Below3(y, Atom)", proof="Chain([Below2(x, y), Below3(y, Atom)])"
    ),
    Template(
        "Compare1(x, Const)",
        "Compare2(x, y), Compare3(y, Const)",
        proof="Chain([Compare2(x, y), Compare3(y, Const)])",
    ),
    Template("Below(0, Any**2)", "Test", proof=f"Use({_SQUARE}, {{z: Any}})"),
    Template("Poly * (1 / Poly) == 1", "Sign(Poly)", proof=f"Use({_RECIPROCAL}, {{z: Poly}})"),
    Template("Linear >= 1", "Linear > 0", proof=f"Use({_WHOLE_GAP}, {{m: Linear}})"),
    Template("Index >= 1", "Sign(Index)", proof=f"Use({_WHOLE_GAP}, {{m: Index}})"),
    Template("Atom * Atom >= Atom", proof=f"Use({_WHOLE_SQUARE}, {{m: Atom}})"),
    Template("u >= 1", define="Define(u, Poly**2 + Const)", proof=f"Use({_ABBREVIATED}, {{v: u, z: Poly}})"),
    Template("Compare(Poly**2, Const)", proof=f"Use({_ABBREVIATED}, {{z: Poly}})"),
    Template("Compare(v, 1)", proof=f"Use({_ABBREVIATED}, {{z: Poly}})"),
    Template("Test1", "Test3", proof="Use(Lemma(Test1, assume=[Test2]))"),
    Template("Below(0, Any**2)", proof="Let(Define(u, Any)), Have(u**2 >= 0)"),
    Template("Compare(Var, Const)", proof="Let(Define(Var1, Const))"),
    Template("Test", proof="Let(Define(u, Partial)), Have(u == Partial)"),
    Template("Test", proof="Let(Define(u, u + Const))"),
    Template(
        "Sign(Item(Index))",
        proof="Let(Define(e(i), Item(i), (i, Size))), Have(Sign(e(Index)), unfold=[e(i)])",
    ),
    Template("Sign(sum(i, Size, x * a(i)))", "Compare(x, Const)", proof="Have(GOAL, unfold=[x == Const])"),
    Template("Test1", "Test2", proof="Have(Test1, using=[Test3])"),
    Template(
        "Sign(Linear)", "exists(t, Compare(t**2, Linear))", proof="Obtain(exists(t, Compare(t**2, Linear)))"
    ),
    Template("Sign(Var)", "exists(Var, Sign(Var))", proof="Obtain(exists(Var, Sign(Var)))"),
    Template("Bound", "some(i, Size, Sign(Item(i)))", proof="Obtain(some(i, Size, Sign(Item(i))))"),
]

_COUNTER = "Define(e(l), Const1 if l <= 0 else e(l - 1) + Const2, (l, Size))"
RANGE_STEPS = [
    Template("Below(0, sum(i, Size, Plus(i)))", proof="Termwise(GOAL)"),
    Template("Below(0, sum(i, Size, Plus(i)))", "Bound", proof="Termwise(GOAL)"),
    Template(
        "Below(sum(i, Size, Item(i)), sum(i, Size, Item(i) + Plus(i)))", "Bound", proof="Termwise(GOAL)"
    ),
    Template("Compare(sum(i, Size1, Plus(i)), sum(i, Size2, Plus(i)))", "Bound", proof="Termwise(GOAL)"),
    Template("Sign(sum(i, Size, Item(i)))", "every(i, Size, Sign(Item(i)))", proof="Termwise(GOAL)"),
    Template("Sign(sum(k, Size, k - Whole))", "Sign(k - Whole)", proof="Termwise(GOAL, by=[Have(k >= 0)])"),
    Template("Sign(sum(i, Size, Item(i)**2))", proof=f"Use({_SUM_OF_SQUARES}, {{m: Size, c(i): Item(i)}})"),
    Template("every(l, Size, Compare(l, Index))", "Bound", proof="Induct(GOAL)"),
    Template("every(l, Size, Sign(e(l)))", define=_COUNTER, proof="Induct(GOAL)"),
    Template("every(l, Size, e(l) == Const1 + l * Const2)", define=_COUNTER, proof="Induct(GOAL)"),
    Template(
        "every(l, Size, Sign(a(l)))",
        "Sign1(a(0)), every(i, Size, Compare(a(i + 1), a(i)))",
        proof="Induct(GOAL)",
    ),
    Template(
        "every(l, Size, Below(Const, l * l))", proof="Induct(GOAL, by=[Have(l >= 0)], base=[Have(Const < 1)])"
    ),
]

_TENDS = "lim(t, f(t)) == Atom"
ANALYSIS_STEPS = [
    Template(
        "lim(t, Atom + Vanishing(t)) == Atom",
        proof="Approach(GOAL, eta, by=[Have(eventually(t, abs(Vanishing(t)) < eta))])",
    ),
    Template("lim(t, Tail(t)) == Const", "Test", proof="Approach(GOAL, eta)"),
    Template("lim(t, Atom + Const) == Atom", "Var > Positive", proof="Approach(GOAL, Var)"),
    Template(
        "eventually(t, Below(Atom + Vanishing(t), Atom + Const))",
        proof="Near(lim(t, Atom + Vanishing(t)) == Atom, Const)",
    ),
    Template("eventually(t, Compare(f(t), Atom + Const))", _TENDS, proof=f"Near({_TENDS}, Const)"),
    Template(
        "eventually(t, abs(Depending(t)) < Atom)", "Test", proof="Near(lim(t, Depending(t)) == 0, Atom)"
    ),
    Template("lim(t, sum(i, Size, Item(i) + Vanishing(t))) == sum(i, Size, Item(i))", proof="Termwise(GOAL)"),
    Template("lim(t, sum(i, Size, Item(i) * Tail(t))) == 0", proof="Termwise(GOAL)"),
    Template("Below(Curve(x), Curve(y))", "Below1(x, y)", proof="MeanValue(Curve(t), t, x, y)"),
    Template("Compare(Curve(Const1), Curve(Const2))", proof="MeanValue(Curve(t), t, Const1, Const2)"),
    Template("Compare(Atom / x, Atom / y)", "x < y, x * y != 0", proof="MeanValue(Atom / t, t, x, y)"),
    Template("Sign(Var)", proof="MeanValue(Smooth(Var), Var, Const1, Const2)"),
    Template("Curve(x) < Const", "0 <= x, x <= 1", proof="Enclose(Curve(t) < Const, t, 0, 1)"),
    Template("Const < Smooth(x)", "-1 <= x, x <= 2", proof="Enclose(Const < Smooth(t), t, -1, 2)"),
    Template(
        "Close(x) < Positive / 10**6", "0 <= x, x <= 1", proof="Enclose(Close(t) < Positive / 10**6, t, 0, 1)"
    ),
]

MATRIX_STEPS = [
    Template("Sign(Dot(Vector, A @ Vector))", "Signed(A)", proof="Quadratic(Signed(A), Vector)"),
    Template(
        "Dot(g, Square @ g) > 0", "Signed(Square), Sign(Dot(g, g))", proof="Quadratic(Signed(Square), g)"
    ),
    Template(
        "Signed1(plus(A, C))",
        "Signed2(A), Signed3(C)",
        proof="ByQuadratic(GOAL, h, by=[Quadratic(Signed2(A), h), Quadratic(Signed3(C), h)])",
    ),
    Template(
        "Signed1(scale(Atom, A))",
        "Signed2(A), Sign(Atom)",
        proof="ByQuadratic(GOAL, h, by=[Quadratic(Signed2(A), h)])",
    ),
    Template("Signed(Vector @ transpose(Vector))", proof="ByQuadratic(GOAL, h)"),
    Template("Signed(plus(A, transpose(A)))", "Sign(Dot(h, A @ h))", proof="ByQuadratic(GOAL, h)"),
    Template("Signed(Cells)", "Test", proof="ByQuadratic(GOAL, h)"),
    Template(
        "same(Square1 @ A, Square1 @ Square2)",
        "same(A, Square2)",
        proof="Multiply(same(A, Square2), left=Square1)",
    ),
    Template("same(A @ Square1, Square1 @ C)", "same(A, C)", proof="Multiply(same(A, C), right=Square1)"),
    Template(
        "same(g, inverse(A) @ h)",
        "Signed(A), same(A @ g, h)",
        proof="Multiply(same(A @ g, h), left=inverse(A))",
    ),
]

_MOMENTS = "Use(fact(moments), {d: 1})"
_LINEAR = "Use(fact(linear_expectation), {d: 1, r: 0, b: Atom, B(omega): Random(omega0)})"
_GAUSSIAN = "integral(omega, Size, exp(-sum(j, Size, (component(omega, j) - Atom)**2) / (2 * Const**2)))"
INTEGRALS = [
    Template("Mean(Random(omega0)) == Mean(Random(omega0))"),
    Template("Below(0, Mean(Random(omega0))**2)", "Test", proof=_MOMENTS),
    Template("Below(0, integral(omega, 1, Random(omega0))**2)"),
    Template("Compare(Mean(Random(omega0)), Const)", proof=_MOMENTS),
    Template("Compare(Mean(Random(omega0)), Const)", witnesses_use="fact(moments)"),
    Template("Test", "Compare(Mean(Random(omega0)), Const)", proof=_MOMENTS),
    Template("Sign(Mean(Random(omega0)) - Atom)", "Mean(Random(omega0)) == Atom", proof=_MOMENTS),
    Template("Compare(expect(omega, d, 1), Const)", witnesses_use="fact(moments)"),
    Template("Compare(expect(omega, d, component(omega, Index)), Const)", witnesses_use="fact(moments)"),
    Template(
        "expect(omega, Size, component(omega, Index)) == 0", "Bound", proof="Use(fact(moments), {d: Size})"
    ),
    Template(
        "expect(omega, 2, component(omega, Whole1) * component(omega, Whole2)) == Whole3",
        proof="Use(fact(moments), {d: 2})",
    ),
    Template(
        "Mean(Atom * Random(omega0)) == Atom * Mean(Random(omega0))",
        "integrable(Mean(Random(omega0)))",
        proof=_LINEAR,
    ),
    Template("Compare(Mean(Atom * Random(omega0)), Atom)", proof=f"{_MOMENTS}, {_LINEAR}"),
    Template(
        "integrable(Mean(Random(omega0)))",
        proof="Use(fact(bounded), {d: 1, eta: 1, F(omega): Random(omega0)})",
    ),
    Template(
        "integrable(Mean(sigmoid(Poly * omega0)))",
        proof="Use(fact(bounded), {d: 1, eta: Const, F(omega): sigmoid(Poly * omega0)})",
    ),
    Template(
        "Mean(omega0) <= Mean(omega0**2) + Const",
        proof=f"{_MOMENTS}, Use(fact(monotone), {{d: 1, eta: Const, F(omega): omega0, B(omega): omega0**2}})",
    ),
    Template(
        "Mean(Phi(Linear + Atom * omega0)) == Phi(Linear / sqrt(1 + Atom**2))",
        proof="Use(fact(probit_convolution), {a: Linear, b: Atom})",
    ),
    Template("Compare(Mean(Phi(a + b * omega0)), Const)", witnesses_use="fact(probit_convolution)"),
    Template(
        "Mean(Random(Const - omega0) * exp(Const * omega0 - Const**2 / 2)) == Mean(Random(omega0))",
        proof=f"{_MOMENTS}, Use(fact(reflection), {{a: Const, F(t): Random(t)}})",
    ),
    Template(
        f"Sign({_GAUSSIAN})",
        "Bound",
        proof="Use(fact(gaussian_integral), {d: Size, sigma: Const, mu(j): Atom})",
    ),
    Template("integrable(Mean(Random1(omega0)))", "integrable(Mean(Random2(omega0))), Test"),
]
