"""A trial's logits and their derivatives by plain autograd, in float64. This uses no code of `impl/`."""

from collections.abc import Iterator
from contextlib import ExitStack

import torch
from torch import Tensor, nn

from farcheck.checks.specifications.trial import Rows, Trial, array, by_class


class PlainAutograd:
    """The trial's network, and the parameters that its posterior covers."""

    def __init__(self, trial: Trial) -> None:
        self.trial, self.model = trial, trial.network.model()
        named = dict(self.model.named_parameters())
        self.head = [name for name in named if name.startswith(f"{len(self.model) - 1}.")]
        names = [name for place, name in enumerate(named) if place not in trial.frozen]
        if trial.fit.get("subset_of_weights", "last_layer") == "last_layer":
            names = self.head
        self.weights = {name: named[name] for name in names}
        self.mean = torch.cat([weight.detach().flatten() for weight in self.weights.values()])

    def points(self, rows: Rows) -> Tensor:
        return array(rows).reshape(-1, *self.trial.network.shape)

    def logits(self, rows: Rows) -> Tensor:
        """By row and class."""
        return by_class(self.model(self.points(rows)), 1)

    def at(self, parameters: Tensor, rows: Rows) -> Tensor:
        """The model's outputs if the posterior's parameters have these values."""
        pieces = parameters.split_with_sizes([weight.numel() for weight in self.weights.values()])
        weights = {
            name: piece.view_as(old) for (name, old), piece in zip(self.weights.items(), pieces, strict=True)
        }
        return torch.as_tensor(torch.func.functional_call(self.model, weights, self.points(rows)))

    def jacobian(self, rows: Rows) -> Tensor:
        """By row, class and parameter."""
        return by_class(torch.func.jacrev(self.at)(self.mean, rows), 1)

    def weighted_hessian(self, residuals: Tensor, rows: Rows) -> Tensor:
        """The sum of the outputs' Hessians, with a weight for each row and output."""
        return array(
            torch.func.jacrev(torch.func.grad(lambda at: (residuals * self.at(at, rows)).sum()))(self.mean)
        )

    def meets_a_prelu_kink(self) -> bool:
        """Whether a PReLU gets exactly 0 on the data."""
        seen: list[Tensor] = []
        with ExitStack() as hooks:
            for layer in (each for each in self.model.modules() if isinstance(each, nn.PReLU)):
                hooks.enter_context(layer.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0])))
            self.logits(self.trial.data.inputs)
        return any(bool((each == 0).any()) for each in seen)

    def loss_hessian(self) -> Tensor:
        """The Hessian of the data's loss."""
        data = self.trial.data

        def loss(at: Tensor) -> Tensor:
            logits = nn.functional.pad(self.at(at, data.inputs), (self.trial.classes - self.trial.outputs, 0))
            return nn.functional.cross_entropy(logits, torch.tensor(data.labels), reduction="none") @ array(
                data.copies
            )

        return array(torch.func.jacrev(torch.func.grad(loss))(self.mean))

    @torch.enable_grad()
    def factors(self, rows: Rows) -> Iterator[tuple[Tensor, Tensor] | None]:
        """For each parameter tensor, its Kronecker factors' terms, or None if it has none.

        They are the logits' derivatives in the output that each parameter feeds, by row, position, class and
        parameter, and the input that it multiplies there, by row, position and parameter.
        """
        calls: dict[nn.Module, list[tuple[Tensor, Tensor]]] = {}
        hooks = [
            layer.register_forward_hook(
                lambda own, seen, output: calls.setdefault(own, []).append((seen[0], output))
            )
            for layer in self.model.modules()
            if isinstance(layer, nn.Linear | nn.Conv1d | nn.Conv2d) and getattr(layer, "groups", 1) == 1
        ]
        logits = self.model(self.points(rows))
        for hook in hooks:
            hook.remove()
        for name, weight in self.weights.items():
            path, _, part = name.rpartition(".")
            layer = self.model.get_submodule(path)
            if len(calls.get(layer, ())) != 1:
                yield None
                continue
            ((seen, output),) = calls[layer]
            units = torch.arange(len(weight)).repeat_interleave(weight[0].numel())
            gradients = [torch.autograd.grad(each, output, retain_graph=True)[0] for each in logits.sum(0)]
            outward = torch.stack([_by_position(layer, each)[..., units] for each in gradients], 2)
            # The layer is linear in its parameters, so its output at a unit vector is that one's input.
            zeros = {key: torch.zeros_like(each) for key, each in layer.named_parameters()}
            responses = [
                _by_position(
                    layer, torch.func.functional_call(layer, zeros | {part: vector.view_as(weight)}, seen)
                )[..., unit]
                for vector, unit in zip(torch.eye(weight.numel(), dtype=weight.dtype), units, strict=True)
            ]
            yield by_class(outward, 2), array(torch.stack(responses, 2))


def _by_position(layer: nn.Module, output: Tensor) -> Tensor:
    """By row, position and unit."""
    units_last = output if isinstance(layer, nn.Linear) else output.movedim(1, -1)
    return units_last.reshape(len(output), -1, units_last.shape[-1])
