import os

import pytest


@pytest.fixture
def trap(tmp_path):
    """An object that makes a folder if it is ever unpickled; the test then fails."""
    marker = tmp_path / "ran"

    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(marker),)

    yield Trap()
    assert not marker.exists()
