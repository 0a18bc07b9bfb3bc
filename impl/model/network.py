"""A user's model seen as features followed by a linear head, and run without changing it."""

import inspect
import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize

from farcheck.impl.data.inputs import Inputs, largest, map_tensors, row_count, tensors, zero_example
from farcheck.support.errors import EndsInProbabilities, InputError

CONVOLUTIONS = (nn.Conv1d, nn.Conv2d, nn.Conv3d)
_NORMALISATIONS = (nn.LayerNorm, nn.GroupNorm, nn.RMSNorm)
_USUAL_SIDES = (32, 28, 8, 16, 64, 224)
_SQUASHES: dict[str, Callable[[Tensor], Tensor]] = {
    "softmax": lambda logits: logits.softmax(1),
    "log-softmax": lambda logits: logits.log_softmax(1),
    "sigmoid": torch.sigmoid,
}


class Overflow(InputError):
    """A number inside the network left the range of its type."""


class LayerCall(NamedTuple):
    """What went into a layer, and what came out."""

    layer: nn.Module
    input: Tensor
    output: Tensor


class Classifier:
    """A user's model, split into features and a head.

    The head is the `nn.Linear` whose output the model returns, and is found when the first batch is run. From
    then on, `example` is one input of zeros with the right shape, and `squash` names the softmax, log-softmax
    or sigmoid that follows the head, if there is one.
    """

    def __init__(self, model: nn.Module) -> None:
        if not isinstance(model, nn.Module):
            raise InputError(f"the model must be a torch.nn.Module, not {type(model).__name__}")
        model = getattr(model, "_orig_mod", model)
        if isinstance(model, nn.DataParallel | nn.parallel.DistributedDataParallel):
            model = model.module
        self.model = model
        self.linears = [layer for layer in model.modules() if isinstance(layer, nn.Linear)]
        if not self.linears:
            raise InputError("the model has no nn.Linear layer; it must end in one, and not be TorchScript")
        self.example: Inputs | None = None
        self.squash: str | None = None
        self._head: nn.Linear | None = None

    @property
    def head(self) -> nn.Linear:
        if self._head is None:
            raise InputError("the model's input shape is not known yet; pass a batch of inputs as example=")
        return self._head

    @property
    def device(self) -> torch.device:
        return next(self.model.parameters()).device

    @property
    def dtype(self) -> torch.dtype:
        return next(weight.dtype for weight in self.model.parameters() if weight.is_floating_point())

    def features(self, inputs: Inputs) -> Tensor:
        """What the head receives, shaped (N, width), in float64."""
        prepared = self.prepare(inputs)
        watched = self.linears if self._head is None else [self._head]
        with self.evaluating(), torch.no_grad(), self._watching_for_overflow(prepared):
            with recording(watched) as calls:
                output = self.call(prepared)
            for call in calls[-1:]:
                _refuse_overflow(largest(call.input), call.input.dtype)
            call = self._head_call(calls, output, row_count(inputs))
        if self.example is None:
            self.example = zero_example(inputs)
        return call.input.reshape(row_count(inputs), -1).double()

    def head_parameters(self) -> dict[str, Tensor]:
        """The head's weight and, if it has one, its bias."""
        # In training mode, merely reading a spectrally normalised weight updates its buffers.
        with self.evaluating() if parametrize.is_parametrized(self.head) else nullcontext():
            parts = {"weight": self.head.weight, "bias": self.head.bias}
        return {name: part for name, part in parts.items() if part is not None}

    def head_logits(self, features: Tensor) -> Tensor:
        """The head applied in float64, so that the logits are exactly linear in the features."""
        parts = (part.detach().double() for part in self.head_parameters().values())
        logits = functional.linear(features, *parts)
        _refuse_overflow(largest(logits), logits.dtype)
        return logits

    def logits(self, inputs: Inputs) -> Tensor:
        return self.head_logits(self.features(inputs))

    def through_head(self, prepared: Inputs, weights: Mapping[str, Tensor] | None = None) -> LayerCall:
        """The head's input and output, in a pass that autograd can follow and that checks nothing.

        Call it inside `evaluating()`. `weights`, if given, are used in place of the model's own.
        """
        with recording([self.head]) as calls:
            self.call(prepared, weights)
        return calls[-1]

    def call(self, prepared: Inputs, weights: Mapping[str, Tensor] | None = None) -> Any:
        """The model's own output."""
        args, kwargs = self._arguments(prepared)
        try:
            if weights is None:
                return self.model(*args, **kwargs)
            return torch.func.functional_call(self.model, dict(weights), args, kwargs)
        except torch.OutOfMemoryError:
            raise
        except (RuntimeError, IndexError, KeyError, TypeError, ValueError, AssertionError) as error:
            if isinstance(error, InputError):
                raise
            found = ", ".join(f"{tensor.dtype} {tuple(tensor.shape)}" for tensor in tensors(prepared))
            raise InputError(
                f"the model cannot take inputs of {found}; check their shape and type ({error})"
            ) from error

    def prepare(self, inputs: Inputs) -> Inputs:
        """The inputs on the model's device and in its precision. They are copied, as it may change them."""
        device, dtype = self.device, self.dtype
        return map_tensors(
            inputs, lambda x: x.to(device, dtype if x.is_floating_point() else x.dtype, copy=True)
        )

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        """Put the model in evaluation mode, and afterwards restore its modes and the random state."""
        training = [module for module in self.model.modules() if module.training]
        device = self.device
        try:
            for module in training:
                module.training = False
            with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
                yield
        finally:
            for module in training:
                module.training = True

    def guess_example(self) -> Inputs | None:
        """An input that the model accepts, or None. If none has been seen, guess from the first layer."""
        first = next(layer for layer in self.model.modules() if isinstance(layer, (nn.Linear, *CONVOLUTIONS)))
        if isinstance(first, nn.Linear):
            shapes = [[first.in_features]]
        else:
            shapes = [[first.in_channels, *[side] * len(first.kernel_size)] for side in _USUAL_SIDES]
        for shape in shapes:
            if self.example is None:
                # Zeros would make the outputs of all layers without a bias look alike.
                with suppress(InputError):
                    self.features(torch.linspace(-1, 2, 2 * math.prod(shape)).reshape(2, *shape))
        return self.example

    def describe_head(self) -> dict[str, Any]:
        """The head's position among the linear layers and what follows it, for a saved file."""
        return {"head": None if self._head is None else self.linears.index(self._head), "squash": self.squash}

    def restore_head(self, record: Mapping[str, Any], example: Inputs) -> None:
        """Take the head from what `describe_head` gave, without running the model."""
        self._head, self.squash, self.example = self.linears[record["head"]], record["squash"], example

    def _arguments(self, inputs: Inputs) -> tuple[tuple[Any, ...], dict[str, Tensor]]:
        """How to pass `inputs`. A dict becomes keywords, unless `forward` seems to take it as a whole."""
        if isinstance(inputs, dict):
            first = next(iter(inspect.signature(self.model.forward).parameters.values()), None)
            if first is not None and (first.name in inputs or first.default is not first.empty):
                return (), inputs
        return (inputs,), {}

    def _head_call(self, calls: list[LayerCall], output: Any, rows: int) -> LayerCall:
        """The call of a linear layer that gave the model's output. The first time, it fixes the head."""
        output = logits_field(output)
        fitting = [
            call
            for call in reversed(calls)
            if call.output.numel() == output.numel() == rows * call.output.shape[-1]
        ]
        for squash in [None, *_SQUASHES] if self._head is None else [self.squash]:
            for call in fitting:
                if _agree(call.output.reshape(rows, -1), squash, output.reshape(rows, -1)):
                    if self._head is None:
                        self._adopt(call, squash)
                    return call
        raise InputError(
            f"the model's output, shaped {tuple(output.shape)} for {rows} inputs, is not the output of its "
            "last nn.Linear with one row an input; remove what follows that layer, so that it returns logits"
        )

    def _adopt(self, call: LayerCall, squash: str | None) -> None:
        """Take the layer of `call` as the head, after checking that it is linear."""
        head = call.layer
        assert isinstance(head, nn.Linear)
        if not _agree(functional.linear(call.input, head.weight, head.bias), None, call.output):
            raise InputError(f"the head, a {type(head).__name__}, is not weight @ x + bias; use an nn.Linear")
        if squash is not None:
            warnings.warn(
                f"the model ends in a {squash}; farcheck uses the logits before it",
                EndsInProbabilities,
                stacklevel=2,
            )
        self._head, self.squash = head, squash

    @contextmanager
    def _watching_for_overflow(self, prepared: Inputs) -> Iterator[None]:
        """With huge inputs, check every layer: a later tanh or normalisation would hide an overflow."""

        def check(layer: nn.Module, args: tuple[Any, ...], output: Any) -> None:
            if isinstance(output, Tensor) and output.is_floating_point():
                _refuse_overflow(largest(output), output.dtype)
            if isinstance(layer, _NORMALISATIONS) and args:
                squares = args[0].to(torch.promote_types(args[0].dtype, torch.float32)).square()
                _refuse_overflow(largest(squares.sum(-1)), squares.dtype)

        size = max((largest(x) for x in tensors(prepared) if x.is_floating_point()), default=0.0)
        _refuse_overflow(size, self.dtype)
        with ExitStack() as hooks:
            if size > torch.finfo(self.dtype).max ** 0.25:
                for layer in self.model.modules():
                    hooks.enter_context(layer.register_forward_hook(check))
            yield


@contextmanager
def recording(
    layers: Iterable[nn.Module], change: Callable[[LayerCall], Tensor] | None = None
) -> Iterator[list[LayerCall]]:
    """Collect the calls of `layers`. The model goes on with a copy of each output, or with `change(call)`."""
    calls: list[LayerCall] = []

    def record(layer: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any], output: Tensor) -> Tensor:
        call = LayerCall(layer, args[0] if args else next(iter(kwargs.values())), output)
        calls.append(call)
        return output.clone() if change is None else change(call)

    with ExitStack() as hooks:
        for layer in layers:
            hooks.enter_context(layer.register_forward_hook(record, with_kwargs=True))
        yield calls


def logits_field(output: Any) -> Tensor:
    """The tensor of logits within whatever a model returned."""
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
        expected = logits.to(output.dtype)
        return torch.equal(expected, output) or torch.equal(expected.nan_to_num(), output.nan_to_num())
    slack = 16 * torch.finfo(logits.dtype).eps
    return torch.allclose(_SQUASHES[squash](logits).to(output.dtype), output, slack, slack, equal_nan=True)


def _refuse_overflow(size: float, dtype: torch.dtype) -> None:
    if not math.isfinite(size):
        raise Overflow(
            f"the network overflowed {dtype} or gave NaN; check its weights, use smaller inputs "
            "or model.double(), or call limit_proba for the limit along a ray"
        )
