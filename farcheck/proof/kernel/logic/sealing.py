"""The only maker of theorems. import-linter lets nothing outside the kernel import this module."""

from collections.abc import Callable, Iterable
from functools import wraps
from itertools import chain, repeat
from typing import Any, ParamSpec, get_type_hints

from farcheck.proof.kernel.logic.plain import has_type, require_plain
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.kernel.logic.theorem import Oracle, Theorem, require

Arguments = ParamSpec("Arguments")
Sequent = tuple[Iterable[Term], Term]
"""Hypotheses, and a goal that follows from them."""

RULES: dict[str, Callable[..., Theorem]] = {}
"""Every rule, axiom and oracle, by name. Applying one to a theorem's `arguments` makes that theorem again."""
ORACLES: dict[str, Oracle] = {}
"""The oracle behind each entry of `RULES` that has one."""


def seal(name: str, arguments: tuple[Any, ...], hypotheses: Iterable[Term], goal: Term) -> Theorem:
    """Make a theorem, with no check of its truth."""
    fields = {"hypotheses": frozenset(hypotheses), "goal": goal, "rule": name, "arguments": arguments}
    require(goal.sort is Sort.FORMULA and not goal.loose, "a theorem must state a formula")
    theorem = object.__new__(Theorem)
    for field, value in fields.items():
        object.__setattr__(theorem, field, value)
    return theorem


def rule(
    oracle: Oracle | None = None,
) -> Callable[[Callable[Arguments, Sequent]], Callable[Arguments, Theorem]]:
    """Turn a function that checks its arguments and returns a sequent into one that makes that theorem."""

    def register(derive: Callable[Arguments, Sequent]) -> Callable[Arguments, Theorem]:
        name = derive.__name__
        # In order, the types of the arguments. The last may be that of any number of them.
        types = [hint for parameter, hint in get_type_hints(derive).items() if parameter != "return"]

        @wraps(derive)
        def make(*arguments: Arguments.args, **named: Arguments.kwargs) -> Theorem:
            require(not named, "a rule takes its arguments by position, so that they can be recorded")
            require_plain(*arguments)
            if not all(map(has_type, arguments, chain(types, repeat(types[-1])))):
                raise TypeError(f"an argument of {name} is not of its declared type")
            return seal(name, arguments, *derive(*arguments, **named))

        require(RULES.setdefault(name, make) is make, f"two rules are called {name}")
        if oracle is not None:
            ORACLES[name] = oracle
        return make

    return register


def axiom(formula: Callable[Arguments, Term]) -> Callable[Arguments, Theorem]:
    """Turn a function whose result is a true formula, whatever its arguments are, into a rule."""

    @wraps(formula)
    def derive(*arguments: Arguments.args, **named: Arguments.kwargs) -> Sequent:
        return (), formula(*arguments, **named)

    return rule()(derive)


def hypotheses_of(*premises: Theorem) -> frozenset[Term]:
    """The hypotheses of these premises together."""
    require(all(type(premise) is Theorem for premise in premises), "a premise must be a theorem")
    return frozenset().union(*(premise.hypotheses for premise in premises))
