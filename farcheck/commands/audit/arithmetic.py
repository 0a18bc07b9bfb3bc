"""Make Torch compute in the precision that the tensors' types promise, as an audit's tolerances assume."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch


@contextmanager
def full_precision() -> Iterator[None]:
    """In this block the caller's autocast is off, and float32 is not shortened to TF32 or bfloat16."""
    backends: Any = torch.backends
    cudnn, onednn = backends.cudnn, backends.mkldnn
    with ExitStack() as stack:
        for device in ("cpu", "cuda"):
            stack.callback(torch.set_autocast_enabled, device, torch.is_autocast_enabled(device))
            torch.set_autocast_enabled(device, False)
        # These settings can be used after either of Torch's two ways of choosing TF32. `allow_tf32` cannot.
        for operation in (
            backends.cuda.matmul,
            cudnn.conv,
            cudnn.rnn,
            onednn.matmul,
            onednn.conv,
            onednn.rnn,
        ):
            if operation.fp32_precision not in ("ieee", "none"):
                stack.callback(_restore, operation, operation.fp32_precision)
                operation.fp32_precision = "ieee"
        yield


def _restore(operation: Any, precision: str) -> None:
    """A setting that followed its backend's must go on following it, which it does if it is "none"."""
    operation.fp32_precision = "none"
    if operation.fp32_precision != precision:
        operation.fp32_precision = precision
