"""Build the model that `file.py:name` or `package.module:name` names."""

import os
import warnings
from collections.abc import Callable
from pathlib import Path

import torch
from torch import nn

from farcheck.readers.checkpoints import load_weights
from farcheck.support.errors import InputError
from farcheck.support.specs import load_object


def load_model(spec: str, weights: str | os.PathLike[str] | None = None) -> nn.Module:
    """Build a model from its code, as `farcheck audit` does, and load a checkpoint into it.

    Args:
        spec: `file.py:name` or `package.module:name`. It names a `torch.nn.Module`, or something that returns
            one when called without arguments. This code is run.
        weights: A .pt, .pth, .ckpt or .safetensors checkpoint. No code in it is run.

    >>> import pathlib, farcheck as fc
    >>> code = "import torch; network = torch.nn.Linear(2, 3)"
    >>> _ = pathlib.Path("classifier.py").write_text(code, encoding="utf-8")
    >>> fc.load_model("classifier.py:network")
    Linear(in_features=2, out_features=3, bias=True)
    """
    if spec.lower().endswith((".pt", ".pth", ".ckpt", ".safetensors")):
        raise InputError(
            f"MODEL is the code that builds the network, as file.py:name; pass {spec} as --weights"
        )
    # A saved predictor loads only onto the same weights, so random initial weights must not vary.
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        model = load_object(spec)
        if callable(model) and not isinstance(model, nn.Module):
            model = call_factory(model, spec)
    if not isinstance(model, nn.Module):
        raise InputError(f"{spec} gives a {type(model).__name__}, not a torch.nn.Module")
    if weights is not None:
        for note in load_weights(model, Path(weights)):
            warnings.warn(note, stacklevel=2)
    return model


def call_factory(factory: Callable[[], object], spec: str) -> object:
    """Call the user's function or class, which `spec` named."""
    try:
        return factory()
    except (Exception, SystemExit) as error:
        raise InputError(
            f"calling {spec} without arguments failed: {type(error).__name__}: {error}"
        ) from error
