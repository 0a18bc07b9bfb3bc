"""Ways in which users' models differ without computing other logits."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, Self

from torch import Tensor, nn


class _Returning(nn.Module):
    """Returns what `finish` makes of the logits."""

    def __init__(self, layers: nn.Sequential, finish: Callable[[Tensor], Any]) -> None:
        super().__init__()
        self.layers, self._finish = layers, finish

    def forward(self, x: Tensor) -> Any:
        return self._finish(self.layers(x))


class _Switching(nn.Sequential):
    """Has code of its own for changing its mode."""

    def train(self, mode: bool = True) -> Self:
        return super().train(mode)


class _Branching(nn.Sequential):
    """Has control flow that depends on the data, which Torch cannot vectorise."""

    def forward(self, input: Tensor) -> Any:
        return super().forward(input if input.isfinite().all() else input.nan_to_num())  # type: ignore[no-untyped-call]


class _Headless(nn.Sequential):
    """Never calls its last layer, so only the predictors without a posterior take it."""

    def forward(self, input: Tensor) -> Tensor:
        *layers, last = self
        for layer in layers:
            input = layer(input)
        return nn.functional.linear(input, *last.parameters())[:, :, None]


def _probabilities(logits: Tensor) -> Tensor:
    return logits.sigmoid() if logits.shape[1] == 1 else logits.log_softmax(1)


WRAPPERS: dict[str, Callable[[nn.Sequential], nn.Module]] = {
    "plain": lambda model: model,
    "dict": lambda model: _Returning(model, lambda logits: {"logits": logits}),
    "tuple": lambda model: _Returning(model, lambda logits: (logits, None)),
    "attribute": lambda model: _Returning(model, lambda logits: SimpleNamespace(logits=logits)),
    "probabilities": lambda model: _Returning(model, _probabilities),
    "parallel": nn.DataParallel,
    "switching": lambda model: _Switching(*model),
    "branching": lambda model: _Branching(*model),
    "headless": lambda model: _Headless(*model),
}
WITH_A_HEAD = [name for name in WRAPPERS if name != "headless"]
