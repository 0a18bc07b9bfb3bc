"""The primitive rules. In each docstring, Γ ⊢ φ says that φ follows from the hypotheses Γ."""

from farcheck.proof.kernel.logic import binders
from farcheck.proof.kernel.logic.binders import apply, replace
from farcheck.proof.kernel.logic.definitions import Equation
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.propositional import is_consequence
from farcheck.proof.kernel.logic.sealing import Sequent, hypotheses_of, rule
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import (
    RELATIONS,
    SYMBOLS,
    TRUE,
    Term,
    conjuncts,
    equal,
    implies,
    within,
)
from farcheck.proof.kernel.logic.theorem import Theorem, require

QUANTIFIERS = frozenset({"forall", "forall_index"})


def in_range(universal: Term, value: Term) -> Term:
    """That the value lies in the range of a quantified formula."""
    require(universal.op in QUANTIFIERS, "a quantified formula is needed")
    return within(value, universal.args[0]) if universal.op == "forall_index" else TRUE


def require_unused(name: str, *formulas: Term) -> None:
    require(not any(name in formula.names for formula in formulas), f"{name} must occur nowhere else")


@rule()
def assume(formula: Term) -> Sequent:
    """φ ⊢ φ."""
    return [formula], formula


@rule()
def cut(main: Theorem, *premises: Theorem) -> Sequent:
    """From Γ, φ ⊢ ψ and Δ ⊢ φ, conclude Γ, Δ ⊢ ψ."""
    return hypotheses_of(main) - {premise.goal for premise in premises} | hypotheses_of(*premises), main.goal


@rule()
def discharge(premise: Theorem, hypothesis: Term) -> Sequent:
    """From Γ, φ ⊢ ψ, conclude Γ ⊢ φ → ψ."""
    return hypotheses_of(premise) - {hypothesis}, implies(hypothesis, premise.goal)


@rule()
def tautology(goal: Term, *premises: Theorem) -> Sequent:
    """Conclude what follows from the premises by the meaning of and, or, not, → and ↔ alone."""
    hypotheses = hypotheses_of(*premises)
    require(is_consequence(goal, [premise.goal for premise in premises]), "it is no matter of logic alone")
    return hypotheses, goal


@rule()
def generalise(universal: Term, variable: Term, premise: Theorem) -> Sequent:
    """From Γ, x in range ⊢ φ(x), conclude Γ ⊢ ∀x φ(x), if x occurs neither there nor in Γ."""
    hypotheses = hypotheses_of(premise) - {in_range(universal, variable)}
    body = universal.args[-1]
    require(variable.op in SYMBOLS and not variable.args, "a plain symbol is needed")
    require(variable.sort is body.variable, "the symbol must have the sort of the quantified variable")
    require(premise.goal is apply(body, variable), "the premise is not the formula's instance at the symbol")
    require_unused(variable.data, universal, *hypotheses)
    return hypotheses, universal


@rule()
def instantiate(universal: Term, value: Term) -> Sequent:
    """⊢ ∀x φ(x) → (t in range → φ(t))."""
    return (), Term(
        "implies", universal, implies(in_range(universal, value), apply(universal.args[-1], value))
    )


@rule()
def substitute(premise: Theorem, values: tuple[tuple[str, Term], ...]) -> Sequent:
    """From Γ ⊢ φ, conclude the same with values of the right sorts in place of symbols, in both Γ and φ."""
    named = dict(values)
    hypotheses = [binders.substitute(each, named) for each in hypotheses_of(premise)]
    return hypotheses, binders.substitute(premise.goal, named)


@rule()
def define(premise: Theorem, equation: Equation) -> Sequent:
    """From Γ, f = t ⊢ φ, conclude Γ ⊢ φ, if the equation has a solution and f occurs in neither Γ nor φ."""
    equation.require_solution()
    hypotheses = hypotheses_of(premise) - {equation.formula}
    require_unused(equation.name, premise.goal, *hypotheses)
    return hypotheses, premise.goal


@rule()
def rewrite(term: Term, *equations: Theorem) -> Sequent:
    """From Γ ⊢ a = b, conclude Γ ⊢ t = t′, where t′ has b for each a outside binders. ↔ counts as =."""
    hypotheses = hypotheses_of(*equations)
    require(all(equation.goal.op in {"eq", "iff"} for equation in equations), "only equations rewrite")
    changes = {equation.goal.args[0]: equation.goal.args[1] for equation in equations}
    return hypotheses, equal(term, replace(term, changes))


@rule()
def chain(goal: Term, *links: Theorem) -> Sequent:
    """From relations that lead from a to b, conclude a = b, a ≤ b or a < b. An equation leads both ways."""
    hypotheses = hypotheses_of(*links)
    require(
        all(each.op in RELATIONS for each in [goal, *(link.goal for link in links)]), "relations are needed"
    )
    end, kinds = goal.args[0], {link.goal.op for link in links}
    for link in links:
        left, right = link.goal.args
        require(left is end or (link.goal.op == "eq" and right is end), "the chain has a gap")
        end = right if left is end else left
    require(end is goal.args[1], "the chain does not end where the goal does")
    require({"eq": kinds <= {"eq"}, "le": True, "lt": "lt" in kinds}[goal.op], "the chain is too weak")
    return hypotheses, goal


@rule()
def trust(name: str, statement: Statement) -> Sequent:
    """Take a statement as true, under this name. Every verdict that rests on it lists it."""
    equations = [definition.equation.formula for definition in statement.definitions]
    return [*equations, *map(lower, conjuncts(*statement.hypotheses))], lower(statement.goal)
