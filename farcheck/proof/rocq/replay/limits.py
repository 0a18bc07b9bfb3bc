"""Proves limits at +∞ from the leading term of each part: that a function is about c·xᵏ."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from farcheck.proof.kernel.logic.binders import apply, bind, fresh
from farcheck.proof.kernel.logic.terms import (
    CONNECTIVES,
    ONE,
    RELATIONS,
    ZERO,
    Term,
    eq,
    lift,
    lt,
    negate,
    product_of,
    sum_of,
)
from farcheck.proof.kernel.oracles.field import Field, rational
from farcheck.proof.rocq.arithmetic.deciding import Lead
from farcheck.proof.rocq.replay.derivatives import halves, outer_continuity, outer_function
from farcheck.proof.rocq.replay.function_laws import word
from farcheck.proof.rocq.replay.quantifiers import Logic
from farcheck.proof.rocq.writing.equations import Equality, atoms_of, is_polynomial
from farcheck.proof.rocq.writing.notation import NoTranslation, call

_AT_INFINITY = {("exp", -1): ZERO, ("sigmoid", -1): ZERO, ("sigmoid", 1): ONE}
"""The finite limits of functions whose argument tends to +∞ (1) or to −∞ (−1)."""


class Growth(NamedTuple):
    """That a function divided by x to the `power` tends to `coefficient`, which may be 0."""

    power: Fraction
    coefficient: Term
    proof: str


class Limits:
    """Proofs about terms in the symbol `far`. The leads give the signs of the parameters."""

    def __init__(self, logic: Logic, far: Term, leads: Sequence[Lead]) -> None:
        self._logic, self._source, self._far, self._leads = logic, logic.source, far, leads
        self._done: dict[Term, Growth] = {}

    def _function(self, term: Term) -> Term:
        return bind(self._far, term)

    def _varies(self, term: Term) -> bool:
        return self._far.data in term.names

    def _fact(self, formula: Term) -> str:
        return self._logic.entail(formula, self._leads)

    def by_algebra(self, term: Term) -> tuple[Term, str]:
        """The limit of a term whose varying arguments converge by the leads, and that it approaches this."""
        source = self._source

        def of_part(part: Term) -> tuple[Term, str]:
            if not self._varies(part):
                return part, source.use("approaches_constant", part)
            function = self._function(part)
            return Term("limit", function), source.use(
                "converges_approaches", function, self._fact(Term("converges", function))
            )

        def of_node(node: Term) -> tuple[Term, str]:
            if node.op in {"add", "mul"} and len(node.args) == 1:
                return of_part(node.args[0])
            if len(node.args) == 1:
                value, proof = of_part(node.args[0])
                end = node.with_args([value])
                functions = outer_function(node), self._function(node.args[0])
                return end, source.use(
                    "approaches_through",
                    *functions,
                    value,
                    proof,
                    outer_continuity(self._logic, end, self._leads),
                )
            f, g = halves(node)
            (a, first), (b, second) = (of_node if len(node.args) > 2 else of_part)(f), of_part(g)
            apart = [self._fact(negate(eq(b, 0)))] if node.op == "div" else []
            lemma = f"approaches_{node.op}"
            return Term(node.op, a, b), source.use(
                lemma, self._function(f), self._function(g), a, b, first, second, *apart
            )

        return of_node(term)

    def facts_on(self, term: Term) -> Lead:
        """Whether the term converges or diverges, and to what."""
        function = self._function(term)
        converges, diverges = Term("converges", function), Term("diverges", function)
        if self._growth(term).power <= 0:
            value, proof = self._limit(term)
            formula = Term(
                "and", Term("and", converges, eq(Term("limit", function), value)), negate(diverges)
            )
            return Lead(formula, lambda: self._source.use("finite_limit", function, value, proof))
        sign, proof = self._divergence(term)
        formula = Term("and", negate(converges), diverges if sign > 0 else negate(diverges))
        return Lead(
            formula, lambda: self._source.use("diverges_up" if sign > 0 else "diverges_down", function, proof)
        )

    def signs_far_out(self, formula: Term) -> Iterator[Lead]:
        """For each relation in the formula, how its sides compare for all large values, if that is found."""
        for part in formula.args if formula.op in CONNECTIVES else ():
            yield from self.signs_far_out(part)
        if formula.op in RELATIONS and self._varies(formula):
            difference = formula.args[1] - formula.args[0]
            same = self._grouped(difference)
            if not self._varies(same.right):
                always = self._source.for_all(self._far, self._logic.equations.proof(same))
                yield self._lead(eq(*same[:2]), "far_always", self._function(eq(*same[:2])), always)
                return
            with suppress(NoTranslation):
                positive, found, proof = self._with_positive_coefficient(difference)
                arguments = self._function(positive), lift(found.power), found.coefficient, found.proof, proof
                yield self._lead(lt(0, positive), "grows_positive", *arguments)

    def _lead(self, formula: Term, lemma: str, *arguments: Term | str) -> Lead:
        return self._logic.arithmetic.lemma(formula, lemma, *arguments)

    def _with_positive_coefficient(self, term: Term) -> tuple[Term, Growth, str]:
        """The term or its negative, its growth, and a proof that the coefficient is positive."""
        found = self._growth(term)
        if (proof := self._logic.attempt(lt(0, found.coefficient), self._leads)) is not None:
            return term, found, proof
        opposite = self._rule(-term, found.power, -found.coefficient, "grows_neg", found.proof)
        return -term, opposite, self._fact(lt(0, opposite.coefficient))

    def _divergence(self, term: Term) -> tuple[int, str]:
        positive, found, proof = self._with_positive_coefficient(term)
        power = lift(found.power)
        arguments = (
            self._function(positive),
            power,
            found.coefficient,
            found.proof,
            self._numeric(lt(0, power)),
            proof,
        )
        return 1 if positive is term else -1, self._source.use("grows_diverges", *arguments)

    def _limit(self, term: Term) -> tuple[Term, str]:
        level = self._raised(term, Fraction(0))
        return level.coefficient, call("grows_approaches", level.proof)

    def _numeric(self, formula: Term) -> str:
        return self._source.by_tactic(formula, [], "lra")

    def _rule(
        self, term: Term, power: Fraction, coefficient: Term, lemma: str, *arguments: Term | str
    ) -> Growth:
        statement = self._source.use("grows", self._function(term), lift(power), coefficient)
        return Growth(power, coefficient, self._source.seal(statement, self._source.use(lemma, *arguments)))

    def _raised(self, term: Term, power: Fraction) -> Growth:
        """The growth of a term, compared with a power that is at least its own."""
        found = self._growth(term)
        if found.power == power:
            return found
        return self._rule(
            term, power, ZERO, "grows_slower", found.proof, self._numeric(lt(found.power, power))
        )

    def _grouped(self, polynomial: Term) -> Equality:
        """The polynomial as a sum over the monomials that vary, without those whose coefficient is 0."""
        equations, atoms = self._logic.equations, atoms_of([polynomial])
        groups: dict[Term, list[Term]] = defaultdict(list)
        for powers, number in Field(atoms).quotient(polynomial)[0].terms():
            factors = [atom for atom, power in zip(atoms, powers, strict=False) for _ in range(power)]
            constant = product_of(
                [lift(rational(number)), *(each for each in factors if not self._varies(each))]
            )
            groups[product_of([each for each in factors if self._varies(each)])].append(constant)
        full, kept, zeros = [], [], []
        for monomial, parts in groups.items():
            coefficient = sum_of(parts)
            full.append(coefficient * monomial)
            if (
                coefficient.names
                and (proof := self._logic.attempt(eq(coefficient, 0), self._leads)) is not None
            ):
                zeros.append(equations.by_position(full[-1], {0: Equality(coefficient, ZERO, proof)}))
            else:
                kept.append(full[-1])
        dropped = equations.chain(
            equations.by_ring(polynomial, sum_of(full)), equations.inside(sum_of(full), zeros)
        )
        return equations.then(dropped, lambda found: equations.by_ring(found, sum_of(kept)))

    def _growth(self, term: Term) -> Growth:
        if term not in self._done:
            if not is_polynomial(term) or not self._varies(term):
                self._done[term] = self._by_operator(term)
            else:
                same = self._grouped(term)
                self._register(same.right)
                found = self._done[same.right]
                always = self._source.for_all(self._far, self._logic.equations.proof(same))
                self._done[term] = self._rule(
                    term, *found[:2], "grows_ext", self._function(term), found.proof, always
                )
        return self._done[term]

    def _register(self, polynomial: Term) -> None:
        """Work out the growth of a grouped polynomial and of its parts, which are not grouped again."""
        if is_polynomial(polynomial) and self._varies(polynomial):
            for part in halves(polynomial):
                self._register(part)
        self._done[polynomial] = (
            self._by_operator(polynomial) if is_polynomial(polynomial) else self._growth(polynomial)
        )

    def _by_operator(self, term: Term) -> Growth:
        if term is self._far:
            return Growth(Fraction(1), ONE, "grows_variable")
        if not self._varies(term):
            return self._rule(term, Fraction(0), term, "grows_constant", term)
        if term.op == "add":
            power = max(self._growth(part).power for part in halves(term))
            a, b = (self._raised(part, power) for part in halves(term))
            return self._rule(term, power, a.coefficient + b.coefficient, "grows_add", a.proof, b.proof)
        if term.op in {"mul", "div"}:
            a, b = map(self._growth, halves(term))
            sign = 1 if term.op == "mul" else -1
            power, spelt = (
                a.power + sign * b.power,
                lift(a.power) + (lift(b.power) if sign > 0 else -lift(b.power)),
            )
            apart = [self._fact(negate(eq(b.coefficient, 0)))] if term.op == "div" else []
            coefficient = Term(term.op, a.coefficient, b.coefficient)
            return self._rule(
                term,
                power,
                coefficient,
                f"grows_{term.op}",
                a.proof,
                b.proof,
                self._numeric(eq(power, spelt)),
                *apart,
            )
        if len(term.args) != 1 or term.args[0].op == "lambda":
            raise NoTranslation(f"no lemma gives the growth of `{term.op}`")
        return self._of_function(term, term.args[0])

    def _of_function(self, term: Term, inner: Term) -> Growth:
        found, source = self._growth(inner), self._source
        if term.op == "abs":
            return self._rule(
                term, found.power, term.with_args([found.coefficient]), "grows_abs", found.proof
            )
        if word(term) == "sqrt":
            half = found.power / 2
            halved = self._numeric(eq(found.power, lift(half) + lift(half)))
            return self._rule(
                term, half, term.with_args([found.coefficient]), "grows_sqrt", lift(half), found.proof, halved
            )
        if found.power <= 0:
            value, proof = self._limit(inner)
            end = term.with_args([value])
            continuous = outer_continuity(self._logic, end, self._leads)
            proof = source.use(
                "approaches_through", outer_function(term), self._function(inner), value, proof, continuous
            )
        else:
            sign, proof = self._divergence(inner)
            if (term.op, sign) not in _AT_INFINITY:
                raise NoTranslation(f"no lemma gives the growth of {word(term)} there")
            end = _AT_INFINITY[term.op, sign]
            proof = source.use(f"{term.op}_{'up' if sign > 0 else 'down'}", self._function(inner), proof)
        return self._rule(term, Fraction(0), end, "approaches_grows", proof)


def expanded_case(logic: Logic, atom: Term, result: Term, leads: Sequence[Lead]) -> str:
    """What the series oracle says about a limit or about all large values, in the case of the leads."""
    far = fresh("delta")
    limits, body = Limits(logic, far, leads), apply(atom.args[0], far)
    if atom.op != "eventually":
        return logic.entail(result, [limits.facts_on(body), *leads])
    holds = body if result is atom else Term("not", body)
    proof = logic.eventually(
        far, holds, list(limits.signs_far_out(body)), lambda more: logic.by_laws(holds, [*more, *leads])
    )
    return proof if result is atom else logic.source.use("far_not", atom.args[0], proof)
