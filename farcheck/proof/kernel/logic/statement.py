"""A statement as the kernel holds it: definitions, hypotheses and a goal, all as displayed terms."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import permutations

from farcheck.proof.kernel.logic.conditions import defined
from farcheck.proof.kernel.logic.lowering import cell, guarded, lower
from farcheck.proof.kernel.logic.terms import (
    CONNECTIVES,
    ONE,
    RELATIONS,
    SYMBOLS,
    ZERO,
    Term,
    all_of,
    apply,
    bind,
    fresh,
    is_integer,
    subterms,
)
from farcheck.support.errors import InputError

Signature = dict[str, tuple[str, int]]
"""For each name, its kind and its number of arguments."""

_FORMULAS = {"forall_index", "forall_real", "eventually", "converges", "diverges", "integrable"}
_FORMULAS |= {"definite", "semidefinite", *RELATIONS, *CONNECTIVES}


@dataclass(frozen=True)
class Definition:
    """A symbol's value at all arguments. It only abbreviates, so it can make nothing true."""

    name: str
    parameters: tuple[Term, ...]
    function: Term
    """The core value, under one λ for each parameter."""
    shown: Term
    """The equation as displayed, quantified over its ranges."""
    domain: Term | None = None
    """That the arguments lie within those ranges, under one λ for each parameter."""

    def accepts(self, use: Term) -> bool:
        pairs = zip(self.parameters, use.args, strict=True)
        return all(is_integer(arg) for parameter, arg in pairs if parameter.op == "integer")


@dataclass(frozen=True)
class Statement:
    definitions: tuple[Definition, ...]
    hypotheses: tuple[Term, ...]
    goal: Term

    def signature(self) -> Signature:
        """Every symbol of the statement. Raises if a definition is circular or a name has two uses."""
        names: Signature = {}
        for definition in self.definitions:
            if definition.name in names:
                raise InputError(f"{definition.name} is defined twice, or after its first use")
            declare(names, definition.shown)
        declare(names, *self.hypotheses, self.goal)
        return names

    def with_signs(self, signs: Iterable[Term]) -> "Statement":
        """With the signs that its steps declare as hypotheses. A step may not narrow the statement itself."""
        added = []
        for sign in signs:
            (name,), known = sign.names, all_of(map(lower, self.hypotheses))
            if name not in self.signature():
                added.append(sign)
            elif all_of([known, lower(sign)]) is not known:
                raise InputError(
                    f"a step declares a sign for {name}, and the claim does not; use one symbol for both"
                )
        return Statement(self.definitions, (*self.hypotheses, *added), self.goal)

    def side_conditions(self) -> Term:
        """That each operator stays in its domain, and each entry and defined symbol in its range."""
        shown = [*(definition.shown for definition in self.definitions), *self.hypotheses, self.goal]
        return all_of(side_conditions(each, self.definitions) for each in shown)

    def provisos(self, hypothesis: Term, always: bool) -> Term:
        """Return the condition under which a hypothesis, given as a core formula, is defined.

        Unless `always` is set, do so only if it uses a real power or a derivative. Outside their domains
        these two take values that the solver knows, so the hypothesis could rule out the very points at which
        it is undefined. So can x*(1/x) = 1, which is false at 0 whatever 1/0 is.
        """
        used, parts = set(hypothesis.names), [hypothesis]
        for definition in reversed(self.definitions):
            if definition.name in used:
                used |= definition.function.names
                parts.append(lower(definition.shown))
        resting = (part for part in parts if always or any(node.op == "provided" for node in subterms(part)))
        return all_of(defined(part, tested=part is hypothesis) for part in resting)

    def refuse_hidden_variables(self, *formulas: Term) -> None:
        """Refuse a formula such as lim(y, x → ∞) where y = 1/x is given: y is constant, but seems to vary."""
        values = [(each.name, each.function.names) for each in self.definitions]
        for formula in self.hypotheses:
            for part in formula.args if formula.op == "and" else [formula]:
                sides = permutations(part.args) if part.op == "eq" else ()
                values += [(a.data, b.names) for a, b in sides if a.op in SYMBOLS and not a.args]
        for binder in (node for node in subterms(*formulas) if node.op == "lambda"):
            body = binder.args[0].args[0] if binder.args[0].op == "lambda" else binder.args[0]
            # A matrix symbol comes with two indices that its author has not named.
            whole = body.op in SYMBOLS and {arg.op for arg in body.args} == {"bound"}
            reached = set() if whole and binder.data in {"i", "j"} else set(binder.names)
            while more := {n for name, names in values if name in reached for n in names} - reached:
                if binder.data in more:
                    raise InputError(
                        f"a sum, limit or quantifier over {binder.data} holds a name that is given in terms "
                        f"of {binder.data}, but would not vary with it. Write its value out, or rename one"
                    )
                reached |= more


def side_conditions(shown: Term, definitions: Iterable[Definition]) -> Term:
    """Those of one displayed formula."""
    ranges = tuple((each.name, each.domain) for each in definitions if each.domain is not None)
    return defined(lower(guarded(shown)), ranges)


def as_formula(shown: Term) -> Term:
    """Lower a displayed formula, and check that numbers and formulas each stand in their place."""
    formula = lower(shown)
    if formula.op not in _FORMULAS or formula.reach:
        raise InputError("expected a formula, such as an equation or an inequality")
    _check_sorts(formula)
    return formula


def _check_sorts(term: Term) -> None:
    for node in subterms(term):
        for position, arg in enumerate(node.args if node.op != "lambda" else ()):
            logical = node.op in CONNECTIVES or (node.op in {"ite", "provided"} and position == 0)
            logical |= arg.op == "lambda" and node.op in {"forall_index", "forall_real", "eventually"}
            while arg.op == "lambda":
                arg = arg.args[0]
            if logical != (arg.op in _FORMULAS):
                raise InputError(f"{node.op} takes a {'formula' if logical else 'number'} here")


def declare(names: Signature, *terms: Term) -> None:
    """Add the symbols of `terms` to `names`."""
    for node in subterms(*terms):
        use = (node.op, len(node.args))
        if node.op in SYMBOLS and names.setdefault(node.data, use) != use:
            raise InputError(f"the name {node.data} is used for two different things")


def abstract(pattern: Term, value: Term) -> tuple[str, tuple[Term, ...], Term]:
    """Read `pattern := value` as a name, its parameters, and the core value as a function of them."""
    use, indices = head(pattern)
    parameters = use.args
    plain = all(each.op in SYMBOLS and not each.args for each in parameters)
    complete = all(index is ZERO or index in parameters for index in indices)
    if (
        use.op not in SYMBOLS
        or not plain
        or not complete
        or len({p.data for p in parameters}) < len(parameters)
    ):
        raise InputError("only a symbol, applied to distinct variables, can be given a value")
    body = cell(value, *indices) if indices else lower(value)
    _check_sorts(-body)
    if use.op == "integer" and not is_integer(body):
        raise InputError(f"{use.data} is a whole number, and its value must be one")
    for parameter in reversed(parameters):
        body = bind(parameter, body)
    return use.data, parameters, body


def head(pattern: Term) -> tuple[Term, list[Term]]:
    """Read `t`, `f(delta)` or a matrix symbol as one of its entries, and the indices that pick it."""
    if pattern.op != "matrix":
        return pattern, []
    row, column = fresh("i", "integer"), fresh("j", "integer")
    return apply(pattern.args[2], row, column), [row, ZERO if pattern.args[1] is ONE else column]
