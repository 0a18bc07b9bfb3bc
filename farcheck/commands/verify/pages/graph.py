"""Which claim rests on which, as Mermaid diagrams that are small enough to read."""

from collections.abc import Iterator, Mapping, Sequence

from farcheck.proof.syntax.claim import Claim, Fact
from farcheck.proof.tactics.results import Result, Verdict
from farcheck.support.text import fenced
from farcheck.theorems import catalog, library

_STYLES = {
    "proved": "fill:#d5f0e3,stroke:#009E73,color:#000",
    "refuted": "fill:#fbe0d0,stroke:#D55E00,color:#000",
    "trusted": "fill:#eeeeee,stroke:#777777,color:#000",
    "open": "fill:#fff3cf,stroke:#E69F00,color:#000",
}
_SIGNS = {"proved": "✓ ", "refuted": "✗ ", "trusted": "", "open": "? "}


def diagram(claims: Sequence[Claim], results: Mapping[str, Result]) -> str:
    """What these claims cite or repair. It is empty if there would be no arrow."""
    claims = [claim for claim in claims if claim.id in results]
    edges = [(each, "-->", claim) for claim in claims for each in _nearest(claim, results)]
    originals = ((catalog.original(claim), claim) for claim in claims)
    edges += [(old, "-.->", new) for old, new in originals if old is not None and old.id in results]
    nodes = {claim: f"n{n}" for n, claim in enumerate(dict.fromkeys(c for a, _, b in edges for c in (a, b)))}
    lines = []
    for claim, name in nodes.items():
        style = _style(claim, results)
        lines.append(f'{name}["{_SIGNS[style]}{claim.id}"]:::{style}')
    lines += [f"{nodes[start]} {arrow} {nodes[end]}" for start, arrow, end in edges]
    lines += [f"classDef {name} {style}" for name, style in _STYLES.items()]
    return fenced("\n  ".join(["flowchart LR", *lines]), "mermaid") if edges else ""


def _style(claim: Claim, results: Mapping[str, Result]) -> str:
    if isinstance(claim, Fact):
        return "trusted"
    verdict = results[claim.id].verdict
    return verdict.value if verdict in {Verdict.PROVED, Verdict.REFUTED} else "open"


def _cited(claim: Claim, results: Mapping[str, Result], through_claims: bool) -> Iterator[Claim]:
    """The claims and facts that it cites, directly or through lemmas, and on request through claims too."""
    for each in results[claim.id].uses if claim.id in results else ():
        if not library.is_lemma(each):
            yield each
        if through_claims or library.is_lemma(each):
            yield from _cited(each, results, through_claims)


def _nearest(claim: Claim, results: Mapping[str, Result]) -> list[Claim]:
    """The claims and facts that it cites, without those that it also reaches through one of them."""
    direct = list(dict.fromkeys(_cited(claim, results, through_claims=False)))
    farther = {deep for each in direct for deep in _cited(each, results, through_claims=True)}
    return [each for each in direct if each not in farther]
