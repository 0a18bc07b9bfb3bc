"""The steps of a proof, as tactics. Each turns what it is given into a theorem of the kernel, or fails."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from farcheck.proof.kernel.logic import axioms, rules
from farcheck.proof.kernel.logic.binders import apply, bind, substitute
from farcheck.proof.kernel.logic.budget import GaveUp, OutOfTime
from farcheck.proof.kernel.logic.conditions import defined
from farcheck.proof.kernel.logic.definitions import Definition, Equation, head
from farcheck.proof.kernel.logic.lowering import lower, without_limits
from farcheck.proof.kernel.logic.sorts import SortError
from farcheck.proof.kernel.logic.statement import as_formula, reached
from farcheck.proof.kernel.logic.terms import RELATIONS, SYMBOLS, Term, all_of, conjuncts, implies, le, lt
from farcheck.proof.kernel.logic.theorem import DoesNotFollow, Theorem
from farcheck.proof.kernel.oracles.bisection import MOST_BOXES, bisected, positive_on
from farcheck.proof.syntax import claim as steps
from farcheck.proof.syntax.claim import Claim, Step
from farcheck.proof.syntax.from_sympy import convert
from farcheck.proof.syntax.operators import Expr
from farcheck.proof.syntax.statements import read_definition
from farcheck.proof.tactics.derived import conclude, cut, follows, instance, needs
from farcheck.proof.tactics.proving.automatic import settle
from farcheck.proof.tactics.proving.chains import chained, compose
from farcheck.proof.tactics.proving.citation import Lemma, cite, read_bindings, shown_instance
from farcheck.proof.tactics.proving.context import Context
from farcheck.proof.tactics.results import Closing, Obstacle, Point, StepResult, Verdict
from farcheck.proof.tactics.search.problem import Problem
from farcheck.support.errors import InputError


class Rejected(Exception):
    """A step does not follow."""

    def __init__(self, message: str, obstacle: Obstacle = Obstacle.OTHER) -> None:
        super().__init__(message)
        self.obstacle = obstacle


def explained(error: Exception) -> tuple[str, Obstacle]:
    """The message and the obstacle with which this error leaves a step or a claim unknown."""
    if isinstance(error, Rejected):
        return str(error), error.obstacle
    if isinstance(error, SortError):
        return str(error), Obstacle.WRONG_SORT
    if isinstance(error, GaveUp | InputError | DoesNotFollow):
        return str(error), Obstacle.TIME_LIMIT if isinstance(error, OutOfTime) else Obstacle.OTHER
    return f"the checker failed: {type(error).__name__}: {error}", Obstacle.CHECKER_ERROR


@dataclass
class OpenStep:
    """One step in progress: its context, and what the report will show of it."""

    context: Context
    result: StepResult
    cited: list[Term] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    scripts: list[str] = field(default_factory=list)
    theorems: list[Theorem] = field(default_factory=list)
    """All that the solver has shown for it."""

    def record(self, **fields: object) -> None:
        self.result = replace(self.result, **fields)  # type: ignore[arg-type]

    def attempt(self, action: Callable[[], Theorem]) -> tuple[StepResult, Theorem | None]:
        """Run the step. It counts as proved only if that gives a theorem."""
        try:
            theorem = action()
        except Exception as error:
            # An error leaves this step unknown, and the other steps are still checked.
            message, obstacle = explained(error)
            return replace(self.result, method=message, obstacle=obstacle), None
        method = "; ".join(dict.fromkeys(self.methods))
        self.record(method=method or "known already", was_known=not method, scripts=tuple(self.scripts))
        return replace(self.result, verdict=Verdict.PROVED), theorem

    def state(self, expr: Expr) -> Term:
        """Show this formula as the step's own, and return it as the context reads it."""
        self.record(formula=self.context.converter().term(expr))
        return self.context.read(self.result.formula)

    def show(
        self, goal: Term, failure: Rejected, context: Context | None = None, local: Sequence[Term] = ()
    ) -> Theorem:
        """Prove a goal by solver, part by part, or raise `failure`."""
        cited, theorems = self.cited if goal is not all_of(self.cited) else [], []
        for part in goal.args if goal.op == "and" else [goal]:
            if (found := settle(context or self.context, part, cited, local)) is None:
                self.record(stuck=part)
                raise failure
            theorems.append(found.theorem)
            self.methods += found.methods
            self.scripts += found.scripts
        self.theorems += theorems
        return follows(goal, *theorems)

    def premise(self, name: str, goal: Term) -> Theorem:
        return self.show(goal, Rejected(f"{name} was not shown", Obstacle.PREMISE))

    def side_conditions(self, conditions: Sequence[Term]) -> Theorem:
        """Prove displayed side conditions. If one fails, the report names it as it is displayed."""
        theorems = []
        for condition in conjuncts(*conditions):
            try:
                theorems.append(
                    self.show(
                        lower(condition), Rejected("a side condition was not shown", Obstacle.SIDE_CONDITION)
                    )
                )
            except Rejected:
                self.record(stuck=condition)
                raise
        return follows(all_of(each.goal for each in theorems), *theorems)


@dataclass(frozen=True)
class Prover:
    lemma: Callable[[Claim], Lemma]
    """Gives a proved claim or a trusted fact, and raises `Rejected` for any other."""
    refute: Callable[[Term, Context], Point | None] | None = None
    """Looks for a point against a formula. It knows only the claim's hypotheses, so nested steps get none."""

    def conclude(
        self, context: Context, goal: Term, proof: Sequence[Step]
    ) -> tuple[list[StepResult], Theorem | None]:
        """Run a claim's steps in its context, and derive its goal from them."""
        results: list[StepResult] = []
        known = len(context.facts)
        for step in proof:
            results.append(self.step(context, step))
            if results[-1].verdict != Verdict.PROVED:
                return results, None
        work = OpenStep(context, StepResult(Closing.GOAL, Verdict.UNKNOWN))
        result, theorem = work.attempt(lambda: self._close(work, context, goal, proof, known))
        return [*results, result], theorem

    def step(self, context: Context, step: Step, on_show: bool = False) -> StepResult:
        """Check one step. If it holds, `context` gains its fact.

        A step inside a proof may pass through an entry outside its matrix. One that is `on_show` may not.
        """
        work = OpenStep(context.child(), StepResult(type(step).__name__, Verdict.UNKNOWN, note=step.note))
        result, theorem = work.attempt(lambda: self._take(work, context, step, on_show))
        if theorem is not None or not isinstance(step, steps.Have):
            return result
        return self.against(result, context) or result

    def against(self, result: StepResult, context: Context) -> StepResult | None:
        """The result with a point that tells against its formula, if there is one."""
        if (
            self.refute is None
            or result.formula is None
            or (point := self.refute(result.formula, context)) is None
        ):
            return None
        verdict = Verdict.REFUTED if point.condition is None else Verdict.UNDEFINED
        return replace(
            result,
            verdict=verdict,
            method="exact evaluation at a point",
            point=point,
            steps=(),
            obstacle=None,
        )

    def _take(self, work: OpenStep, outer: Context, step: Step, on_show: bool) -> Theorem:
        context = work.context
        if isinstance(step, steps.Let):
            return _let(work, outer, step, on_show)
        context.unfolded += tuple(_equation_to_unfold(work, each) for each in step.unfold)
        work.cited = [as_formula(context.read(each)) for each in step.using]
        cited = work.show(all_of(work.cited), Rejected("a cited fact is not known"))
        context.learn(cited)
        context.proofs |= {each: follows(each, cited) for each in work.cited if each not in context.proofs}
        theorem = self._derive(work, step, on_show)
        context.learn(theorem)
        _require_defined(work, step, on_show)
        names_a_value = isinstance(step, steps.Obtain | steps.MeanValue)
        if names_a_value and not (theorem.goal.op == "not" and theorem.goal.args[0].op in rules.QUANTIFIERS):
            raise Rejected("only Exists(…) gives a value to name")
        for name in [name for name in context.equations if name not in outer.equations]:
            outer.define(context.equations[name])  # A lemma has brought a recursive definition.
        if names_a_value:
            if on_show and (name := theorem.goal.args[0].args[-1].data) in {*outer.names, *outer.scope}:
                raise InputError(f"{name} is already in use, so a step cannot give that name to a new value")
            outer.obtain(theorem)
        else:
            outer.learn(theorem)
        return theorem

    def _derive(self, work: OpenStep, step: Step, on_show: bool) -> Theorem:
        context = work.context
        match step:
            case steps.Chain():
                return self._chain(work, step, on_show)
            case steps.Use():
                return self._use(work, step)
            case steps.Termwise():
                goal = as_formula(work.state(step.formula))
                axiom = axioms.compare_sums(goal) if goal.op in RELATIONS else axioms.limit_of_sum(goal)
                has_a_term, each = needs(axiom)
                return conclude(
                    axiom,
                    work.premise("that the sum has a term", has_a_term),
                    self._prove(work, context, each, step.by),
                )
            case steps.Induct():
                axiom = axioms.induction(as_formula(work.state(step.formula)))
                base, successor = needs(axiom)
                return conclude(
                    axiom,
                    self._prove(work, context, base, step.base),
                    self._prove(work, context, successor, step.by),
                )
            case steps.Have():
                return self._prove(work, context, as_formula(work.state(step.formula)), step.by)
            case steps.Approach():
                goal, inner = as_formula(work.state(step.formula)), context.child()
                axiom = axioms.limit_definition(goal, _variable(step.margin).data)
                close = inner.open(inner.open(axiom.goal.args[1]))
                return follows(
                    goal, axiom, inner.leave(self._prove(work, inner, close, step.by, introduce=False))
                )
            case steps.Near():
                return _near(work, step)
            case steps.Quadratic():
                claim, vector = (context.converter().term(each) for each in (step.formula, step.vector))
                is_definite = work.premise("that the matrix is definite", as_formula(context.read(claim)))
                weak, strict = axioms.quadratic_form(claim, vector)
                work.state(all_of([weak, strict]) if claim.op == "matrix_definite" else weak)
                return conclude(axioms.form_sign(context.read(claim), context.read(vector)), is_definite)
            case steps.ByQuadratic():
                return self._by_quadratic(work, step)
            case steps.Multiply():
                holds = work.premise("the equation", as_formula(equation := context.read(step.formula)))
                shown = [
                    None if side is None else context.converter().term(side)
                    for side in (step.left, step.right)
                ]
                work.state(axioms.multiplied(context.converter().term(step.formula), *shown))
                left, right = (None if side is None else context.read(side) for side in shown)
                return conclude(axioms.multiply(equation, left, right), holds)
            case steps.MeanValue():
                body, start, end = (
                    context.converter().term(each) for each in (step.body, step.start, step.end)
                )
                parts = bind(_variable(step.variable), body), start, end
                work.state(axioms.secant(*parts))
                axiom = axioms.mean_value(*map(context.in_scope, parts))
                return conclude(axiom, work.premise("smoothness between the points", needs(axiom)[0]))
            case steps.Enclose():
                return _enclose(work, step)
        raise Rejected(f"{type(step).__name__} is not a rule of the checker")

    def _prove(
        self, work: OpenStep, context: Context, goal: Term, proof: Sequence[Step], introduce: bool = True
    ) -> Theorem:
        """Prove a goal from the steps inside a step.

        Their context takes in its variables and premises first.
        """
        inner = context.child()
        if proof and introduce:
            goal = inner.introduce(goal)
        for step in proof:
            result = Prover(self.lemma).step(inner, step)
            work.record(steps=(*work.result.steps, result))
            if result.verdict != Verdict.PROVED:
                raise Rejected("a step inside it failed")
        return inner.leave(self._close(work, inner, goal, proof, len(context.facts)))

    def _close(
        self, work: OpenStep, context: Context, goal: Term, proof: Sequence[Step], known: int
    ) -> Theorem:
        """Derive the goal once the steps have run. `known` is how many facts there were before them."""
        if not (proof and isinstance(proof[-1], steps.Chain) and goal.op in RELATIONS):
            return work.show(
                goal,
                Rejected("the solver did not derive it", Obstacle.NOT_DERIVED),
                context,
                context.facts[known:],
            )
        last = context.facts[-1]
        ends = [goal.args, goal.args[::-1]] if last.op == "eq" else [goal.args]
        if tuple(map(context.normal, last.args)) not in [tuple(map(context.normal, end)) for end in ends]:
            raise Rejected("the chain does not run from one side of the goal to the other")
        if (last.op, goal.op) not in {(goal.op, goal.op), ("eq", "le"), ("lt", "le")}:
            raise Rejected("the chain's relation is weaker than the goal's")
        work.methods.append("the chain's ends are the goal's")
        return chained(context, goal, [context.proofs[last]])

    def _chain(self, work: OpenStep, chain: steps.Chain, on_show: bool) -> Theorem:
        context = work.context
        links = [link if isinstance(link, Step) else steps.Have(link) for link in chain.links]
        work.record(steps=tuple(self.step(context, link, on_show) for link in links))
        stated = [result.formula for result in work.result.steps if result.formula is not None]
        if not all(isinstance(link, steps.Have) for link in links) or len(stated) < len(links):
            raise Rejected("each link of a chain must state a relation")
        if any(isinstance(link, steps.Obtain) for link in links):
            raise Rejected("a link cannot name a value")
        shown = work.state(compose(stated, lambda side: context.normal(lower(context.read(side)))))
        if any(result.verdict != Verdict.PROVED for result in work.result.steps):
            raise Rejected("a link failed")
        work.methods.append("the links compose")
        # A relation with limits in it is lowered to their existence, and then the relation itself.
        proofs = [context.proofs[lower(context.read(link))] for link in stated]
        relations = [follows(conjuncts(each.goal)[-1], each) for each in proofs]
        if shown.op in {"ge", "gt"}:
            relations.reverse()
        return follows(lower(shown), chained(context, conjuncts(lower(shown))[-1], relations), *proofs)

    def _use(self, work: OpenStep, step: steps.Use) -> Theorem:
        at = None if step.at is None else convert(step.at)
        work.record(lemma=step.claim, at=at)
        lemma = self.lemma(step.claim)
        bindings = read_bindings(lemma.statement, step.where, work.context)
        work.record(formula=lemma.statement.goal, bindings=bindings)
        return cite(
            lemma,
            bindings,
            at,
            work.context,
            lambda name, goal: work.premise(f"{name} of {step.claim.id}", goal),
        )

    def _by_quadratic(self, work: OpenStep, step: steps.ByQuadratic) -> Theorem:
        context, claim, vector = work.context, work.state(step.formula), convert(step.vector)
        use, indices = head(vector)
        if (
            use.op != "real"
            or not indices
            or use.args != (indices[0],)
            or use.data in context.names | context.scope
        ):
            raise Rejected("the vector must be a symbol that is not in use")
        inner = context.child()
        vector = inner.read(vector)
        weak, strict = axioms.quadratic_form(claim, vector)
        is_symmetric = work.premise("symmetry", axioms.symmetric(lower(claim)))
        sign = self._prove(work, inner, lower(strict if claim.op == "matrix_definite" else weak), step.by)
        return conclude(axioms.definite_by_form(claim, vector, sign), is_symmetric)


def _require_defined(work: OpenStep, step: Step, on_show: bool) -> None:
    """Show that a step is defined. Inside a proof, only a formula that its author has written need be."""
    context, formula = work.context, work.result.formula
    if formula is None or isinstance(step, steps.Chain):  # A chain's links have been through this.
        return
    if not on_show:
        if isinstance(step, steps.Have | steps.Approach | steps.ByQuadratic | steps.Enclose):
            work.side_conditions([defined(context.read(formula), None)])
        return
    shown = (
        shown_instance(formula, work.result.bindings, work.result.at, context)
        if isinstance(step, steps.Use)
        else [context.read(formula)]
    )
    used = [each.shown for each in reached(context.definitions, *shown)]
    conditions = conjuncts(*(defined(each, context.definitions) for each in [*used, *shown]))
    work.side_conditions([each for each in conditions if each not in context.shown_defined])
    # Those of the definitions were shown with this step's fact, which holds from here on.
    context.shown_defined.update(conditions)


def _let(work: OpenStep, outer: Context, step: steps.Let, on_show: bool) -> Theorem:
    converter = outer.converter()
    definition = read_definition(step.definition, converter)
    work.record(formula=definition.shown)
    work.methods.append("definition")
    if definition.name in outer.scope:
        raise InputError(f"{definition.name} is already in use, so it cannot be defined")
    inner = outer.child()
    for parameter in definition.parameters:  # A parameter hides a fixed variable of the same name.
        inner.scope.pop(parameter.data, None)
    definition = Definition(
        inner.in_scope(definition.symbol),
        inner.in_scope(definition.value),
        tuple((index, inner.in_scope(size)) for index, size in definition.ranges),
    )
    # SymPy has relied on a sign that was declared on the new symbol, so its value must have that sign.
    for sign in (each for each in converter.assumed if each.names == {definition.name}):
        work.premise(
            f"the sign declared for {definition.name}",
            substitute(lower(sign), {definition.name: definition.function}),
        )
    outer.define(definition.equation, definition)
    if on_show:
        work.context = outer.child()
        work.side_conditions([defined(definition.shown, outer.definitions)])
    return rules.assume(definition.equation.formula)


def _equation_to_unfold(work: OpenStep, item: Expr) -> Equation:
    context, term = work.context, work.context.read(item)
    if term.op == "eq" and term.args[0].op in SYMBOLS and not term.args[0].args:
        known = work.show(as_formula(term), Rejected("an equation to unfold is not known"))
        equation = Equation(term.args[0].data, term.args[0].sort, lower(term.args[1]))
        context.proofs.setdefault(equation.formula, follows(equation.formula, known))
    elif (name := head(term)[0].data) in context.equations:
        equation = context.equations[name]
    else:
        raise Rejected(f"{item} has no definition to unfold")
    if equation.name in equation.function.names:
        raise Rejected(f"{equation.name} refers to itself, so it cannot be unfolded everywhere")
    return equation


def _near(work: OpenStep, step: steps.Near) -> Theorem:
    context = work.context
    shown = [context.converter().term(each) for each in (step.formula, step.margin)]
    without_limits(shown[1], "a margin")

    def close(limit: Term, margin: Term) -> tuple[Theorem, Term]:
        axiom = axioms.limit_definition(as_formula(limit), "margin")
        return axiom, apply(axiom.goal.args[1].args[0], lower(margin)).args[1]

    limit, margin = map(context.read, shown)
    known = work.premise(
        "the limit, or that the margin is positive,", all_of([as_formula(limit), lt(0, lower(margin))])
    )
    work.record(formula=close(*shown)[1])
    axiom, goal = close(limit, margin)
    return follows(goal, known, axiom, rules.instantiate(axiom.goal.args[1], lower(margin)))


def _enclose(work: OpenStep, step: steps.Enclose) -> Theorem:
    variable, low, high = _variable(step.variable), Fraction(step.low), Fraction(step.high)
    shown = implies(all_of([le(low, variable), le(variable, high)]), convert(step.formula))
    goal, inner = as_formula(work.state(Term("forall", bind(variable, shown)))), work.context.child()
    relation = inner.open(inner.open(goal))
    if relation.op != "lt":
        raise Rejected("only a strict inequality can be enclosed")
    point, equation = inner.scope[variable.data], inner.normal_equation(relation.args[1] - relation.args[0])
    gap = equation.goal.args[1]
    boxes = positive_on(gap, point, low, high, MOST_BOXES) if gap.names <= point.names else None
    if boxes is None:
        raise Rejected("ball arithmetic did not confirm it")
    work.methods.append(f"Arb, {boxes} boxes")
    there = instance(bisected(gap, point, low, high, MOST_BOXES), point)
    positive = conclude(there, *(inner.proofs[each] for each in there.goal.args[0].args))
    problem = Problem(
        [equation.goal, positive.goal], relation, [gap, *(side for side in relation.args if side.op != "num")]
    )
    if problem.check("core", 1) != "unsat" or problem.theorem is None:
        raise Rejected("the solver did not derive it", Obstacle.NOT_DERIVED)
    return inner.leave(cut(problem.theorem, equation, positive))


def _variable(expr: Expr) -> Term:
    variable = convert(expr)
    if variable.op != "real" or variable.args:
        raise Rejected(f"{expr} must be a real symbol")
    return variable
