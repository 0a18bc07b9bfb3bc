"""An audit from start to end."""

import os
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn

from farcheck.checks.far_confidence import DELTAS, FarField
from farcheck.commands.audit import figures
from farcheck.commands.audit.claims import check_claims
from farcheck.commands.audit.effort import Effort
from farcheck.commands.audit.far import FarSurvey, survey
from farcheck.commands.audit.findings import Findings, Method, Setting, judge
from farcheck.commands.audit.guarantee import Guarantee, challenge
from farcheck.commands.audit.methods import Methods, held_out, tune
from farcheck.commands.audit.report import Origin
from farcheck.commands.audit.result import Audit
from farcheck.commands.audit.search import Climber
from farcheck.commands.audit.subject import Subject, prepare
from farcheck.impl.data import arguments
from farcheck.readers.data import Data, Role
from farcheck.readers.models import load_model
from farcheck.readers.sources import read_data
from farcheck.readers.tables.reader import TableOptions
from farcheck.support.errors import EdgeOfSearch, InputError
from farcheck.support.output import staged
from farcheck.support.progress import track

_ROLES: dict[str, Role] = {"train": "train", "val": "val", "test": "test", "ood": "ood"}


def audit(
    model: nn.Module | str,
    train: object,
    val: object = None,
    *,
    test: object = None,
    ood: object = None,
    weights: str | os.PathLike[str] | None = None,
    label: str | None = None,
    classes: Sequence[object] | None = None,
    ignore: Sequence[str] = (),
    decimal: str | None = None,
    eps: float = 0.01,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
) -> Audit:
    """Compare the network with three remedies, on held-out data and far away, and certify the last.

    Data is (X, y), a Dataset, a DataLoader, a list of batches, or a path. The other arguments are the
    flags of `farcheck audit`. With `out` the report is also saved there. The model is left as it was.
    """
    if weights is not None and not isinstance(model, str):
        raise InputError(
            "weights= goes with a model named as 'file.py:name'; load them into a module yourself"
        )
    if arguments.count("seed", seed, least=0) >= 2**63:
        raise InputError("seed must be below 2**63")
    if decimal is not None:
        arguments.choice("decimal", decimal, (".", ","))
    origin = Origin(
        model if isinstance(model, str) else None, None if weights is None else os.fspath(weights)
    )
    options = TableOptions(label, (ignore,) if isinstance(ignore, str) else tuple(ignore), decimal)
    generator = torch.Generator().manual_seed(seed)

    with nullcontext() if out is None else staged(Path(out)) as scratch:
        with warnings.catch_warnings(record=True) as caught, torch.random.fork_rng(devices=[]):
            warnings.simplefilter("ignore")
            warnings.simplefilter("always", UserWarning)
            # Shuffling and augmentation in the user's data draw from the global generator.
            torch.default_generator.manual_seed(seed)
            network = load_model(model, weights) if isinstance(model, str) else model
            sets = _read({"train": train, "val": val, "test": test, "ood": ood}, options)
            sources = {role: data.source for role, data in sets.items()}
            subject = prepare(network, sets, classes, generator)
            del sets
            findings, methods, images = _examine(subject, sources, eps, generator)
        findings = replace(findings, notes=list(dict.fromkeys(_note(w.message) for w in caught)))
        result = Audit(findings, methods.tempered, images, origin)
        if scratch is not None and out is not None:
            result._write(scratch, Path(out))
    return result


def _read(given: dict[str, object], options: TableOptions) -> dict[str, Data]:
    sets: dict[str, Data] = {}
    for name, source in given.items():
        if source is not None or name == "train":
            sets[name] = read_data(source, _ROLES[name], options, sets["train"].columns if sets else ())
            for note in sets[name].notes:
                warnings.warn(note, stacklevel=1)
    return sets


def _examine(
    subject: Subject, sources: dict[str, str], eps: float, generator: torch.Generator
) -> tuple[Findings, Methods, dict[str, bytes]]:
    if not 0 < arguments.finite("eps", eps) < 1 - 1 / subject.classes:
        raise InputError(f"eps must lie strictly between 0 and 1 - 1/{subject.classes}, not {eps!r}")
    train = subject.train.inputs
    field = FarField.around(train, subject.val.inputs)
    _warn_of_seen_data(subject, field)
    methods = tune(subject, generator)
    climber = Climber(subject.network, train, Effort.affordable(subject.network, train), generator)
    far = survey(methods.by_name(), field, subject.val.inputs, climber)
    guarantee, on_surface = _certify(methods, eps, field, climber)
    worst = [far.worst_rays["laplace"], far.worst_rays["tempered"], DELTAS[0] * far.worst_rays["tempered"]]
    claims = check_claims(methods, torch.stack([*subject.test.inputs[:2], *worst, *on_surface]), train, eps)
    setting = _setting(subject, sources, field, far, generator.initial_seed())
    findings = Findings(_compare(subject, methods, far), guarantee, claims, setting, [])
    return findings, methods, figures.draw(findings, far.curves, subject, methods)


def _warn_of_seen_data(subject: Subject, field: FarField) -> None:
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
    methods: Methods, eps: float, field: FarField, climber: Climber
) -> tuple[Guarantee | None, list[Tensor]]:
    """With the most confident point that was found beyond the radius."""
    try:
        certificate = methods.tempered.certificate(eps)
    except InputError as refusal:
        warnings.warn(str(refusal), stacklevel=1)
        return None, []
    guarantee, best = challenge(methods.tempered, certificate, field, climber)
    return guarantee, [best]


def _compare(subject: Subject, methods: Methods, far: FarSurvey) -> dict[str, Method]:
    plain_classes = methods.plain.predict(subject.test.inputs).cpu()
    predictors = track(methods.by_name().items(), "Measuring on held-out data")
    scores = {name: held_out(predictor, subject, plain_classes) for name, predictor in predictors}
    return {
        name: Method(
            **vars(score),
            far_confidence=far.confidence[name],
            verdict=judge(score, scores["map"], far.confidence[name], subject.classes),
            settings=methods.settings()[name],
        )
        for name, score in scores.items()
    }


def _setting(
    subject: Subject, sources: dict[str, str], field: FarField, far: FarSurvey, seed: int
) -> Setting:
    examples = {"train": len(subject.train.labels), "val": len(subject.val.labels)}
    if "test" in sources:
        examples["test"] = len(subject.test.labels)
    if subject.ood is not None:
        examples["ood"] = len(subject.ood)
    return Setting(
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
    )


def _note(warning: Warning | str) -> str:
    """A warning as a sentence. A tuner's advice is left out: it names arguments that an audit lacks."""
    text = warning.finding if isinstance(warning, EdgeOfSearch) else str(warning)
    if text.startswith(("the ", "no ")):  # Any other first word may be a file's name, which keeps its case.
        text = text[0].upper() + text[1:]
    return text.rstrip(".") + "."
