"""A user's model seen as features followed by a linear head."""

import math
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize

from farcheck.impl.data.devices import as_float64
from farcheck.impl.data.inputs import (
    Inputs,
    is_below,
    largest,
    row_count,
    take,
    zero_example,
)
from farcheck.impl.model.memo import is_remembering, remembered
from farcheck.impl.model.runner import (
    CONVOLUTIONS,
    LayerCall,
    ModelRunner,
    Recording,
    overflow_error,
    refuse_overflow,
)
from farcheck.support.errors import EndsInProbabilities, InputError

_USUAL_SIDES = (32, 28, 8, 16, 64, 224)
_SQUASHES: dict[str, Callable[[Tensor], Tensor]] = {
    "softmax": lambda logits: logits.softmax(1),
    "log-softmax": lambda logits: logits.log_softmax(1),
    "sigmoid": torch.sigmoid,
}


class NoLinearHead(InputError):
    """The model's output does not come straight from an `nn.Linear`."""


class Classifier(ModelRunner):
    """A user's model, split into features and a head.

    The head is the `nn.Linear` whose output the model returns, and is found when the first batch is run. From
    then on `example` is known, and `squash` names the softmax, log-softmax or sigmoid that follows the head,
    if there is one.
    """

    needs_head: ClassVar[bool] = True

    def __init__(self, model: nn.Module) -> None:
        super().__init__(model)
        self.linears = [layer for layer in self.model.modules() if isinstance(layer, nn.Linear)]
        if self.needs_head and not self.linears:
            raise InputError("the model has no nn.Linear layer; it must end in one, and not be TorchScript")
        self.squash: str | None = None
        self._head: nn.Linear | None = None

    @property
    def has_head(self) -> bool:
        return self._head is not None

    @property
    def head(self) -> nn.Linear:
        if self._head is None:
            raise InputError("the model's input shape is not known yet; pass a batch of inputs as example=")
        return self._head

    def features(self, inputs: Inputs) -> Tensor:
        """What the head receives, shaped (N, width), in float64."""
        return self.features_and_logits(inputs)[0]

    def logits(self, inputs: Inputs) -> Tensor:
        return self.features_and_logits(inputs)[1]

    def features_and_logits(self, inputs: Inputs) -> tuple[Tensor, ...]:
        """The features, and the head applied to them in float64, so that it is exactly linear in them."""
        if self._head is None:
            if not is_remembering(self.model):
                return self._features_and_logits(inputs)
            # Only a real pass shows the head, and two rows are enough for that.
            self._features_and_logits(take(inputs, slice(2)))
        return remembered(self.model, "features", inputs, lambda: self._features_and_logits(inputs))

    def head_parameters(self) -> dict[str, Tensor]:
        """The head's weight and, if it has one, its bias."""
        if parametrize.is_parametrized(self.head):
            # In training mode, merely reading a spectrally normalised weight updates its buffers.
            with self.evaluating():
                return _weight_and_bias(self.head)
        return _weight_and_bias(self.head)

    def through_head(self, prepared: Inputs, weights: Mapping[str, Tensor] | None = None) -> LayerCall:
        """The head's input and output, in a pass that autograd can follow and that checks nothing.

        Call it inside `evaluating()`. `weights`, if given, are used in place of the model's own.
        """
        with Recording([self.head]) as calls:
            self.call(prepared, weights)
        return calls[-1]

    def guess_example(self) -> Inputs | None:
        """An input that the model accepts, or None. If none has been seen, guess from the first layer."""
        layers = (layer for layer in self.model.modules() if isinstance(layer, (nn.Linear, *CONVOLUTIONS)))
        if self.example is not None or (first := next(layers, None)) is None:
            return self.example
        if isinstance(first, nn.Linear):
            shapes = [[first.in_features]]
        else:
            shapes = [[first.in_channels, *[side] * len(first.kernel_size)] for side in _USUAL_SIDES]
        for shape in shapes:
            if self.example is None:
                # Zeros would make the outputs of all layers without a bias look alike.
                with suppress(InputError):
                    self.logits(torch.linspace(-1, 2, 2 * math.prod(shape)).reshape(2, *shape))
        return self.example

    def describe_head(self) -> dict[str, Any]:
        """The head's position among the linear layers and what follows it, for a saved file."""
        return {"head": None if self._head is None else self.linears.index(self._head), "squash": self.squash}

    def restore_head(self, record: Mapping[str, Any], example: Inputs) -> None:
        """Take the head from what `describe_head` gave, without running the model."""
        head = self.linears[record["head"]]
        # Such a model was once accepted, and what was saved for it must still open.
        if problem := _separate_sigmoids(head, record["squash"]):
            warnings.warn(problem, stacklevel=3)
        self._head, self.squash, self.example = head, record["squash"], example

    def _features_and_logits(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        rows = row_count(inputs)
        output, calls = self.run(inputs, self.linears if self._head is None else [self._head])
        try:
            head, seen, logits = self._head_call(calls, logits_field(output), rows)
        except NoLinearHead:
            # An overflow is the likelier cause.
            for call in calls[-1:]:
                refuse_overflow(largest(call.input), call.input.dtype)
            raise
        features = as_float64(_as_rows(seen, rows))
        if type(head) is nn.Linear and logits.dtype is torch.float64:
            logits = _as_rows(logits, rows)
        else:
            parts = (as_float64(part.detach()) for part in self.head_parameters().values())
            logits = functional.linear(features, *parts)
        # One feature that is infinite or NaN spoils every logit, so this checks the features too.
        if not is_below(logits, math.inf):
            raise overflow_error(seen.dtype)
        if self.example is None:
            self.example = zero_example(inputs)
        return features, logits

    def _head_call(self, calls: list[LayerCall], output: Tensor, rows: int) -> LayerCall:
        """The call of a linear layer that gave the model's output. The first time, it fixes the head."""
        if self._head is not None and self.squash is None and calls:
            # The usual case is tried first, since the search below would show in the time for one row.
            last = calls[-1].output
            is_same = last is output or (last.dtype is output.dtype and last.equal(output))
            if is_same and last.shape == (rows, self._head.out_features):
                return calls[-1]
        size = output.numel()
        for squash in [None, *_SQUASHES] if self._head is None else [self.squash]:
            for call in reversed(calls):
                fits = call.output.numel() == size == rows * call.output.shape[-1]
                if fits and _agree(_as_rows(call.output, rows), squash, _as_rows(output, rows)):
                    if self._head is None:
                        self._adopt(call, squash)
                    return call
        raise NoLinearHead(
            f"the model's output, shaped {tuple(output.shape)} for {rows} inputs, is not the output of its "
            "last nn.Linear with one row an input; remove what follows that layer, so that it returns logits"
        )

    def _adopt(self, call: LayerCall, squash: str | None) -> None:
        """Take the layer of `call` as the head, after checking that it is linear."""
        head = call.layer
        assert isinstance(head, nn.Linear)
        refuse_overflow(largest(call.input), call.input.dtype)
        with self.evaluating(), torch.no_grad():
            # Under the model's own autocast, the layer computes in the type of its output.
            parts = (part.to(call.output.dtype) for part in (call.input, *_weight_and_bias(head).values()))
            is_linear = _agree(functional.linear(*parts), None, call.output)
        if not is_linear:
            raise NoLinearHead(
                f"the head, a {type(head).__name__}, is not weight @ x + bias; use an nn.Linear"
            )
        if problem := _separate_sigmoids(head, squash):
            raise InputError(problem)
        if squash is not None:
            warnings.warn(
                f"the model ends in a {squash}; farcheck uses the logits before it",
                EndsInProbabilities,
                stacklevel=2,
            )
        self._head, self.squash = head, squash


def logits_field(output: Any) -> Tensor:
    """The tensor of logits within whatever a model returned."""
    if isinstance(output, Tensor):
        return output
    if isinstance(output, Mapping):
        output = output.get("logits")
    elif hasattr(output, "logits"):
        output = output.logits
    elif isinstance(output, tuple | list) and output:
        output = output[0]
    if not isinstance(output, Tensor):
        raise InputError("the model must return its logits: as a tensor, as `.logits` or first in a tuple")
    return output


def _agree(logits: Tensor, squash: str | None, output: Tensor) -> bool:
    """Whether `output` is `logits`, after the final function that `squash` names, if any."""
    if squash is None:
        expected = logits if logits.dtype is output.dtype else logits.to(output.dtype)
        return torch.equal(expected, output) or torch.equal(expected.nan_to_num(), output.nan_to_num())
    if logits.shape[-1] == 1 and squash != "sigmoid":
        return False  # The softmax of one logit is always 1, and so is a saturated sigmoid.
    slack = 16 * torch.finfo(logits.dtype).eps
    return torch.allclose(_SQUASHES[squash](logits).to(output.dtype), output, slack, slack, equal_nan=True)


def _as_rows(tensor: Tensor, rows: int) -> Tensor:
    return tensor if tensor.ndim == 2 and tensor.shape[0] == rows else tensor.reshape(rows, -1)


def _weight_and_bias(head: nn.Linear) -> dict[str, Tensor]:
    weight, bias = head.weight, head.bias
    return {"weight": weight} if bias is None else {"weight": weight, "bias": bias}


def _separate_sigmoids(head: nn.Linear, squash: str | None) -> str | None:
    """What is wrong with a model that ends in a sigmoid on several outputs, or None for any other model."""
    if squash != "sigmoid" or head.out_features == 1:
        return None
    return (
        f"the model ends in a sigmoid on each of {head.out_features} outputs, so they are not exclusive "
        "classes, and a softmax gives other probabilities than the model's; "
        "pass a model with just one of these outputs"
    )
