import os

import pytest

# The tests run in one process for each core. If each of those started a thread for each core as well, the
# threads would wait for one another, and training a small network would take many times as long.
for variable in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")


@pytest.fixture(scope="session")
def checker():
    """One checker for the whole run, so that each of the papers' claims is proved once."""
    from farcheck.theorems.language import Checker

    return Checker()


@pytest.fixture(scope="session")
def coq():
    """Skips the test if Coq is missing. CI sets the variable, so that the test fails instead."""
    from farcheck.proof.rocq import compiler

    if os.environ.get("FARCHECK_REQUIRE_COQ"):
        compiler.require_coq()
    elif not compiler.has_coq():
        pytest.skip(f"Coq is not installed; run `{compiler.INSTALL}`")
