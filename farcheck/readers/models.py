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
    """Build the model as `farcheck audit` does, and load the checkpoint `weights` into it."""
    if spec.lower().endswith((".pt", ".pth", ".ckpt", ".safetensors")):
        raise InputError(
            f"MODEL is the code that builds the network, as file.py:name; pass {spec} as --weights"
        )
    # A saved predictor fits only the same weights, so whatever the code leaves to chance must repeat.
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        model = load_object(spec)
        if callable(model) and not isinstance(model, nn.Module):
            model = call(model, spec)
    if not isinstance(model, nn.Module):
        raise InputError(f"{spec} gives a {type(model).__name__}, not a torch.nn.Module")
    for note in [] if weights is None else load_weights(model, Path(weights)):
        warnings.warn(note, stacklevel=2)
    return model


def call(factory: Callable[[], object], spec: str) -> object:
    """Call the user's function or class, which `spec` named."""
    try:
        return factory()
    except (Exception, SystemExit) as error:
        raise InputError(
            f"calling {spec} without arguments failed: {type(error).__name__}: {error}"
        ) from error
