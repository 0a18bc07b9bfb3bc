"""Recognise a model's weights again, so that a fit is never applied to other ones."""

import hashlib
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from farcheck.support.errors import InputError


def digest(tensors: Iterable[Tensor]) -> str:
    """SHA-256 of shapes and values. Names, devices and a lossless change of type do not count."""
    state = hashlib.sha256()
    for tensor in tensors:
        state.update(repr(tuple(tensor.shape)).encode())
        for piece in torch.split(tensor.detach().reshape(-1), 2**20):
            state.update(piece.to("cpu", torch.float64).numpy().astype("<f8", copy=False).tobytes())
    return state.hexdigest()


class Fingerprint:
    """The digest of a model's state dict at one moment."""

    def __init__(self, model: nn.Module) -> None:
        self._model = model
        self._stamps = self._current_stamps()
        self.value = digest(self._tensors())

    def check(self) -> None:
        """Raise `InputError` if the weights have changed. They are hashed again only after a write."""
        stamps = self._current_stamps()
        if stamps != self._stamps:
            if digest(self._tensors()) != self.value:
                raise InputError("the model's weights have changed since the fit; call fit again")
            self._stamps = stamps

    def _tensors(self) -> list[Tensor]:
        return [
            value for value in self._model.state_dict(keep_vars=True).values() if isinstance(value, Tensor)
        ]

    def _current_stamps(self) -> list[tuple[int, int]]:
        """Each tensor's address and Torch's count of the writes to it, which are cheap to compare."""
        return [(t.data_ptr(), 0 if t.is_inference() else t._version) for t in self._tensors()]
