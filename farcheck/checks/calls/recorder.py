"""Make each call of the implementation once, and keep a record of the calls."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from farcheck.checks.calls.recipes import IMPLEMENTATION, Call, Fixture, Recipes
from farcheck.checks.protocol import Broken, Implementation, NotOffered, guarded, member

Array = NDArray[np.float64]


class CallRecorder:
    """Calls the implementation on one case. A predictor is made when it is first needed."""

    def __init__(self, recipes: Recipes, implementation: Implementation) -> None:
        self.recipes, self.implementation = recipes, implementation
        self.asked: list[Call] = []
        """Every call that was asked for, in order, including repeats and those that failed."""
        self.compared: set[str] = set()
        """The members of the protocol that gave an answer."""
        self._answers: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        """The object that `recipes` knows by this name."""
        if name == IMPLEMENTATION:
            return self.implementation.namespace
        recipe = self.recipes[name]
        return recipe.value if isinstance(recipe, Fixture) else self._answer(recipe)

    def call(self, owner: str, method: str, *arguments: str, **options: Any) -> Any:
        """Call a method. `owner` and `arguments` are names of objects, and `options` are plain values."""
        return self._ask(Call(owner, method, arguments, tuple(options.items())))

    def attribute(self, owner: str, name: str) -> Any:
        """Read an attribute of the object that is named `owner`."""
        return self._ask(Call(owner, name))

    def as_array(self, value: Any, *shape: int) -> Array:
        """Convert the latest call's result, or a part of it. Raises `Broken` unless it has this shape."""
        label = self._label(self.asked[-1])
        found: Array = guarded(label, lambda: torch.as_tensor(value, dtype=torch.float64).numpy(force=True))
        if found.shape != shape:
            raise Broken(f"{label} gave the shape {found.shape}, where {shape} is expected")
        return found

    def covariance_if_read(self) -> Array | None:
        """The posterior covariance, if it has been read already and is a finite matrix."""
        answer = self._answers.get(Call("laplace", "posterior_covariance").source)
        if isinstance(answer, torch.Tensor) and answer.ndim == 2 and answer.isfinite().all():
            return np.asarray(answer.numpy(force=True), np.float64)
        return None

    def _ask(self, call: Call) -> Any:
        self.asked.append(call)
        answer = self._answer(call)
        self.compared.add(self._label(call))
        return answer

    def _answer(self, call: Call) -> Any:
        """The call's result, from memory if possible. A refusal is remembered too, and raised again."""
        if (key := call.source) not in self._answers:
            try:
                self._answers[key] = self._perform(call)
            except NotOffered as absent:
                absent.predictor |= call.owner == IMPLEMENTATION
                self._answers[key] = absent
        if isinstance(answer := self._answers[key], NotOffered):
            raise answer
        return answer

    def _perform(self, call: Call) -> Any:
        owner, label = self[call.owner], self._label(call)
        found = member(owner, call.member, label)
        if call.arguments is None:
            return found
        arguments = [self[name] for name in call.arguments]
        result = guarded(label, lambda: found(*arguments, **dict(call.options)))
        if not call.fit:
            return result
        train = self["train"]
        fitted = guarded(f"{label}.fit", lambda: result.fit(train))
        return result if fitted is None else fitted

    def _label(self, call: Call) -> str:
        """The member's name in the protocol, such as `Laplace.jacobian`."""
        if call.owner == IMPLEMENTATION:
            return call.member
        recipe = self.recipes[call.owner]
        maker = recipe.member.partition(".")[0] if isinstance(recipe, Call) else call.owner
        # To read the widened model's weights is to check the function that made it.
        return maker if call.owner == "wide" else f"{maker}.{call.member}"
