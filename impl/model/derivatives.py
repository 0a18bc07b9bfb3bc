"""Differentiate a network in all its weights."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.stateless import _reparametrize_module

from farcheck.impl.data.devices import as_float64
from farcheck.impl.data.inputs import Inputs, map_tensors, row_count, spans, take
from farcheck.impl.model import likelihood
from farcheck.impl.model.jacobians import Block
from farcheck.impl.model.network import Classifier
from farcheck.impl.model.runner import CONVOLUTIONS, LayerCall, Recording, hookable
from farcheck.support.errors import InputError
from farcheck.support.text import quoted

_HESSIAN_ROWS = 64
_REMEDY = (
    "remove its no_grad or detach and pass use_reentrant=False to its checkpoint, "
    "or use subset_of_weights='last_layer'"
)


@contextmanager
def differentiating(network: Classifier) -> Iterator[None]:
    """Evaluation mode with gradients, even under the caller's `no_grad` or `inference_mode`."""
    with ExitStack() as stack:
        stack.enter_context(network.evaluating())
        stack.enter_context(torch.inference_mode(False))
        stack.enter_context(torch.enable_grad())
        # Fused attention has no second derivative, and cuDNN's recurrent layers none in evaluation mode.
        stack.enter_context(sdpa_kernel(SDPBackend.MATH))
        if network.device.type == "cuda" and any(isinstance(m, nn.RNNBase) for m in network.model.modules()):
            stack.callback(setattr, torch.backends.cudnn, "enabled", torch.backends.cudnn.enabled)
            torch.backends.cudnn.enabled = False
        yield


def tracked_weights(network: Classifier, float64: bool = False) -> dict[str, Tensor]:
    """The parameters as new tensors that autograd tracks, whether or not the model is frozen."""
    weights = {}
    for name, weight in network.model.named_parameters():
        value = weight.clone().detach() if weight.is_inference() else weight.detach()
        weights[name] = (as_float64(value) if float64 else value).requires_grad_()
    return weights


def holding(network: Classifier, weights: dict[str, Tensor]) -> AbstractContextManager[None]:
    """The model has `weights` throughout this block. A checkpoint runs it again in the backward pass."""
    return _reparametrize_module(network.model, weights, tie_weights=True)


def logit_gradients(logits: Tensor, targets: list[Tensor]) -> list[Tensor]:
    """For each target, the gradients of the column sums of `logits`, stacked on a new first axis."""
    if not logits.requires_grad:
        return [target.new_zeros(logits.shape[1], *target.shape) for target in targets]
    by_logit = [
        torch.autograd.grad(total, targets, retain_graph=True, materialize_grads=True)
        for total in logits.sum(0)
    ]
    return [torch.stack(gradients).detach() for gradients in zip(*by_logit, strict=True)]


class Wiring:
    """How the model uses its parameters, as the autograd graph of one example shows.

    A linear or convolutional layer is called plain if it runs once, on an input whose first axis is the
    batch, and nothing else uses its parameters. Its Jacobian then follows cheaply from its input and the
    gradient at its output. `chosen` names the parameters in which the Jacobian is taken.
    """

    def __init__(self, network: Classifier, example: Inputs, chosen: Sequence[str] = ()) -> None:
        self._network, self._chosen = network, list(chosen)
        self._names = {id(weight): name for name, weight in network.model.named_parameters()}
        candidates = [layer for layer in hookable(network.model) if _is_standard(layer)]
        with differentiating(network):
            weights = tracked_weights(network)
            head_names = [self._names.get(id(part)) for part in network.head_parameters().values()]
            layers = {name.rpartition(".")[0] for name in chosen}
            for name, weight in weights.items():
                weight.requires_grad_(name in head_names or name.rpartition(".")[0] in layers)
            with Recording(candidates) as single:
                head = network.through_head(network.prepare(take(example, [0])), weights)
            with Recording(candidates) as double, torch.no_grad():
                network.call(network.prepare(take(example, [0, 0])))
            uses, reentrant = _uses(head.output)
            _refuse_hidden(network, example, [name for name in chosen if not uses[id(weights[name])]])
        if chosen and reentrant:
            raise InputError(f"the model cannot be differentiated through its checkpoint; {_REMEDY}")
        once = {name for name, weight in weights.items() if uses[id(weight)] == 1}
        self.head_is_separate = once.issuperset(head_names)
        self._plain = [
            layer
            for layer in _batch_first(single, 1)
            if layer in _batch_first(double, 2)
            and once.issuperset(self._parameter_names(layer))
            and not set(chosen).isdisjoint(self._parameter_names(layer))
        ]
        self.numbers_per_example = self._jacobian_size([call for call in single if call.layer in self._plain])

    def blocks(self, inputs: Inputs) -> list[Block]:
        """The Jacobian of the logits, with one block for each chosen parameter tensor."""
        with differentiating(self._network):
            found = self._factored_blocks(inputs) if self._plain else {}
            rest = [name for name in self._chosen if name not in found]
            if rest:
                whole = _per_example_jacobians(self._network, inputs, rest)
                found |= {name: Block.whole(jacobian) for name, jacobian in whole.items()}
        return [found[name] for name in self._chosen]

    def _factored_blocks(self, inputs: Inputs) -> dict[str, Block]:
        """The blocks of the plain layers. A zero added to each layer's output collects the gradient there."""
        network, rows = self._network, row_count(inputs)
        taps: dict[nn.Module, tuple[Tensor, Tensor]] = {}

        def tap(call: LayerCall) -> Tensor:
            probe = torch.zeros_like(call.output, requires_grad=True)
            taps[call.layer] = as_float64(call.input.detach().clone()), probe
            return call.output + probe

        with Recording(self._plain, tap) as calls:
            logits = network.through_head(network.prepare(inputs)).output.reshape(rows, -1)
            layers = _batch_first(calls, rows)
            # A checkpoint runs its layers again in the backward pass, and they must do the same as before.
            stacked = logit_gradients(logits, [taps[layer][1] for layer in layers]) if layers else []
        blocks = {}
        for layer, by_logit in zip(layers, stacked, strict=True):
            patches, gradients = _by_position(layer, taps[layer][0], as_float64(by_logit.transpose(0, 1)))
            factors = (patches, torch.ones_like(patches[..., :1]))
            for name, factor in zip(self._parameter_names(layer), factors, strict=False):
                blocks[name] = Block(gradients, factor)
        return blocks

    def _parameter_names(self, layer: nn.Module) -> list[str]:
        """The names of the weight and the bias; "" for one that is computed rather than a parameter."""
        return [self._names.get(id(part), "") for part in (layer.weight, layer.bias) if part is not None]

    def _jacobian_size(self, plain: list[LayerCall]) -> int:
        """Roughly how many numbers are stored for the Jacobian of one example."""
        outputs = self._network.head.out_features
        weights = dict(self._network.model.named_parameters())
        numbers = outputs * sum(weights[name].numel() for name in self._chosen)
        for layer, _, output in plain:
            rows, columns = layer.get_parameter("weight").flatten(1).shape
            positions = output.numel() // rows
            numbers += positions * (outputs * rows + columns)
            if positions == 1 and self._parameter_names(layer)[0] in self._chosen:
                numbers -= outputs * rows * columns
        return int(numbers)


def hessian_rows(
    network: Classifier, chosen: Iterable[str], inputs: Inputs, classes: Tensor
) -> Iterator[tuple[slice, Tensor]]:
    """The summed negative log-likelihood's exact Hessian in the `chosen` weights, a few rows at a time."""
    with differentiating(network), holding(network, weights := tracked_weights(network)):
        targets = [weights[name] for name in chosen]
        logits = network.through_head(network.prepare(inputs)).output.reshape(len(classes), -1)
        loss = likelihood.label_loss(likelihood.log_proba(as_float64(logits)), classes.clone())
        first = torch.autograd.grad(loss, targets, create_graph=True, materialize_grads=True)
        gradient = torch.cat([piece.reshape(-1) for piece in first])
        for rows in spans(len(gradient), _HESSIAN_ROWS):
            picks = gradient.new_zeros(rows.stop - rows.start, len(gradient))
            picks[:, rows].fill_diagonal_(1)
            second = torch.autograd.grad(
                gradient, targets, picks, retain_graph=True, allow_unused=True, is_grads_batched=True
            )
            pieces = [
                picks.new_zeros(len(picks), target.numel())
                if piece is None
                else piece.reshape(len(picks), -1)
                for piece, target in zip(second, targets, strict=True)
            ]
            yield rows, as_float64(torch.cat(pieces, 1))


def map_rows(function: Callable[[Any], Tensor], stacked: Inputs, together: int) -> Tensor:
    """`function` of each row of `stacked`, `together` rows at a time where the model allows it."""
    with _vectorising():
        return torch.as_tensor(torch.vmap(function, chunk_size=together)(stacked))
    return torch.stack([function(_row(stacked, row)) for row in range(row_count(stacked))])


@contextmanager
def _vectorising() -> Iterator[None]:
    """Ignore a failure of `torch.vmap`, so that the slower code after the block runs instead.

    vmap cannot follow control flow that depends on the data, nor some fused layers.
    """
    with warnings.catch_warnings(), suppress(RuntimeError, ValueError):
        warnings.filterwarnings("ignore", "There is a performance drop")
        yield


def _row(stacked: Inputs, row: int) -> Inputs:
    return map_tensors(stacked, lambda tensor: tensor[row])


def _per_example_jacobians(network: Classifier, inputs: Inputs, names: list[str]) -> dict[str, Tensor]:
    """The whole Jacobian in each named parameter, for the layers that are not plain."""
    weights = tracked_weights(network)
    chosen = {name: weights[name] for name in names}
    fixed = {name: weight.detach() for name, weight in weights.items()}

    def logits(varied: Mapping[str, Tensor], example: Inputs) -> Tensor:
        batch = map_tensors(example, lambda tensor: tensor[None].clone())
        return network.through_head(batch, {**fixed, **varied}).output.reshape(-1)

    prepared = network.prepare(inputs)
    with _vectorising():
        batched = torch.vmap(torch.func.jacrev(logits), (None, 0))
        # With as many rows as logits, Torch mixes up these two axes in the derivative of a PReLU, and raises
        # no error. So then the first row is given twice.
        count = row_count(prepared)
        padded = take(prepared, [*range(count), 0]) if count == network.head.out_features > 1 else prepared
        found = batched({name: fixed[name] for name in names}, padded)
        return {name: jacobian[:count] for name, jacobian in found.items()}
    with holding(network, fixed | chosen):
        rows = [
            logit_gradients(logits(chosen, _row(prepared, row))[None], list(chosen.values()))
            for row in range(row_count(inputs))
        ]
    return dict(zip(names, map(torch.stack, zip(*rows, strict=True)), strict=True))


def _is_standard(layer: nn.Module) -> bool:
    """Whether the layer is known to compute weight · input + bias, with a weight that is a parameter."""
    if layer._forward_hooks or "weight" not in layer._parameters or "forward" in vars(layer):
        return False
    if isinstance(layer, CONVOLUTIONS):
        return type(layer) in CONVOLUTIONS and layer.groups == 1
    return isinstance(layer, nn.Linear) and type(layer).forward is nn.Linear.forward


def _batch_first(calls: Iterable[LayerCall], rows: int) -> list[nn.Module]:
    """The layers that ran exactly once, with the examples on the first axis."""
    calls = list(calls)
    runs = Counter(call.layer for call in calls)
    return [
        layer
        for layer, seen, _ in calls
        if runs[layer] == 1 and len(seen) == rows and seen.ndim >= layer.get_parameter("weight").ndim
    ]


def _refuse_hidden(network: Classifier, example: Inputs, unreached: list[str]) -> None:
    """Refuse parameters that affect the logits although autograd does not reach them.

    Their Jacobian would be taken as 0. A parameter affects the logits if NaN in it shows there.
    """

    def shows(names: list[str]) -> bool:
        spoilt = {name: torch.full_like(network.model.get_parameter(name), torch.nan) for name in names}
        with torch.no_grad():
            return bool(network.through_head(network.prepare(example), spoilt).output.isnan().any())

    if unreached and shows(unreached):
        hidden = (name for name in unreached if shows([name]))
        raise InputError(
            f"the logits depend on {quoted(hidden, 4)}, which the model hides from autograd; {_REMEDY}, "
            "or freeze those layers and use 'trainable'"
        )


def _uses(output: Tensor) -> tuple[Counter[int], bool]:
    """How many edges of the autograd graph end in each leaf, by its id.

    Also whether the graph has a reentrant checkpoint, which hides its own edges.
    """
    uses: Counter[int] = Counter()
    pending: list[Any] = [output.grad_fn] if output.grad_fn else []
    seen = set(pending)
    while pending:
        for node, _ in pending.pop().next_functions:
            if hasattr(node, "variable"):
                uses[id(node.variable)] += 1
            elif node is not None and node not in seen:
                seen.add(node)
                pending.append(node)
    return uses, any(type(node).__name__ == "CheckpointFunctionBackward" for node in seen)


def _by_position(layer: nn.Module, seen: Tensor, gradients: Tensor) -> tuple[Tensor, Tensor]:
    """A layer's inputs as (N, positions, columns) and its gradients as (N, outputs, positions, rows)."""
    if not isinstance(layer, CONVOLUTIONS):
        patches = seen.reshape(len(seen), -1, seen.shape[-1])
        return patches, gradients.reshape(*gradients.shape[:2], -1, gradients.shape[-1])
    # Convolving with the identity extracts the patches under any padding, stride and dilation.
    columns = layer.weight[0].numel()
    identity = torch.eye(columns, dtype=seen.dtype, device=seen.device)
    patches = layer._conv_forward(seen, identity.reshape(columns, *layer.weight.shape[1:]), None)
    return patches.flatten(2).mT, gradients.flatten(3).mT
