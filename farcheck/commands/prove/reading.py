"""Builds a claim from its parts, each of which is text or a SymPy object."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from farcheck.commands.prove.chains import as_proof, implied_goal, links_of, sides
from farcheck.proof.kernel.logic.budget import seconds_left
from farcheck.proof.kernel.logic.statement import Statement, declare
from farcheck.proof.kernel.logic.terms import Term, subterms
from farcheck.proof.syntax.claim import Claim, Define, Have, Step
from farcheck.proof.syntax.hidden_variables import refuse_hidden_variables
from farcheck.proof.syntax.operators import Expr
from farcheck.proof.syntax.printing.scope import Scope, drawn
from farcheck.proof.syntax.printing.tex import LatexPrinter
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.syntax.structures import chance
from farcheck.proof.syntax.text.declarations import DeclaredNames
from farcheck.proof.syntax.text.lines import statements_in
from farcheck.proof.syntax.text.parser import parse
from farcheck.proof.syntax.text.scalars import Kind, name_uses
from farcheck.proof.syntax.text.structures import NOTHING, Declared
from farcheck.support.errors import InputError

MAX_PARTS = 200

_DECLARED = object()
"""Keeps the number of an assumption that was only a declaration."""
_CONTINUES = re.compile(r"\s*[<>=≤≥⩽⩾]")


@dataclass(frozen=True)
class WrittenStep:
    """A step as written, with its author's reason."""

    text: Expr
    note: str = ""


def read_claim(
    claim: Expr | None,
    assume: Iterable[Expr] | Expr = (),
    define: Mapping[str, Expr] | None = None,
    steps: Iterable[Expr] | Expr = (),
    name: str = "claim",
) -> Claim:
    """Build the claim, with `steps` as its proof. If the steps form one chain, `claim` may be None."""
    reader = _PartReader()
    assume = reader.without_declarations(assume)
    definitions = reader.definitions(define)
    hypotheses = reader.assumptions(assume)
    runs = reader.runs(
        [each if isinstance(each, WrittenStep | Step) else WrittenStep(each) for each in listed(steps)]
    )
    goal = implied_goal(runs) if claim is None else reader.read(claim, "statement", "the claim")
    read = Claim(name, goal=goal, define=definitions, assume=hypotheses, proof=as_proof(runs))
    reader.check_names()
    statement = statement_of(read)
    reader.check_symbols(statement)
    refuse_hidden_variables(statement, *reader.terms)
    return read


def with_assumptions(claim: Claim, assume: Iterable[Expr] | Expr) -> Claim:
    """The claim with further hypotheses."""
    reader = _PartReader()
    if not (assume := listed(assume)):
        return claim
    reader.declarations.meanings |= Scope(*statement_of(claim).formulas).meanings()
    further = reader.assumptions(reader.without_declarations(assume))
    extended = replace(claim, assume=[*claim.assume, *further])
    reader.check_names()
    reader.check_symbols(statement_of(extended))
    return extended


def listed(parts: Iterable[Expr] | Expr) -> list[Expr]:
    """The parts as a list. A single part may be given by itself, without a list around it."""
    if parts is None:
        return []
    return _limited(parts) if isinstance(parts, Iterable) and not isinstance(parts, str | bytes) else [parts]


def _limited(parts: Iterable[Expr]) -> list[Expr]:
    """The parts as a list, unless there are too many. An endless iterator is refused too."""
    kept = [part for part, _ in zip(parts, range(MAX_PARTS + 1), strict=False)]
    if len(kept) > MAX_PARTS:
        raise InputError(
            f"the limit is {MAX_PARTS} assumptions, {MAX_PARTS} definitions and {MAX_PARTS} steps"
        )
    return kept


def _pairs(define: Mapping[str, Expr] | None) -> Iterable[tuple[str, Expr]]:
    if define is not None and not isinstance(define, Mapping):
        raise InputError('define maps names to their values, as in {"z": "f/sqrt(v)"}')
    return (define or {}).items()


@contextmanager
def _reading(where: str) -> Iterator[None]:
    """Name the part of the claim in any error."""
    try:
        yield
    except InputError as error:
        raise InputError(f"cannot read {where}. {error}") from None


class _PartReader:
    """Parses the parts of one claim, and keeps what it has read so that their names can be compared."""

    def __init__(self) -> None:
        self.declarations = DeclaredNames()
        self.uses_euler = False
        self.terms: list[Term] = []
        self.functions: set[str] = set()
        self.variables: set[str] = set()

    def read(
        self, part: Expr, kind: Kind, where: str, after: Term | None = None, declared: Declared | None = None
    ) -> Expr:
        """Parse a part if it is text. `where` names it in an error, and `after` is its missing left side."""
        if not isinstance(part, str):
            return part
        with _reading(where):
            declared = self.declarations.meanings if declared is None else declared
            if kind == "statement" and len(statements_in(part, after, declared)) > 1:
                raise InputError("Its lines are separate statements. Join them with `and`, or give one.")
            term = parse(part, kind, after, declared)
        uses = name_uses(part)
        self.uses_euler |= uses.euler
        self.functions |= uses.functions
        self.variables |= uses.variables
        self.terms.append(term)
        return term

    def without_declarations(self, assume: Iterable[Expr] | Expr) -> list[Expr]:
        """Read the declarations, which hold for the whole claim, and return what else is assumed."""
        rest = []
        for number, each in enumerate(listed(assume), 1):
            with _reading(f"assumption {number}"):
                left = self.declarations.take_from(each) if isinstance(each, str) else each
            rest.append(_DECLARED if left is not each and not left.strip() else left)
        return rest

    def assumptions(self, assume: list[Expr]) -> list[Expr]:
        """Read the hypotheses. One string may hold several, on separate lines."""
        parts: list[Expr] = []
        for each in assume:
            with _reading(f"assumption {len(parts) + 1}"):
                is_text = isinstance(each, str)
                parts += statements_in(each, declared=self.declarations.meanings) if is_text else [each]
        numbered = ((n, each) for n, each in enumerate(_limited(parts), 1) if each is not _DECLARED)
        read = [self.read(each, "statement", f"assumption {n}") for n, each in numbered]
        return [*read, *self.declarations.hypotheses()]

    @property
    def uses_identity(self) -> bool:
        return any(node.op == "identity" for node in subterms(*self.terms))

    def definitions(self, define: Mapping[str, Expr] | None) -> list[Define]:
        definitions: list[Define] = []
        for name, value in _limited(_pairs(define)):
            if name == "I" and self.uses_identity:
                raise InputError("I is defined after a definition that takes it for the identity matrix")
            definitions.append(self.definition(name, value))
        return definitions

    def definition(self, name: Expr, value: Expr) -> Define:
        symbol = self.plain_name(name) if isinstance(name, str) else name
        term = self.read(value, "value", f"the definition of {name}")
        if isinstance(name, str) and isinstance(value, str):
            symbol = self.declarations.define(symbol.data, term)
        elif isinstance(name, str):
            symbol = parse(name, "value", declared=self.declarations.meanings)
        return Define(symbol, term)

    def plain_name(self, name: str) -> Term:
        """The name of a definition, read as if nothing had been declared."""
        symbol: Term = self.read(name, "number", "the name of a definition", declared=NOTHING)
        if symbol.op != "real" or symbol.args:
            raise InputError(f"only a plain name can be defined, and {name!r} is none")
        return symbol

    def runs(self, lines: Sequence[WrittenStep | Step]) -> list[list[Step]]:
        """Read the steps. Consecutive relations form a run if each starts where the last one ended."""
        runs: list[list[Step]] = []
        end = None
        for number, line in enumerate(lines, 1):
            if isinstance(line, Step):
                runs.append([line])
                end = None
                continue
            continues = isinstance(line.text, str) and _CONTINUES.match(line.text)
            if continues and end is None:
                raise InputError(f"step {number} has no left side, and no relation before it to continue")
            formula = self.read(line.text, "statement", f"step {number}", end if continues else None)
            links = links_of(formula)
            if not links or sides(links[0])[0] is not end:
                runs.append([])
            runs[-1] += [Have(link, note=line.note) for link in links or [formula]]
            end = sides(links[-1])[1] if links else None
        return runs

    @property
    def names(self) -> set[str]:
        """The names that the text declares or leaves free."""
        return {*self.declarations.meanings, *(name for term in self.terms for name in term.names)}

    def check_names(self) -> None:
        """Refuse a name that means two things, and two names that look like one."""
        names = self.names
        if self.uses_euler and "e" in names:
            raise InputError(
                "e is Euler's number where it is the base of a power, but a variable in another line. "
                "Write exp(1) for the number, or rename the variable"
            )
        check_spellings(names)

    def check_symbols(self, statement: Statement) -> None:
        """Refuse a symbol that is not what it is declared to be, and one such as σ that is also called."""
        declare(statement.signature(), *self.declarations.symbols)
        if chance.SPACE in statement.hypotheses and not self.declarations.has_chance:
            chance.require_other_names(self.names)  # The random variables come from SymPy.
        functions = set(self.functions)
        if functions & {"Φ", "Phi"}:
            functions |= {"Φ", "Phi"}  # Each is shown as the other.
        if functions and (both := sorted(functions & {*self.variables, *statement.signature()})):
            raise InputError(
                f"{both[0]} is both a variable and a function here. "
                f"Write a product as {both[0]}*(…), or rename the variable"
            )


def check_spellings(names: Iterable[str]) -> None:
    """Refuse two names that a page would not tell apart, such as `x1` and `x_1`, or `α` and `alpha`."""
    seen: dict[str, str] = {}
    printer = LatexPrinter(Scope())
    for name in sorted(names):
        seconds_left()
        for spelt in (_spelt_out(name), drawn(name), f"${printer.spell(name, is_function=False)}$"):
            if (other := seen.setdefault(spelt, name)) != name:
                raise InputError(
                    f"{name} and {other} would be two variables. Use one spelling, or rename one"
                )


def _spelt_out(name: str) -> str:
    """`α` as `alpha`; any other name as it is."""
    words = unicodedata.name(name[0], "").replace("LAMDA", "LAMBDA").split()
    if words[:1] != ["GREEK"]:
        return name
    return (words[-1].title() if "CAPITAL" in words else words[-1].lower()) + name[1:]
