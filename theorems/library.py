"""The catalogue's claims together with the lemmas and facts that they cite."""

from collections.abc import Iterable, Iterator
from functools import cache

from farcheck.proof.syntax.claim import Chain, Claim, Fact, Step, Use
from farcheck.theorems import catalog
from farcheck.theorems.facts import FACTS


def _within(steps: Iterable[object]) -> Iterator[Step]:
    """These steps, and all the steps nested in them."""
    for step in steps:
        if isinstance(step, Step):
            yield step
            inner = step.links if isinstance(step, Chain) else getattr(step, "by", ())
            yield from _within([*getattr(step, "base", ()), *inner])


def cited(claim: Claim) -> list[Claim]:
    """The claims, lemmas and facts that this claim's proofs and witnesses use directly."""
    used = [step.claim for step in _within([*claim.proof, *claim.printed]) if isinstance(step, Use)]
    return list(dict.fromkeys([*used, *(each for witness in claim.witnesses for each in witness.using)]))


def closure(claims: Iterable[Claim]) -> list[Claim]:
    """The claims and all that they cite, however indirectly, each after what it cites."""
    order: dict[Claim, None] = {}

    def visit(claim: Claim) -> None:
        if claim not in order:
            for each in cited(claim):
                visit(each)
            order[claim] = None

    for claim in claims:
        visit(claim)
    return list(order)


@cache
def by_id() -> dict[str, Claim]:
    """Every claim, lemma and fact."""
    known: dict[str, Claim] = {}
    for claim in closure([*catalog.claims(), *FACTS]):
        if known.setdefault(claim.id, claim) is not claim:
            raise ValueError(f"two different claims have the id {claim.id}")
    return known


def is_lemma(claim: Claim) -> bool:
    """A lemma is proved like a claim, but only serves other proofs and is not in the catalogue."""
    return not isinstance(claim, Fact) and claim not in catalog.claims()
