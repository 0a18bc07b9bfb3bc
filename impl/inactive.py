"""The address under which `torch.save(model)` has recorded the layers of a widened model. Keep it."""

from farcheck.impl.predictors.inactive.units import InactiveHead, WidenedLinear

__all__ = ["InactiveHead", "WidenedLinear"]
