"""Rules that follow from the kernel's primitive ones.

They need no trust, since the kernel checks each step.
"""

from collections.abc import Callable

from farcheck.proof.kernel.logic import rules
from farcheck.proof.kernel.logic.binders import apply
from farcheck.proof.kernel.logic.definitions import Equation
from farcheck.proof.kernel.logic.terms import Term, all_of, any_of, conjuncts, negate
from farcheck.proof.kernel.logic.theorem import Theorem


def follows(goal: Term, *premises: Theorem) -> Theorem:
    """The goal, from premises that give it by logic alone."""
    return next((each for each in premises if each.goal is goal), None) or rules.tautology(goal, *premises)


def parts(premise: Theorem) -> list[Theorem]:
    """Split a theorem whose goal is a conjunction into one theorem for each part."""
    return [follows(part, premise) for part in conjuncts(premise.goal)]


def cut(main: Theorem, *premises: Theorem) -> Theorem:
    """Replace each hypothesis of `main` that a premise proves by that premise's own hypotheses."""
    needed = {
        each.goal: each
        for each in premises
        if each.goal in main.hypotheses and each.goal not in each.hypotheses
    }
    return rules.cut(main, *needed.values()) if needed else main


def needs(axiom: Theorem) -> tuple[Term, ...]:
    """The premises of an axiom of the form `premise and premise and … → goal`."""
    return axiom.goal.args[0].args


def conclude(axiom: Theorem, *premises: Theorem) -> Theorem:
    """The goal of an implication, from its premises."""
    return follows(axiom.goal.args[1], axiom, *premises)


def instance(universal: Theorem, value: Term, *inside: Theorem) -> Theorem:
    """A quantified theorem at a value. For an index, `inside` must show that the value is in range."""
    goal = apply(universal.goal.args[-1], value)
    return follows(goal, universal, rules.instantiate(universal.goal, value), *inside)


def for_all(universal: Term, variable: Term, *premises: Theorem) -> Theorem:
    """Prove `∀x. given → φ` from premises that show φ at `variable`, and may assume the parts of `given`."""
    body = apply(universal.args[-1], variable)
    given = [rules.assume(body.args[0])] if body.op == "implies" else []
    if given:
        shown = follows(body.args[1], *(cut(each, *parts(given[0])) for each in premises))
        premises = (rules.discharge(shown, body.args[0]),)
    return rules.generalise(universal, variable, follows(body, *premises))


def under_quantifiers(
    goal: Term, variable: Callable[[Term], Term], prove: Callable[[Term], Theorem]
) -> Theorem:
    """Prove the body of nested quantifiers, at the new symbol that `variable` gives for each λ."""
    if goal.op not in rules.QUANTIFIERS:
        return prove(goal)
    symbol = variable(goal.args[-1])
    return rules.generalise(goal, symbol, under_quantifiers(apply(goal.args[-1], symbol), variable, prove))


def unfolding(equation: Equation, use: Term) -> Theorem:
    """That this use of a symbol has the value that the equation gives it."""
    theorem = rules.assume(equation.formula)
    for argument in use.args:
        theorem = instance(theorem, argument)
    return theorem


def counterexample_or_none(universal: Term, witness: Term) -> Term:
    """The formula that a quantified formula is true, or else fails at `witness`.

    Some witness makes it true.
    """
    fails = all_of([rules.in_range(universal, witness), negate(apply(universal.args[-1], witness))])
    return any_of([universal, fails])


def without_witness(theorem: Theorem, universal: Term, witness: Term) -> Theorem:
    """Remove the hypothesis `counterexample_or_none`, if nothing else in the theorem mentions the witness."""
    hypothesis, denial = counterexample_or_none(universal, witness), negate(theorem.goal)
    if hypothesis not in theorem.hypotheses:
        return theorem
    # If the goal were false, no witness could be a counterexample, and so the quantified formula would hold.
    implied, inside = rules.discharge(theorem, hypothesis), rules.assume(rules.in_range(universal, witness))
    everywhere = rules.tautology(apply(universal.args[-1], witness), implied, rules.assume(denial), inside)
    absurd = rules.tautology(theorem.goal, implied, rules.generalise(universal, witness, everywhere))
    return rules.tautology(theorem.goal, rules.discharge(absurd, denial))
