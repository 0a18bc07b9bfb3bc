"""How to make each object that a check needs for one case: the model, the data and the predictors.

An object is known by the name that it has in the Python that reproduces a failure.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from farcheck.checks.networks.unrolled import Unrolled
from farcheck.strategies import Case, Network, Posterior

IMPLEMENTATION = "fc"
"""The name of the implementation itself."""


class Call(NamedTuple):
    """`owner.member(*arguments, **options)`, where the owner and the arguments are names of objects."""

    owner: str
    member: str
    arguments: tuple[str, ...] | None = None
    """None means that the member is an attribute, which is read and not called."""
    options: tuple[tuple[str, Any], ...] = ()
    fit: bool = False
    """Whether `.fit(train)` follows."""

    @property
    def needs(self) -> tuple[str, ...]:
        """The names of the objects that it uses."""
        names = (self.owner, *(self.arguments or ()))
        return (*names, "train") if self.fit else names

    @property
    def source(self) -> str:
        """The call as a Python expression."""
        source = f"{self.owner}.{self.member}"
        if self.arguments is not None:
            passed = [*self.arguments, *(f"{name}={value!r}" for name, value in self.options)]
            source += f"({', '.join(passed)})"
        return f"{source}.fit(train)" if self.fit else source


class Fixture(NamedTuple):
    """An object that is made without the implementation, and the Python expression that makes it."""

    value: Any
    source: str
    needs: tuple[str, ...] = ()
    """The names of the objects that the expression uses."""


class Recipes:
    """The `Fixture` or `Call` for each name. The batch named `ray` holds δx for each δ in `scales`."""

    def __init__(self, case: Case, scales: Sequence[float]) -> None:
        self._case = case
        self._scales = list(dict.fromkeys(scales))
        self._known: dict[str, Fixture | Call] = {}

    def __getitem__(self, name: str) -> Fixture | Call:
        if name not in self._known:
            self._known[name] = self._recipe(name)
        return self._known[name]

    @property
    def network_import(self) -> str:
        """The statement that imports the class which the source of "model" names."""
        if isinstance(self._case.network, Unrolled):
            return "from farcheck.checks.networks.stack import Stack"
        return "from farcheck.strategies import Network"

    def batch_with(self, delta: float | None) -> tuple[str, int]:
        """The name of a batch that holds δx, or x if δ is None, and its row in that batch."""
        if delta is None:
            return "x", 0
        if delta in self._scales:
            return "ray", self._scales.index(delta)
        # This batch is named by its own expression, so a script needs no variable for it.
        source = f"{float(delta)!r} * x"
        self._known[source] = Fixture(float(delta) * self._value("x"), source, ("x",))
        return source, 0

    def _value(self, name: str) -> Any:
        fixture = self[name]
        assert isinstance(fixture, Fixture)
        return fixture.value

    def _recipe(self, name: str) -> Fixture | Call:
        case, posterior = self._case, self._case.posterior or Posterior()
        match name:
            case "model":
                return _model(case.network, case.dtype)
            case "wide" if case.wide is not None:
                return _model(case.wide, case.dtype)
            case "wide":
                return _factory("add_inactive_units", "model", units=case.units)
            case "x":
                return _tensor([case.x], case.dtype)
            case "ray":
                factors = _tensor([[float(scale)] for scale in self._scales], case.dtype)
                return Fixture(factors.value * self._value("x"), f"{factors.source} * x", ("x",))
            case "mixtures":
                first, second = (np.array(each) for each in (case.x, case.values["other"]))
                shares = np.array([[0], [1], [case.values["mix"]]])
                return _tensor(((1 - shares) * first + shares * second).tolist(), case.dtype)
            case "data":
                return _tensor(case.inputs, case.dtype)
            case "train":
                labels = list(case.labels)
                train = self._value("data"), torch.tensor(labels)
                return Fixture(train, f"data, torch.tensor({labels})", ("data",))
            case "covariance":
                return _tensor(posterior.covariance, torch.float64)
        return {
            "plain": _factory("MAP", "model"),
            "scaled": _factory("TemperatureScaling", "model", fit=True),
            "laplace": _laplace("model", posterior),
            "tempered": _factory("DynamicTempering", "laplace", fit=True, lengthscale=case.lengthscale),
            "wide_plain": _factory("MAP", "wide"),
            "wide_laplace": _laplace("wide", posterior),
        }[name]


def _model(network: Network, dtype: torch.dtype) -> Fixture:
    return Fixture(network.model(dtype), f"{network}.model({dtype})")


def _tensor(values: Any, dtype: torch.dtype) -> Fixture:
    return Fixture(torch.tensor(values, dtype=dtype), f"torch.tensor({values!r}, dtype={dtype})")


def _factory(name: str, *arguments: str, fit: bool = False, **options: Any) -> Call:
    return Call(IMPLEMENTATION, name, arguments, tuple(options.items()), fit)


def _laplace(model: str, posterior: Posterior) -> Call:
    if posterior.covariance is not None:
        subset = posterior.subset_of_weights
        return _factory("Laplace.from_covariance", model, "covariance", subset_of_weights=subset)
    options = {name: value for name, value in vars(posterior).items() if value is not None}
    return _factory("Laplace", model, fit=True, **options)
