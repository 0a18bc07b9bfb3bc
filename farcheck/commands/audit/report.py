"""Findings as Markdown and as a few lines for the terminal."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from farcheck.commands.audit import findings as rules
from farcheck.commands.audit.findings import Findings
from farcheck.commands.audit.methods import TITLES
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
class Origin:
    """How the model was named on the command line; None for one that was passed in Python."""

    model: str | None = None
    weights: str | None = None


def probability(value: float) -> str:
    """Three decimals, or as many more as tell it from certainty."""
    if value >= 1:
        return "1"
    if 1 - value < 1e-6:
        return f"1 - {1 - value:.0e}".replace("e-0", "e-")
    return f"{value:.{max(3, 1 - math.floor(math.log10(1 - value)))}f}"


def markdown(findings: Findings, origin: Origin, predictor: str | None, images: Mapping[str, str]) -> str:
    """`predictor` is the path of the saved file, if any; `images` maps each figure's name to its address."""
    values = {
        **vars(findings),
        "headline": _headline(findings),
        "comparison": text.table(*_comparison(findings)),
        "families": _families(findings),
        "sentence": _sentence(findings),
        "tally": _tally(findings),
        "loading": text.fenced(loading_lines(origin, predictor), "python") if predictor else None,
        "origin": origin,
        "images": images,
        "rules": rules,
    }
    filters = {"p": probability, "g": "{:.3g}".format, "n": "{:,}".format}
    return render(__package__, "report.md.j2", values, filters)


def summary(findings: Findings) -> str:
    header, rows = _comparison(findings)
    notes = [f"Note: {text.printable(note)}" for note in findings.notes]
    return "\n".join(
        [
            _headline(findings),
            "",
            text.columns([header, *rows]),
            "",
            _sentence(findings),
            _tally(findings),
            *notes,
        ]
    )


def loading_lines(origin: Origin, predictor: str) -> str:
    arguments = ", ".join(repr(value) for value in (origin.model, origin.weights) if value)
    model = f"model = fc.load_model({arguments})" if origin.model else "# model: the network that was audited"
    return f"import farcheck as fc\n\n{model}\npredictor = fc.load({predictor!r}, model)"


def _headline(findings: Findings) -> str:
    plain, tempered = findings.methods["map"], findings.methods["tempered"]
    reaches = f"its confidence reaches {probability(plain.far_confidence.worst)}"
    uniform = f"uniform is {1 / findings.setting.classes:.3g}"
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


def _comparison(findings: Findings) -> tuple[list[str], list[list[str]]]:
    has_outliers = "ood" in findings.setting.examples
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
        for name, method in findings.methods.items()
    ]
    return [*header, *["AUROC"] * has_outliers, "Verdict"], rows


def _families(findings: Findings) -> str:
    rays = findings.setting.rays
    rows = []
    for name, method in findings.methods.items():
        far = method.far_confidence
        cells = [
            f"{probability(s.mean)} / {probability(s.worst)}" for s in [*far.families.values(), far.limit]
        ]
        rows.append([TITLES[name], *cells, "exact" if far.limit_is_exact else "estimated"])
    header = ["Method", *(f"{FAMILIES[family]} ({count})" for family, count in rays.items())]
    return text.table([*header, "Limit alone", "The limit is"], rows)


def _sentence(findings: Findings) -> str:
    if (certificate := findings.certificate) is None:
        return "No certificate can be given for this model."
    return (
        f"Further than {_rounded_up(certificate.radius)} from every training input, "
        f"the tempered predictor's confidence is at most {_rounded_up(certificate.bound)}."
    )


def _tally(findings: Findings) -> str:
    counts = Counter(claim.status for claim in findings.claims)
    failed = ", ".join(claim.id for claim in findings.claims if claim.status == "failed")
    return (
        f"Of {len(findings.claims)} proved claims, {counts['held']} held on this model, "
        + (f"{counts['failed']} FAILED ({failed}), " if failed else "none failed, ")
        + f"{counts['inapplicable']} do not apply, "
        f"and {counts['unchecked'] + counts['undecided']} could not be checked."
    )


def _rounded_up(value: float) -> str:
    """Four digits. Rounding down would make the sentence claim more than is proved."""
    shown = float(f"{value:.4g}")
    if shown < value * (1 - 1e-15):
        shown += 10.0 ** (math.floor(math.log10(value)) - 3)
    return f"{shown:.4g}"
