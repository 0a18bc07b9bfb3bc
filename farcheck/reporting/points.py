"""A certified point in words: the network or the values, and the figures that were found there."""

from collections import Counter
from collections.abc import Iterable, Sequence

import sympy as sp

from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.kernel.oracles.balls import approximate
from farcheck.proof.syntax.claim import Witness
from farcheck.proof.syntax.from_sympy import convert
from farcheck.proof.syntax.operators import Expr
from farcheck.proof.syntax.printing import latex, plain
from farcheck.proof.tactics.results import Point
from farcheck.reporting.markup import Markup, blocks, bullets, figure, math, prose
from farcheck.support.text import counted, listing, table
from farcheck.theorems.witnesses.exact import ExactNetwork, NetworkWitness

_SUBSETS = {
    "all": "all weights",
    "last_layer": "the last layer",
    "last_weights": "the last layer's weights, without its bias",
}
_CURVATURES = {"ggn": "generalised Gauss-Newton", "hessian": "exact Hessian"}
_OF_THE_POSTERIOR = frozenset({"Sigma", "tau", "Hw"})


def number(value: Expr) -> float:
    """An exact value, rounded."""
    return approximate(lower(convert(value)))


def describe(point: Point, statement: Statement, markup: Markup) -> str:
    """Several paragraphs on the point."""
    witness = point.witness
    if isinstance(witness, NetworkWitness):
        where = bullets(_network(witness, statement, markup))
    else:
        where = f"At {values(point, statement, markup)}." if values(point, statement, markup) else ""
    rows = [(markup.inline(term), figure(value)) for term, value in point.values.items()]
    return blocks(
        prose(witness.note),
        where,
        ""
        if point.condition is None
        else f"The side condition {markup.inline(point.condition)} fails there.",
        table(["Quantity", "Value there"], rows) if rows else "",
    )


def briefly(point: Point, statement: Statement, markup: Markup) -> str:
    """One sentence on a point that tells against a step."""
    witness = point.witness
    if isinstance(witness, NetworkWitness):
        given = [f"input {_vector(witness.network.x, markup)}", *_extras(witness, statement, markup)]
        where = f"On the network {formula(witness.network, markup)}, at {listing(given)}"
    else:
        where = f"At {values(point, statement, markup) or 'every point'}"
    if point.condition is not None:
        return f"{where}, the side condition {markup.inline(point.condition)} fails."
    shown = {convert(each) for each in witness.show}
    sides = [
        f"{markup.inline(term)} is {figure(value)}"
        for term, value in point.values.items()
        if term not in shown
    ]
    return f"{where}, {listing(sides) or 'it fails'}."


def values(point: Point, statement: Statement, markup: Markup) -> str:
    return listing(_assignments(point.witness.values, point.witness, statement, markup))


def _assignments(names: Iterable[str], witness: Witness, statement: Statement, markup: Markup) -> list[str]:
    signature, result = statement.signature(), []
    for name in names:
        if name.partition("[")[0] in signature:
            gloss = markup.glossary.get((name, signature.get(name, ("", 0))[1]))
            spelt = gloss.latex if gloss and "#" not in gloss.latex else latex(Term("real", data=name))
            result.append(math(f"{spelt} = {markup.exact(witness.values[name])}"))
    return result


def _extras(witness: NetworkWitness, statement: Statement, markup: Markup) -> list[str]:
    return _assignments(witness.extra, witness, statement, markup)


def _vector(entries: Sequence[Expr], markup: Markup) -> str:
    return math(markup.exact(entries[0] if len(entries) == 1 else list(entries)))


def formula(network: ExactNetwork, markup: Markup) -> str:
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
    network, names = witness.network, statement.signature().keys()
    outputs = len(network.weights[-1])
    lines = [f"**Network**, with {counted(outputs, 'logit')} and r the ReLU: {formula(network, markup)}."]
    if witness.wide is not None:
        lines.append(f"**With inactive units:** {formula(witness.wide, markup)}.")
    if network.data:
        copies = Counter((tuple(point), label) for point, label in network.data)
        data = [
            f"{f'{count} copies of ' * (count > 1)}the input {_vector(point, markup)} with label {label}"
            for (point, label), count in copies.items()
        ]
        lines.append(f"**Training data:** {'; '.join(data)}.")
    if names & _OF_THE_POSTERIOR:
        lines.append(f"**Posterior** over {_SUBSETS[network.subset]}: {_posterior(network, markup)}")
    given = [math(f"x = {markup.exact(network.x[0] if len(network.x) == 1 else list(network.x))}")]
    given += [math(rf"\ell = {markup.exact(network.lengthscale)}")] * ("ell" in names)
    return [*lines, f"**Evaluated at** {listing([*given, *_extras(witness, statement, markup)])}."]


def _posterior(network: ExactNetwork, markup: Markup) -> str:
    if network.covariance is not None:
        covariance = markup.exact([list(row) for row in network.covariance])
        return "a Gaussian with covariance " + math(rf"\Sigma = {covariance}") + "."
    prior = math(rf"\tau = {markup.exact(network.tau)}")
    stationary = all(abs(number(slope)) < 1e-12 for slope in network.loss_gradient)
    return (
        f"the Laplace approximation with the {_CURVATURES[network.curvature]} curvature and prior precision "
        f"{prior}. Those weights are {'a' if stationary else 'no'} stationary point of the regularised loss."
    )


def in_plain(point: Point, statement: Statement) -> list[str]:
    """The point's exact values, for a terminal."""
    witness, names = point.witness, statement.signature()
    given: dict[str, object] = {}
    if isinstance(witness, NetworkWitness):
        network = witness.network
        data = Counter(f"{_typed(point)} with label {label}" for point, label in network.data)
        given = {
            "weights": network.weights,
            "biases": network.biases,
            "widened weights": witness.wide and witness.wide.weights,
            "widened biases": witness.wide and witness.wide.biases,
            "data": "; ".join(f"{count} x {text}" for text, count in data.items()) or None,
            "x": network.x,
        }
        if names.keys() & _OF_THE_POSTERIOR:
            given["posterior"] = _SUBSETS[network.subset]
            given |= {"Sigma": network.covariance} if network.covariance else {"tau": network.tau}
        given["ell"] = network.lengthscale if "ell" in names else None
    listed = witness.extra if isinstance(witness, NetworkWitness) else witness.values
    given |= {name: witness.values[name] for name in listed if name.partition("[")[0] in names}
    return [f"{name} = {_typed(value)}" for name, value in given.items() if value is not None]


def _typed(value: Expr) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_typed, value))}]"
    if isinstance(value, sp.Lambda):
        return f"{_typed(value.variables)} -> {_typed(value.expr)}"
    return str(value) if value is None or isinstance(value, str) else plain(convert(value))
