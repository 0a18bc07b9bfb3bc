"""Chooses which of a witness's exact values to show, and spells them as text or as LaTeX."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sympy as sp

from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.syntax.claim import Witness
from farcheck.proof.syntax.from_sympy import convert
from farcheck.proof.syntax.operators import Expr
from farcheck.proof.syntax.printing import plain
from farcheck.support.errors import InputError
from farcheck.theorems.witnesses.exact import ExactNetwork, NetworkWitness

SUBSETS = {
    "all": "all weights",
    "last_layer": "the last layer",
    "last_weights": "the last layer's weights, without its bias",
}
"""The parameters that a posterior covers, in words."""
_POSTERIOR_SYMBOLS = frozenset({"Sigma", "tau", "Hw"})


@dataclass(frozen=True)
class ValueNotation:
    """How exact values are written."""

    single: Callable[[object], str]
    """Writes a number or a function."""
    vector: Callable[[Sequence[str]], str]
    """Joins entries that have been written already."""
    matrix: Callable[[Sequence[Sequence[str]]], str]
    """Joins rows of such entries. All rows have the same length."""


def _as_text(value: object) -> str:
    try:
        return plain(convert(value))
    except InputError:  # A function, a description in words, or None for a layer without biases.
        return str(value)


def _bracketed(entries: Sequence[str]) -> str:
    return f"[{', '.join(entries)}]"


TEXT = ValueNotation(_as_text, _bracketed, lambda rows: _bracketed([_bracketed(row) for row in rows]))


def in_latex(typeset: Callable[[Term], str]) -> ValueNotation:
    """The notation of a page on which `typeset` turns a term into LaTeX."""

    def single(value: object) -> str:
        if isinstance(value, sp.Lambda):
            return ", ".join(map(single, value.variables)) + r" \mapsto " + single(value.expr)
        return typeset(convert(value))

    def matrix(rows: Sequence[Sequence[str]]) -> str:
        cells = r" \cr ".join(" & ".join(row) for row in rows)
        return rf"\begin{{pmatrix}} {cells} \end{{pmatrix}}"

    return ValueNotation(single, lambda entries: rf"\left({', '.join(entries)}\right)", matrix)


def spell(value: object, notation: ValueNotation = TEXT) -> str:
    """Write one of a witness's values: a number, a function, or nested lists of these.

    >>> spell([[1, sp.Rational(1, 2)], [0, sp.sqrt(2)]])
    '[[1, 1/2], [0, sqrt(2)]]'
    """
    if not isinstance(value, list | tuple):
        return notation.single(value)
    if value and all(_is_flat(row) and len(row) == len(value[0]) for row in value):
        return notation.matrix([[notation.single(cell) for cell in row] for row in value])
    return notation.vector([spell(entry, notation) for entry in value])


def _is_flat(value: object) -> bool:
    return isinstance(value, list | tuple) and not any(isinstance(cell, list | tuple) for cell in value)


def chosen_values(witness: Witness, statement: Statement) -> dict[str, object]:
    """The values that the witness gives to the statement's symbols, without those that its network fixes."""
    names = witness.extra if isinstance(witness, NetworkWitness) else witness.values
    symbols = {name for formula in statement.formulas for name in formula.names}
    symbols -= {definition.name for definition in statement.definitions}
    # A name such as `a[0]` gives one entry of the family `a`.
    return {name: witness.values[name] for name in names if name.partition("[")[0] in symbols}


def training_data(network: ExactNetwork) -> Counter[tuple[tuple[Expr, ...], int]]:
    """How often each pair of an input and a label occurs in the network's training data."""
    return Counter((tuple(point), label) for point, label in network.data)


def uses_posterior(statement: Statement) -> bool:
    return not _POSTERIOR_SYMBOLS.isdisjoint(statement.signature())


def defining_values(witness: Witness, statement: Statement) -> dict[str, object]:
    """What a reader needs to rebuild the witness.

    A network stands for itself here, in place of the many logits and gradients that follow from it.
    """
    if not isinstance(witness, NetworkWitness):
        return chosen_values(witness, statement)
    network = witness.network
    values: dict[str, object] = {"weights": network.weights, "biases": network.biases}
    if witness.wide is not None:
        values |= {"widened weights": witness.wide.weights, "widened biases": witness.wide.biases}
    if network.data:
        copies = training_data(network).items()
        values["data"] = "; ".join(f"{count} x {spell(x)} with label {label}" for (x, label), count in copies)
    values["x"] = network.x
    if uses_posterior(statement):
        values["posterior"] = SUBSETS[network.subset]
        values |= {"Sigma": network.covariance} if network.covariance else {"tau": network.tau}
    if "ell" in statement.signature():
        values["ell"] = network.lengthscale
    values |= chosen_values(witness, statement)
    return {name: value for name, value in values.items() if value is not None}
