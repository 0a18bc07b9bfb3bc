"""Tune the methods on a model and its data, measure them, and gather what was found in a record."""

import warnings
from collections.abc import Mapping

import torch
from torch import Tensor

from farcheck import metrics
from farcheck.checks.far_confidence import DELTAS, FarField
from farcheck.commands.audit import units
from farcheck.commands.audit.claims import check_claims
from farcheck.commands.audit.methods import TemperingOptions, TunedMethods, held_out_scores, tune
from farcheck.commands.audit.outliers.detection import compare
from farcheck.commands.audit.outliers.scores import Scorer
from farcheck.commands.audit.outliers.tradeoff import trade_off
from farcheck.commands.audit.pages import figures
from farcheck.commands.audit.record import AuditRecord, AuditSetup, MethodResult, judge
from farcheck.commands.audit.search import curves
from farcheck.commands.audit.search.certificate import CheckedCertificate, challenge
from farcheck.commands.audit.search.climbing import HillClimber
from farcheck.commands.audit.search.effort import SearchEffort
from farcheck.commands.audit.search.rays import SEARCHED, FarSurvey, survey
from farcheck.commands.audit.subject import AuditSubject
from farcheck.impl.data import arguments
from farcheck.impl.predictors.tempering.scales import scales_for
from farcheck.support.errors import InputError
from farcheck.support.progress import track

# Without a certificate, the figure takes this many length-scales for the radius. The kernel is e⁻³² there.
_USUAL_RADIUS = 8


def examine(
    subject: AuditSubject,
    sources: dict[str, str],
    outlier_sources: Mapping[str, str],
    options: TemperingOptions,
    eps: float,
    generator: torch.Generator,
) -> tuple[AuditRecord, TunedMethods, dict[str, bytes]]:
    """Tune, measure and draw. The record's notes are left empty, for the caller to fill."""
    if not 0 < arguments.finite("eps", eps) < 1 - 1 / subject.classes:
        raise InputError(f"eps must lie strictly between 0 and 1 - 1/{subject.classes}, not {eps!r}")
    train = subject.train.inputs
    field = FarField.around(train, subject.val.inputs, scales_for(train, options.scales))
    _warn_of_seen_data(subject, field)
    methods = tune(subject, options, generator)
    predictors, effort = methods.by_name(), SearchEffort.affordable(subject.network, train)
    climber = HillClimber(subject.network, field, effort, generator)
    far = survey(predictors, field, subject.val.inputs, climber)
    certificate, on_surface = _certify(methods, eps, field, climber)
    radius = certificate.radius if certificate else None
    # The claims are tried at two ordinary inputs, and at the most confident far ones that were found.
    worst = [far.worst_rays["laplace"], far.worst_rays["tempered"], DELTAS[0] * far.worst_rays["tempered"]]
    claims = check_claims(methods, torch.stack([*subject.test.inputs[:2], *worst, *on_surface]), train, eps)

    inside, outside = _outlier_scores(subject, methods, generator)
    if outside:
        sources = sources | {"ood": ", ".join(outlier_sources.values())}
    record = AuditRecord(
        methods=_compare(subject, methods, far, inside, outside),
        outliers={
            name: compare(outlier_sources[name], inside, each, radius) for name, each in outside.items()
        },
        lengthscales=trade_off(methods.tempered, subject, generator),
        certificate=certificate,
        claims=claims,
        setting=_setup(subject, sources, field, far, options, generator.initial_seed()),
        notes=[],
    )
    # Beyond the radius nothing changes any more, so the figure ends a little after it.
    distance = 1.1 * (radius or _USUAL_RADIUS * (methods.tempered.lengthscale or 1))
    sampled = torch.cat([rays for family, rays in far.rays.items() if family != SEARCHED])
    plotted = figures.Plotted(
        curves.leaving(predictors, field, subject.test.inputs, distance, effort),
        curves.along_rays(predictors, sampled, effort),
        inside,
        outside,
    )
    return record, methods, figures.draw(record, plotted, field, methods)


def _warn_of_seen_data(subject: AuditSubject, field: FarField) -> None:
    """Warn if the network was trained on the validation data."""
    if subject.val_was_trained_on:
        warnings.warn(
            f"No validation data was given, so {len(subject.val.labels):,} training examples were held out. "
            "The network has seen them, so its scores there are too good; pass --val for a fair test.",
            stacklevel=1,
        )
    elif field.near == 0:
        warnings.warn(
            "The validation inputs are also training inputs, so tuning cannot tell how far new data lies; "
            "pass data that the network has not seen.",
            stacklevel=1,
        )


def _certify(
    methods: TunedMethods, eps: float, field: FarField, climber: HillClimber
) -> tuple[CheckedCertificate | None, list[Tensor]]:
    """The checked certificate, and a list that holds the most confident point found beyond its radius.

    If no certificate can be given, this warns and returns None and an empty list.
    """
    try:
        certificate = methods.tempered.certificate(eps)
    except InputError as refusal:
        warnings.warn(str(refusal)[:1].upper() + str(refusal)[1:], stacklevel=1)
        return None, []
    checked, best = challenge(methods.tempered, certificate, field, climber)
    return checked, [best]


def _outlier_scores(
    subject: AuditSubject, methods: TunedMethods, generator: torch.Generator
) -> tuple[dict[str, Tensor], dict[str, dict[str, Tensor]]]:
    """The scores of the held-out inputs, and those of each set of outliers. Both are empty without any."""
    if not subject.outliers:
        return {}, {}
    scorer = Scorer(subject, methods, generator)
    return scorer(subject.test.inputs), {name: scorer(inputs) for name, inputs in subject.outliers.items()}


def _compare(
    subject: AuditSubject,
    methods: TunedMethods,
    far: FarSurvey,
    inside: Mapping[str, Tensor],
    outside: Mapping[str, Mapping[str, Tensor]],
) -> dict[str, MethodResult]:
    """Score each method on the held-out data, and give it its verdict."""
    plain_classes = methods.plain.predict(subject.test.inputs).cpu()
    scores = {}
    for name, predictor in track(methods.by_name().items(), "Measuring on held-out data"):
        pooled = [each[name] for each in outside.values()]
        auroc = metrics.auroc(inside[name], torch.cat(pooled)) if pooled else None
        scores[name] = held_out_scores(predictor, subject, plain_classes, auroc)
    return {
        name: MethodResult(
            **vars(score),
            far_confidence=far.confidence[name],
            verdict=judge(score, scores["map"], far.confidence[name], subject.classes),
            settings=methods.settings()[name],
        )
        for name, score in scores.items()
    }


def _setup(
    subject: AuditSubject,
    sources: dict[str, str],
    field: FarField,
    far: FarSurvey,
    options: TemperingOptions,
    seed: int,
) -> AuditSetup:
    examples = {"train": len(subject.train.labels), "val": len(subject.val.labels)}
    if "test" in sources:
        examples["test"] = len(subject.test.labels)
    if subject.outliers:
        examples["ood"] = sum(map(len, subject.outliers.values()))
    return AuditSetup(
        sources=sources,
        examples=examples,
        measured_on=next(role for role in ("test", "val", "train") if role in sources),
        input_shape=list(subject.train.inputs.shape[1:]),
        columns=list(subject.columns),
        classes=subject.classes,
        class_names=subject.class_names,
        rays={family: len(rays) for family, rays in far.rays.items()},
        ray_length=field.norm,
        near_distance=field.near,
        seed=seed,
        scales=units.scaling_of(options.scales),
        diameter=units.diameter(field),
        common_length=units.common_length(field),
        lengthscale_from="given" if options.lengthscale else "max_nll" if options.max_nll else "tuned",
        max_nll=options.max_nll,
    )
