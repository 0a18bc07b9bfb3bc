"""Run a model as it runs after `eval()`, and leave it and Torch's global state as they were."""

from functools import cache
from typing import Any

import torch
from torch import nn


def submodules(model: nn.Module) -> list[nn.Module]:
    """The model and all modules in it, parents first. It is several times as fast as `model.modules()`."""
    found: list[Any] = [model]
    seen = {None, model}
    for module in found:
        if module._modules:
            for child in module._modules.values():
                if child not in seen:
                    seen.add(child)
                    found.append(child)
    return found


class Evaluating:
    """Inside this block the model is in evaluation mode, and the caller's autocast is off.

    Afterwards each module has the mode that it had, and the random state is the one from before.
    """

    def __init__(self, model: nn.Module, device: torch.device) -> None:
        self._model, self._device = model, device

    def __enter__(self) -> None:
        kind = self._device.type
        self._modules = submodules(self._model)
        self._training = [module for module in self._modules if module.training]
        self._random_state = torch.default_generator.get_state()
        self._gpu_state = torch.cuda.get_rng_state(self._device) if kind == "cuda" else None
        self._autocast = _has_autocast(kind) and torch.is_autocast_enabled(kind)
        # `eval()` costs as much as a small prediction, so only a model with code of its own for it is asked.
        self._has_own_switch = self._training and any(map(_has_own_switch, self._modules))
        if self._has_own_switch:
            self._model.eval()
        else:
            for module in self._training:
                module.__dict__["training"] = False
        if self._autocast:
            torch.set_autocast_enabled(kind, False)

    def __exit__(self, *_: object) -> None:
        if self._autocast:
            torch.set_autocast_enabled(self._device.type, True)
        if self._has_own_switch:
            training = set(self._training)
            # `train` also sets a module's children, so each is put right after its parent.
            for module in self._modules:
                if module.training != (module in training) or _has_own_switch(module):
                    module.train(module in training)
        else:
            for module in self._training:
                module.__dict__["training"] = True
        torch.default_generator.set_state(self._random_state)
        if self._gpu_state is not None:
            torch.cuda.set_rng_state(self._gpu_state, self._device)


_has_autocast = cache(torch.amp.is_autocast_available)


def _has_own_switch(module: nn.Module) -> bool:
    """Whether changing the module's mode may take more than setting an attribute, as with TorchScript."""
    kind, attributes = type(module), module.__dict__
    inherited = kind.train is nn.Module.train and kind.eval is nn.Module.eval
    return not inherited or "train" in attributes or "training" not in attributes
