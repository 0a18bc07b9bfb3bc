"""Where the float64 algebra runs: on the model's device, or on the CPU if that device has no float64."""

from functools import cache

import torch
from torch import Tensor


@cache
def algebra_device(device: torch.device) -> torch.device:
    """`device` itself if it has float64. Apple's MPS has none, and gets the CPU."""
    try:
        torch.empty(1, dtype=torch.float64, device=device)
    except TypeError:
        return torch.device("cpu")
    return device


def on_algebra_device(tensor: Tensor) -> Tensor:
    """The tensor, moved if it could not be converted to float64 where it is."""
    return tensor if tensor.is_cpu else tensor.to(algebra_device(tensor.device))


def as_float64(tensor: Tensor) -> Tensor:
    """The tensor in float64. Use this for all that comes from a model, which may be on any device."""
    return tensor if tensor.dtype is torch.float64 else on_algebra_device(tensor).double()
