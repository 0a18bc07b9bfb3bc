"""Gives one step its verdict, by asking the checker under more and more assumptions."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from farcheck.commands.check import slips
from farcheck.commands.check.findings import CheckedStep, ListedPremise
from farcheck.commands.check.paper.premises import Placed, defined_name, is_declaration_in_text
from farcheck.commands.check.paper.steps import Question
from farcheck.proof.kernel.logic.budget import GaveUp, deadline
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import ZERO, Term, conjuncts
from farcheck.proof.syntax.claim import Claim
from farcheck.proof.syntax.latex.mixed import Mixed, read_mixed
from farcheck.proof.syntax.latex.tokens import NotRead
from farcheck.proof.syntax.latex.tree import AVERAGES, Node, symbols_in, uses_in
from farcheck.proof.syntax.printing.scope import Scope
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.syntax.structures import chance
from farcheck.proof.tactics.checker import Checker
from farcheck.proof.tactics.points.certify import counterexample
from farcheck.proof.tactics.results import Result, Verdict
from farcheck.reporting.declarations import declarations
from farcheck.reporting.medium import terminal
from farcheck.reporting.whole_values import WholeValues
from farcheck.support.errors import InputError
from farcheck.support.text import listing

MOST_MENDS = 200
_LEAST_READING_SECONDS = 2
_FAILED = {Verdict.REFUTED, Verdict.UNDEFINED}


def judge(question: Question, seconds: float) -> CheckedStep:
    step = CheckedStep(question.file, question.line, "unread", question.source, reason=question.cause)
    if question.goal is None:
        return step
    try:
        with deadline(max(seconds, _LEAST_READING_SECONDS)):
            trial = _Trial(question, question.goal, seconds)
    except (InputError, GaveUp) as error:
        return replace(step, reason=str(error).partition("\n")[0])
    except RecursionError:
        return replace(step, reason="a formula that is nested too deeply")
    step = trial.run()
    refused = [f"the comment `{text}` was left out ({why})" for text, why in trial.mixed.refused.items()]
    reasons = [step.reason] if step.verdict == "proved" else [step.reason, *refused]
    return replace(step, reason="; ".join(filter(None, reasons)))


def _values(result: Result) -> dict[str, str] | None:
    if result.point is None or result.verdict not in _FAILED:
        return None
    whole = WholeValues(result.point.witness.values, result.statement)
    return {name: whole.as_text(name) for name in whole.by_name if name not in chance.OWN_NAMES}


class _Trial:
    def __init__(self, question: Question, goal: Node, seconds: float) -> None:
        self.question, self.node, self.end = question, goal, time.monotonic() + seconds
        self.mixed = self.read(goal)
        self.goal = self.mixed.terms[goal]
        self.taken: list[Term] = []
        self.defined: dict[Term, list[Term]] = {}
        """What each premise needs in order to be defined. Whoever assumes it assumes that too."""
        self.statement([])
        self.hypotheses, self.earlier, self.asides = map(
            self.usable, (question.hypotheses, question.earlier, question.asides)
        )

    @property
    def premises(self) -> list[Placed]:
        return [*self.hypotheses.values(), *self.earlier.values(), *self.asides.values()]

    def read(self, goal: Node) -> Mixed:
        question = self.question
        others = [each.formula for each in (*question.hypotheses, *question.earlier, *question.asides)]
        return read_mixed([goal], others, question.around)

    def statement(self, assumed: Sequence[Term], goal: Term | None = None) -> Statement:
        return statement_of(self.claim(assumed, goal))

    def claim(self, assumed: Sequence[Term], goal: Term | None = None) -> Claim:
        goal = self.goal if goal is None else goal
        names = goal.names.union(*(each.names for each in assumed))
        implied = [
            each
            for each in self.mixed.implied
            if each.names - chance.OWN_NAMES <= names and each.names & names
        ]
        defined = (condition for each in assumed for condition in self.defined.get(each, ()))
        return Claim("step", goal=goal, assume=[*assumed, *implied, *defined])

    def usable(self, formulas: Sequence[Placed]) -> dict[Term, Placed]:
        """Those that have a meaning beside the goal."""
        found = {}
        for each in formulas:
            with suppress(InputError, KeyError):
                term = self.mixed.terms[each.formula]
                self.defined[term] = conjuncts(*statement_of(Claim("premise", goal=term)).conditions)
                self.statement([*self.taken, term])
                self.taken.append(term)
                found[term] = each
        return found

    def ask(self, assumed: Sequence[Term], share: float, goal: Term | None = None) -> Result:
        """The checker's result, within a share of the time that is left."""
        claim, seconds = self.claim(assumed, goal), (self.end - time.monotonic()) * share
        reason = "the time limit was reached"
        try:
            if seconds > 0:
                with deadline(seconds):
                    return Checker(seconds).check(claim)
        except (InputError, GaveUp) as error:
            reason = str(error).partition("\n")[0]
        return Result(claim, self.statement([]), Verdict.UNKNOWN, reason)

    def run(self) -> CheckedStep:
        assumed = list(self.hypotheses)
        result = self.ask(assumed, 0.5 if self.earlier or self.asides else 0.7)
        if result.verdict == Verdict.VACUOUS:
            alone = self.ask([], 0.7)
            reason = "the hypotheses that were read contradict each other"
            return self.step(alone) if alone.verdict == Verdict.PROVED else self.step(result, reason=reason)
        if result.verdict != Verdict.PROVED and self.earlier:
            further = self.ask([*assumed, *self.earlier], 0.5)
            # Without an example, the earlier steps may contradict each other, and then prove anything.
            if further.point is not None:
                assumed, result = [*assumed, *self.earlier], further
            elif result.verdict in _FAILED:
                return self.with_more(assumed, result, is_complete=False)
        if result.verdict != Verdict.PROVED:
            return self.with_more(assumed, result)
        if not (name := self.pinned(assumed, result)):
            return self.step(result)
        alone = self.ask([each for each in assumed if each.op != "eq"], 0.8)
        reason = f"the equations that were read leave {name} only one value, so they were not used"
        verdict = "open" if alone.verdict in _FAILED else ""
        return self.step(alone, verdict, None if alone.verdict == Verdict.PROVED else reason)

    def pinned(self, assumed: list[Term], proved: Result) -> str:
        """A symbol of the step that no equation defines, and that two or more leave only one value.

        That comes of equations which the author never meant together, such as those of two cases.
        """
        equations = [each for each in assumed if each.op == "eq"]
        if len(equations) < 2 or proved.point is None:
            return ""
        defined = {each.args[0] for each in equations}
        for name, use in Scope(self.goal).uses.items():
            value = proved.point.witness.values.get(name)
            is_tied = any(name in each.names for each in equations) and use not in defined
            if is_tied and not use.args and isinstance(value, Term):
                only = self.ask(assumed, 0.3, Term("eq", use, value))
                if only.verdict == Verdict.PROVED:
                    return name
        return ""

    def with_more(self, assumed: list[Term], result: Result, is_complete: bool = True) -> CheckedStep:
        """Try what the author may take for granted: other formulas, signs, and that all is defined."""
        extra, further = [*self.asides, *self.signs([*assumed, *self.asides])], result
        if extra:
            further = self.ask([*assumed, *extra], 0.6)
        if further.verdict == Verdict.VACUOUS:
            extra, further, is_complete = [], result, False
        is_undefined = further.verdict == Verdict.UNDEFINED
        if is_undefined:
            extra += conjuncts(*further.statement.conditions)
            further = self.ask([*assumed, *extra], 0.7)
        is_complete &= self.question.is_asserted
        is_sure = is_complete and self.is_all_read()
        if further.verdict == Verdict.PROVED and further.point is not None:
            needs = self.fewest(assumed, extra)
            if not needs:
                return self.step(self.ask(assumed, 1))
            verdict = (
                "undefined" if is_undefined and is_sure and result.verdict == Verdict.UNDEFINED else "open"
            )
            return replace(self.step(result, verdict, ""), needs=tuple(self.needed(needs, further.statement)))
        if further.verdict == Verdict.REFUTED:
            if is_sure:
                return self.step(further)
            if is_complete and (mend := self.mend([*assumed, *extra], further)):
                return self.step(further, reason=f"it looks like a slip for {mend}")
            result = further
        if result.verdict in _FAILED:
            return self.step(result, "open", "it does not follow from what was read")
        return self.step(result)

    def signs(self, assumed: Sequence[Term]) -> list[Term]:
        """That each number is positive of which no hypothesis gives a sign or a value."""
        simple = (
            each
            for each in conjuncts(*assumed)
            if len(each.names) == 1 and each.op in {"eq", "lt", "le", "gt", "or"}
        )
        bounded = {
            name for each in simple if each.op != "le" or each.args[0] is not ZERO for name in each.names
        }
        uses = Scope(self.goal, *assumed).uses
        plain = (
            use for name, use in uses.items() if not use.args and name not in {*bounded, *chance.OWN_NAMES}
        )
        sizes = {name for each in self.mixed.implied for name in each.names}
        return [Term("gt", use, ZERO) for use in plain if use.data not in sizes]

    def fewest(self, assumed: list[Term], extra: list[Term]) -> list[Term]:
        for each in list(extra):
            rest = [other for other in extra if other is not each]
            extra = rest if self.ask([*assumed, *rest], 0.4).verdict == Verdict.PROVED else extra
        return extra

    def needed(self, needs: Sequence[Term], statement: Statement) -> list[str]:
        medium = terminal().about(statement)
        places = {term: f" (line {each.line})" for term, each in self.asides.items()}
        return [medium.formula(each) + places.get(each, "") for each in needs]

    def is_all_read(self) -> bool:
        """Whether nothing that was not read could bear on the step."""
        question = self.question
        given = (*question.hypotheses, *question.earlier, *question.asides)
        used = {each.formula for each in self.premises}
        if any(each.formula not in used for each in given if not is_declaration_in_text(each.formula)):
            return False
        nodes = [self.node, *(each.formula for each in given if isinstance(each.formula, Node))]
        classes = {x.symbol for x in nodes if x.op == "class"}
        has_comments = any(isinstance(each.formula, str) for each in given)
        symbols = {symbol for node in nodes for symbol in symbols_in(node)}
        has_unknowns = not has_comments and any(x.is_function and x not in classes for x in symbols)
        has_lone_side = any(side.op == "name" for side in self.node.args) and self.node.text == "="
        is_bound = any(not side.names for side in self.node.args) and not self.hypotheses
        is_explained = question.unexplained.isdisjoint(symbol.letter for symbol in symbols)
        return is_explained and not (question.may_be_given or has_unknowns or has_lone_side or is_bound)

    def mend(self, assumed: list[Term], refuted: Result) -> str:
        """A true equation that differs from the step by one small change, if there is one."""
        node = self.node
        if node.text != "=" or defined_name(node):
            return ""
        left, right = ({name.symbol.letter for name in side.names} for side in node.args)
        equations = (
            x.formula for x in self.premises if isinstance(x.formula, Node) and x.formula.text == "="
        )
        linked = {name.symbol.letter for each in equations for name in each.names}
        if len((left ^ right) - linked) > 1 or not left or not right:
            return ""
        # Under such a case as t = 0, many a change would make it true.
        assumed = [x for x in assumed if x not in self.asides or x.op != "eq" or len(x.names) > 1]
        failures = [refuted]
        for changed in islice(slips.mended(node, self.question.special), MOST_MENDS):
            if time.monotonic() > self.end:
                break
            with suppress(NotRead, InputError):
                goal = self.read(changed).terms[changed]
                if any(self.fails_too(goal, each) for each in reversed(failures)):
                    continue
                result = self.ask(assumed, 0.5, goal)
                failures += [result] * (result.verdict == Verdict.REFUTED)
                if result.verdict == Verdict.PROVED and result.point is not None:
                    return terminal().about(result.statement).formula(result.statement.goal)
        return ""

    def fails_too(self, goal: Term, refuted: Result) -> bool:
        """Whether an earlier counterexample is one to this goal too, which is quicker to see than a proof."""
        if refuted.point is None:
            return False
        with suppress(GaveUp), deadline(self.end - time.monotonic()):
            return counterexample(self.statement([], goal), refuted.point.witness) is not None
        return False

    def constants(self) -> list[str]:
        """The names in an expectation that count as constants only because they also stand outside it."""
        inside, outside = (
            {symbol.stem for _, symbol in uses_in(self.node, inside=where)} for where in (True, False)
        )
        averaged_over = {x.text for node in self.node.walk() if node.op in AVERAGES for x in node.args[1:]}
        return sorted(inside & outside - averaged_over - self.question.around.random)

    def step(self, result: Result, verdict: str = "", reason: str | None = None) -> CheckedStep:
        question, statement = self.question, result.statement
        medium = terminal().about(statement)

        def premises(terms: Mapping[Term, Placed]) -> tuple[ListedPremise, ...]:
            used = (term for term in terms if term in result.claim.assume)
            return tuple(
                ListedPremise(terms[term].file, terms[term].line, medium.formula(term)) for term in used
            )

        here = Placed("", question.file, question.line)
        implied = {each: here for each in self.mixed.implied if each is not chance.SPACE}
        has_chance = any(each is chance.SPACE for each in result.claim.assume)
        if result.verdict == Verdict.PROVED and result.point is None and statement.hypotheses:
            reason = "no values were found that meet the hypotheses, so these may contradict each other"
        elif result.verdict == Verdict.PROVED and reason is None and (constants := self.constants()):
            reason = f"it takes {listing(constants)} to be constant, and not random"
        return CheckedStep(
            question.file,
            question.line,
            verdict or result.verdict.value,
            question.source,
            reading=medium.formula(statement.goal),
            reason=result.reason if reason is None else reason,
            symbols=tuple(declarations(statement, medium).free),
            hypotheses=premises(self.hypotheses | self.asides | implied),
            earlier=premises(self.earlier),
            counterexample=_values(result),
            rests_on=(
                *result.rests_on,
                *["Richter's theorem"] * (has_chance and result.verdict == Verdict.PROVED),
            ),
        )
