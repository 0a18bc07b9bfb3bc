"""A statement as the kernel holds it: definitions, hypotheses and a goal, all as displayed terms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations

from farcheck.errors import InputError
from farcheck.theorems.kernel.conditions import defined
from farcheck.theorems.kernel.convert import Converter, head
from farcheck.theorems.kernel.lowering import cell, guarded, lower, shape
from farcheck.theorems.kernel.syntax import Expr, Range
from farcheck.theorems.kernel.terms import (
    CONNECTIVES,
    RELATIONS,
    SYMBOLS,
    ZERO,
    Term,
    all_of,
    apply,
    bind,
    is_integer,
    le,
    lift,
    subterms,
    within,
)

Signature = dict[str, tuple[str, int]]
"""For each name, its kind and its number of arguments."""

_FORMULAS = {"forall_index", "forall_real", "eventually", "converges", "diverges", "integrable"}
_FORMULAS |= {"definite", "semidefinite", *RELATIONS, *CONNECTIVES}


@dataclass(frozen=True, init=False)
class Define:
    """`Define(D(i), body, (i, m))`: a name for an expression, and the ranges on which it is used.

    A definition may refer to itself as `when(l <= 0, base, … a(l - 1, …) …)`, for a parameter l.
    """

    symbol: Expr
    value: Expr
    ranges: tuple[Range, ...]

    def __init__(self, symbol: Expr, value: Expr, *ranges: Range) -> None:
        vars(self).update(symbol=symbol, value=value, ranges=ranges)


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
        """That a core formula has a truth value: `always`, or if it rests on a real power or a derivative.

        Outside their domains these two take values that the solver knows. A hypothesis could then rule out,
        by such a value, the very points at which it is undefined. So can x*(1/x) = 1, which is false at 0
        whatever 1/0 is.
        """
        used, parts = set(hypothesis.names), [hypothesis]
        for definition in reversed(self.definitions):
            if definition.name in used:
                used |= definition.function.names
                parts.append(lower(definition.shown))
        resting = (part for part in parts if always or any(node.op == "provided" for node in subterms(part)))
        return all_of(defined(part, tested=part is hypothesis) for part in resting)

    def refuse_hidden_variables(self, *formulas: Term) -> None:
        """Raise if, given y = 1/x, a formula holds lim(y, x → ∞). That y is constant, and seems to vary."""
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


def _check_shapes(*formulas: Term) -> None:
    """A matrix of a symbol's entries is displayed as that symbol, so a symbol may have only one shape."""
    shapes: dict[str, tuple[Term, ...]] = {}
    for node in subterms(*formulas):
        if node.op == "matrix" and not node.reach:
            use, indices = head(node)
            whole = use.op in SYMBOLS and use.args == tuple(each for each in indices if each is not ZERO)
            if whole and shapes.setdefault(use.data, node.args[:2]) != node.args[:2]:
                raise InputError(f"{use.data} is used as two matrices of different shapes")


def read_statement(define: Iterable[Define], assume: Iterable[Expr], goal: Expr) -> Statement:
    """Convert and check a statement. Signs declared on its symbols become hypotheses."""
    converter = Converter()
    definitions = tuple(read_definition(each, converter) for each in define)
    hypotheses, conclusion = list(map(converter.term, assume)), converter.term(goal)
    statement = Statement(definitions, tuple(dict.fromkeys([*converter.assumed, *hypotheses])), conclusion)
    for formula in (*statement.hypotheses, conclusion):
        as_formula(formula)
    statement.signature()
    shown = [*(each.shown for each in definitions), *hypotheses, conclusion]
    statement.refuse_hidden_variables(*shown)
    _check_shapes(*shown)
    return statement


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


def read_definition(define: Define, converter: Converter) -> Definition:
    symbol, value = converter.term(define.symbol), converter.term(define.value)
    name, parameters, function = abstract(symbol, value)
    if symbol.op == "matrix" and shape(symbol) != shape(value):
        raise InputError(f"{name} and its value have different shapes")
    if any(node.op == "limit" for node in subterms(function)):
        raise InputError(
            f"{name} cannot be defined as a limit, which may not exist; state it as a hypothesis"
        )
    if name in function.names:
        _check_recursion(name, parameters, apply(function, *parameters))
    shown = Term("matrix_eq" if symbol.op == "matrix" else "eq", symbol, value)
    ranges = {converter.term(index): converter.term(size) for index, size in define.ranges}
    named = [parameter for parameter in parameters if "#" not in parameter.data]
    if set(ranges) != {parameter for parameter in named if parameter.op == "integer"}:
        raise InputError(f"give one range for each index of {name}")
    sizes = {index: lower(size) for index, size in ranges.items()}
    for place, parameter in enumerate(named):
        if parameter in ranges and any(later.data in ranges[parameter].names for later in named[place:]):
            raise InputError(f"the range of an index of {name} may depend only on the indices before it")
    if symbol.op == "matrix":
        sizes |= {p: shape(symbol)[p.data.startswith("j#")] for p in parameters if p not in named}
    domain = all_of(within(index, size) for index, size in sizes.items())
    for parameter in reversed(parameters):
        domain = bind(parameter, domain, "index" if parameter.op == "integer" else "number")
    for parameter in reversed(named):
        body = bind(parameter, shown)
        shown = (
            Term("forall_index", ranges[parameter], body)
            if parameter in ranges
            else Term("forall_real", body)
        )
    return Definition(name, parameters, function, shown, domain if sizes else None)


def _check_recursion(name: str, parameters: Sequence[Term], body: Term) -> None:
    calls = [node for node in subterms(body) if node.op in SYMBOLS and node.data == name]
    for place, index in enumerate(parameters):
        descends = body.op == "ite" and body.args[0] is le(index, 0) and name not in body.args[1].names
        below = (index - 1, index + lift(-1))
        if descends and all(
            len(call.args) == len(parameters) and call.args[place] in below for call in calls
        ):
            return
    raise InputError(f"{name} may refer to itself only as when(l <= 0, base, … {name}(l - 1, …) …)")
