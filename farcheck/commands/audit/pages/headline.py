"""An audit's verdict in words: what happens far from the data, and what happens on the user's outliers."""

from collections.abc import Callable

from farcheck.commands.audit.outliers.detection import OutlierResult
from farcheck.commands.audit.outliers.scores import BASELINES
from farcheck.commands.audit.pages.numbers import probability, rounded, rounded_up, share
from farcheck.commands.audit.record import AuditRecord

UNITS = {"none": "", "std": " standard deviations", "given": " units of the given scales"}
"""What follows a distance, for each kind of scales."""


def headline(record: AuditRecord, literal: Callable[[str], str]) -> list[str]:
    """The verdict, with one entry for each topic. `literal` makes a user's text safe to show."""
    outliers = [_on_outliers(literal(name), result) for name, result in record.outliers.items()]
    nothing = "No outliers were given, so this audit does not tell whether tempering helps on yours."
    return [*_alarms(record), _far_away(record), _reach(record), *(outliers or [nothing])]


def _alarms(record: AuditRecord) -> list[str]:
    alarms = []
    if record.certificate and record.certificate.broken:
        alarms.append("Do not rely on this audit: an input was found that breaks its certificate.")
    if any(claim.status == "failed" for claim in record.claims):
        alarms.append("Do not rely on this audit: a proved claim failed on this model.")
    return alarms


def _far_away(record: AuditRecord) -> str:
    plain, tempered = record.methods["map"], record.methods["tempered"]
    reaches = f"its confidence reaches {probability(plain.far_confidence.worst)}"
    uniform = f"uniform is {1 / record.setting.classes:.3g}"
    if plain.verdict == "overconfident":
        first = f"Far from its data, the network is overconfident: {reaches}, where {uniform}."
    else:
        first = f"Far from its data, the network was not found overconfident: {reaches}, where {uniform}."
    far = f"the highest confidence found there is {probability(tempered.far_confidence.worst)}"
    nll = f"its held-out NLL is {tempered.nll:.3g} against the network's {plain.nll:.3g}"
    outcome = {
        "fixed": f"is nearly uniform far away: {far}, and {nll}",
        "overconfident": f"is overconfident far away: {far}, and {nll}",
        "unsure": f"is of no use, since it is unsure on held-out data too: {far}, and {nll}",
        "worse": f"is nearly uniform far away, at a cost: {far}, but {nll}",
    }
    return f"{first} Tempered Laplace {outcome[tempered.verdict]}."


def _reach(record: AuditRecord) -> str:
    """The certified radius beside the extent of the data."""
    if record.certificate is None:
        return "No certificate can be given for this model."
    radius, setting = record.certificate.radius, record.setting
    sentence = (
        f"Its guarantee starts at a distance of {rounded_up(radius)}{UNITS[setting.scales]} from the nearest "
        f"training input, and the training inputs lie up to about {rounded(setting.diameter)} apart"
    )
    if setting.common_length is not None and radius > 2 * setting.common_length:
        return (
            f"{sentence}. They all have the length {setting.common_length:.3g}, and it covers no such input."
        )
    return f"{sentence}, so it covers no input between them." if radius > setting.diameter else f"{sentence}."


def _on_outliers(name: str, result: OutlierResult) -> str:
    these = "these outliers" if name == "outliers" else f"the outliers “{name}”"
    tempered, plain = (result.scores[method].auroc for method in ("tempered", "map"))
    outcome = {
        "fails": f"Tempering failed on {these}",
        "harms": f"Tempering does harm on {these}",
        "no gain": f"Tempering does not clearly help on {these}",
        "detects": f"Tempering detects {these}",
        "helps": f"Tempering helps on {these}, but misses {share(result.scores['tempered'].fpr95)} of them",
    }
    sentence = f"{outcome[result.verdict]}: its AUROC is {tempered:.3f}, and the network's {plain:.3f}"
    sentence += ", where guessing gives 0.5." if result.verdict == "fails" else "."
    if result.beyond_radius is not None:
        sentence += f" The guarantee covers {share(result.beyond_radius)} of these {result.examples:,}."
    if best := result.better_baseline:
        sentence += f" The baseline “{BASELINES[best]}” does better, with {result.scores[best].auroc:.3f}."
    return sentence
