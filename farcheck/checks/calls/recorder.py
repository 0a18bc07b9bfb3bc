"""One case, put to one implementation. Every call is kept, so that it can be written out as Python."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from farcheck.checks.numeric.tolerance import Precision
from farcheck.checks.protocol import Broken, Implementation, NotOffered, guarded, member
from farcheck.strategies import Case, Network, Posterior

Array = NDArray[np.float64]


class Call(NamedTuple):
    """`owner.member(*arguments, **options)`. Owner and arguments are names of the trial's objects."""

    owner: str
    member: str
    arguments: tuple[str, ...] | None = None
    """None reads an attribute."""
    options: tuple[tuple[str, Any], ...] = ()
    fit: bool = False
    """Follows the call with `.fit(train)`."""

    def __str__(self) -> str:
        passed = [*(self.arguments or ()), *(f"{name}={value!r}" for name, value in self.options)]
        call = "" if self.arguments is None else f"({', '.join(passed)})"
        return f"{self.owner}.{self.member}{call}" + ".fit(train)" * self.fit


@dataclass(frozen=True)
class Given:
    """An object that owes nothing to the implementation, and the Python that makes it."""

    value: Any
    source: str


class RecordedCalls:
    """Makes the predictors when they are first needed, and asks each question once."""

    def __init__(self, case: Case, implementation: Implementation, scales: Sequence[float] = ()) -> None:
        self.case, self.implementation = case, implementation
        self.precision = Precision.of(case.dtype)
        self.scales = list(dict.fromkeys(scales))
        """The δ that one batch, named `ray`, covers."""
        self.compared: dict[str, None] = {}
        self.asked: list[Call] = []
        self._made: dict[str, Given | Call] = {}
        self._answers: dict[str, Any] = {}

    @cached_property
    def network(self) -> Network:
        """With the weights as the case's floating-point type rounds them."""
        network, kind = self.case.network, self["x"].numpy().dtype
        weights = [np.array(weight, kind).tolist() for weight in network.weights]
        biases = [bias and np.array(bias, kind).tolist() for bias in network.biases or ()]
        return replace(network, weights=weights, biases=biases or None)

    @cached_property
    def outputs(self) -> int:
        return self.network.widths[-1]

    @property
    def classes(self) -> int:
        return int(self.case.values.get("k", max(self.outputs, 2)))

    @property
    def subset(self) -> str:
        return (self.case.posterior or Posterior()).subset_of_weights

    @property
    def prior(self) -> float:
        """τ in the claim, which is the fit's unless the case gives another."""
        return float(self.case.values.get("tau", (self.case.posterior or Posterior()).prior_precision))

    def size(self, owner: str) -> int:
        """The number of parameters in a posterior."""
        if owner == "laplace":
            return len(self.network.positions(self.subset))
        if self.subset == "all":
            return sum(weight.numel() for weight in self["wide"].parameters())
        units = self.case.units or 0
        if self.case.wide is not None:
            units = self.case.wide.widths[-2] - self.network.widths[-2]
        return self.size("laplace") + (units if isinstance(units, int) else units[-1])

    def mention(self, model: str) -> None:
        """Note that a model's weights were read."""
        self.ask(model, "state_dict", call=True)

    def covariance_if_read(self) -> Array | None:
        answer = self._answers.get(str(Call("laplace", "posterior_covariance")))
        if isinstance(answer, torch.Tensor) and answer.ndim == 2 and answer.isfinite().all():
            return np.asarray(answer.numpy(force=True), np.float64)
        return None

    def __getitem__(self, name: str) -> Any:
        if name == "fc":
            return self.implementation.namespace
        if name not in self._made:
            self._made[name] = self._plan(name)
        plan = self._made[name]
        return plan.value if isinstance(plan, Given) else self._answer(plan)

    def ask(self, owner: str, name: str, *arguments: str, call: bool = False, **options: Any) -> Any:
        """Call a predictor's method, or without arguments read its attribute."""
        question = Call(owner, name, arguments if arguments or options or call else None, _named(**options))
        self.asked.append(question)
        answer = self._answer(question)
        self.compared[self._label(question)] = None
        return answer

    def array(self, value: Any, *shape: int) -> Array:
        """What the latest question returned, or a part of it, which must have this shape."""
        label = self._label(self.asked[-1])
        found: Array = guarded(label, lambda: torch.as_tensor(value, dtype=torch.float64).numpy(force=True))
        if found.shape != shape:
            raise Broken(f"{label} gave the shape {found.shape}, where {shape} is expected")
        return found

    def rows_at(self, delta: float | None) -> tuple[str, int]:
        """The name of a batch that holds δx, and its row there."""
        if delta is None:
            return "x", 0
        return ("ray", self.scales.index(delta)) if delta in self.scales else (f"{float(delta)!r} * x", 0)

    def script(self, calls: Iterable[Call]) -> str:
        """Python that prints these calls' results, after making what they need."""
        lines: dict[str, str] = {}

        def need(*names: str) -> None:
            for name in (each.rpartition(" ")[2] for each in names):
                if name == "fc" or name in lines:
                    continue
                plan = self._made.get(name) or self._plan(name)
                if isinstance(plan, Call):
                    need(plan.owner, *(plan.arguments or ()), *["train"] * plan.fit)
                elif name in {"ray", "train"}:
                    need("x" if name == "ray" else "data")
                lines[name] = f"{name} = {plan if isinstance(plan, Call) else plan.source}"

        shown = list({str(call): call for call in calls}.values())
        for call in shown:
            need(call.owner, *(call.arguments or ()))
        imports = ["import torch", "from farcheck.strategies import Network", self.implementation.source]
        return "\n".join([*imports, "", *lines.values(), *(f"print({call})" for call in shown)]) + "\n"

    def _answer(self, call: Call) -> Any:
        if (key := str(call)) not in self._answers:
            try:
                self._answers[key] = self._perform(call)
            except NotOffered as absent:
                absent.predictor |= call.owner == "fc"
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
        """The member's name in the protocol."""
        if call.owner == "fc":
            return call.member
        plan = self._made.get(call.owner) or self._plan(call.owner)
        maker = plan.member.partition(".")[0] if isinstance(plan, Call) else call.owner
        return maker if call.owner == "wide" else f"{maker}.{call.member}"

    def _plan(self, name: str) -> Given | Call:
        case = self.case
        posterior = case.posterior or Posterior()
        match name:
            case "model" | "wide" if network := {"model": case.network, "wide": case.wide}[name]:
                return Given(network.model(case.dtype), f"{network}.model({case.dtype})")
            case "x" | "data":
                return _tensor([case.x] if name == "x" else case.inputs, case.dtype)
            case "covariance":
                return _tensor(posterior.covariance, torch.float64)
            case "ray":
                factors = _tensor([[float(scale)] for scale in self.scales], case.dtype)
                return Given(factors.value * self["x"], f"{factors.source} * x")
            case "train":
                labels = list(case.labels)
                return Given((self["data"], torch.tensor(labels)), f"data, torch.tensor({labels})")
            case "laplace" | "wide_laplace":
                return _laplace(name.removesuffix("laplace").rstrip("_") or "model", posterior)
            case _ if name.endswith(" * x"):
                return Given(float(name.split()[0]) * self["x"], name)
        return {
            "plain": Call("fc", "MAP", ("model",)),
            "scaled": Call("fc", "TemperatureScaling", ("model",), fit=True),
            "tempered": Call(
                "fc", "DynamicTempering", ("laplace",), _named(lengthscale=case.lengthscale), True
            ),
            "wide": Call("fc", "add_inactive_units", ("model",), _named(units=case.units)),
            "wide_plain": Call("fc", "MAP", ("wide",)),
        }[name]


def _named(**options: Any) -> tuple[tuple[str, Any], ...]:
    return tuple(options.items())


def _tensor(values: Any, dtype: torch.dtype) -> Given:
    return Given(torch.tensor(values, dtype=dtype), f"torch.tensor({values!r}, dtype={dtype})")


def _laplace(model: str, posterior: Posterior) -> Call:
    options: Mapping[str, Any] = vars(posterior)
    if posterior.covariance is not None:
        subset = _named(subset_of_weights=posterior.subset_of_weights)
        return Call("fc", "Laplace.from_covariance", (model, "covariance"), subset)
    return Call(
        "fc", "Laplace", (model,), tuple(pair for pair in options.items() if pair[1] is not None), True
    )
