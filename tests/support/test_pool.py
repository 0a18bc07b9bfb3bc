import os
from functools import partial
from operator import attrgetter

import pytest

from farcheck.support.errors import InputError
from farcheck.support.processes import pool
from farcheck.theorems import catalog


@pytest.fixture(autouse=True)
def one_worker(monkeypatch):
    monkeypatch.setattr(pool, "_cores", lambda: 1)


def test_one_worker_serves_every_lane_and_has_ended_afterwards():
    [claim] = catalog.select(["far.ratio"])
    done = pool.run_jobs("testing", {"pid": os.getpid}, {"witness": partial(attrgetter("witnesses"), claim)})
    assert done["witness"][0] is claim.witnesses[0]
    with pytest.raises(ProcessLookupError):
        os.kill(done["pid"], 0)


def test_a_worker_that_dies_is_reported_with_its_job():
    with pytest.raises(InputError, match="the process for the exit ended with status 3"):
        pool.run_jobs("testing", {"the exit": partial(os._exit, 3)})
