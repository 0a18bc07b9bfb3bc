"""Proves a formula from others that say much the same, by opening quantifiers side by side."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from farcheck.proof.kernel.logic.binders import apply, bind, fresh, map_body
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import ONE, TRUE, ZERO, Term, le, lt, within
from farcheck.proof.kernel.oracles.smt.encoding import visible
from farcheck.proof.rocq.arithmetic.deciding import Arithmetic, Lead, parts_of
from farcheck.proof.rocq.replay.function_laws import FunctionLaws
from farcheck.proof.rocq.writing.equations import Equality, Equations, nameless
from farcheck.proof.rocq.writing.notation import NoTranslation, call
from farcheck.proof.rocq.writing.source import RocqSource, renamed

Closer = Callable[[Term, list[Lead]], str]
"""Proves a formula that has no quantifier, `and` or implication at its top."""


class Logic:
    """The provers of one file."""

    def __init__(self, source: RocqSource, seconds: float) -> None:
        self.source, self.equations, self.arithmetic = source, Equations(source), Arithmetic(source, seconds)
        self.laws = FunctionLaws(self.arithmetic, self.equations)

    def equivalent(self, left: Term, right: Term, proof: str | None = None) -> Equality:
        """That two formulas are equal, from a proof that they are equivalent or else by logic alone."""
        if left is right:
            return Equality(left, right)
        return self.equations.by(
            left, right, "iff_eq", left, right, proof or self.arithmetic.by_logic(Term("iff", left, right))
        )

    def instance(self, universal: Term, proof: str, *values: Term) -> str:
        """A proof of nested quantifiers at these values. Each index must be in range by a hypothesis."""
        for value in values:
            whole = [self.source.whole(value)] if universal.args[-1].variable is Sort.INTEGER else []
            inside = (
                [self.source.hypothesis(within(value, universal.args[0]))]
                if universal.op == "forall_index"
                else []
            )
            universal, proof = (
                apply(universal.args[-1], value),
                self.source.use(proof, value, *whole, *inside),
            )
        return proof

    def at(self, value: Term, size: Term | None, leads: Sequence[Lead]) -> list[Lead]:
        """The leads with their instances at a value, and with the hypothesis that it lies below `size`."""
        more = [found for lead in leads for found in self._instances(lead, value, size)]
        return [*([] if size is None else self.arithmetic.assumed(within(value, size))), *more, *leads]

    def _instances(self, lead: Lead, value: Term, size: Term | None) -> Iterator[Lead]:
        source = self.source
        for formula, proof in parts_of(lead):
            match formula.op, formula.args:
                case (("forall" | "forall_index"), (*sizes, body)) if value.sort.fits(body.variable):
                    found = Lead(apply(body, value), partial(self._instance_later, formula, proof, value))
                    is_in_range = not sizes or (size is not None and nameless(sizes[0]) is nameless(size))
                    yield found if is_in_range else self._guarded(within(value, sizes[0]), found)
                case "implies", (premise, conclusion):
                    inner = Lead(
                        conclusion, partial(lambda p, a: call(p(), source.hypothesis(a)), proof, premise)
                    )
                    yield from (self._guarded(premise, each) for each in self._instances(inner, value, size))

    def _instance_later(self, universal: Term, proof: Callable[[], str], value: Term) -> str:
        return self.instance(universal, proof(), value)

    def _guarded(self, premise: Term, lead: Lead) -> Lead:
        return Lead(
            Term("implies", premise, lead.formula), lambda: self.source.assuming(premise, lead.proof())
        )

    def far_out(self, leads: Sequence[Lead], far: Term) -> list[Lead]:
        """What holds for all large values by the leads. Each formula is about `far`, and its proof is not."""
        return [found for lead in leads for found in self._far_out(lead, far)]

    def _far_out(self, lead: Lead, far: Term) -> Iterator[Lead]:
        source = self.source

        def given(premise: Term, inner: Lead) -> Lead:
            return Lead(
                Term("implies", premise, inner.formula),
                lambda: source.use(
                    "far_given", premise, bind(far, inner.formula), source.assuming(premise, inner.proof())
                ),
            )

        def for_each(index: Term, size: Term, inner: Lead) -> Lead:
            body = bind(index, inner.formula)
            return Lead(
                Term("forall_index", size, body),
                lambda: source.use(
                    "far_each",
                    size,
                    bind(far, body),
                    source.for_all(index, inner.proof(), within(index, size)),
                ),
            )

        for formula, proof in parts_of(lead):
            match formula.op, formula.args:
                case "eventually", (body,):
                    yield Lead(apply(body, far), proof)
                case "implies", (premise, conclusion):
                    inner = Lead(
                        conclusion, partial(lambda p, a: call(p(), source.hypothesis(a)), proof, premise)
                    )
                    yield from (given(premise, each) for each in self._far_out(inner, far))
                case "forall_index", (size, body):
                    index = fresh(body.data, Sort.INTEGER)
                    inner = Lead(apply(body, index), partial(self._instance_later, formula, proof, index))
                    yield from (for_each(index, size, each) for each in self._far_out(inner, far))

    def eventually(
        self, far: Term, goal: Term, known: Sequence[Lead], prove: Callable[[list[Lead]], str]
    ) -> str:
        """That the goal holds for all large `far`, if `prove` derives it from what `far_out` gave."""
        source = self.source
        known = [Lead(lt(0, far), lambda: "(far_beyond 0)"), *known]
        proof = prove(self.arithmetic.assumed(*(lead.formula for lead in known)))
        used = [lead for lead in known if source.uses(proof, lead.formula)]
        for lead in reversed(used):
            proof = source.assuming(lead.formula, proof)
        chain = [goal]
        for lead in reversed(used):
            chain.append(Term("implies", lead.formula, chain[-1]))
        proof = source.use("far_always", bind(far, chain.pop()), source.for_all(far, proof))
        for lead in used:
            proof = source.use(
                "far_apply", bind(far, lead.formula), bind(far, chain.pop()), proof, lead.proof()
            )
        return source.seal(Term("eventually", bind(far, goal)), proof)

    def entail(self, goal: Term, leads: Sequence[Lead], close: Closer | None = None) -> str:
        """A proof of the goal. By default, it raises `NoTranslation` if arithmetic cannot finish it."""
        source, leads = self.source, [*leads, *(part for lead in leads for part in self._parts(lead))]
        leads = list({nameless(lead.formula): lead for lead in leads}.values())
        if goal is TRUE:
            return "I"
        if (
            same := next((lead for lead in leads if nameless(lead.formula) is nameless(goal)), None)
        ) is not None:
            return same.proof()
        match goal.op, goal.args:
            case "and", (only,):
                return self.entail(only, leads, close)
            case "and", (first, *rest):
                proof = call(
                    "conj", self.entail(first, leads, close), self.entail(goal.with_args(rest), leads, close)
                )
            case "implies", (premise, conclusion):
                proof = source.assuming(
                    premise, self.entail(conclusion, [*self.arithmetic.assumed(premise), *leads], close)
                )
            case (("forall" | "forall_index"), (*sizes, body)):
                value, size = fresh(body.data, body.variable), next(iter(sizes), None)
                inner = self.entail(apply(body, value), self.at(value, size, leads), close)
                proof = source.for_all(value, inner, *(within(value, each) for each in sizes))
            case "eventually", (body,):
                far = fresh(body.data)
                rest_at = partial(self.entail, apply(body, far), close=close)
                return self.eventually(
                    far,
                    apply(body, far),
                    self.far_out(leads, far),
                    lambda more: rest_at([*more, *self.at(far, None, leads)]),
                )
            case _:
                return (close or self.by_laws)(goal, leads)
        return source.seal(goal, proof)

    def _parts(self, lead: Lead) -> Iterator[Lead]:
        """The parts of each `and` in the lead, and the body of each quantifier over a single index."""
        for part in parts_of(lead):
            yield part
            if part.formula.op == "forall_index" and part.formula.args[0] is ONE:
                only = apply(part.formula.args[1], ZERO)
                yield from self._parts(Lead(only, partial(self._at_only_index, part)))

    def _at_only_index(self, lead: Lead) -> str:
        return call("transport", self.source.use("forall_index_single", lead.formula.args[1]), lead.proof())

    def by_laws(self, goal: Term, leads: Sequence[Lead]) -> str:
        """A proof by arithmetic and the laws of functions. Raises `NoTranslation` if there is none."""
        with suppress(NoTranslation):
            return self.arithmetic.by_logic(goal, [lead for lead in leads if goal in _atoms(lead.formula)])
        with suppress(NoTranslation):
            return self.arithmetic.prove(goal, self.laws.about([goal]))
        near = [lead for lead in leads if not lead.formula.op.startswith("forall")]
        with suppress(NoTranslation):
            return self.arithmetic.prove(goal, [*near, *self.laws.about([goal])])
        laws = [*self.laws.about([goal, *(lead.formula for lead in near)]), *self._signs_of_sums(goal)]
        return self.arithmetic.prove(goal, [*leads, *laws])

    def _signs_of_sums(self, formula: Term) -> Iterator[Lead]:
        """That a sum is not negative, if its terms never are."""
        for part in visible([formula], set()):
            if part.op == "sum":
                each = Term("forall_index", part.args[0], map_body(part.args[1], partial(le, 0)))
                if (proof := self.attempt(each, [])) is not None:
                    yield self.arithmetic.lemma(le(0, part), "sum_nonnegative", *part.args, proof)

    def attempt(self, goal: Term, leads: Sequence[Lead]) -> str | None:
        with suppress(NoTranslation):
            return self.entail(goal, leads)
        return None

    def show(self, description: str, goal: Term, leads: Sequence[Lead]) -> str:
        """Like `entail`, but each part that stays open becomes a premise with this description."""

        def close(part: Term, known: list[Lead]) -> str:
            with suppress(NoTranslation):
                return self.by_laws(part, known)
            return self.premise(description, part, known)

        return self.entail(goal, leads, close)

    def premise(self, description: str, goal: Term, leads: Sequence[Lead]) -> str:
        """A proof from a new premise, which says that the leads imply the goal."""
        known = {part.formula: part.proof for lead in leads for part in parts_of(lead)}
        proof = self.source.unchecked(description, list(known), goal)
        return renamed(proof, {self.source.hypothesis(formula): later() for formula, later in known.items()})


def _atoms(formula: Term) -> set[Term]:
    """The formula's parts that connectives join."""
    parts = formula.args if formula.op in {"and", "or", "implies", "iff"} else ()
    return {formula}.union(*map(_atoms, parts))
