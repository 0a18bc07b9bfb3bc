"""Describes a certified point: its network or its values, and the quantities that were computed there."""

from collections.abc import Sequence

from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.kernel.oracles.balls import approximate
from farcheck.proof.syntax.claim import Witness
from farcheck.proof.syntax.from_sympy import convert
from farcheck.proof.syntax.operators import Expr
from farcheck.proof.syntax.printing import latex
from farcheck.proof.tactics.results import Point
from farcheck.reporting.markdown.markup import Markup, blocks, bullets, math, prose, rounded
from farcheck.reporting.whole_values import WholeValues
from farcheck.reporting.witnesses import SUBSETS, chosen_values, in_latex, training_data, uses_posterior
from farcheck.support.text import counted, listing, table
from farcheck.theorems.witnesses.exact import ExactNetwork, NetworkWitness

_CURVATURES = {"ggn": "generalised Gauss-Newton", "hessian": "exact Hessian"}


def as_float(value: Expr) -> float:
    """Round an exact value to a float."""
    return approximate(lower(convert(value)))


def describe(point: Point, statement: Statement, markup: Markup) -> str:
    """Describe the point in full, in several paragraphs."""
    witness, markup = point.witness, markup.about(statement)
    if isinstance(witness, NetworkWitness):
        where = bullets(_network(witness, statement, markup))
    else:
        values = listing(_assignments(witness, statement, markup))
        where = f"At {values}." if values else ""
    condition = ""
    if point.condition is not None:
        condition = f"A side condition fails there: {markup.conditions.words(point.condition, witness)}."
    rows = [(markup.inline(term), rounded(value)) for term, value in point.values.items()]
    return blocks(
        prose(witness.note),
        where,
        condition,
        table(["Quantity", "Value there"], rows) if rows else "",
    )


def briefly(point: Point, statement: Statement, markup: Markup) -> str:
    """Describe in one sentence a point at which a step fails."""
    witness, markup = point.witness, markup.about(statement)
    if isinstance(witness, NetworkWitness):
        given = [
            f"input {math(_input(witness.network.x, markup))}",
            *_assignments(witness, statement, markup),
        ]
        where = f"On the network {_formula(witness.network, markup)}, at {listing(given)}"
    else:
        where = f"At {listing(_assignments(witness, statement, markup)) or 'every point'}"
    if point.condition is not None:
        return f"{where}, a side condition fails: {markup.conditions.words(point.condition, witness)}."
    shown = {convert(each) for each in witness.show}
    sides = [
        f"{markup.inline(term)} is {rounded(value)}"
        for term, value in point.values.items()
        if term not in shown
    ]
    return f"{where}, {listing(sides) or 'it fails'}."


def _assignments(witness: Witness, statement: Statement, markup: Markup) -> list[str]:
    """A formula `symbol = value` for each value that was chosen for the witness."""
    printer = markup.medium.printer

    def symbol(name: str) -> str:
        gloss = markup.glossary.get((name, len(printer.scope.uses[name].args)))
        if gloss is None:
            return printer.spelt[name]
        return latex(Term("real", data=name)) if "#" in gloss.latex else gloss.latex

    whole = WholeValues(chosen_values(witness, statement), statement)
    return list(whole.phrases(symbol, in_latex(markup.latex), math))


def _input(entries: Sequence[Expr], markup: Markup) -> str:
    """LaTeX for an input of the network. In one dimension it is a plain number."""
    return markup.exact(entries[0] if len(entries) == 1 else list(entries))


def _formula(network: ExactNetwork, markup: Markup) -> str:
    """The network as one formula in x, with r for the ReLU."""
    text = "x"
    for layer, rows in enumerate(network.weights):
        single = len(rows) == len(rows[0]) == 1
        weight = markup.exact(rows[0][0] if single else [list(row) for row in rows])
        text = rf"r\left({text}\right)" if layer else text
        text = rf"{weight} \cdot {text}" if single else f"{weight} {text}"
        if (bias := network.bias(layer)) is not None:
            offset = markup.exact(bias[0] if len(bias) == 1 else [[each] for each in bias])
            text += f" - {offset[1:]}" if offset.startswith("-") else f" + {offset}"
    return math(f"f(x) = {text}")


def _network(witness: NetworkWitness, statement: Statement, markup: Markup) -> list[str]:
    """The items of a list that describes the network, its data, its posterior and its input."""
    network = witness.network
    outputs = len(network.weights[-1])
    lines = [f"**Network**, with {counted(outputs, 'logit')} and r the ReLU: {_formula(network, markup)}."]
    if witness.wide is not None:
        lines.append(f"**With inactive units:** {_formula(witness.wide, markup)}.")
    if network.data:
        data = []
        for (point, label), count in training_data(network).items():
            example = f"the input {math(_input(point, markup))} with label {label}"
            data.append(f"{count} copies of {example}" if count > 1 else example)
        lines.append(f"**Training data:** {'; '.join(data)}.")
    if uses_posterior(statement):
        lines.append(f"**Posterior** over {SUBSETS[network.subset]}: {_posterior(network, markup)}")
    given = [math(f"x = {_input(network.x, markup)}")]
    if "ell" in statement.signature():
        given.append(math(rf"\ell = {markup.exact(network.lengthscale)}"))
    return [*lines, f"**Evaluated at** {listing([*given, *_assignments(witness, statement, markup)])}."]


def _posterior(network: ExactNetwork, markup: Markup) -> str:
    if network.covariance is not None:
        covariance = markup.exact([list(row) for row in network.covariance])
        return "a Gaussian with covariance " + math(rf"\Sigma = {covariance}") + "."
    prior = math(rf"\tau = {markup.exact(network.tau)}")
    stationary = all(abs(as_float(slope)) < 1e-12 for slope in network.loss_gradient)
    return (
        f"the Laplace approximation with the {_CURVATURES[network.curvature]} curvature and prior precision "
        f"{prior}. Those weights are {'a' if stationary else 'not a'} stationary point of the "
        "regularised loss."
    )
