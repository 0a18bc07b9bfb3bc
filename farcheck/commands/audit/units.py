"""Choose the units in which an audit measures distance, and describe the data's extent in them."""

from typing import Any, Literal

import torch
from torch import Tensor

from farcheck.checks.far_confidence import FarField
from farcheck.commands.audit.subject import AuditSubject
from farcheck.impl.predictors.tempering.scales import checked_scales
from farcheck.support.errors import InputError

Scaling = Literal["none", "std", "given"]

_OUTERMOST = 100
_BLOCK_NUMBERS = 1 << 20


def choose_scales(asked: Any, subject: AuditSubject) -> Tensor | str | None:
    """The `scales` for tempering. "auto" takes standard deviations for a table, and "none" takes none."""
    if not isinstance(asked, str):
        return checked_scales(asked)
    if asked not in ("auto", "std", "none"):
        raise InputError(f"scales must be 'auto', 'std', 'none' or a number for each column, not {asked!r}")
    is_table = asked == "auto" and (subject.is_table or _has_mixed_units(subject.train.inputs))
    return "std" if asked == "std" or is_table else None


def scaling_of(scales: Tensor | str | None) -> Scaling:
    return "none" if scales is None else "std" if isinstance(scales, str) else "given"


def _has_mixed_units(inputs: Tensor) -> bool:
    """Whether rows of an array are those of a table, and not flattened images or embeddings.

    Most pixels, and most coordinates of an embedding, span at least half of the widest range.
    """
    if inputs.ndim != 2:
        return False
    ranges = inputs.amax(0).double() - inputs.amin(0).double()
    return bool(ranges.any() and 2 * ranges[ranges > 0].median() < ranges.max())


def diameter(field: FarField) -> float:
    """The greatest distance from one of the outermost training inputs to any other.

    It is no less than the distance from their mean to any of them. So no point between them is as far from
    the nearest one.
    """
    blocks = torch.split(field.train, max(1, _BLOCK_NUMBERS // field.train[0].numel()))
    centre = torch.stack([field.in_units(block).sum(0) for block in blocks]).sum(0) / len(field.train)
    from_centre = torch.cat([(field.in_units(block) - centre).norm(dim=1) for block in blocks])
    outermost = field.in_units(field.train[from_centre.topk(min(_OUTERMOST, len(from_centre))).indices])
    return max(float(torch.cdist(outermost - centre, field.in_units(b) - centre).max()) for b in blocks)


def common_length(field: FarField) -> float | None:
    """The length that all training inputs have to within 1%, as normalised embeddings do, or else None."""
    lengths = field.lengths(field.train)
    return field.reach if lengths.min() > 0.99 * field.reach else None
