"""Definitions, and the check that a definition has a solution, so that assuming it can make nothing true."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from farcheck.proof.kernel.logic.binders import apply, bind, fresh
from farcheck.proof.kernel.logic.lowering import cell, has_limit, lower
from farcheck.proof.kernel.logic.plain import Final, require_plain
from farcheck.proof.kernel.logic.sorts import Sort, mismatch
from farcheck.proof.kernel.logic.terms import ONE, SYMBOLS, ZERO, Term, eq, le, lift, subterms
from farcheck.support.errors import InputError


@dataclass(frozen=True)
class Equation(Final):
    """That a symbol has a certain value, at all arguments of the right sorts."""

    name: str
    sort: Sort
    function: Term
    """The value as a core term, under one λ for each argument."""

    def __post_init__(self) -> None:
        require_plain(self.name, self.sort, self.function)

    def __reduce__(self) -> tuple[object, ...]:
        # A stored equation must not bring its own `formula`, which the rules would believe.
        return Equation, (self.name, self.sort, self.function)

    @cached_property
    def _opened(self) -> tuple[Term, Term]:
        """The symbol applied to new variables, and its value there."""
        variables, body = [], self.function
        while body.op == "lambda":
            variables.append(fresh(body.data, body.variable))
            body = apply(body, variables[-1])
        return Term(self.sort.value, *variables, data=self.name), body

    @cached_property
    def formula(self) -> Term:
        use, body = self._opened
        formula = eq(use, body)
        for variable in reversed(use.args):
            formula = Term("forall", bind(variable, formula))
        return formula

    def value(self, use: Term) -> Term | None:
        """What the equation gives for this term, if it is a use of the symbol that the equation covers."""
        own = self._opened[0]
        if (use.op, use.data, len(use.args)) != (own.op, own.data, len(own.args)):
            return None
        covered = all(arg.sort.fits(variable.sort) for arg, variable in zip(use.args, own.args, strict=True))
        return apply(self.function, *use.args) if covered else None

    def require_solution(self) -> None:
        """Raise unless some value of the symbol meets the equation, whatever the other symbols are."""
        use, body = self._opened
        if not body.sort.fits(self.sort):
            raise InputError(f"{self.name} is a whole number, and its value must be one")
        calls = [node for node in subterms(body) if node.op in SYMBOLS and node.data == self.name]
        if calls and not any(_descends(use, body, calls, place) for place in range(len(use.args))):
            raise InputError(
                f"{self.name} may refer to itself only as when(l <= 0, base, … {self.name}(l - 1, …) …)"
            )


def _descends(use: Term, body: Term, calls: Sequence[Term], place: int) -> bool:
    """Whether the argument l at this place falls by 1 in each call, down to a case l ≤ 0 with no call."""
    level = use.args[place]
    if level.sort is Sort.POINT or body.op != "ite" or body.args[0] is not le(level, 0):
        return False
    below = (level - 1, level + lift(-1))
    lower_calls = (len(call.args) == len(use.args) and call.args[place] in below for call in calls)
    return use.data not in body.args[1].names and all(lower_calls)


def head(pattern: Term) -> tuple[Term, list[Term]]:
    """Read `t`, `f(delta)` or a matrix symbol as one of its entries, with the indices that
    pick that entry.
    """
    if pattern.op != "matrix":
        return pattern, []
    row, column = fresh("i", Sort.INTEGER), fresh("j", Sort.INTEGER)
    return apply(pattern.args[2], row, column), [row, ZERO if pattern.args[1] is ONE else column]


def abstract(pattern: Term, value: Term) -> tuple[Term, list[Term], Equation]:
    """Read `pattern := value`. Return what `head` does, and the equation that this stands for."""
    use, indices = head(pattern)
    plain = all(each.op in SYMBOLS and not each.args for each in use.args)
    complete = all(index is ZERO or index in use.args for index in indices)
    if use.op not in SYMBOLS or not plain or not complete or len({p.data for p in use.args}) < len(use.args):
        raise InputError("only a symbol, applied to distinct variables, can be given a value")
    body = cell(value, *indices) if indices else lower(value)
    if not body.sort.fits(Sort.POINT if use.sort is Sort.POINT else Sort.REAL):
        raise mismatch(use.data, body.sort, use.sort)
    for parameter in reversed(use.args):
        body = bind(parameter, body)
    return use, indices, Equation(use.data, use.sort, body)


@dataclass(frozen=True)
class Definition(Final):
    """A name for a displayed value, with a range `(index, size)` for each whole-number parameter."""

    symbol: Term
    value: Term
    ranges: tuple[tuple[Term, Term], ...] = ()

    def __post_init__(self) -> None:
        require_plain(self.symbol, self.value, self.ranges)
        name = self.name  # This also checks the symbol and the sort of the value.
        if has_limit(self.value):
            raise InputError(
                f"{name} cannot be defined as a limit, which may not exist; state it as a hypothesis"
            )
        if self.symbol.sort is Sort.MATRIX and self.symbol.shape != self.value.shape:
            raise InputError(f"{self.name} and its value have different shapes")
        self.equation.require_solution()
        _check_ranges(self.name, self.named, dict(self.ranges))

    def __reduce__(self) -> tuple[object, ...]:
        return Definition, (self.symbol, self.value, self.ranges)

    @cached_property
    def _parts(self) -> tuple[Term, list[Term], Equation]:
        return abstract(self.symbol, self.value)

    @property
    def equation(self) -> Equation:
        return self._parts[2]

    @property
    def name(self) -> str:
        return self.equation.name

    @property
    def function(self) -> Term:
        """The core value, under one λ for each parameter."""
        return self.equation.function

    @property
    def parameters(self) -> tuple[Term, ...]:
        return self._parts[0].args

    @property
    def named(self) -> list[Term]:
        """The parameters that the author has written. A matrix has two more, for its row and its column."""
        return [parameter for parameter in self.parameters if parameter not in self._parts[1]]

    @property
    def sizes(self) -> dict[Term, Term]:
        """The size that each whole-number parameter lies below."""
        indices = enumerate(self._parts[1])
        return dict(self.ranges) | {
            index: self.symbol.shape[place] for place, index in indices if index is not ZERO
        }

    @cached_property
    def shown(self) -> Term:
        """The equation as it is displayed, quantified over its ranges."""
        shown, sizes = (
            Term("matrix_eq" if self.symbol.sort is Sort.MATRIX else "eq", self.symbol, self.value),
            self.sizes,
        )
        for parameter in reversed(self.named):
            body = bind(parameter, shown)
            shown = (
                Term("forall_index", sizes[parameter], body) if parameter in sizes else Term("forall", body)
            )
        return shown


def _check_ranges(name: str, parameters: Sequence[Term], sizes: dict[Term, Term]) -> None:
    if set(sizes) != {parameter for parameter in parameters if parameter.sort is Sort.INTEGER}:
        raise InputError(f"give one range for each index of {name}")
    for place, parameter in enumerate(parameters):
        if parameter in sizes and any(later.data in sizes[parameter].names for later in parameters[place:]):
            raise InputError(f"the range of an index of {name} may depend only on the indices before it")
