"""Names for the library's claims and witnesses, so that they can be sent to another process."""

from functools import cache

from farcheck.theorems import library


@cache
def claims_and_witnesses() -> dict[str, object]:
    """Each by a name that is the same in every process. They compare by identity, so a copy would not do."""
    claims = library.by_id()
    witnesses = {
        f"{id}/{number}": witness
        for id, claim in claims.items()
        for number, witness in enumerate(claim.witnesses)
    }
    return {**claims, **witnesses}
