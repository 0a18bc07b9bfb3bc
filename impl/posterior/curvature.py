"""Sum the curvature of the negative log-likelihood over a data set."""

from collections.abc import Iterable

import torch
from torch import Tensor

from farcheck.impl.data.batches import Batch
from farcheck.impl.data.inputs import Inputs
from farcheck.impl.model import likelihood
from farcheck.impl.model.derivatives import hessian_rows
from farcheck.impl.model.subsets import Subset
from farcheck.impl.posterior import STRUCTURES
from farcheck.impl.posterior.base import MOST_DENSE, refuse_dense
from farcheck.support.errors import InputError

_MOST_AUTO_FULL = 4096


def choose_structure(asked: str, subset: Subset, exact: bool) -> str:
    """Resolve "auto", and refuse what would not fit. `exact` asks for the exact Hessian of all weights."""
    size = subset.layout.size
    if exact:
        if asked == "kron":
            raise InputError("the exact Hessian has no Kronecker form; use 'full', 'diag' or curvature='ggn'")
        refuse_dense(size, "the exact Hessian", "use curvature='ggn' or subset_of_weights='last_layer'")
    if asked == "full":
        refuse_dense(size, "a full posterior", "use hessian_structure='kron' or 'diag'")
    if asked != "auto":
        return asked
    if exact or size <= _MOST_AUTO_FULL:
        return "full"
    sides = [max(len(w), w[0].numel()) for w in subset.parameters.values() if w.ndim > 1]
    return "kron" if max(sides, default=0) <= MOST_DENSE else "diag"


def accumulate(
    subset: Subset, structure: str, exact: bool, data: Iterable[Batch]
) -> tuple[dict[str, Tensor], float]:
    """The structure's sums over `data`, and the log-likelihood."""
    sums: dict[str, Tensor] = {}
    loss = 0.0
    for batch in data:
        for rows, at in subset.pieces(batch.inputs):
            classes = batch.classes(at.logits)[rows]
            loss += likelihood.label_loss(likelihood.log_proba(at.logits), classes).item()
            if exact:
                terms = _hessian_terms(subset, structure, at.inputs, classes)
            else:
                terms = STRUCTURES[structure].terms(at.logits, at.jacobian)
            for name, term in terms.items():
                sums[name] = sums[name].add_(term) if name in sums else term
    if not all(total.isfinite().all() for total in sums.values()):
        raise InputError("the curvature overflowed; scale the training inputs down")
    return sums, -loss


def _hessian_terms(subset: Subset, structure: str, inputs: Inputs, classes: Tensor) -> dict[str, Tensor]:
    pieces = hessian_rows(subset.network, inputs, classes)
    if structure == "full":
        hessian = torch.cat([piece for _, piece in pieces])
        return {"curvature": (hessian + hessian.T) / 2}
    diagonal = torch.cat([piece[:, rows].diagonal().clone() for rows, piece in pieces])
    return {
        f"{name}.diagonal": part.flatten().clone() for name, part in subset.layout.split(diagonal).items()
    }
