"""The two papers: which of them makes a claim, and where."""

from dataclasses import dataclass

from farcheck.proof.syntax.claim import Claim, Source


@dataclass(frozen=True)
class Paper:
    """One of the papers whose claims are checked."""

    name: str
    citation: str
    items: tuple[str, ...] = ("",)
    """Its theorems and equations in order. A claim that names no item is sorted at the empty string."""

    @property
    def errata(self) -> str:
        """The name of the file that holds its errata."""
        return f"errata-{self.name}.md"


@dataclass(frozen=True)
class FaultKind:
    """How badly a refuted claim fails, in the words of the report."""

    name: str
    meaning: str


PAPERS = (
    Paper(
        "draft",
        "Anonymous, *Dynamic Tempering for Asymptotic Uniform Confidence in Bayesian ReLU Networks*",
        (
            *("abstract", "eq. 1", "", "Proposition 1", "eq. 5 and 6", "before eq. 8", "eq. 8"),
            *("Lemma 1", "Lemma 2", "Theorem 1", "proof of Theorem 1", "Theorem 2", "Proposition 2"),
        ),
    ),
    Paper(
        "review",
        "Delavande and Vakili (2025), *Being Bayesian, Even Just a Bit, Fixes Overconfidence in ReLU "
        "Networks paper - review & extension*",
    ),
)
FAULTS = {
    "substantive": FaultKind("Substantive", "it fails on ordinary trained networks"),
    "edge": FaultKind("Edge case", "it fails only in special cases that it does not exclude"),
    "slip": FaultKind("Slip", "it has a typo, a wrong index or a loose word"),
}


def paper_of(claim: Claim) -> Paper | None:
    """The paper that makes the claim. Repairs, lemmas and our own claims have none."""
    return next((paper for paper in PAPERS if paper.name == _source(claim).paper), None)


def place(claim: Claim) -> str:
    """Where its paper makes the claim, such as `§4, Theorem 1`."""
    return _source(claim).place


def position(claim: Claim, paper: Paper) -> tuple[tuple[int, ...], int]:
    """A key that sorts a paper's claims in its own order. The abstract has no section, and comes first."""
    source = _source(claim)
    return tuple(int(part) for part in source.section.split(".") if part), paper.items.index(source.item)


def attribution(claim: Claim) -> str:
    """One plain sentence on who makes the claim."""
    if (paper := paper_of(claim)) is None:
        return "This statement is ours; neither paper makes it."
    return f"From the {paper.name}, {place(claim)}, as printed in the copy checked."


def short_source(claim: Claim) -> str:
    """Such as `draft §4, Theorem 1`, or `ours`."""
    return str(_source(claim))


def _source(claim: Claim) -> Source:
    return claim.source if isinstance(claim.source, Source) else Source("ours")
