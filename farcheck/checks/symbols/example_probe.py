"""The probe of a drawn example, which asks the implementation under test through recorded calls."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from flint import arb

from farcheck.checks.calls.recipes import IMPLEMENTATION
from farcheck.checks.calls.recorder import Array, CallRecorder
from farcheck.checks.numeric.tolerance import Precision
from farcheck.checks.protocol import guarded, member
from farcheck.checks.symbols import reference
from farcheck.checks.symbols.probe import Probe, RayPart
from farcheck.strategies import Case, Network, Posterior
from farcheck.theorems.notation.symbols import eps, k, tau
from farcheck.theorems.relu.temperature import T

SAMPLES = 2**15
"""The number of samples that a Monte Carlo prediction is asked to use."""


class ExampleProbe(Probe):
    """An example is tiny, so this probe also offers dense arrays and the network's own weights.

    An `owner` or a `predictor` is the name of an object in `Recipes`, such as "laplace" or "wide_laplace".
    """

    def __init__(self, case: Case, calls: CallRecorder) -> None:
        self.case, self.calls = case, calls
        self.precision = Precision.of(case.dtype)
        self.x, self.training_size, self.lengthscale = calls["x"][0], len(case.inputs), case.lengthscale
        self.network = _rounded_to(self.x.numpy().dtype, case.network)
        """The case's network, with its weights rounded as the implementation gets them."""
        self.outputs = self.network.widths[-1]
        self.classes = int(case.values.get(k.name, self.network.classes))
        posterior = case.posterior or Posterior()
        self.subset = posterior.subset_of_weights
        self.parameters = len(self.network.positions(self.subset))
        self.prior = float(case.values.get(tau.name, posterior.prior_precision))
        """The claim's τ. It is that of the fit, unless the case gives another."""

    # What every probe answers.

    def logits(self) -> Array:
        if self.case.posterior is None:
            return self.plain_logits()
        batch, row = self.batch()
        return np.asarray(self.moments(batch)[0, row])

    def units(self) -> list[Any] | None:
        # With a posterior the units are left to their definition, which then checks Laplace's own logits.
        return None if self.case.posterior else self.as_last_layer(self.plain_logits())

    def as_last_layer(self, values: Any) -> list[Any]:
        hidden = [None for _ in self.network.weights[:-1]]
        return [*hidden, values.tolist()]

    def far_logits(self, part: RayPart) -> Array:
        return self._outer_region(part, self.outputs)

    def gradient(self, owner: str = "laplace") -> Array:
        return np.asarray(self._jacobian(owner)[0])

    def class_gradients(self) -> Array:
        return self.by_class(self._jacobian("laplace"))

    def posterior_covariance(self) -> list[list[arb]]:
        return self.matrix_of_balls(self.square("laplace", "posterior_covariance"))

    def variance(self, owner: str = "laplace") -> float:
        batch, row = self.batch()
        return float(self.moments(batch, owner)[1, row, 0])

    def logit_covariance(self) -> list[list[arb]]:
        values = self._result("laplace", "logit_covariance", self.outputs, self.outputs)
        return self.matrix_of_balls(self.by_class(values, axes=2))

    def corrected_logits(self, predictor: str, link: str) -> list[arb]:
        batch, row = self.batch()
        answer = self.calls.call(predictor, "corrected_logits", batch, link_approx=link)
        shape = len(self.calls[batch]), self.outputs
        logs, signs = (
            self.by_class(self._field(answer, name, *shape)[row]).tolist() for name in ("log_abs", "sign")
        )
        return list(map(self.precision.from_log, logs, signs))

    def probabilities(
        self, predictor: str, link: str | None = None, method: str = "predict_proba"
    ) -> list[arb] | None:
        if predictor == "scaled" and T.name in self.case.values:
            return None  # The case has a temperature of its own, which the fitted predictor does not use.
        options = {"link_approx": link} if link else {}
        values = self._result(predictor, method, self.network.classes, **options)
        return [self.precision.rounded(value, 1) for value in values.tolist()]

    def scaling_temperature(self) -> float | None:
        if T.name in self.case.values:
            return None
        return self.calls.as_array(self.calls.attribute("scaled", "temperature")).item()

    def log_t(self) -> float:
        return self._result("tempered", "log_t").item()

    def distance(self) -> float:
        return self._result("tempered", "distance").item()

    def certificate_constant(self) -> float:
        return self.certified("K", "pooled")

    # The further members of the protocol.

    def plain_logits(self, owner: str = "plain") -> Array:
        """The logits of the plain predictor, by output."""
        return self._result(owner, "logits", self.outputs)

    def mixed_units(self) -> Callable[[float, int, int], float | None]:
        """The plain logits between x and the case's other input, as the last layer of the units."""
        rows = self.calls.as_array(self.calls.call("plain", "logits", "mixtures"), 3, self.outputs)
        by_share = dict(zip([0, 1, self.case.values["mix"]], rows.tolist(), strict=True))
        last = len(self.network.weights) - 1
        return lambda share, layer, unit: by_share[share][unit] if layer == last else None

    def limit_probabilities(self, predictor: str, link: str | None = None) -> list[arb] | None:
        """What the predictor says its probabilities tend to along the ray."""
        return self.probabilities(predictor, link, "limit_proba")

    def sampled_probabilities(self, predictor: str) -> list[arb]:
        """The Monte Carlo prediction, in balls as wide as its sampling error."""
        values = self._result(predictor, "predict_proba", self.classes, link_approx="mc", n_samples=SAMPLES)
        return [self.precision.sampled(value, SAMPLES) for value in values.tolist()]

    def predicted_class(self, predictor: str, link: str) -> float:
        return self._result(predictor, "predict", link_approx=link).item()

    def certified(self, field: str, link: str) -> float:
        """A field of the tempered predictor's certificate, for the case's ε."""
        excess = self.case.values.get(eps.name, 0.01)
        certificate = self.calls.call("tempered", "certificate", eps=excess, link_approx=link)
        return self._field(certificate, field).item()

    def onset(self) -> arb:
        """The δ from which the network is affine, rounded up to eight bits so that any type holds it."""
        fraction, exponent = math.frexp(self._outer_region("beta").item())
        if not math.isfinite(fraction):
            return arb(fraction)
        return arb(math.ldexp(math.ceil(fraction * 256), exponent - 8))

    def posterior_precision(self, owner: str = "laplace") -> list[list[arb]]:
        return self.matrix_of_balls(self.square(owner, "posterior_precision"))

    def dense_curvature(self) -> list[list[arb]] | None:
        """The claims' H, which is the dense precision. So it is read only from a full posterior.

        Its diagonal is shifted to the claim's prior τ. The result may be indefinite.
        """
        posterior = self.case.posterior
        if posterior is None or posterior.kind.shape != "full":
            return None
        precision = self.posterior_precision()
        for index, row in enumerate(precision):
            row[index] += arb(self.prior) - posterior.prior_precision
        return precision

    def widened_network(self) -> Network:
        """The network with inactive units. Reading it counts as a check of `add_inactive_units`."""
        self.calls.call("wide", "state_dict")
        return reference.read_network(self.calls["wide"])

    # The same at the training inputs, with one row for each.

    def training_units(self, owner: str) -> list[Any]:
        """The plain predictor's logits, as the last layer of the units."""
        logits = self._at_data(owner, "logits", self.outputs)
        return [self.as_last_layer(row) for row in logits]

    def training_jacobians(self, owner: str = "laplace") -> Array:
        return self._at_data(owner, "jacobian", self.outputs, self.size(owner))

    def training_probabilities(self) -> list[arb]:
        """Laplace's probability of class 1, taken as exact. The claim that uses it holds for any value."""
        probabilities = self._at_data("laplace", "predict_proba", 2, link_approx="probit")
        return [arb(value) for value in probabilities[:, 1].tolist()]

    # Shapes and conversions.

    def batch(self) -> tuple[str, int]:
        """The name of a batch that holds this probe's input, and its row there."""
        return self.calls.recipes.batch_with(self.delta)

    def size(self, owner: str) -> int:
        """The number of parameters in the posterior of "laplace" or "wide_laplace"."""
        if owner == "laplace":
            return self.parameters
        if self.subset == "all":
            return sum(weight.numel() for weight in self.calls["wide"].parameters())
        units = self.case.units or 0
        if self.case.wide is not None:
            units = self.case.wide.widths[-2] - self.network.widths[-2]
        return self.parameters + (units if isinstance(units, int) else units[-1])

    def moments(self, batch: str, owner: str = "laplace") -> Array:
        """The logits' means and variances on a batch, with the shape (2, rows, outputs)."""
        answer = self.calls.call(owner, "logit_moments", batch)
        parts = guarded("Laplace.logit_moments", lambda: (answer[0], answer[1]))
        return np.stack([self.calls.as_array(part, len(self.calls[batch]), self.outputs) for part in parts])

    def square(self, owner: str, attribute: str) -> Array:
        """An attribute that has a row and a column for each parameter of the posterior."""
        size = self.size(owner)
        return self.calls.as_array(self.calls.attribute(owner, attribute), size, size)

    def by_class(self, values: Array, axes: int = 1) -> Array:
        """Turn the first `axes` axes from outputs to classes, by putting zeros before a single logit."""
        return np.pad(values, [(self.classes - self.outputs, 0)] * axes + [(0, 0)] * (values.ndim - axes))

    def matrix_of_balls(self, values: Array) -> list[list[arb]]:
        """A covariance or a precision as balls. The error of an entry is relative to the diagonal."""
        lengths = np.sqrt(abs(values.diagonal()))
        scales = np.maximum(np.outer(lengths, lengths), abs(values))
        rows = zip(values.tolist(), scales.tolist(), strict=True)
        return [list(map(self.precision.rounded, *row)) for row in rows]

    def _result(self, owner: str, method: str, *shape: int, **options: Any) -> Array:
        """A method's result at this probe's input. `shape` is that of one row."""
        batch, row = self.batch()
        answer = self.calls.call(owner, method, batch, **options)
        return np.asarray(self.calls.as_array(answer, len(self.calls[batch]), *shape)[row])

    def _at_data(self, owner: str, method: str, *shape: int, **options: Any) -> Array:
        answer = self.calls.call(owner, method, "data", **options)
        return self.calls.as_array(answer, self.training_size, *shape)

    def _jacobian(self, owner: str) -> Array:
        return self._result(owner, "jacobian", self.outputs, self.size(owner))

    def _outer_region(self, field: str, *shape: int) -> Array:
        region = self.calls.call(IMPLEMENTATION, "outer_region", "model", "x")
        return np.asarray(self._field(region, field, 1, *shape)[0])

    def _field(self, answer: object, name: str, *shape: int) -> Array:
        return self.calls.as_array(member(answer, name, f"the result's {name}"), *shape)


def _rounded_to(dtype: Any, network: Network) -> Network:
    weights = [np.array(weight, dtype).tolist() for weight in network.weights]
    biases = [bias and np.array(bias, dtype).tolist() for bias in network.biases or ()]
    return replace(network, weights=weights, biases=biases or None)
