"""The proof rules. Each reduces a step to obligations, and adds its fact only when all are met."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from farcheck.proof.kernel.logic.budget import GaveUp, OutOfTime
from farcheck.proof.kernel.logic.conditions import defined
from farcheck.proof.kernel.logic.lowering import lower, without_limits
from farcheck.proof.kernel.logic.statement import Definition, Statement, as_formula, head
from farcheck.proof.kernel.logic.terms import (
    RELATIONS,
    SYMBOLS,
    ZERO,
    Term,
    all_of,
    apply,
    bind,
    implies,
    le,
    lt,
)
from farcheck.proof.kernel.oracles.enclosure import positive_on
from farcheck.proof.syntax import claim as steps
from farcheck.proof.syntax.claim import Claim, Step
from farcheck.proof.syntax.from_sympy import Converter, convert
from farcheck.proof.syntax.operators import Expr
from farcheck.proof.syntax.statements import read_definition
from farcheck.proof.tactics.proving.citation import instantiate
from farcheck.proof.tactics.proving.context import Context, Justification
from farcheck.proof.tactics.proving.schemas import (
    approach,
    compose,
    induction,
    mean_value,
    multiplied,
    quadratic,
    symmetric,
    termwise,
)
from farcheck.proof.tactics.results import Closing, Obstacle, Point, StepResult, Verdict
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
    if isinstance(error, GaveUp | InputError):
        return str(error), Obstacle.TIME_LIMIT if isinstance(error, OutOfTime) else Obstacle.OTHER
    return f"the checker failed: {type(error).__name__}: {error}", Obstacle.CHECKER_ERROR


@dataclass
class _OpenStep:
    """One step in progress: a scratch context, and what the report will show of it."""

    context: Context
    finding: StepResult
    cited: list[Term] = field(default_factory=list)
    evidence: Justification = field(default_factory=Justification)

    def record(self, **fields: object) -> None:
        self.finding = replace(self.finding, **fields)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Prover:
    lemma: Callable[[Claim], Statement]
    """The statement of a proved claim or a trusted fact; raises `Rejected` for any other."""
    refute: Callable[[Term, Context], Point | None] | None = None
    """Looks for a point against a formula. It knows only the claim's hypotheses, so not for nested steps."""

    def conclude(self, context: Context, goal: Term, proof: Sequence[Step]) -> list[StepResult]:
        """Run a claim's steps, and derive its goal from them. The last finding is the outcome."""
        findings: list[StepResult] = []
        known = len(context.facts)
        for step in proof:
            findings.append(self.step(context, step))
            if findings[-1].verdict != Verdict.PROVED:
                return findings
        work = _OpenStep(context, StepResult(Closing.GOAL, Verdict.UNKNOWN))
        return [*findings, _attempt(work, lambda: self._close(work, context, goal, proof, known))]

    def require(self, context: Context, conditions: Term) -> StepResult:
        work = _OpenStep(context, StepResult(Closing.SIDE_CONDITIONS, Verdict.UNKNOWN))
        return _attempt(work, lambda: self._settle(work, context, conditions, _undefined()))

    def step(self, context: Context, step: Step) -> StepResult:
        """Check one step; if it holds, `context` gains its fact."""
        work = _OpenStep(context.child(), StepResult(type(step).__name__, Verdict.UNKNOWN, note=step.note))
        finding = _attempt(work, lambda: self._take(work, context, step))
        stated = isinstance(step, steps.Have) and finding.formula is not None
        if finding.verdict == Verdict.PROVED or not stated or self.refute is None:
            return finding
        return self.against(finding, context) or finding

    def against(self, finding: StepResult, context: Context) -> StepResult | None:
        """The finding with a point that tells against its formula, if there is one."""
        if self.refute is None or finding.formula is None:
            return None
        if (point := self.refute(finding.formula, context)) is None:
            return None
        verdict = Verdict.REFUTED if point.condition is None else Verdict.UNDEFINED
        return replace(finding, verdict=verdict, method="exact evaluation at a point", point=point, steps=())

    def _take(self, work: _OpenStep, outer: Context, step: Step) -> None:
        if isinstance(step, steps.Let):
            definition = read_definition(step.definition, Converter())
            work.record(formula=definition.shown, method="definition")
            if definition.name in outer.scope:
                raise InputError(f"{definition.name} is already in use, so it cannot be defined")
            function, shown = map(outer.in_scope, (definition.function, definition.shown))
            outer.define(replace(definition, function=function, shown=shown))
            return
        work.context.unfolded += tuple(self._rewrite(work, each) for each in step.unfold)
        work.cited = [as_formula(work.context.read(each)) for each in step.using]
        self._settle(work, work.context, all_of(work.cited), Rejected("a cited fact is not known"))
        work.context.assume(all_of(work.cited))
        fact = self._derive(work, step)
        if isinstance(step, steps.Have | steps.Approach | steps.ByQuadratic | steps.Enclose):
            work.context.assume(fact)
            self._settle(work, work.context, defined(fact), _undefined())
        if isinstance(step, steps.Obtain | steps.MeanValue):
            if fact.op != "not" or fact.args[0].op not in {"forall_index", "forall_real"}:
                raise Rejected("only Exists(…) gives a value to name")
            *size, body = fact.args[0].args
            variable = outer.fix(body.data, "integer" if size else "real", *size)
            denied = apply(body, variable)
            fact = denied.args[0] if denied.op == "not" else Term("not", denied)
        for name in [name for name in work.context.definitions if name not in outer.definitions]:
            outer.define(work.context.definitions[name])  # a lemma has brought a recursive one
        outer.assume(fact)

    def _derive(self, work: _OpenStep, step: Step) -> Term:
        context = work.context

        def state(shown: Expr) -> Term:
            work.record(formula=convert(shown))
            return as_formula(context.read(shown))

        def premise(formula: Term, name: str) -> None:
            self._settle(work, context, formula, Rejected(f"{name} was not shown", Obstacle.PREMISE))

        match step:
            case steps.Chain():
                return self._chain(work, step)
            case steps.Use():
                return self._use(work, step)
            case steps.Termwise():
                inhabited, each = termwise(fact := state(step.formula))
                premise(inhabited, "that the sum has a term")
                self._prove(work, context, each, step.by)
            case steps.Induct():
                base, successor = induction(fact := state(step.formula))
                self._prove(work, context, base, step.base)
                self._prove(work, context, successor, step.by)
            case steps.Have():
                self._prove(work, context, fact := state(step.formula), step.by)
            case steps.Approach():
                fact, inner = state(step.formula), context.child()
                margin = inner.fix(_variable(step.margin).data, "real")
                inner.assume(lt(0, margin))
                self._prove(work, inner, approach(fact, margin), step.by, introduce=False)
            case steps.Near():
                limit = as_formula(context.read(step.formula))
                margin = lower(without_limits(context.read(step.margin), "a margin"))
                premise(all_of([limit, lt(0, margin)]), "the limit, or that the margin is positive,")
                fact = state(approach(lower(convert(step.formula)), lower(convert(step.margin))))
            case steps.Quadratic():
                premise(as_formula(context.read(step.formula)), "that the matrix is definite")
                fact = state(quadratic(convert(step.formula), convert(step.vector), complete=True))
            case steps.ByQuadratic():
                fact, vector = state(step.formula), convert(step.vector)
                use, (row, _) = head(vector) if vector.op == "matrix" else (ZERO, [ZERO, ZERO])
                if use.op != "real" or use.args != (row,) or use.data in context.names | context.scope:
                    raise Rejected("the vector must be a symbol that is not in use")
                premise(symmetric(fact), "symmetry")
                inner = context.child()
                sign = as_formula(inner.read(quadratic(convert(step.formula), vector, complete=False)))
                self._prove(work, inner, sign, step.by)
            case steps.Multiply():
                premise(as_formula(context.read(step.formula)), "the equation")
                factors = [None if side is None else convert(side) for side in (step.left, step.right)]
                fact = state(multiplied(convert(step.formula), *factors))
            case steps.MeanValue():
                parts = (step.body, step.start, step.end)
                body, start, end = (without_limits(convert(part), "a mean value") for part in parts)
                regular, conclusion = mean_value(bind(_variable(step.variable), body), start, end)
                premise(defined(as_formula(context.read(regular))), "smoothness between the points")
                fact = state(conclusion)
            case steps.Enclose():
                fact = self._enclose(work, step, state)
            case _:
                raise Rejected(f"{type(step).__name__} is not a rule of the checker")
        return fact

    def _prove(
        self, work: _OpenStep, context: Context, goal: Term, proof: Sequence[Step], introduce: bool = True
    ) -> None:
        inner = context.child()
        if proof and introduce:
            goal = inner.introduce(goal)
        for step in proof:
            finding = Prover(self.lemma).step(inner, step)
            work.record(steps=(*work.finding.steps, finding))
            if finding.verdict != Verdict.PROVED:
                raise Rejected("a step inside it failed")
        self._close(work, inner, goal, proof, len(context.facts))

    def _close(
        self, work: _OpenStep, context: Context, goal: Term, proof: Sequence[Step], known: int
    ) -> None:
        if proof and isinstance(proof[-1], steps.Chain) and goal.op in RELATIONS:
            reached = context.facts[-1]
            ends = [goal.args, goal.args[::-1]] if reached.op == "eq" else [goal.args]
            if tuple(map(context.normal, reached.args)) not in [
                tuple(map(context.normal, end)) for end in ends
            ]:
                raise Rejected("the chain does not run from one side of the goal to the other")
            if (reached.op, goal.op) not in {(goal.op, goal.op), ("eq", "le"), ("lt", "le")}:
                raise Rejected("the chain's relation is weaker than the goal's")
            work.evidence += Justification(("the chain's ends are the goal's",))
            return
        failure = Rejected("the solver did not derive it", Obstacle.NOT_DERIVED)
        self._settle(work, context, goal, failure, context.facts[known:])

    def _settle(
        self, work: _OpenStep, context: Context, goal: Term, failure: Rejected, local: Sequence[Term] = ()
    ) -> None:
        cited = [fact for fact in work.cited if goal is not all_of(work.cited)]
        for part in goal.args if goal.op == "and" else [goal]:
            if (evidence := context.settle(part, cited, local)) is None:
                work.record(stuck=part)
                raise failure
            work.evidence += evidence

    def _rewrite(self, work: _OpenStep, item: Expr) -> Definition:
        term = work.context.read(item)
        if term.op == "eq" and term.args[0].op in SYMBOLS and not term.args[0].args:
            self._settle(work, work.context, as_formula(term), Rejected("an equation to unfold is not known"))
            definition = Definition(term.args[0].data, (), lower(term.args[1]), term)
        elif (name := head(term)[0].data) in work.context.definitions:
            definition = work.context.definitions[name]
        else:
            raise Rejected(f"{item} has no definition to unfold")
        if definition.name in definition.function.names:
            raise Rejected(f"{definition.name} refers to itself, so it cannot be unfolded everywhere")
        return definition

    def _chain(self, work: _OpenStep, chain: steps.Chain) -> Term:
        links = [link if isinstance(link, Step) else steps.Have(link) for link in chain.links]
        work.record(steps=tuple(self.step(work.context, link) for link in links))
        stated = [finding.formula for finding in work.finding.steps if finding.formula is not None]
        if not all(isinstance(link, steps.Have) for link in links) or len(stated) < len(links):
            raise Rejected("each link of a chain must state a relation")
        if any(isinstance(link, steps.Obtain) for link in links):
            raise Rejected("a link cannot name a value")
        shown = compose(stated, lambda term: work.context.normal(lower(work.context.read(term))))
        work.record(formula=shown)
        if any(finding.verdict != Verdict.PROVED for finding in work.finding.steps):
            raise Rejected("a link failed")
        work.evidence += Justification(("the links compose",))
        return as_formula(work.context.read(shown))

    def _use(self, work: _OpenStep, step: steps.Use) -> Term:
        bindings = tuple((convert(symbol), convert(value)) for symbol, value in step.where.items())
        at = None if step.at is None else convert(step.at)
        work.record(lemma=step.claim, bindings=bindings, at=at)
        statement = self.lemma(step.claim)
        work.record(formula=statement.goal)
        obligations, fact = instantiate(statement, bindings, at, work.context)
        for name, obligation in obligations:
            failure = Rejected(f"{name} of {step.claim.id} was not shown", Obstacle.PREMISE)
            self._settle(work, work.context, obligation, failure)
        return fact

    def _enclose(self, work: _OpenStep, step: steps.Enclose, state: Callable[[Term], Term]) -> Term:
        variable, low, high = _variable(step.variable), Fraction(step.low), Fraction(step.high)
        shown = implies(all_of([le(low, variable), le(variable, high)]), convert(step.formula))
        fact, inner = state(Term("forall_real", bind(variable, shown))), work.context.child()
        point = inner.fix(variable.data, "real")
        relation = apply(fact.args[0], point).args[1]
        if relation.op != "lt":
            raise Rejected("only a strict inequality can be enclosed")
        gap = inner.normal(relation.args[1] - relation.args[0])
        boxes = positive_on(gap, point, low, high) if gap.names <= point.names else None
        if boxes is None:
            raise Rejected("ball arithmetic did not confirm it")
        work.evidence += Justification((f"Arb, {boxes} boxes",))
        return fact


def _undefined() -> Rejected:
    return Rejected("a side condition was not shown", Obstacle.SIDE_CONDITION)


def _attempt(work: _OpenStep, action: Callable[[], None]) -> StepResult:
    try:
        action()
    except Exception as error:  # An error leaves this step unknown, and the other steps are still checked.
        message, obstacle = explained(error)
        return replace(work.finding, method=message, obstacle=obstacle)
    method = "; ".join(work.evidence.methods) or work.finding.method
    return replace(
        work.finding,
        verdict=Verdict.PROVED,
        method=method or "known already",
        was_known=not method,
        scripts=work.evidence.scripts,
    )


def _variable(expr: Expr) -> Term:
    variable = convert(expr)
    if variable.op != "real" or variable.args:
        raise Rejected(f"{expr} must be a real symbol")
    return variable
