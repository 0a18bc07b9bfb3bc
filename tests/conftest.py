import pytest


@pytest.fixture(scope="session")
def checker():
    """One checker for the whole run, so that each of the papers' claims is proved once."""
    from farcheck.theorems.language import Checker

    return Checker()
