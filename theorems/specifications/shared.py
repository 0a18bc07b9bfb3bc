"""The symbols that several specifications use.

A data set is given by its m distinct examples, and by how often each occurs. So a statement stays short for
data that fills several of the implementation's batches and blocks.
"""

from farcheck.theorems.language import Expr, total
from farcheck.theorems.notation.place import DATA
from farcheck.theorems.notation.symbols import P, X, family, i, j, matrix, n

copies = family("copies", 1, r"\nu", "how often an example occurs in its data set")
model_logit = family("model_logit", 1, r"f^{\mathrm{ref}}", "the logits from the model's own forward pass")
logit_at = family("logit_at", 2, "f", "a class's logit at an example, from the model's own forward pass")
label = family("label", 1, "y", "an example's class", whole=True)
precision = matrix("precision", P, P, r"\Lambda", "the posterior precision, in any structure")

ROWS = total(DATA, copies(i))
"""The size of the data set."""


def mean(value: Expr) -> Expr:
    """The mean over the data set of a value at example i."""
    return total(DATA, copies(i) * value) / ROWS


def column_variance(column: Expr) -> Expr:
    """The variance of one entry of the inputs."""
    return mean((X(i, column) - mean(X(i, column))) ** 2)


TOTAL_VARIANCE = total((j, n), column_variance(j))
