"""Build the model that `file.py:name` or `package.module:name` names."""

from collections.abc import Callable
from pathlib import Path

from torch import nn

from farcheck.errors import InputError
from farcheck.readers.checkpoints import load_weights
from farcheck.specs import load_object


def read_model(spec: str, weights: Path | None) -> tuple[nn.Module, list[str]]:
    """The module, with `weights` loaded if there are any, and notes for the user."""
    if spec.lower().endswith((".pt", ".pth", ".ckpt", ".safetensors")):
        raise InputError(
            f"MODEL is the code that builds the network, as file.py:name; pass {spec} as --weights"
        )
    model = load_object(spec)
    if callable(model) and not isinstance(model, nn.Module):
        model = call(model, spec)
    if not isinstance(model, nn.Module):
        raise InputError(f"{spec} gives a {type(model).__name__}, not a torch.nn.Module")
    return model, load_weights(model, weights) if weights else []


def call(factory: Callable[[], object], spec: str) -> object:
    """Call the user's function or class, which `spec` named."""
    try:
        return factory()
    except (Exception, SystemExit) as error:
        raise InputError(
            f"calling {spec} without arguments failed: {type(error).__name__}: {error}"
        ) from error
