import gzip
import struct

import numpy as np
import pytest

from farcheck.commands.reproduce import run
from farcheck.commands.reproduce.lab.checkpoints import Checkpoints
from farcheck.commands.reproduce.lab.workbench import Lab
from farcheck.commands.reproduce.sizes import QUICK


@pytest.fixture(autouse=True)
def no_installed_data(monkeypatch, tmp_path):
    monkeypatch.setattr(run, "DEBIAN_FOLDER", tmp_path / "not-installed")


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    return Lab(QUICK, Checkpoints(tmp_path_factory.mktemp("steps"), "tests"))


@pytest.fixture
def fashion_folder(tmp_path):
    """Files in Fashion-MNIST's format, in which class c is a bright band at row 2c."""
    folder, random = tmp_path / "fashion", np.random.default_rng(0)
    folder.mkdir()
    for part, count in (("train", QUICK.fashion_train + QUICK.fashion_val), ("t10k", QUICK.fashion_test)):
        labels = (np.arange(count) % 10).astype(np.uint8)
        images = random.integers(0, 60, (count, 28, 28), dtype=np.uint8)
        images[np.arange(count), 2 * labels] = 255
        for name, array in (("images-idx3", images), ("labels-idx1", labels)):
            header = struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape)
            (folder / f"{part}-{name}-ubyte.gz").write_bytes(gzip.compress(header + array.tobytes(), 1))
    return folder
