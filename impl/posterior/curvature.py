"""Sum the curvature of the negative log-likelihood over a data set."""

from collections.abc import Iterable

from torch import Tensor

from farcheck.impl.data.batches import Batch
from farcheck.impl.model import likelihood
from farcheck.impl.model.derivatives import hessian_rows
from farcheck.impl.model.jacobians import Layout
from farcheck.impl.model.subsets import Linearisation, Subset
from farcheck.impl.posterior import STRUCTURES
from farcheck.support.errors import InputError


def choose_structure(asked: str, layout: Layout, exact: bool) -> str:
    """Resolve "auto", and refuse a structure that cannot be built. `exact` asks for the exact Hessian."""
    chosen = asked
    if asked == "auto":
        chosen = next(name for name, structure in STRUCTURES.items() if structure.suits_auto(layout, exact))
    STRUCTURES[chosen].check_request(layout, exact)
    return chosen


def accumulate(
    subset: Subset, structure: str, exact: bool, data: Iterable[Batch]
) -> tuple[dict[str, Tensor], float]:
    """The tensors that the structure sums over `data`, and the log-likelihood of `data`."""
    sums: dict[str, Tensor] = {}
    loss = 0.0
    for batch in data:
        for rows, at in subset.pieces(batch.inputs):
            classes = batch.classes(at.logits)[rows]
            loss += likelihood.label_loss(likelihood.log_proba(at.logits), classes).item()
            for name, term in _terms(subset, structure, exact, at, classes).items():
                sums[name] = sums[name].add_(term) if name in sums else term
    if not all(total.isfinite().all() for total in sums.values()):
        raise InputError("the curvature overflowed; scale the training inputs down")
    return sums, -loss


def _terms(
    subset: Subset, structure: str, exact: bool, at: Linearisation, classes: Tensor
) -> dict[str, Tensor]:
    """What the examples in `at` add to each of the structure's sums."""
    if exact:
        rows = hessian_rows(subset.network, subset.layout.shapes, at.inputs, classes)
        return STRUCTURES[structure].hessian_terms(rows, subset.layout)
    return STRUCTURES[structure].terms(at.logits, at.jacobian)
