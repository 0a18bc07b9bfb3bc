"""Reads formulas in LaTeX together with formulas and declarations in plain text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from farcheck.proof.kernel.logic.terms import ONE, Term, subterms
from farcheck.proof.syntax.latex.kinds import MATRIX, NUMBER, VECTOR
from farcheck.proof.syntax.latex.meaning import Surroundings, meaning
from farcheck.proof.syntax.latex.names import Usage
from farcheck.proof.syntax.latex.tree import Node, number
from farcheck.proof.syntax.printing.scope import Scope
from farcheck.proof.syntax.structures import chance
from farcheck.proof.syntax.structures.calculus import UnknownFunction
from farcheck.proof.syntax.structures.vectors import is_matrix
from farcheck.proof.syntax.text.declarations import DeclaredNames
from farcheck.proof.syntax.text.parser import parse
from farcheck.proof.syntax.text.structures import Defined, Meaning
from farcheck.support.errors import InputError


@dataclass
class Mixed:
    terms: dict[Node | str, Term]
    implied: list[Term]
    meanings: dict[str, Meaning]
    """What each name stands for, so that further text can be read."""
    refused: dict[str, str] = field(default_factory=dict)
    """Why each text was left out that was."""


def _size(size: Term) -> Node:
    if size.op == "num":
        return number(size.data)
    if size.op in {"add", "mul", "neg"} and (size.op == "add" or len(size.args) <= 2):
        return Node(size.op, tuple(map(_size, size.args)))
    return Node("name", (), str(size.data))


def _spellings(name: str) -> list[Node]:
    """The symbols in LaTeX that may be meant by a name such as `x_t`."""
    stem, _, index = name.partition("_")
    found = [Node("name", (), name), Node("name", (), name.replace(stem, f"{stem}_bold", 1))]
    found += [Node("name", (), f"{name}_below")] if index in {"star", "plus", "minus"} else []
    return [*found, Node("name", (Node("name", (), index),), stem)] if len(index) == 1 else found


def _declarations(meanings: Mapping[str, Meaning]) -> Iterator[Node]:
    for text, declared in meanings.items():
        value = declared.symbol if isinstance(declared, Defined) else declared
        for name in _spellings(text):
            if isinstance(value, UnknownFunction):
                sizes = [] if value.size is None else [_size(value.size)]
                yield Node("takes", (name, *sizes), VECTOR if sizes else NUMBER)
                yield Node("gives", (name,), NUMBER)
            elif is_matrix(value):
                sizes = list(map(_size, value.shape[: 1 + (value.shape[1] is not ONE)]))
                yield Node("shape", (name, *sizes), MATRIX if sizes[1:] else VECTOR)
            else:
                yield Node("integer", (name,)) if value.op == "integer" else Node("shape", (name,), NUMBER)


def note_declared(text: str, usage: Usage) -> None:
    """If the text is a declaration, note which names take arguments. It raises if that is malformed."""
    declared = DeclaredNames()
    declared.take_from(text.strip())
    for name, value in declared.meanings.items():
        symbols = usage.functions if isinstance(value, UnknownFunction) else usage.values
        symbols |= {each.symbol for each in _spellings(name)}
        usage.mentioned.add(name)


def read_mixed(
    required: Sequence[Node],
    optional: Sequence[Node | str],
    around: Surroundings,
    declared: DeclaredNames | None = None,
) -> Mixed:
    """An optional formula that has no meaning beside the others is left out."""
    declared = declared or DeclaredNames()
    texts = {each: declared.take_from(each) for each in optional if isinstance(each, str)}
    random = {name for name, x in declared.meanings.items() if isinstance(x, Term) and chance.is_variable(x)}
    around = replace(
        around,
        declarations=[*_declarations(declared.meanings), *around.declarations],
        random=around.random | random,
        surely_random=frozenset(random),
    )
    found = meaning(required, [each for each in optional if isinstance(each, Node)], around)
    terms = list(found.terms.values())
    meanings: dict[str, Meaning] = {x.data: x for x in subterms(*terms) if x.op == "integer" and not x.args}
    meanings |= Scope(*terms, *found.implied).meanings() | declared.meanings
    mixed = Mixed(dict(found.terms.items()), [*found.implied, *declared.hypotheses()], meanings)
    for text, formula in texts.items():
        try:
            if formula.strip():
                mixed.terms[text] = parse(formula, "statement", declared=meanings)
        except InputError as error:
            mixed.refused[text] = str(error).partition("\n")[0]
    return mixed
