"""An audit's record as Markdown, and as a few lines for the terminal."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from farcheck.commands.audit.methods import TITLES
from farcheck.commands.audit.record import AuditRecord
from farcheck.support import text
from farcheck.support.templates import render

VERDICTS = {
    "fixed": "unsure far away, NLL kept",
    "overconfident": "overconfident far away",
    "unsure": "no success: of no use on held-out data either",
    "worse": "no success: the held-out NLL suffers",
}
FAMILIES = {"data": "Through the data", "random": "Random directions", "noise": "Noise", "search": "Searched"}


@dataclass(frozen=True)
class ModelOrigin:
    """The `file.py:name` of the model and the path of its weights. Both are None if a module was passed."""

    model: str | None = None
    weights: str | None = None


def probability(value: float) -> str:
    """Three decimals, or more if they are needed to tell the value from 1."""
    if value >= 1:
        return "1"
    if 1 - value < 1e-6:
        return f"1 - {1 - value:.0e}".replace("e-0", "e-")
    return f"{value:.{max(3, 1 - math.floor(math.log10(1 - value)))}f}"


def markdown(
    record: AuditRecord, origin: ModelOrigin, predictor: str | None, images: Mapping[str, str]
) -> str:
    """The report. `predictor` is the saved predictor's path, if any. `images` has each figure's address."""
    values = {
        **vars(record),
        "headline": _headline(record),
        "comparison": text.table(*_comparison(record)),
        "families": _families(record),
        "certificate_sentence": _certificate_sentence(record),
        "tally": _tally(record),
        "loading": text.fenced(loading_lines(origin, predictor), "python") if predictor else None,
        "origin": origin,
        "images": images,
    }
    filters = {"probability": probability, "rounded": "{:.3g}".format, "thousands": "{:,}".format}
    return render(__package__, "report.md.j2", values, filters)


def summary(record: AuditRecord) -> str:
    """The text that the command prints."""
    header, rows = _comparison(record)
    notes = [f"Note: {text.printable(note)}" for note in record.notes]
    return "\n".join(
        [
            _headline(record),
            "",
            text.columns([header, *rows]),
            "",
            _certificate_sentence(record),
            _tally(record),
            *notes,
        ]
    )


def loading_lines(origin: ModelOrigin, predictor: str) -> str:
    """The Python code that loads the predictor saved at the path `predictor`."""
    arguments = ", ".join(repr(value) for value in (origin.model, origin.weights) if value)
    model = f"model = fc.load_model({arguments})" if origin.model else "# model: the network that was audited"
    return f"import farcheck as fc\n\n{model}\npredictor = fc.load({predictor!r}, model)"


def _headline(record: AuditRecord) -> str:
    plain, tempered = record.methods["map"], record.methods["tempered"]
    reaches = f"its confidence reaches {probability(plain.far_confidence.worst)}"
    uniform = f"uniform is {1 / record.setting.classes:.3g}"
    if plain.verdict == "overconfident":
        first = f"The network is overconfident far from its data: {reaches}, where {uniform}."
    else:
        first = f"No ray was found on which the network is overconfident: {reaches}, where {uniform}."
    far = f"a worst far confidence of {probability(tempered.far_confidence.worst)}"
    nll = f"a held-out NLL of {tempered.nll:.3g} against the network's {plain.nll:.3g}"
    outcome = {
        "fixed": "fixes that" if plain.verdict == "overconfident" else "is sound too",
        "overconfident": "does not fix it",
        "unsure": "is no success, since it is of no use on held-out data either",
        "worse": "is no success, since the held-out NLL suffers",
    }
    return f"{first} Tempered Laplace {outcome[tempered.verdict]}, with {far} and {nll}."


def _comparison(record: AuditRecord) -> tuple[list[str], list[list[str]]]:
    """The header and the rows of the table that compares the methods."""
    has_outliers = "ood" in record.setting.examples
    header = ["Method", "Accuracy", "NLL", "ECE", "Confidence", "Far: mean", "Far: worst"]
    rows = [
        [
            TITLES[name],
            f"{method.accuracy:.1%}",
            f"{method.nll:.4f}",
            f"{method.ece:.3f}",
            *map(
                probability, (method.mean_confidence, method.far_confidence.mean, method.far_confidence.worst)
            ),
            *([f"{method.auroc:.3f}"] if has_outliers else []),
            VERDICTS[method.verdict],
        ]
        for name, method in record.methods.items()
    ]
    if has_outliers:
        header.append("AUROC")
    return [*header, "Verdict"], rows


def _families(record: AuditRecord) -> str:
    """The table of far confidence by family of rays."""
    rays = record.setting.rays
    rows = []
    for name, method in record.methods.items():
        far = method.far_confidence
        cells = [
            f"{probability(s.mean)} / {probability(s.worst)}" for s in [*far.families.values(), far.limit]
        ]
        rows.append([TITLES[name], *cells, "exact" if far.limit_is_exact else "estimated"])
    header = ["Method", *(f"{FAMILIES[family]} ({count})" for family, count in rays.items())]
    return text.table([*header, "Limit alone", "The limit is"], rows)


def _certificate_sentence(record: AuditRecord) -> str:
    if (certificate := record.certificate) is None:
        return "No certificate can be given for this model."
    return (
        f"Further than {_rounded_up(certificate.radius)} from every training input, "
        f"the tempered predictor's confidence is at most {_rounded_up(certificate.bound)}."
    )


def _tally(record: AuditRecord) -> str:
    counts = Counter(claim.status for claim in record.claims)
    failed = ", ".join(claim.id for claim in record.claims if claim.status == "failed")
    return (
        f"Of {len(record.claims)} proved claims, {counts['held']} held on this model, "
        + (f"{counts['failed']} FAILED ({failed}), " if failed else "none failed, ")
        + f"{counts['inapplicable']} do not apply, "
        f"and {counts['unchecked'] + counts['undecided']} could not be checked."
    )


def _rounded_up(value: float) -> str:
    """Round up to four digits. A smaller radius or bound would claim more than is proved."""
    shown = float(f"{value:.4g}")
    if shown < value * (1 - 1e-15):
        shown += 10.0 ** (math.floor(math.log10(value)) - 3)
    return f"{shown:.4g}"
