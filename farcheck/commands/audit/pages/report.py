"""An audit's record as Markdown, and as a few lines for the terminal."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from farcheck.commands.audit.methods import TITLES
from farcheck.commands.audit.outliers.scores import SCORE_TITLES
from farcheck.commands.audit.outliers.tradeoff import MOST_INPUTS
from farcheck.commands.audit.pages.headline import UNITS, headline
from farcheck.commands.audit.pages.numbers import probability, rounded, rounded_up, share
from farcheck.commands.audit.record import AuditRecord
from farcheck.support import text
from farcheck.support.templates import render

VERDICTS = {
    "fixed": "nearly uniform, NLL kept",
    "overconfident": "overconfident",
    "unsure": "of no use: unsure on held-out data too",
    "worse": "nearly uniform, but the NLL suffers",
}
FAMILIES = {"data": "Through the data", "random": "Random directions", "noise": "Noise", "search": "Searched"}


@dataclass(frozen=True)
class ModelOrigin:
    """The `file.py:name` of the model and the path of its weights. Both are None if a module was passed."""

    model: str | None = None
    weights: str | None = None


def markdown(
    record: AuditRecord, origin: ModelOrigin, predictor: str | None, images: Mapping[str, str]
) -> str:
    """The report. `predictor` is the saved predictor's path, if any. `images` has each figure's address."""
    values = {
        **vars(record),
        "headline": "\n".join(headline(record, text.escape)),
        "detection": text.table(*_detection(record, text.escape)),
        "trade_off": _trade_off(record),
        "most_inputs": MOST_INPUTS,
        "unit": UNITS[record.setting.scales],
        "comparison": text.table(*_comparison(record)),
        "families": _families(record),
        "certificate_sentence": _certificate_sentence(record),
        "tally": _tally(record),
        "loading": text.fenced(loading_lines(origin, predictor), "python") if predictor else None,
        "origin": origin,
        "images": images,
    }
    filters = {
        "probability": probability,
        "share": share,
        "rounded_up": rounded_up,
        "rounded": rounded,
        "thousands": "{:,}".format,
    }
    return render(__package__, "report.md.j2", values, filters)


def summary(record: AuditRecord) -> str:
    """The text that the command prints."""
    header, rows = _comparison(record)
    notes = [f"Note: {text.printable(note)}" for note in record.notes]
    sets, scores = _detection(record, text.printable)
    return "\n".join(
        [
            *headline(record, text.printable),
            "",
            text.columns([header, *rows]),
            "",
            *([text.columns([sets, *scores]), ""] if record.outliers else []),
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


def _comparison(record: AuditRecord) -> tuple[list[str], list[list[str]]]:
    """The header and the rows of the table that compares the methods."""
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
            VERDICTS[method.verdict],
        ]
        for name, method in record.methods.items()
    ]
    return [*header, "Verdict on far inputs"], rows


def _detection(record: AuditRecord, literal: Callable[[str], str]) -> tuple[list[str], list[list[str]]]:
    """The header and the rows of the table that compares the scores on each set of outliers."""
    header = [
        "Score",
        *(f"{literal(name)}: {what}" for name in record.outliers for what in ("AUROC", "FPR95")),
    ]
    rows = []
    for score, title in SCORE_TITLES.items():
        found = [result.scores[score] for result in record.outliers.values()]
        rows.append([title, *(cell for each in found for cell in (f"{each.auroc:.3f}", f"{each.fpr95:.1%}"))])
    return header, rows


def _trade_off(record: AuditRecord) -> str:
    """The table of the held-out NLL and the AUROCs by length-scale."""
    header = ["Length-scale", "Times the saved one", "NLL"]
    rows = [
        [
            rounded(each.lengthscale),
            f"{each.factor:g}",
            f"{each.nll:.4f}",
            *map("{:.3f}".format, each.auroc.values()),
        ]
        for each in record.lengthscales
    ]
    return text.table([*header, *(f"{text.escape(name)}: AUROC" for name in record.outliers)], rows)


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
    radius = rounded_up(certificate.radius) + UNITS[record.setting.scales]
    return (
        f"Further than {radius} from every training input, "
        f"the tempered predictor's confidence is at most {rounded_up(certificate.bound)}."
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
