"""The two papers: which of them makes a claim, and where."""

import re
from dataclasses import dataclass

from farcheck.theorems.kernel.claim import Claim


@dataclass(frozen=True)
class Paper:
    name: str
    citation: str
    landmarks: tuple[str, ...] = ("",)
    """Its numbered items in order. A claim that names none stands where the empty one is."""

    @property
    def errata(self) -> str:
        return f"errata-{self.name}.md"


@dataclass(frozen=True)
class Fault:
    name: str
    meaning: str


PAPERS = (
    Paper(
        "draft",
        "Anonymous, *Dynamic Tempering for Asymptotic Uniform Confidence in Bayesian ReLU Networks*",
        (
            *("eq. 1", "", "Proposition 1", "eq. 5", "before eq. 8", "eq. 8"),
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
    "substantive": Fault("Substantive", "it fails in ordinary cases"),
    "edge": Fault("Edge case", "it fails only in a special case that it does not exclude"),
    "slip": Fault("Slip", "a typo, an index or a loose word"),
}


def paper_of(claim: Claim) -> Paper | None:
    """The paper that makes the claim. Repairs, lemmas and whatever is `ours` have none."""
    if claim.id.endswith(".repaired"):
        return None
    return next((paper for paper in PAPERS if claim.source.startswith(paper.name)), None)


def place(claim: Claim) -> str:
    """Such as `§4, Theorem 1`."""
    return re.sub(r"^\w+,? *", "", claim.source)


def position(claim: Claim, paper: Paper) -> tuple[tuple[int, ...], int]:
    """A key that sorts a paper's claims in its own order. The abstract has no section, and comes first."""
    section = re.search(r"§(\d+(?:\.\d+)*)", claim.source)
    named = max((mark for mark in paper.landmarks if mark in claim.source), key=len)
    return tuple(map(int, section[1].split("."))) if section else (), paper.landmarks.index(named)


def attribution(claim: Claim) -> str:
    """One plain sentence on who makes the claim."""
    if (paper := paper_of(claim)) is not None:
        return f"From the {paper.name}, {place(claim)}, as printed in the copy checked."
    context = place(claim).removeprefix(";").strip() if claim.source.startswith("ours") else ""
    return f"This statement is ours; neither paper makes it{f' ({context})' if context else ''}."


def short_source(claim: Claim) -> str:
    return claim.source if paper_of(claim) else "ours"
