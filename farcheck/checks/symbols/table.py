"""The table of symbols: where each symbol of the claims gets its value, in the checks and in an audit.

A symbol that has a definition and no row is computed from that definition. A symbol with indices is listed
with any indices, as in `W(layer, j, kappa)`. `rows.py` explains the kinds of row.

A row asks a `Probe`, which either kind can answer, or else an `ExampleProbe` (`ex`) or an `AuditProbe`
(`audit`). `own` holds what the check works out for itself from a drawn example.
"""

from collections.abc import Callable
from typing import Any

from flint import arb

from farcheck.checks.symbols import example_values as own
from farcheck.checks.symbols import extra_symbols as extra
from farcheck.checks.symbols.audit_probe import AuditProbe
from farcheck.checks.symbols.example_probe import ExampleProbe
from farcheck.checks.symbols.probe import REALS, Probe
from farcheck.checks.symbols.rows import SymbolRow, by_probe, computed, given, in_audits, on_examples
from farcheck.theorems.dpt import gaussian
from farcheck.theorems.far import multiclass_radius
from farcheck.theorems.inactive import geometry, growth, variance
from farcheck.theorems.language import Expr
from farcheck.theorems.laplace import bound, definite, linearised, prior_objective
from farcheck.theorems.multiclass import pooled, scaling
from farcheck.theorems.notation import binary, classes, data, network, symbols, training, widening
from farcheck.theorems.notation.symbols import delta, i, j, kappa, layer, p, q
from farcheck.theorems.relu import piecewise_affine, tanh, temperature


def _top(probabilities: list[arb] | None) -> arb | None:
    """The largest probability, or nan if any of them is nan."""
    if probabilities is None:
        return None
    return max(probabilities, key=lambda ball: (ball.is_nan(), float(ball)))


def _last(probabilities: list[arb] | None) -> arb | None:
    return None if probabilities is None else probabilities[-1]


def _class_logits(probe: Probe) -> list[Any]:
    """One logit f counts as the two logits (0, f)."""
    return [*(0.0 for _ in range(probe.classes - probe.outputs)), *probe.logits()]


def _log_t(example: ExampleProbe) -> arb:
    """The error of a logarithm is absolute near 0, and relative further out."""
    value = example.log_t()
    return example.precision.rounded(value, 1 + abs(value))


def _unit_gradients(example: ExampleProbe, owner: str) -> list[Any]:
    return [example.as_last_layer(row) for row in example.training_jacobians(owner)]


_one, _many = binary.point, classes.point

TABLE: dict[Expr, SymbolRow] = {
    # The sizes, the data and the settings.
    symbols.n: given(lambda probe: len(probe.x)),
    symbols.m: given(lambda probe: probe.training_size),
    symbols.k: given(lambda probe: probe.classes),
    symbols.P: given(lambda probe: probe.parameters),
    symbols.x: given(lambda probe: probe.x),
    symbols.X(i, j): given(on_examples(lambda ex: ex.calls["data"])),
    symbols.y(i): given(on_examples(lambda ex: ex.case.labels)),
    symbols.ell: given(lambda probe: probe.lengthscale),
    symbols.tau: given(on_examples(lambda ex: ex.prior)),
    # Free variables. A plan draws them, and an audit uses one value.
    symbols.eps: given(in_audits(lambda audit: audit.model.eps)),
    delta: given(in_audits(lambda _: REALS[1])),
    gaussian.value: given(in_audits(lambda _: 1.0)),
    classes.best: given(in_audits(lambda audit: audit.steepest_class())),
    pooled.shift: given(in_audits(lambda _: 1.0)),
    pooled.dshift(p): given(in_audits(lambda audit: [1.0] + [0.0] * (audit.parameters - 1))),
    # The network. An audit reads b and db only for a claim that needs NO_BIASES, once it knows that to hold.
    network.L: given(by_probe(lambda ex: len(ex.network.weights) - 1, audit=lambda _: 0)),
    network.N(layer): given(
        by_probe(lambda ex: ex.network.widths, audit=lambda audit: [None, audit.last_width])
    ),
    network.W(layer, j, kappa): given(on_examples(lambda ex: ex.network.weights)),
    network.b(layer, j): given(by_probe(lambda ex: own.biases(ex.network), audit=lambda _: [[0]])),
    network.leak(layer, j): given(on_examples(lambda ex: own.leaks(ex.network))),
    network.dW(layer, j, kappa, p): given(on_examples(lambda ex: own.weight_selector(ex.network, ex.subset))),
    network.db(layer, j, p): given(
        by_probe(
            lambda ex: own.bias_selector(ex.network, ex.subset),
            audit=lambda audit: [[[0] * audit.parameters]],
        )
    ),
    symbols.theta: given(on_examples(lambda ex: own.parameters(ex.network, ex.subset))),
    symbols.a: given(by_probe(own.head_parameters, audit=lambda audit: audit.head_parameters())),
    tanh.width: given(
        by_probe(lambda ex: ex.network.widths[-2], audit=lambda audit: len(audit.head_weights()))
    ),
    tanh.w(j): given(
        by_probe(lambda ex: ex.network.weights[-1][0], audit=lambda audit: audit.head_weights())
    ),
    tanh.bias: given(
        by_probe(lambda ex: own.biases(ex.network)[-1][0], audit=lambda audit: audit.head_bias())
    ),
    tanh.pre(j): given(by_probe(own.before_tanh, audit=lambda audit: audit.before_tanh())),
    # The logits and their gradients.
    network.h(delta, layer, j): computed(lambda probe: probe.units()),
    piecewise_affine.between(piecewise_affine.share, layer, j): computed(
        on_examples(lambda ex: ex.mixed_units())
    ),
    _one.f: computed(
        lambda probe: probe.logits()[0],
        otherwise=on_examples(lambda ex: own.at_input(ex, own.logits)[-1]),
        on_ray=True,
    ),
    _many.f(j): computed(
        _class_logits, otherwise=on_examples(lambda ex: own.at_input(ex, own.logits)), on_ray=True
    ),
    _one.g: computed(
        lambda probe: probe.gradient(),
        otherwise=on_examples(lambda ex: own.at_input(ex, own.gradients)[ex.classes - ex.outputs]),
        on_ray=True,
    ),
    _many.gradient(j, p): computed(
        lambda probe: probe.class_gradients(),
        otherwise=on_examples(lambda ex: own.at_input(ex, own.gradients)),
        on_ray=True,
    ),
    # Far along the ray.
    binary.s: computed(lambda probe: probe.far_logits("slope")[0], optional=True),
    binary.o: computed(lambda probe: probe.far_logits("offset")[0], optional=True),
    network.rate(layer, j): computed(
        lambda probe: probe.as_last_layer(probe.far_logits("slope")), optional=True
    ),
    network.offset(layer, j): computed(
        lambda probe: probe.as_last_layer(probe.far_logits("offset")), optional=True
    ),
    binary.G: computed(in_audits(lambda audit: audit.far_gradient("slope"))),
    binary.G0: computed(in_audits(lambda audit: audit.far_gradient("offset"))),
    scaling.V_far: computed(in_audits(lambda audit: audit.far_covariance())),
    bound.u: given(on_examples(own.far_input_gradient)),
    bound.J: given(on_examples(own.far_mixed_derivatives)),
    bound.s_min: given(on_examples(own.below_least_singular_value)),
    # At the training inputs.
    data.f_data(i): computed(
        on_examples(lambda ex: ex.moments("data")[0, :, 0]),
        otherwise=on_examples(lambda ex: [row[-1] for row in own.at_data(ex, own.logits)]),
    ),
    data.g_data(i, p): computed(
        on_examples(lambda ex: ex.training_jacobians()[:, 0]),
        otherwise=on_examples(lambda ex: [row[-1] for row in own.at_data(ex, own.gradients)]),
    ),
    definite.gk_data(i, j, p): computed(
        on_examples(lambda ex: [ex.by_class(row) for row in ex.training_jacobians()]),
        otherwise=on_examples(lambda ex: own.at_data(ex, own.gradients)),
    ),
    data.f2_data(i, p, q): given(on_examples(lambda ex: own.at_data(ex, own.logit_hessians))),
    definite.share(i, j): given(on_examples(lambda ex: own.at_data(ex, own.probabilities))),
    prior_objective.p_out(i): computed(on_examples(lambda ex: ex.training_probabilities())),
    # The posterior.
    symbols.Sigma: computed(
        lambda probe: probe.posterior_covariance(), otherwise=on_examples(own.exact_covariance)
    ),
    data.H: computed(
        on_examples(lambda ex: ex.dense_curvature()), otherwise=on_examples(own.precision_of_any_structure)
    ),
    symbols.lam: given(
        by_probe(own.below_least_eigenvalue, audit=lambda audit: audit.below_least_eigenvalue())
    ),
    geometry.Q: given(on_examples(own.precision_eigenvectors)),
    geometry.eigenvalue(p): given(on_examples(own.precision_eigenvalues)),
    geometry.tilt: given(on_examples(own.loss_gradient)),
    linearised.root: given(on_examples(own.covariance_factor)),
    _one.v: computed(lambda probe: probe.variance(), on_ray=True),
    _many.covariance(j, kappa): computed(lambda probe: probe.logit_covariance(), on_ray=True),
    # Dynamic tempering. The distance and the temperature are the same symbols for one logit and for several.
    _one.t: computed(lambda probe: probe.precision.from_log(probe.log_t()), on_ray=True),
    _one.d: computed(lambda probe: probe.distance(), on_ray=True),
    symbols.K: computed(lambda probe: probe.certificate_constant(), optional=True),
    # The predictions from one logit.
    _one.z: computed(lambda probe: probe.corrected_logits("laplace", "probit")[-1], on_ray=True),
    _one.z_t: computed(lambda probe: probe.corrected_logits("tempered", "probit")[-1], on_ray=True),
    _one.conf_map: computed(lambda probe: _top(probe.probabilities("plain")), on_ray=True),
    _one.conf: computed(lambda probe: _top(probe.probabilities("laplace", "probit")), on_ray=True),
    _one.conf_t: computed(lambda probe: _top(probe.probabilities("tempered", "probit")), on_ray=True),
    # The predictions for several classes.
    _many.z(j): computed(lambda probe: probe.corrected_logits("laplace", "probit"), on_ray=True),
    _many.z_t(j): computed(lambda probe: probe.corrected_logits("tempered", "probit"), on_ray=True),
    _many.z_pooled(j): computed(lambda probe: probe.corrected_logits("tempered", "pooled"), on_ray=True),
    _many.p_map(j): computed(lambda probe: probe.probabilities("plain"), on_ray=True),
    _many.p(j): computed(lambda probe: probe.probabilities("laplace", "probit"), on_ray=True),
    _many.p_t(j): computed(lambda probe: probe.probabilities("tempered", "probit"), on_ray=True),
    _many.p_pooled(j): computed(lambda probe: probe.probabilities("tempered", "pooled"), on_ray=True),
    _many.top_map: computed(lambda probe: _top(probe.probabilities("plain")), on_ray=True),
    temperature.T: computed(lambda probe: probe.scaling_temperature()),
    temperature.top_T: computed(lambda probe: _top(probe.probabilities("scaled"))),
    # The network with inactive units.
    widening.Nw(layer): given(on_examples(lambda ex: own.wide(ex).widths)),
    widening.U(layer, j, kappa): given(on_examples(lambda ex: own.wide(ex).weights)),
    widening.ub(layer, j): given(on_examples(lambda ex: own.biases(own.wide(ex)))),
    widening.Ww(layer, j, kappa): computed(on_examples(lambda ex: ex.widened_network().weights)),
    widening.bw(layer, j): computed(on_examples(lambda ex: own.biases(ex.widened_network()))),
    widening.unit(layer, j): computed(on_examples(lambda ex: ex.as_last_layer(ex.plain_logits()))),
    widening.wide_unit(layer, j): computed(
        on_examples(lambda ex: ex.as_last_layer(ex.plain_logits("wide_plain")))
    ),
    # Its posterior.
    widening.Pw: given(on_examples(lambda ex: ex.size("wide_laplace"))),
    widening.added: given(on_examples(own.added_parameters)),
    widening.E: given(on_examples(lambda ex: own.unit_vectors(ex, old=True))),
    widening.F: given(on_examples(lambda ex: own.unit_vectors(ex, old=False))),
    widening.A: computed(on_examples(lambda ex: ex.posterior_precision())),
    variance.H_old: computed(on_examples(lambda ex: ex.posterior_precision())),
    variance.features(i, p): computed(on_examples(lambda ex: ex.training_jacobians("wide_laplace")[:, 0])),
    widening.Hw: computed(on_examples(lambda ex: ex.posterior_precision("wide_laplace"))),
    widening.phi: computed(on_examples(lambda ex: ex.gradient())),
    widening.phiw: computed(on_examples(lambda ex: ex.gradient("wide_laplace"))),
    widening.v_old: computed(on_examples(lambda ex: ex.variance())),
    widening.v_new: computed(on_examples(lambda ex: ex.variance("wide_laplace"))),
    growth.z_old: computed(on_examples(lambda ex: ex.corrected_logits("laplace", "probit")[-1])),
    growth.z_new: computed(on_examples(lambda ex: ex.corrected_logits("wide_laplace", "probit")[-1])),
    # Its loss, and that of the network before widening.
    training.thetaw: given(on_examples(lambda ex: own.parameters(own.wide(ex), ex.subset))),
    training.dWw(layer, j, kappa, p): given(
        on_examples(lambda ex: own.weight_selector(own.wide(ex), ex.subset))
    ),
    training.dbw(layer, j, p): given(on_examples(lambda ex: own.bias_selector(own.wide(ex), ex.subset))),
    training.unit(i, layer, j): computed(on_examples(lambda ex: ex.training_units("plain"))),
    training.wide_unit(i, layer, j): computed(on_examples(lambda ex: ex.training_units("wide_plain"))),
    training.dunit(i, layer, j, p): computed(on_examples(lambda ex: _unit_gradients(ex, "laplace"))),
    training.dwide(i, layer, j, p): computed(on_examples(lambda ex: _unit_gradients(ex, "wide_laplace"))),
    training.loss: computed(on_examples(lambda ex: own.loss(ex, "model")[0])),
    training.wide_loss: computed(on_examples(lambda ex: own.loss(ex, "wide")[0])),
    training.loss_gradient(p): computed(on_examples(lambda ex: own.loss(ex, "model")[1])),
    training.wide_loss_gradient(p): computed(on_examples(lambda ex: own.loss(ex, "wide")[1])),
    # The symbols of the extra checks.
    extra.beta: computed(on_examples(lambda ex: ex.onset())),
    extra.log_t: computed(on_examples(_log_t)),
    multiclass_radius.radius_pooled: computed(on_examples(lambda ex: ex.certified("radius", "pooled"))),
    multiclass_radius.radius_probit: computed(on_examples(lambda ex: ex.certified("radius", "probit"))),
    extra.precision: computed(on_examples(lambda ex: ex.posterior_precision())),
    extra.exact_precision: given(on_examples(own.exact_precision)),
    extra.p_one: computed(lambda probe: _last(probe.probabilities("laplace", "probit"))),
    extra.p_one_t: computed(lambda probe: _last(probe.probabilities("tempered", "probit"))),
    extra.p_sampled: computed(on_examples(lambda ex: ex.sampled_probabilities("laplace")[-1])),
    extra.p_sampled_t: computed(
        on_examples(lambda ex: ex.sampled_probabilities("tempered")[-1]), on_ray=True
    ),
    extra.predicted: computed(on_examples(lambda ex: ex.predicted_class("laplace", "probit"))),
    extra.predicted_t: computed(on_examples(lambda ex: ex.predicted_class("tempered", "probit"))),
    extra.predicted_pooled: computed(on_examples(lambda ex: ex.predicted_class("tempered", "pooled"))),
    extra.conf_map_limit: computed(on_examples(lambda ex: _top(ex.limit_probabilities("plain")))),
    extra.conf_limit: computed(on_examples(lambda ex: _top(ex.limit_probabilities("laplace", "probit")))),
    extra.conf_t_limit: computed(on_examples(lambda ex: _top(ex.limit_probabilities("tempered", "probit")))),
    extra.top_T_limit: computed(on_examples(lambda ex: _top(ex.limit_probabilities("scaled")))),
    extra.p_map_limit(j): computed(on_examples(lambda ex: ex.limit_probabilities("plain"))),
    extra.p_probit_limit(j): computed(on_examples(lambda ex: ex.limit_probabilities("laplace", "probit"))),
    extra.p_probit_t_limit(j): computed(on_examples(lambda ex: ex.limit_probabilities("tempered", "probit"))),
    extra.p_pooled_limit(j): computed(on_examples(lambda ex: ex.limit_probabilities("tempered", "pooled"))),
}

NOT_RECOMPUTED_IN_AUDITS = [
    # An audit does not read the hidden layers, which these are defined by.
    network.h(delta, layer, j),
    network.dh(delta, layer, j, p),
    network.rate(layer, j),
    network.offset(layer, j),
    network.drate(layer, j, p),
    network.doffset(layer, j, p),
    # Far away, the rounding error of the logits is too large to recompute their softmax.
    _many.p_map(j),
    _many.top_map,
    temperature.top_T,
]
"""An audit ignores the definitions of these symbols, at a point and on a ray."""

RECOMPUTED_IN_BULK: dict[str, Callable[[AuditProbe], arb]] = {
    _one.t.name: AuditProbe.t_by_definition,
    _one.d.name: AuditProbe.distance_by_definition,
}
"""Their definitions go through all training inputs, which an audit does in float64 and not term by term."""

COSTLY_WITH_MANY_CLASSES = [
    _many.spread,
    _many.z(j),
    _many.z_t(j),
    _many.z_pooled(j),
    _many.p_t(j),
    _many.p_pooled(j),
]
"""Their definitions go through all pairs of classes. An audit ignores them too if there are many classes."""
