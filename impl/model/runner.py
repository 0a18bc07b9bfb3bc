"""Run a user's model on a user's inputs, without changing either, and notice an overflow."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import cache
from typing import Any, NamedTuple, NoReturn, cast

import torch
from torch import Tensor, nn

from farcheck.impl.data.devices import algebra_device
from farcheck.impl.data.forms import by_usual_names
from farcheck.impl.data.frames import column_names, in_order
from farcheck.impl.data.inputs import (
    Inputs,
    as_inputs,
    as_tensor,
    is_below,
    largest,
    map_tensors,
    take,
    tensor_list_error,
    tensors,
)
from farcheck.impl.model.modes import Evaluating, submodules
from farcheck.support.errors import InputError

CONVOLUTIONS = (nn.Conv1d, nn.Conv2d, nn.Conv3d)
_NORMALISATIONS = (nn.LayerNorm, nn.GroupNorm, nn.RMSNorm)
# What a `forward` raises for inputs of the wrong shape or type.
_MISFITS = (RuntimeError, IndexError, KeyError, TypeError, ValueError, AssertionError)


class Overflow(InputError):
    """A number inside the network left the range of its type."""


class LayerCall(NamedTuple):
    """What went into a layer, and what came out."""

    layer: nn.Module
    input: Tensor
    output: Tensor


class ModelRunner:
    """A user's model, with the form in which it takes its inputs.

    Once it is known, `example` is one input of zeros with the right shape. `columns` names the inputs, if a
    fit has seen a data frame.
    """

    def __init__(self, model: nn.Module) -> None:
        if not isinstance(model, nn.Module):
            message = f"the model must be a torch.nn.Module, not {type(model).__name__}"
            if isinstance(getattr(model, "model", None), nn.Module):
                message += "; pass its network, as in fc.Laplace(predictor.model)"
            raise InputError(message)
        model = getattr(model, "_orig_mod", model)
        if isinstance(model, nn.DataParallel | nn.parallel.DistributedDataParallel):
            model = model.module
        self.model = model
        self.example: Inputs | None = None
        self.columns: tuple[str, ...] = ()
        self._first_weight: tuple[nn.Module, str] | None = None

    @property
    def device(self) -> torch.device:
        """The device for all that follows the features. It is the model's own, if that has float64."""
        return algebra_device(self._weight.device)

    @property
    def dtype(self) -> torch.dtype:
        return self._weight.dtype

    @property
    def takes_tokens(self) -> bool:
        return any(isinstance(layer, nn.Embedding | nn.EmbeddingBag) for layer in self.model.modules())

    def read(self, x: Any) -> Inputs:
        """A user's batch of inputs, in the form and the order that the model takes.

        An ordinary tensor is passed on as it is, since `run` looks for NaN in it anyway.
        """
        if type(x) is Tensor and x.is_floating_point() and x.ndim and x.layout is torch.strided:
            return as_tensor(x, "the inputs")
        if isinstance(x, Mapping) and self._takes_one_field(x):
            x = by_usual_names(x)[0]
        inputs = as_inputs(in_order(x, self.columns, "the data frame"))
        if isinstance(inputs, dict):
            return inputs
        # A list of single examples is stacked. A list of batches would get one axis too many that way.
        too_deep = isinstance(self.example, Tensor) and inputs.ndim > self.example.ndim
        if too_deep and (error := tensor_list_error(x)):
            raise error
        return inputs.double() if column_names(x) and not self.takes_tokens else inputs

    def read_training(self, x: Any) -> Inputs:
        """As `read`, but checked. The first data frame fixes the columns, to which later ones are matched."""
        self.columns = self.columns or column_names(x)
        return as_inputs(self.read(x))

    def prepare(self, inputs: Inputs) -> Inputs:
        """The inputs on the model's device and in its precision. They are copied, as it may change them."""
        weight = self._weight
        device, dtype = weight.device, weight.dtype
        if isinstance(inputs, Tensor) and inputs.dtype is dtype and inputs.device == device:
            return inputs.clone()
        return map_tensors(
            inputs, lambda x: x.to(device, dtype if x.is_floating_point() else x.dtype, copy=True)
        )

    def evaluating(self) -> Evaluating:
        """A block in which the model is in evaluation mode."""
        return Evaluating(self.model, self._weight.device)

    def run(self, inputs: Inputs, watched: Sequence[nn.Module]) -> tuple[Any, list[LayerCall]]:
        """The model's output without gradients, and the calls of the `watched` layers."""
        prepared = self.prepare(inputs)
        with self.evaluating(), torch.set_grad_enabled(False):
            if self._is_huge(inputs, prepared):
                # A later tanh or normalisation would hide an overflow, so check after every layer.
                with ExitStack() as hooks, Recording(watched) as calls:
                    for layer in hookable(self.model):
                        hooks.enter_context(layer.register_forward_hook(_check_layer))
                    return self.call(prepared), calls
            if len(watched) == 1 and _is_last_in_sequence(self.model, watched[0]):
                last = self._call_in_sequence(prepared)
                return last.output, [last]
            with Recording(watched) as calls:
                return self.call(prepared), calls

    def call(self, prepared: Inputs, weights: Mapping[str, Tensor] | None = None) -> Any:
        """The model's own output."""
        args, kwargs = self._arguments(prepared)
        try:
            if weights is None:
                return self.model(*args, **kwargs)
            return torch.func.functional_call(self.model, dict(weights), args, kwargs)
        except _MISFITS as error:
            _explain(error, prepared)

    def coarsest_dtype(self) -> torch.dtype:
        """The least precise type in which a layer answers. The model's own autocast can lower it."""
        assert self.example is not None
        layers = [layer for layer in hookable(self.model) if isinstance(layer, (nn.Linear, *CONVOLUTIONS))]
        kinds = [self.dtype, *(call.output.dtype for call in self.run(self.example, layers)[1])]
        return max(kinds, key=lambda kind: torch.finfo(kind).eps)

    @property
    def _weight(self) -> Tensor:
        """The first floating-point parameter, which tells the model's device and type."""
        if self._first_weight is None or self._first_weight[1] not in self._first_weight[0]._parameters:
            self._first_weight = _first_weight(self.model)
        owner, name = self._first_weight
        weight = owner._parameters[name]
        assert weight is not None
        return weight

    def _takes_one_field(self, fields: Mapping[Any, Any]) -> bool:
        """Whether the model takes just the field with a usual name for inputs, and not the dict."""
        if by_usual_names(fields)[0] is None or isinstance(self.example, dict):
            return False
        # A `forward` with more arguments might use another field, which must not be dropped silently.
        arguments = list(inspect.signature(self.model.forward).parameters)
        if any(name in fields for name in arguments[1:]):
            return False
        if self.example is not None:
            return True
        try:
            self.run(take(as_inputs(fields), slice(2)), [])
        except (InputError, AttributeError):
            return True
        return False

    def _arguments(self, inputs: Inputs) -> tuple[tuple[Any, ...], dict[str, Tensor]]:
        """How to pass `inputs`. A dict becomes keywords, unless `forward` seems to take it as a whole."""
        if isinstance(inputs, dict):
            first = next(iter(inspect.signature(self.model.forward).parameters.values()), None)
            if first is not None and (first.name in inputs or first.default is not first.empty):
                return (), inputs
        return (inputs,), {}

    def _call_in_sequence(self, prepared: Inputs) -> LayerCall:
        """Run an `nn.Sequential` a layer at a time. That shows its last call without the cost of a hook."""
        output: Any = prepared
        try:
            for layer in cast(nn.Sequential, self.model):
                seen, output = output, layer(output)
        except _MISFITS as error:
            _explain(error, prepared)
        return LayerCall(layer, seen, output)

    def _is_huge(self, inputs: Inputs, prepared: Inputs) -> bool:
        """Whether the inputs are so large that they might overflow inside the network. Refuses NaN."""
        for x in tensors(prepared):
            if x.is_floating_point() and not is_below(x, _huge(x.dtype)):
                as_inputs(inputs)
                for each in filter(Tensor.is_floating_point, tensors(prepared)):
                    refuse_overflow(largest(each), x.dtype)
                return True
        return False


class Recording:
    """Collects the calls of `layers`. The model goes on with a copy of each output, or `change(call)`."""

    def __init__(self, layers: Iterable[nn.Module], change: Callable[[LayerCall], Tensor] | None = None):
        self._layers, self._change = layers, change
        self._calls: list[LayerCall] = []

    def __enter__(self) -> list[LayerCall]:
        self._hooks = [layer.register_forward_hook(self._record, with_kwargs=True) for layer in self._layers]
        return self._calls

    def __exit__(self, *_: object) -> None:
        for hook in self._hooks:
            hook.remove()

    def _record(self, layer: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any], output: Any) -> Any:
        call = LayerCall(layer, args[0] if args else next(iter(kwargs.values())), output)
        self._calls.append(call)
        return output.clone() if self._change is None else self._change(call)


def hookable(model: nn.Module) -> list[nn.Module]:
    """The modules that can be watched. TorchScript takes no hooks."""
    return [module for module in submodules(model) if not isinstance(module, torch.jit.ScriptModule)]


def refuse_overflow(size: float, dtype: torch.dtype) -> None:
    if not math.isfinite(size):
        raise overflow_error(dtype)


def overflow_error(dtype: torch.dtype) -> Overflow:
    return Overflow(
        f"the network overflowed {dtype} or gave NaN; check its weights, use smaller inputs "
        "or model.double(), or call limit_proba for the limit along a ray"
    )


def _check_layer(layer: nn.Module, args: tuple[Any, ...], output: Any) -> None:
    if isinstance(output, Tensor) and output.is_floating_point():
        refuse_overflow(largest(output), output.dtype)
    if isinstance(layer, _NORMALISATIONS) and args:
        squares = args[0].to(torch.promote_types(args[0].dtype, torch.float32)).square()
        refuse_overflow(largest(squares.sum(-1)), squares.dtype)


@cache
def _huge(dtype: torch.dtype) -> float:
    return float(torch.finfo(dtype).max ** 0.25)


def _first_weight(model: nn.Module) -> tuple[nn.Module, str]:
    """The module that owns the first floating-point parameter, and that parameter's name there."""
    for module in model.modules():
        for name, weight in module.named_parameters(recurse=False):
            if weight.is_floating_point():
                return module, name
    raise InputError("the model has no floating-point parameters; pass the trained network")


def _is_last_in_sequence(model: nn.Module, layer: nn.Module) -> bool:
    """Whether all that `model` does is to run its layers in turn, and then return the output of `layer`."""
    if type(model) is not nn.Sequential or "forward" in model.__dict__:
        return False
    has_hooks = model._forward_hooks or model._forward_pre_hooks or layer._forward_pre_hooks
    return not has_hooks and next(reversed(model._modules.values())) is layer


def _explain(error: Exception, prepared: Inputs) -> NoReturn:
    """Raise an error of the model's `forward` again, with the inputs that caused it."""
    if isinstance(error, InputError | torch.OutOfMemoryError):
        raise error
    found = ", ".join(f"{tensor.dtype} {tuple(tensor.shape)}" for tensor in tensors(prepared))
    raise InputError(
        f"the model cannot take inputs of {found}; check their shape and type ({error})"
    ) from error
