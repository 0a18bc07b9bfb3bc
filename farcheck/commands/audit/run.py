"""An audit from start to end."""

import os
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import nn

from farcheck.commands.audit.arithmetic import full_precision
from farcheck.commands.audit.examination import examine
from farcheck.commands.audit.methods import TemperingOptions
from farcheck.commands.audit.pages.report import ModelOrigin
from farcheck.commands.audit.result import AuditResult
from farcheck.commands.audit.subject import prepare, takes_shape
from farcheck.commands.audit.units import choose_scales
from farcheck.impl.data import arguments
from farcheck.impl.model.fingerprint import Fingerprint
from farcheck.impl.model.memo import remembering
from farcheck.impl.model.network import Classifier
from farcheck.readers.data import Data, Role
from farcheck.readers.models import load_model
from farcheck.readers.outliers import outlier_sets
from farcheck.readers.sources import read_data
from farcheck.readers.tables.reader import TableOptions
from farcheck.support.errors import EdgeOfSearch, EndsInProbabilities, InputError, NoBestTemperature
from farcheck.support.output import staged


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
    encoding: str | None = None,
    header: bool | None = None,
    scales: Any = "auto",
    lengthscale: float | None = None,
    max_nll: float | None = None,
    eps: float = 0.01,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
) -> AuditResult:
    """Tell whether a classifier is overconfident far from its data and on outliers, and what helps.

    This compares the plain network with temperature scaling, Laplace and tempered Laplace, on held-out
    data, on rays that leave the data, and on your outliers. It also certifies a distance beyond which
    tempered Laplace is nearly uniform. The model is left as it was.

    Each set of data may be a pair (X, y), a Dataset, a DataLoader, a list of batches, a data frame with a
    column of labels, the path of a file or of a folder of images, or "file.py:name".

    Args:
        model: A module with a linear head and one floating-point input. Or "file.py:name" or
            "package.module:name", which names such a module or something callable that returns one.
        train: The data that the network was trained on.
        val: Held-out data to tune on. By default a fifth of `train` is held out, up to 5,000 examples.
        test: Held-out data to measure on. By default the methods are measured on `val`.
        ood: Outliers: one set, a dict of sets by name, or a list of paths. They need no labels, and nothing
            is tuned on them.
        weights: The path of a checkpoint to load. It is allowed only if `model` is given by name.
        label: A table's label column: its name, "first" or "last".
        classes: The labels, in the order of the model's outputs. By default text labels are sorted.
        ignore: The names of a table's columns that are to be left out.
        decimal: A table's decimal mark, "." or ",". It is needed only where the table leaves it unclear.
        encoding: The encoding of a table that is not Unicode, such as "cp1251". By default it is guessed.
        header: Whether a table has a header. It is needed only where the table leaves it unclear.
        scales: The units of distance: "std" for each column's standard deviation, "none", or a number for
            each column. "auto" takes "std" for a table, or for an array whose columns differ much in range.
        lengthscale: The length-scale of the tempering. By default it is the smallest that keeps the NLL.
        max_nll: The highest validation NLL that you accept. The smallest length-scale within it is taken.
        eps: The certificate bounds the confidence by 1/classes + eps.
        seed: The seed for the rays, the searches and the choice of held-out examples.
        out: A folder in which to save the report and the predictor. By default nothing is written.

    Returns:
        An `AuditResult`, with attributes such as `methods`, `outliers`, `certificate` and `predictor`.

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
    if lengthscale is not None and max_nll is not None:
        raise InputError("max_nll chooses the length-scale, so give only one of the two")
    lengthscale = None if lengthscale is None else arguments.positive("lengthscale", lengthscale)
    max_nll = None if max_nll is None else arguments.positive("max_nll", max_nll)
    origin = ModelOrigin(
        model if isinstance(model, str) else None, None if weights is None else os.fspath(weights)
    )
    options = TableOptions(
        label, (ignore,) if isinstance(ignore, str) else tuple(ignore), decimal, encoding, header
    )
    generator = torch.Generator().manual_seed(seed)

    with nullcontext() if out is None else staged(Path(out), "audit") as scratch:
        # Warnings are collected, and become the report's notes.
        with (
            warnings.catch_warnings(record=True) as caught,
            torch.random.fork_rng(devices=[]),
            full_precision(),
        ):
            warnings.simplefilter("ignore")
            warnings.simplefilter("always", UserWarning)
            # Shuffling and augmentation in the user's data draw from the global generator.
            torch.default_generator.manual_seed(seed)
            network = Classifier(load_model(model, weights) if isinstance(model, str) else model)
            sets, outliers = _read(network, {"train": train, "val": val, "test": test}, ood, options)
            sources = {role: data.source for role, data in sets.items()}
            outlier_sources = {name: data.source for name, data in outliers.items()}
            with remembering(network.model):
                subject = prepare(network, sets, outliers, classes, generator)
                del sets, outliers  # `subject` may hold converted copies, so free the originals.
                fingerprint = Fingerprint(network.model)
                tempering = TemperingOptions(choose_scales(scales, subject), lengthscale, max_nll)
                record, methods, images = examine(
                    subject, sources, outlier_sources, tempering, eps, generator
                )
            fingerprint.verify()
        record = replace(record, notes=list(dict.fromkeys(map(_note, caught))))
        result = AuditResult(record, methods.tempered, images, origin)
        if scratch is not None and out is not None:
            result._write(scratch, Path(out))
    return result


def _read(
    network: Classifier, given: dict[Role, object], ood: object, options: TableOptions
) -> tuple[dict[str, Data], dict[str, Data]]:
    """The labelled sets by role, and the outliers by name. Later tables are matched to the training table."""
    sets: dict[str, Data] = {}

    def read(source: object, role: Role, name: str) -> Data:
        columns = sets["train"].columns if sets else ()
        data = read_data(source, role, options, columns, partial(takes_shape, network), name)
        for note in data.notes:
            warnings.warn(note, stacklevel=1)
        return data

    for role, source in given.items():
        if source is not None or role == "train":
            sets[role] = read(source, role, role)
    named = outlier_sets(ood)
    return sets, {
        name: read(source, "ood", f"ood[{name!r}]" if len(named) > 1 else "ood")
        for name, source in named.items()
    }


def _note(warning: warnings.WarningMessage) -> str:
    """A warning as a sentence for the report."""
    message = warning.message
    # A tuner's advice is left out, because it names arguments that an audit does not have.
    text = message.finding if isinstance(message, EdgeOfSearch) else str(message)
    # The predictors begin their warnings in lower case. Any other warning may begin with the name of a file
    # or a function, which must keep its case.
    if isinstance(message, EdgeOfSearch | NoBestTemperature | EndsInProbabilities):
        text = text[:1].upper() + text[1:]
    return text.rstrip(".") + "."
