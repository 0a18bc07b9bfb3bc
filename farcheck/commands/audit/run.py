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
from farcheck.commands.audit.claims import check_claims
from farcheck.commands.audit.methods import TunedMethods, held_out_scores, tune
from farcheck.commands.audit.pages import figures
from farcheck.commands.audit.pages.report import ModelOrigin
from farcheck.commands.audit.record import AuditRecord, AuditSetup, MethodResult, judge
from farcheck.commands.audit.result import AuditResult
from farcheck.commands.audit.search.certificate import CheckedCertificate, challenge
from farcheck.commands.audit.search.climbing import HillClimber
from farcheck.commands.audit.search.effort import SearchEffort
from farcheck.commands.audit.search.rays import FarSurvey, survey
from farcheck.commands.audit.subject import AuditSubject, prepare
from farcheck.impl.data import arguments
from farcheck.readers.data import Data, Role
from farcheck.readers.models import load_model
from farcheck.readers.sources import read_data
from farcheck.readers.tables.reader import TableOptions
from farcheck.support.errors import EdgeOfSearch, EndsInProbabilities, InputError, NoBestTemperature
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
) -> AuditResult:
    """Tell whether a classifier is overconfident far from its data, and whether a remedy fixes that.

    This compares the plain network with temperature scaling, Laplace and tempered Laplace, both on held-out
    data and on rays that leave the data. It also certifies a distance beyond which tempered Laplace is nearly
    uniform. The model is left as it was.

    Each set of data may be a pair (X, y), a Dataset, a DataLoader, a list of batches, the path of a file, or
    "file.py:name".

    Args:
        model: A module with a linear head and one floating-point input. Or "file.py:name" or
            "package.module:name", which names such a module or something callable that returns one.
        train: The data that the network was trained on.
        val: Held-out data to tune on. By default a fifth of `train` is held out, up to 5,000 examples.
        test: Held-out data to measure on. By default the methods are measured on `val`.
        ood: Outliers, for the AUROC. They need no labels, and nothing is tuned on them.
        weights: The path of a checkpoint to load. It is allowed only if `model` is given by name.
        label: A table's label column: its name, "first" or "last".
        classes: The labels, in the order of the model's outputs. By default text labels are sorted.
        ignore: The names of a table's columns that are to be left out.
        decimal: A table's decimal mark, "." or ",". It is needed only where the table leaves it unclear.
        eps: The certificate bounds the confidence by 1/classes + eps.
        seed: The seed for the rays, the searches and the choice of held-out examples.
        out: A folder in which to save the report and the predictor. By default nothing is written.

    Returns:
        An `AuditResult`, with the attributes `methods`, `certificate`, `claims`, `notes` and `predictor`.

    Raises:
        InputError: If an argument, a file or the model cannot be used.

    >>> import torch
    >>> import farcheck as fc
    >>> model = torch.nn.Linear(1, 1)
    >>> _ = model.load_state_dict({"weight": torch.tensor([[2.0]]), "bias": torch.zeros(1)})
    >>> generator = torch.Generator().manual_seed(0)
    >>> x = torch.randn(200, 1, generator=generator)
    >>> y = torch.bernoulli(torch.sigmoid(2 * x[:, 0]), generator=generator).long()
    >>> result = fc.audit(model, (x[:100], y[:100]), val=(x[100:], y[100:]))
    >>> result.methods["map"].verdict, result.methods["tempered"].verdict
    ('overconfident', 'fixed')
    """
    if weights is not None and not isinstance(model, str):
        raise InputError(
            "weights= goes with a model named as 'file.py:name'; load them into a module yourself"
        )
    if arguments.count("seed", seed, least=0) >= 2**63:
        raise InputError("seed must be below 2**63")
    if decimal is not None:
        arguments.choice("decimal", decimal, (".", ","))
    origin = ModelOrigin(
        model if isinstance(model, str) else None, None if weights is None else os.fspath(weights)
    )
    options = TableOptions(label, (ignore,) if isinstance(ignore, str) else tuple(ignore), decimal)
    generator = torch.Generator().manual_seed(seed)

    with nullcontext() if out is None else staged(Path(out), "audit") as scratch:
        # Warnings are collected, and become the report's notes.
        with warnings.catch_warnings(record=True) as caught, torch.random.fork_rng(devices=[]):
            warnings.simplefilter("ignore")
            warnings.simplefilter("always", UserWarning)
            # Shuffling and augmentation in the user's data draw from the global generator.
            torch.default_generator.manual_seed(seed)
            network = load_model(model, weights) if isinstance(model, str) else model
            sets = _read({"train": train, "val": val, "test": test, "ood": ood}, options)
            sources = {role: data.source for role, data in sets.items()}
            subject = prepare(network, sets, classes, generator)
            del sets  # `subject` may hold converted copies, so free the originals.
            record, methods, images = _examine(subject, sources, eps, generator)
        record = replace(record, notes=list(dict.fromkeys(map(_note, caught))))
        result = AuditResult(record, methods.tempered, images, origin)
        if scratch is not None and out is not None:
            result._write(scratch, Path(out))
    return result


def _read(given: dict[str, object], options: TableOptions) -> dict[str, Data]:
    """Read each set of data that was given. Later tables are matched to the training table's columns."""
    sets: dict[str, Data] = {}
    for name, source in given.items():
        if source is not None or name == "train":
            sets[name] = read_data(source, _ROLES[name], options, sets["train"].columns if sets else ())
            for note in sets[name].notes:
                warnings.warn(note, stacklevel=1)
    return sets


def _examine(
    subject: AuditSubject, sources: dict[str, str], eps: float, generator: torch.Generator
) -> tuple[AuditRecord, TunedMethods, dict[str, bytes]]:
    """Tune, measure and draw. The record's notes are left empty, for the caller to fill."""
    if not 0 < arguments.finite("eps", eps) < 1 - 1 / subject.classes:
        raise InputError(f"eps must lie strictly between 0 and 1 - 1/{subject.classes}, not {eps!r}")
    train = subject.train.inputs
    field = FarField.around(train, subject.val.inputs)
    _warn_of_seen_data(subject, field)
    methods = tune(subject, generator)
    climber = HillClimber(subject.network, train, SearchEffort.affordable(subject.network, train), generator)
    far = survey(methods.by_name(), field, subject.val.inputs, climber)
    certificate, on_surface = _certify(methods, eps, field, climber)
    # The claims are tried at two ordinary inputs, and at the most confident far ones that were found.
    worst = [far.worst_rays["laplace"], far.worst_rays["tempered"], DELTAS[0] * far.worst_rays["tempered"]]
    claims = check_claims(methods, torch.stack([*subject.test.inputs[:2], *worst, *on_surface]), train, eps)
    setting = _setup(subject, sources, field, far, generator.initial_seed())
    record = AuditRecord(_compare(subject, methods, far), certificate, claims, setting, [])
    return record, methods, figures.draw(record, far.curves, subject, methods)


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
        warnings.warn(_capitalised(str(refusal)), stacklevel=1)
        return None, []
    checked, best = challenge(methods.tempered, certificate, field, climber)
    return checked, [best]


def _compare(subject: AuditSubject, methods: TunedMethods, far: FarSurvey) -> dict[str, MethodResult]:
    """Score each method on the held-out data, and give it its verdict."""
    plain_classes = methods.plain.predict(subject.test.inputs).cpu()
    predictors = track(methods.by_name().items(), "Measuring on held-out data")
    scores = {name: held_out_scores(predictor, subject, plain_classes) for name, predictor in predictors}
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
    subject: AuditSubject, sources: dict[str, str], field: FarField, far: FarSurvey, seed: int
) -> AuditSetup:
    examples = {"train": len(subject.train.labels), "val": len(subject.val.labels)}
    if "test" in sources:
        examples["test"] = len(subject.test.labels)
    if subject.ood is not None:
        examples["ood"] = len(subject.ood)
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
    )


def _note(warning: warnings.WarningMessage) -> str:
    """A warning as a sentence for the report."""
    message = warning.message
    # A tuner's advice is left out, because it names arguments that an audit does not have.
    text = message.finding if isinstance(message, EdgeOfSearch) else str(message)
    # The predictors begin their warnings in lower case. Any other warning may begin with the name of a file
    # or a function, which must keep its case.
    if isinstance(message, EdgeOfSearch | NoBestTemperature | EndsInProbabilities):
        text = _capitalised(text)
    return text.rstrip(".") + "."


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
