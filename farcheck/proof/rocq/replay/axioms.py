"""Proves the kernel's axioms about indices, sums, limits, matrices and derivatives.

Each has the form `premises → conclusion`. A function here gets the premises as leads, and returns what a
lemma of the prelude makes of them. That lemma has its own premises, so the kernel cannot leave one out.
"""

from collections.abc import Callable

from farcheck.proof.kernel.logic.axioms import quadratic_form, symmetric
from farcheck.proof.kernel.logic.binders import apply, bind, fresh, function
from farcheck.proof.kernel.logic.lowering import cell, lower
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import ONE, TRUE, ZERO, Term, eq, ite, le, lt, within
from farcheck.proof.rocq.arithmetic.deciding import Lead
from farcheck.proof.rocq.replay import derivatives
from farcheck.proof.rocq.replay.limits import Limits
from farcheck.proof.rocq.replay.quantifiers import Logic
from farcheck.proof.rocq.writing.equations import Equality, over_index
from farcheck.proof.rocq.writing.notation import NoTranslation, call

Leads = list[Lead]


def _each(size: Term, formula: Callable[[Term], Term]) -> Term:
    return Term("forall_index", size, over_index(formula))


def _tends(body: Term, value: Term) -> Term:
    return Term("and", Term("converges", body), eq(Term("limit", body), value))


def _proved(formula: Term, proof: str) -> Lead:
    return Lead(formula, lambda: proof)


class Axioms:
    """Has a public method for each axiom, with the kernel's name. Its last arguments are the kernel's."""

    def __init__(self, logic: Logic) -> None:
        self._logic, self._source, self._equations = logic, logic.source, logic.equations

    def _by(self, formula: Term, lemma: str, terms: list[Term], needs: list[Term], leads: Leads) -> Lead:
        return _proved(
            formula, self._source.use(lemma, *terms, *(self._logic.entail(each, leads) for each in needs))
        )

    def induction(self, leads: Leads, _: Term, goal: Term) -> Lead:
        size, body = goal.args
        step = _each(
            size, lambda i: Term("implies", Term("and", lt(i + 1, size), apply(body, i)), apply(body, i + 1))
        )
        return self._by(
            goal, "induction", [size, body], [Term("implies", lt(0, size), apply(body, ZERO)), step], leads
        )

    def compare_sums(self, leads: Leads, _: Term, goal: Term) -> Lead:
        sizes = list(dict.fromkeys(side.args[0] for side in goal.args if side is not ZERO))
        size = sizes[0] if len(sizes) == 1 else Term("max", *sizes)

        def padded(side: Term) -> Equality:
            if side is ZERO:
                return self._equations.flipped(self._zero_sum(size))
            if len(sizes) == 1:
                return Equality(side, side)
            own, body = side.args
            longer = Term("sum", size, over_index(lambda i: ite(lt(i, own), apply(body, i), 0)))
            return self._equations.by(
                side, longer, "sum_pad", own, size, body, self._logic.entail(le(own, size), [])
            )

        same = self._equations.by_position(goal, dict(enumerate(map(padded, goal.args))))
        f, g = (side.args[1] for side in same.right.args)
        needs = [
            *[le(1, size)] * (goal.op == "lt"),
            _each(size, lambda i: goal.with_args([apply(f, i), apply(g, i)])),
        ]
        found = self._by(
            same.right, {"eq": "sum_ext"}.get(goal.op, f"sum_{goal.op}"), [size, f, g], needs, leads
        )
        return _proved(goal, self._equations.transported(self._equations.flipped(same), found.proof()))

    def _zero_sum(self, size: Term) -> Equality:
        return self._equations.by(Term("sum", size, over_index(lambda _: ZERO)), ZERO, "sum_zero", size)

    def limit_of_sum(self, leads: Leads, _: Term, goal: Term) -> Lead:
        (body,), limit, far = goal.args[0].args, goal.args[1].args[1], fresh("x")
        size, summands = apply(body, far).args
        same = self._zero_sum(size) if limit is ZERO else Equality(limit, limit)
        limits = same.left.args[1]
        each = _each(size, lambda i: _tends(bind(far, apply(summands, i)), apply(limits, i)))
        found = self._by(
            _tends(body, same.left), "limit_of_sum", [size, bind(far, summands), limits], [each], leads
        )
        return _proved(
            goal, self._equations.transported(self._equations.inside(found.formula, [same]), found.proof())
        )

    def limit_algebra(self, leads: Leads, conclusion: Term, _: Term) -> Lead:
        source, (body,), end = self._source, conclusion.args[0].args, conclusion.args[1].args[1]
        term = apply(body, far := fresh("x"))
        # The kernel may have regrouped the parts of a sum or a product, and its limit shows how.
        grouped = end.with_args(
            apply(part.args[0], far) if part.op == "limit" and part not in term.args else part
            for part in end.args
        )
        value, proof = Limits(self._logic, far, leads).by_algebra(grouped)
        same = source.for_all(far, self._equations.proof(self._equations.by_ring(grouped, term)))
        always = source.use("far_always", bind(far, eq(grouped, term)), same)
        proof = source.use("approaches_ext", bind(far, grouped), body, value, always, proof)
        return _proved(_tends(body, value), source.use("approaches_tends", body, value, proof))

    def limit_order(self, leads: Leads, _: Term, body: Term, value: Term, start: Term, bound: Term) -> Lead:
        below = Term(
            "forall",
            function("x", Sort.REAL, lambda x: Term("implies", lt(start, x), le(apply(body, x), bound))),
        )
        return self._by(
            le(value, bound), "limit_order", [body, value, start, bound], [below, _tends(body, value)], leads
        )

    def eventually(self, leads: Leads, _: Term, goal: Term, *known: Term) -> Lead:
        logic, far = self._logic, fresh("x")
        follows = leads[0].formula.args[0]
        premise, wanted = apply(follows.args[0], far).args

        def prove(more: Leads) -> str:
            return call(
                logic.instance(follows, logic.entail(follows, leads), far), logic.entail(premise, more)
            )

        return _proved(goal, logic.eventually(far, wanted, logic.far_out(leads, far), prove))

    def form_sign(self, leads: Leads, _: Term, claim: Term, vector: Term) -> Lead:
        core, entries = lower(claim), over_index(lambda i: cell(vector, i, ZERO))
        weak, strict = map(lower, quadratic_form(claim, vector))
        if core.args[0] is ONE:
            raise NoTranslation("the matrix has a single entry")
        formula = Term("and", weak, strict) if core.op == "definite" else weak
        return self._by(formula, f"{core.op}_form", [*core.args, entries], [core], leads)

    def definite_is_semidefinite(self, leads: Leads, _: Term, size: Term, cells: Term) -> Lead:
        needs = [Term("definite", size, cells)]
        return self._by(
            Term("semidefinite", size, cells), "definite_semidefinite", [size, cells], needs, leads
        )

    def semidefinite_is_symmetric(self, leads: Leads, _: Term, size: Term, cells: Term) -> Lead:
        claim = Term("semidefinite", size, cells)
        return self._by(symmetric(claim), "semidefinite_symmetric", [size, cells], [claim], leads)

    def same_point(self, leads: Leads, _: Term, body: Term, first: Term, second: Term) -> Lead:
        (size, x), y = first.args, second.args[1]
        same = _each(size, lambda i: eq(apply(x, i), apply(y, i)))
        proof = self._source.use("point_of_ext", size, x, y, self._logic.entail(same, leads))
        return _proved(eq(apply(body, first), apply(body, second)), self._source.use("f_equal", body, proof))

    def same_entries(self, leads: Leads, _: Term, claim: Term, others: Term) -> Lead:
        size, cells = claim.args
        same = _each(size, lambda i: _each(size, lambda j: eq(apply(cells, i, j), apply(others, i, j))))
        found = self._source.use(f"{claim.op}_ext", size, cells, others, self._logic.entail(same, leads))
        return _proved(Term("iff", claim, claim.with_args([size, others])), call("eq_iff _ _", found))

    def multiply(
        self, leads: Leads, conclusion: Term, equation: Term, left: Term | None, right: Term | None
    ) -> Lead:
        logic, equations = self._logic, self._equations
        rows, columns = equation.args[0].shape
        given = logic.entail(lower(equation), leads)

        def same(found: Term, indices: list[Term], levels: list[bool]) -> Equality:
            """Rewrite an entry of the product. Each level says whether its factor stands on the left."""
            if not levels:
                used = [
                    index for index, size in zip(indices, (rows, columns), strict=True) if size is not ONE
                ]
                return equations.stated(
                    found, cell(equation.args[1], *indices), logic.instance(lower(equation), given, *used)
                )
            is_left = levels[0]

            def summand(product: Term, at: list[Term]) -> Equality:
                moved = [at[0], indices[1]] if is_left else [indices[0], at[0]]
                return equations.by_position(
                    product, {int(is_left): same(product.args[is_left], moved, levels[1:])}
                )

            return (
                summand(found, [ZERO])
                if (rows if is_left else columns) is ONE
                else equations.under(found, summand)
            )

        sizes = [rows if left is None else left.shape[0], columns if right is None else right.shape[1]]
        indices = [ZERO if size is ONE else fresh("i", Sort.INTEGER) for size in sizes]
        entry = conclusion
        for index in indices:
            entry = entry if index is ZERO else apply(entry.args[1], index)
        proof = equations.proof(
            same(entry.args[0], indices, [False] * (right is not None) + [True] * (left is not None))
        )
        for index, size in reversed(list(zip(indices, sizes, strict=True))):
            proof = proof if index is ZERO else self._source.for_all(index, proof, within(index, lower(size)))
        return _proved(conclusion, proof)

    def mean_value(self, leads: Leads, _: Term, body: Term, start: Term, end: Term) -> Lead:
        core = function(body.data, Sort.REAL, lambda x: lower(apply(body, x)))
        return derivatives.mean_value(self._logic, core, lower(start), lower(end), leads)

    def monotone(
        self, leads: Leads, _: Term, body: Term, low: Term, high: Term, op: str, rising: bool
    ) -> Lead:
        return derivatives.monotone(self._logic, body, low, high, op, rising, leads)


def by_axiom(logic: Logic, rule: str, goal: Term, arguments: tuple[object, ...]) -> str:
    """A proof of what the axiom with this name gives for these arguments."""
    method = None if rule.startswith("_") else getattr(Axioms(logic), rule, None)
    if method is None:
        raise NoTranslation(f"the rule {rule} has no proof")
    if goal is TRUE:
        return "I"
    premises, conclusion = ([goal.args[0]], goal.args[1]) if goal.op == "implies" else ([], goal)
    leads = logic.arithmetic.assumed(*premises)
    return logic.source.closing(
        [], premises, logic.entail(conclusion, [method(leads, conclusion, *arguments)])
    )


def definite_by_form(logic: Logic, claim: Term, vector: Term, sign: str) -> str:
    """That a symmetric matrix is definite or semidefinite, from the sign of its form at `vector`."""
    source, core = logic.source, lower(claim)
    if core.args[0] is ONE:
        raise NoTranslation("the matrix has a single entry")
    general = source.for_all(cell(vector, fresh("i", Sort.INTEGER), ZERO), sign)
    return source.assuming(
        symmetric(core),
        source.use(f"{core.op}_by_form", *core.args, source.hypothesis(symmetric(core)), general),
    )
