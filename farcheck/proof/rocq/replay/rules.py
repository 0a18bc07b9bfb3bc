"""Replays a derivation from its last line backwards, so that a line that is not needed costs nothing."""

from functools import cache, partial

from farcheck.proof.kernel.logic.binders import apply, fresh, map_args, substitute
from farcheck.proof.kernel.logic.definitions import Equation
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.rules import in_range
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import PI, SYMBOLS, Term, conjuncts, subterms
from farcheck.proof.kernel.oracles.sums.ordering import digest
from farcheck.proof.rocq.arithmetic.deciding import Lead
from farcheck.proof.rocq.derivation import CITATION, RecordLine
from farcheck.proof.rocq.replay import axioms, fractions, numbers
from farcheck.proof.rocq.replay.displayed import Lowering, displayed
from farcheck.proof.rocq.replay.limits import expanded_case
from farcheck.proof.rocq.replay.normal_forms import NormalForms
from farcheck.proof.rocq.replay.quantifiers import Logic
from farcheck.proof.rocq.writing.equations import Equality, nameless
from farcheck.proof.rocq.writing.notation import NoTranslation, call, sort_name
from farcheck.proof.rocq.writing.readable import Readable, symbols_of
from farcheck.proof.rocq.writing.source import Given, free_names, renamed

_LAWS = {"meaning", "through_exp", "whole", "related", "mirrored", "arc", "powers", "power_rules"}


def sequent(line: RecordLine) -> tuple[list[Term], list[Term], str]:
    """The line's symbols, its hypotheses, and its closed formula. Their order is the same in every file."""
    hypotheses = sorted(line.hypotheses, key=lambda formula: digest(nameless(formula)))
    symbols = symbols_of(*hypotheses, line.goal)
    page = Readable(symbols)
    return symbols, hypotheses, page.closed(hypotheses, page.phrase(line.goal).text)


class RuleReplay:
    def __init__(self, logic: Logic) -> None:
        self._logic, self._source = logic, logic.source
        self._equations, self._arithmetic = logic.equations, logic.arithmetic
        self._normal_forms = cache(partial(NormalForms, logic))
        self._done: dict[RecordLine, str] = {}

    def proof(self, line: RecordLine) -> str:
        """A proof of the line's goal from some of its hypotheses. If none is found, the line is a premise."""
        if line not in self._done:
            try:
                proof = self._by_rule(line)
            except Exception:
                # Whatever went wrong, the export stays honest, since the reader is shown this one step.
                proof = self._as_premise(line)
            self._done[line] = self._source.seal(line.goal, proof)
        return self._done[line]

    def closed(self, line: RecordLine) -> str:
        """A proof of the closed formula that `sequent` gives."""
        symbols, hypotheses, _ = sequent(line)
        return self._source.closing(symbols, hypotheses, self.proof(line))

    def _as_premise(self, line: RecordLine) -> str:
        premises = [each for each in line.arguments if isinstance(each, RecordLine)]
        symbols, hypotheses, text = sequent(line)
        formula = " ->\n  ".join([*(f"({sequent(each)[2]})" for each in premises), text])
        name = self._source.given(Given(formula, f"one use of the kernel's rule {line.rule}"))
        return call(name, *map(self.closed, premises), *self._source.arguments(symbols, hypotheses))

    def _leads(self, *lines: RecordLine) -> list[Lead]:
        return [Lead(line.goal, partial(self.proof, line)) for line in lines]

    def _by_rule(self, line: RecordLine) -> str:
        logic, source, goal = self._logic, self._source, line.goal
        match line.rule, line.arguments:
            case "assume", (formula,):
                return source.hypothesis(formula)
            case "cut", (main, *premises):
                proof = self.proof(main)
                needed = (each for each in premises if source.uses(proof, each.goal))
                return renamed(proof, {source.hypothesis(each.goal): self.proof(each) for each in needed})
            case "discharge", (premise, hypothesis):
                proof, implication = (
                    source.assuming(hypothesis, self.proof(premise)),
                    Term("implies", hypothesis, premise.goal),
                )
                return self._arithmetic.by_logic(
                    goal, [Lead(implication, partial(source.seal, implication, proof))]
                )
            case "tautology", (_, *premises):
                return self._arithmetic.by_logic(goal, self._leads(*premises))
            case "generalise", (universal, variable, premise):
                inside = [in_range(universal, variable)] * (universal.op == "forall_index")
                return source.for_all(variable, self.proof(premise), *inside)
            case "instantiate", (universal, value):
                return self._instantiate(goal, universal, value)
            case "substitute", (premise, values):
                return self._substituted(self.proof(premise), dict(values))
            case "define", (premise, equation):
                return self._defined(self.proof(premise), equation, goal)
            case "rewrite", (term, *equations):
                used = [each for each in equations if each.goal.args[0] in set(subterms(term))]
                return self._as_formula(self._equations.inside(term, map(self._as_equality, used)))
            case "chain", (_, *links):
                sides = [side for link in links for side in link.goal.args if side.names]
                return self._arithmetic.prove(goal, self._leads(*links), sides)
            case "trust", (name, statement):
                return self._trusted(name, statement)
            case rule, (module,) if rule == CITATION:
                symbols, hypotheses, text = sequent(line)
                return call(
                    source.given(Given(text, "a cited lemma", module)), *source.arguments(symbols, hypotheses)
                )
            case "definite_by_form", (claim, vector, premise):
                return axioms.definite_by_form(logic, claim, vector, self.proof(premise))
            case "minimum", (least,):
                return source.use("minimum_spec", *least.args)
            case "limit_definition", (limit, _):
                return source.use("limit_definition", *limit.args[0].args, limit.args[1].args[1])
            case rule, arguments if rule in _LAWS:
                return logic.laws.prove(rule, goal, *arguments)
            case "wave_taylor", (atom, centre, count):
                return logic.laws.of_taylor(goal, atom, centre, count)
            case "angle_sum", (total, angles, turns):
                return logic.laws.of_angles(total, angles, turns)
            case (("product" | "tangent"), (weights,)):
                return logic.laws.of_exponentials(goal, weights)
        return self._by_oracle(line)

    def _by_oracle(self, line: RecordLine) -> str:
        logic, goal = self._logic, line.goal
        match line.rule, line.arguments:
            case "by_z3", (query, *laws):
                leads = [
                    *self._arithmetic.assumed(*query.facts),
                    *self._leads(*(law for law in laws if law.rule != "enclosure")),
                ]
                if bounds := [law for law in laws if law.rule == "enclosure"]:
                    # Loading Interval takes seconds, and most proofs need only that π is positive.
                    rough = [logic.laws.rough_pi()] * any(law.arguments[0] is PI for law in bounds)
                    try:
                        return self._arithmetic.prove(goal, [*leads, *rough], query.hidden)
                    except NoTranslation:
                        leads += self._leads(*bounds)
                return self._arithmetic.prove(goal, leads, query.hidden)
            case "same_normal_form", (term, other, known, ranges):
                return self._as_formula(self._normal_forms(known, ranges).same(term, other))
            case "same_quotient", (left, right):
                return fractions.same_quotient(self._equations, left, right)
            case (("evaluated" | "enclosure"), _):
                return numbers.closed_formula(logic, goal)
            case "bisected", _:
                return numbers.positive_on_interval(logic, goal)
            case "expansion", (atom, affirmed):
                cases = [Lead(case, partial(self._expanded, atom, affirmed, case)) for case in goal.args]
                return logic.entail(goal, cases)
        return axioms.by_axiom(logic, line.rule, goal, line.arguments)

    def _expanded(self, atom: Term, affirmed: tuple[Term, ...], case: Term) -> str:
        condition, result = case.args
        leads = self._arithmetic.assumed(condition, *affirmed)
        return self._source.assuming(condition, expanded_case(self._logic, atom, result, leads))

    def _as_equality(self, line: RecordLine) -> Equality:
        left, right = line.goal.args
        if line.goal.op == "iff":
            return self._logic.equivalent(left, right, self.proof(line))
        return Equality(left, right, self.proof(line))

    def _as_formula(self, equality: Equality) -> str:
        proof = self._equations.proof(equality)
        return (
            self._source.use("eq_iff", *equality[:2], proof) if equality.left.sort is Sort.FORMULA else proof
        )

    def _instantiate(self, goal: Term, universal: Term, value: Term) -> str:
        premises = [universal, *[in_range(universal, value)] * (universal.op == "forall_index")]
        proof = self._logic.instance(universal, self._source.hypothesis(universal), value)
        formula = apply(universal.args[-1], value)
        for premise in reversed(premises):
            formula, proof = Term("implies", premise, formula), self._source.assuming(premise, proof)
        return self._arithmetic.by_logic(goal, [Lead(formula, partial(self._source.seal, formula, proof))])

    def _value_of(self, name: str, value: Term) -> dict[str, str]:
        """The changes that put a value in the place of the symbol with this Rocq name."""
        source, use = self._source, self._source.symbols[name]
        changes = {name: source.term(value)}
        if use.op == "integer":
            variables = []
            while value.op == "lambda":
                variables.append(fresh("x", value.variable))
                value = apply(value, variables[-1])
            proof = source.whole(value)
            for variable in reversed(variables):
                proof = source.for_all_reals(variable, proof)
            changes[f"w{name[1:]}"] = proof
        return changes

    def _substituted(self, proof: str, values: dict[str, Term]) -> str:
        source, changes = self._source, {}
        for name in free_names(proof):
            if name in source.formulas:
                changes[name] = source.hypothesis(substitute(source.formulas[name], values))
            elif (use := source.symbols.get(f"v{name[1:]}")) is not None and use.data in values:
                changes |= self._value_of(source.symbol(use), values[use.data])
        return renamed(proof, changes)

    def _defined(self, proof: str, equation: Equation, goal: Term) -> str:
        """Put a solution of the equation in the place of its symbol."""
        source, variables, body = self._source, [], equation.function
        if not source.uses(proof, equation.formula):
            return proof
        while body.op == "lambda":
            variables.append(fresh(body.data, body.variable))
            body = apply(body, variables[-1])
        use = Term(equation.sort.value, *variables, data=equation.name)
        if equation.name in body.names:
            return self._by_recursion(proof, equation, use, body, goal)
        same = source.use("eq_refl", body)
        for variable in reversed(variables):
            same = source.for_all(variable, same)
        return renamed(
            proof,
            {
                **self._value_of(source.symbol(use), equation.function),
                source.hypothesis(equation.formula): same,
            },
        )

    def _by_recursion(self, proof: str, equation: Equation, use: Term, body: Term, goal: Term) -> str:
        source, level = self._source, body.args[0].args[0]
        place = use.args.index(level)
        others, below = [each for each in use.args if each is not level], fresh("below").data

        def from_below(term: Term) -> Term:
            if equation.name not in term.names:
                return term
            inner = map_args(term, from_below)
            is_call = term.op in SYMBOLS and term.data == equation.name
            return (
                Term("real", *inner.args[:place], *inner.args[place + 1 :], data=below) if is_call else inner
            )

        def over(variables: list[Term], text: str) -> str:
            for variable in reversed(variables):
                text = source.for_all_reals(variable, text)
            return text

        earlier = Term("real", *others, data=below)
        step = over([earlier, level, *others], source.term(from_below(body)))
        first, second, low, solution, meets = (source.new_name() for _ in range(5))
        base = f"(when_same _ _ _ _ {low})"
        for variable in reversed(others):
            base = call("functional_extensionality _ _", source.for_all_reals(variable, base))
        stops = f"(fun {first} {second} {source.new_name()} {low} => {base})"
        value = over(list(use.args), source.use(solution, level, *others))
        same = source.use(meets, level)
        for variable in others:
            same = source.use("equal_f", same, variable)
        for variable in reversed(use.args):
            same = source.for_all(variable, same)
        default = f"({''.join(f'fun _ : {sort_name(each.sort)} => ' for each in others)}0)"
        rest = renamed(proof, {source.symbol(use): value, source.hypothesis(equation.formula): same})
        return source.use("recursion", goal, default, step, stops, f"(fun {solution} {meets} => {rest})")

    def _trusted(self, name: str, statement: Statement) -> str:
        """The goal of a fact, from a premise that states the fact as it is displayed."""
        source, equations, shown = self._source, self._equations, displayed(statement)
        core = [
            *(each.equation.formula for each in statement.definitions),
            *map(lower, conjuncts(*statement.hypotheses)),
        ]
        lowering = Lowering(self._logic, self._arithmetic.assumed(*core))
        proofs = [
            equations.transported(
                equations.flipped(same), self._logic.entail(same.right, self._arithmetic.assumed(formula))
            )
            for same, formula in zip(map(lowering, shown.hypotheses), core, strict=True)
        ]
        given = source.given(Given(shown.text(), f"the textbook fact {name}"))
        same = lowering(shown.goal)
        proof = equations.transported(same, call(given, *source.arguments(shown.symbols, []), *proofs))
        return self._logic.entail(lower(statement.goal), [Lead(same.right, lambda: proof)])
