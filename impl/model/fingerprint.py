"""Recognise a model's weights again, so that a fit is never applied to other ones."""

import hashlib
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from farcheck.impl.model.modes import submodules
from farcheck.support.errors import InputError


def digest(tensors: Iterable[Tensor]) -> str:
    """SHA-256 of shapes and values. Names, devices and a lossless change of type do not count."""
    state = hashlib.sha256()
    for tensor in tensors:
        state.update(repr(tuple(tensor.shape)).encode())
        for piece in torch.split(tensor.detach().reshape(-1), 2**20):
            state.update(piece.cpu().double().numpy().astype("<f8", copy=False).tobytes())
    return state.hexdigest()


class Fingerprint:
    """The digest of a model's state dict at one moment."""

    def __init__(self, model: nn.Module) -> None:
        self._model = model
        self._stamps = self._current_stamps()
        self.value = digest(self._tensors())

    def check(self) -> None:
        """`verify`, but only if Torch has noted a write. This is cheap enough for every prediction.

        Torch does not note a write through `.data` or NumPy, nor a step of a fused optimiser.
        """
        if self._current_stamps() != self._stamps:
            self.verify()

    def verify(self) -> str:
        """Hash the weights again and return the digest. Raises `InputError` if they have changed."""
        # Until the contents have been found equal, every later `check` must compare them too.
        self._stamps = []
        if digest(self._tensors()) != self.value:
            raise InputError("the model's weights have changed since the fit; call fit again")
        self._stamps = self._current_stamps()
        return self.value

    def _tensors(self) -> list[Tensor]:
        return [
            value for value in self._model.state_dict(keep_vars=True).values() if isinstance(value, Tensor)
        ]

    def _current_stamps(self) -> list[tuple[int, int]]:
        """Each tensor's address and Torch's count of the writes to it, which are cheap to compare."""
        tensors: list[Tensor | None] = []
        for module in submodules(self._model):
            tensors += module._parameters.values()
            if module._buffers:
                passing = getattr(module, "_non_persistent_buffers_set", ())
                tensors += [buffer for name, buffer in module._buffers.items() if name not in passing]
        return [(t.data_ptr(), 0 if t.is_inference() else t._version) for t in tensors if t is not None]
