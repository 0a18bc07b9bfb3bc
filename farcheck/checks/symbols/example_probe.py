"""The symbols that the implementation computes, by name. All claims share this one binding.

A reading takes the trial and δ, which is None at the point x itself. It gives a number, nested lists of them,
or None to leave the symbol to its definition.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from farcheck.checks.protocol import guarded, member
from farcheck.checks.symbols import reference
from farcheck.checks.symbols.recorded_calls import Array, RecordedCalls

SAMPLES = 2**15

Read = Callable[[RecordedCalls, float | None], Any]


class Reading(NamedTuple):
    indices: int
    """A symbol with one argument more than this takes δ first."""
    read: Read


def rows(
    trial: RecordedCalls, delta: float | None, owner: str, name: str, *shape: int, **options: Any
) -> Array:
    """A method's result at δx."""
    batch, row = trial.rows_at(delta)
    return np.asarray(trial.array(trial.ask(owner, name, batch, **options), len(trial[batch]), *shape)[row])


def by_class(trial: RecordedCalls, values: Array, axes: int = 1) -> Array:
    """One logit f counts as the two logits (0, f)."""
    return np.pad(values, [(trial.classes - trial.outputs, 0)] * axes + [(0, 0)] * (values.ndim - axes))


def matrix(trial: RecordedCalls, values: Array) -> list[list[arb]]:
    """The errors in a covariance or a precision are relative to its diagonal."""
    lengths = np.sqrt(abs(values.diagonal()))
    pairs = zip(values.tolist(), np.maximum(np.outer(lengths, lengths), abs(values)).tolist(), strict=True)
    return [list(map(trial.precision.rounded, *row)) for row in pairs]


def square(trial: RecordedCalls, owner: str, name: str) -> Array:
    size = trial.size(owner)
    return trial.array(trial.ask(owner, name), size, size)


def moments(trial: RecordedCalls, batch: str, owner: str = "laplace") -> Array:
    """The means, then the variances."""
    answer = trial.ask(owner, "logit_moments", batch)
    parts = guarded("Laplace.logit_moments", lambda: (answer[0], answer[1]))
    return np.stack([trial.array(part, len(trial[batch]), trial.outputs) for part in parts])


def _logits(trial: RecordedCalls, delta: float | None) -> Array:
    if trial.case.posterior is None:
        return rows(trial, delta, "plain", "logits", trial.outputs)
    batch, row = trial.rows_at(delta)
    return np.asarray(moments(trial, batch)[0, row])


def _variance(owner: str) -> Read:
    def read(trial: RecordedCalls, delta: float | None) -> Any:
        batch, row = trial.rows_at(delta)
        return moments(trial, batch, owner)[1, row, 0]

    return read


def _jacobian(trial: RecordedCalls, delta: float | None, owner: str = "laplace") -> Array:
    return rows(trial, delta, owner, "jacobian", trial.outputs, trial.size(owner))


def _data_jacobian(trial: RecordedCalls, owner: str = "laplace") -> Array:
    shape = len(trial["data"]), trial.outputs, trial.size(owner)
    return trial.array(trial.ask(owner, "jacobian", "data"), *shape)


def _covariance(trial: RecordedCalls, delta: float | None) -> Any:
    values = rows(trial, delta, "laplace", "logit_covariance", trial.outputs, trial.outputs)
    return matrix(trial, by_class(trial, values, axes=2))


def _corrected(owner: str, link: str = "probit") -> Read:
    def read(trial: RecordedCalls, delta: float | None) -> list[arb]:
        batch, row = trial.rows_at(delta)
        answer = trial.ask(owner, "corrected_logits", batch, link_approx=link)
        logs, signs = (
            by_class(trial, trial.array(_part(answer, name), len(trial[batch]), trial.outputs)[row]).tolist()
            for name in ("log_abs", "sign")
        )
        return list(map(trial.precision.from_log, logs, signs))

    return read


def _part(answer: object, name: str) -> Any:
    return member(answer, name, f"the result's {name}")


def _probabilities(owner: str, link: str | None = None, name: str = "predict_proba") -> Read:
    def read(trial: RecordedCalls, delta: float | None) -> list[arb]:
        options = {"link_approx": link} if link else {}
        values = rows(trial, delta, owner, name, max(trial.outputs, 2), **options)
        return [trial.precision.rounded(value, 1) for value in values.tolist()]

    return read


def _limit(owner: str, link: str | None = None) -> Read:
    return _probabilities(owner, link, "limit_proba")


def _sampled(owner: str) -> Read:
    def read(trial: RecordedCalls, delta: float | None) -> list[arb]:
        values = rows(
            trial, delta, owner, "predict_proba", trial.classes, link_approx="mc", n_samples=SAMPLES
        )
        return [trial.precision.sampled(value, SAMPLES) for value in values.tolist()]

    return read


def _last(read: Read) -> Read:
    return lambda trial, delta: read(trial, delta)[-1]


def _top(read: Read) -> Read:
    return lambda trial, delta: max(read(trial, delta), key=lambda ball: (ball.is_nan(), float(ball)))


def _unless_given(name: str, read: Read) -> Read:
    return lambda trial, delta: None if name in trial.case.values else read(trial, delta)


def _predicted(owner: str, link: str) -> Read:
    return lambda trial, delta: rows(trial, delta, owner, "predict", link_approx=link).item()


def _certified(name: str, link: str = "pooled") -> Read:
    def read(trial: RecordedCalls, delta: float | None) -> float:
        answer = trial.ask(
            "tempered", "certificate", eps=trial.case.values.get("eps", 0.01), link_approx=link
        )
        return trial.array(_part(answer, name)).item()

    return read


def _region(trial: RecordedCalls, name: str, *shape: int) -> Any:
    return trial.array(_part(trial.ask("fc", "outer_region", "model", "x"), name), 1, *shape)[0].tolist()


def _onset(trial: RecordedCalls, delta: float | None) -> arb:
    """β, rounded up to a number that is exact in any type."""
    fraction, exponent = math.frexp(_region(trial, "beta"))
    return arb(math.ldexp(math.ceil(fraction * 256), exponent - 8) if math.isfinite(fraction) else fraction)


def _log_t(trial: RecordedCalls, delta: float | None) -> arb:
    value = rows(trial, delta, "tempered", "log_t").item()
    return trial.precision.rounded(value, 1 + abs(value))


def _top_layer(trial: RecordedCalls, values: Any) -> list[Any]:
    """By layer, for an implementation that shows only the logits."""
    return [*[None] * (len(trial.network.weights) - 1), values]


def _units(owner: str) -> Read:
    return lambda trial, delta: _top_layer(trial, rows(trial, delta, owner, "logits", trial.outputs).tolist())


def _data_units(owner: str) -> Read:
    def read(trial: RecordedCalls, delta: float | None) -> Any:
        logits = trial.array(trial.ask(owner, "logits", "data"), len(trial["data"]), trial.outputs)
        return [_top_layer(trial, row) for row in logits.tolist()]

    return read


def _data_gradients(owner: str) -> Read:
    return lambda trial, _: [_top_layer(trial, row) for row in _data_jacobian(trial, owner).tolist()]


def _loss(model: str, part: int) -> Read:
    return lambda trial, _: reference.loss(trial[model], trial["train"], trial.prior)[part]


def _dense_precision(trial: RecordedCalls, delta: float | None) -> Any:
    """The claims define the dense one. Under a lower τ than the fit's, it need not be definite."""
    posterior = trial.case.posterior
    if posterior is None or posterior.structure.split()[1] != "full":
        return None
    precision = matrix(trial, square(trial, "laplace", "posterior_precision"))
    for index, row in enumerate(precision):
        row[index] += arb(trial.prior) - posterior.prior_precision
    return precision


def _of(owner: str, name: str) -> Read:
    return lambda trial, _: matrix(trial, square(trial, owner, name))


def _wide_network(trial: RecordedCalls) -> Any:
    trial.mention("wide")
    return reference.read_network(trial["wide"])


def biases(network: Any) -> list[Any]:
    return [network.bias(layer) or [0.0] * len(rows) for layer, rows in enumerate(network.weights)]


_SCALARS: dict[str, Read] = {
    "f": lambda trial, delta: _logits(trial, delta)[0],
    "v": _variance("laplace"),
    "z": _last(_corrected("laplace")),
    "z_t": _last(_corrected("tempered")),
    "conf_map": _top(_probabilities("plain")),
    "top_map": _top(_probabilities("plain")),
    "conf": _top(_probabilities("laplace", "probit")),
    "conf_t": _top(_probabilities("tempered", "probit")),
    "t": lambda trial, delta: trial.precision.from_log(rows(trial, delta, "tempered", "log_t").item()),
    "d": lambda trial, delta: rows(trial, delta, "tempered", "distance").item(),
    "K": _certified("K"),
    "s": lambda trial, _: _region(trial, "slope", trial.outputs)[0],
    "o": lambda trial, _: _region(trial, "offset", trial.outputs)[0],
    "T": _unless_given("T", lambda trial, _: trial.array(trial.ask("scaled", "temperature")).item()),
    "top_T": _unless_given("T", _top(_probabilities("scaled"))),
    "v_old": _variance("laplace"),
    "v_new": _variance("wide_laplace"),
    "z_old": _last(_corrected("laplace")),
    "z_new": _last(_corrected("wide_laplace")),
    "loss": _loss("model", 0),
    "wide_loss": _loss("wide", 0),
    # The rest occur only in `companions`.
    "beta": _onset,
    "log_t": _log_t,
    "radius": _certified("radius"),
    "radius_probit": _certified("radius", "probit"),
    "conf_limit": _top(_limit("laplace", "probit")),
    "conf_t_limit": _top(_limit("tempered", "probit")),
    "conf_map_limit": _top(_limit("plain")),
    "top_T_limit": _unless_given("T", _top(_limit("scaled"))),
    "p_one": _last(_probabilities("laplace", "probit")),
    "p_one_t": _last(_probabilities("tempered", "probit")),
    "p_sampled": _last(_sampled("laplace")),
    "p_sampled_t": _last(_sampled("tempered")),
    "predicted": _predicted("laplace", "probit"),
    "predicted_t": _predicted("tempered", "probit"),
    "predicted_pooled": _predicted("tempered", "pooled"),
}
_VECTORS: dict[str, Read] = {
    "g": lambda trial, delta: _jacobian(trial, delta)[0],
    "phi": lambda trial, delta: _jacobian(trial, delta)[0],
    "phiw": lambda trial, delta: _jacobian(trial, delta, "wide_laplace")[0],
    "fk": lambda trial, delta: by_class(trial, _logits(trial, delta)),
    "zk": _corrected("laplace"),
    "zk_t": _corrected("tempered"),
    "zk_pooled": _corrected("tempered", "pooled"),
    "p_map": _probabilities("plain"),
    "p_probit": _probabilities("laplace", "probit"),
    "p_probit_t": _probabilities("tempered", "probit"),
    "p_pooled": _probabilities("tempered", "pooled"),
    "p_map_limit": _limit("plain"),
    "p_probit_limit": _limit("laplace", "probit"),
    "p_probit_t_limit": _limit("tempered", "probit"),
    "p_pooled_limit": _limit("tempered", "pooled"),
    "f_data": lambda trial, _: moments(trial, "data")[0, :, 0],
    "pull": _loss("model", 1),
    "wide_pull": _loss("wide", 1),
    # Taken as exact, since the claim about them holds for any probabilities.
    "p_out": lambda trial, _: [
        arb(row[1])
        for row in trial.array(
            trial.ask("laplace", "predict_proba", "data", link_approx="probit"), len(trial["data"]), 2
        ).tolist()
    ],
}
_MATRICES: dict[str, Read] = {
    "gk": lambda trial, delta: by_class(trial, _jacobian(trial, delta)),
    "V": _covariance,
    "Sigma": _of("laplace", "posterior_covariance"),
    "precision": _of("laplace", "posterior_precision"),
    "H": _dense_precision,
    "A": _of("laplace", "posterior_precision"),
    "Hw": _of("wide_laplace", "posterior_precision"),
    "g_data": lambda trial, _: _data_jacobian(trial)[:, 0],
    "rate": lambda trial, _: _top_layer(trial, _region(trial, "slope", trial.outputs)),
    "offset": lambda trial, _: _top_layer(trial, _region(trial, "offset", trial.outputs)),
    "h": lambda trial, delta: None if trial.case.posterior else _units("plain")(trial, delta),
    "unit": _units("plain"),
    "wide_unit": _units("wide_plain"),
    "bw": lambda trial, _: biases(_wide_network(trial)),
}
_AT_THE_DATA = {
    ("gk_data", 3): lambda trial, _: [by_class(trial, row) for row in _data_jacobian(trial)],
    ("unit", 3): _data_units("plain"),
    ("wide_unit", 3): _data_units("wide_plain"),
    ("dunit", 4): _data_gradients("laplace"),
    ("dwide", 4): _data_gradients("wide_laplace"),
    ("Ww", 3): lambda trial, _: _wide_network(trial).weights,
}

READINGS: dict[tuple[str, int], Reading] = {
    **{
        (name, indices + on_ray): Reading(indices, read)
        for indices, table in enumerate([_SCALARS, _VECTORS, _MATRICES])
        for name, read in table.items()
        for on_ray in (0, 1)
    },
    **{key: Reading(key[1], read) for key, read in _AT_THE_DATA.items()},
}
"""By name and number of arguments."""
