import numpy as np
import pytest
import torch
from PIL import Image

from farcheck import InputError
from farcheck.readers.sources import read_data
from farcheck.readers.tables.reader import TableOptions

PIXELS = np.arange(3 * 2 * 4 * 3, dtype=np.uint8).reshape(3, 2, 4, 3)
NAMES = ["cat/1.png", "dog/big/2.BMP", "dog/one.png"]


@pytest.fixture
def folder(tmp_path):
    for name, pixels in zip(NAMES, PIXELS, strict=True):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(tmp_path / name)
    for stray in ("README.txt", "cat/._1.png"):
        (tmp_path / stray).write_text("no image")
    return tmp_path


def test_each_subfolder_is_a_class_and_the_model_decides_on_colour(folder):
    data = read_data(folder, "train", TableOptions())
    assert data.labels.tolist() == ["cat", "dog", "dog"]
    assert torch.equal(data.inputs, torch.tensor(PIXELS).permute(0, 3, 1, 2) / 255)
    grey = read_data(folder / "dog", "ood", TableOptions(), (), lambda shape: shape[0] == 1).inputs
    luminance = torch.tensor(PIXELS[1:, None] @ [0.299, 0.587, 0.114]).float()
    torch.testing.assert_close(255 * grey, luminance, atol=0.51, rtol=0)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: Image.new("RGB", (5, 5)).save(folder / "dog/z.png"), "z.png has 5 × 5 pixels"),
        (lambda folder: Image.new("RGB", (4, 2)).save(folder / "z.png"), "z.png has no class"),
        (lambda folder: Image.new("I;16", (4, 2)).save(folder / "dog/z.png"), "more than 8 bits"),
        (lambda folder: (folder / "dog/z.jpg").write_text("no image"), "z.jpg is damaged"),
        (lambda folder: [(folder / name).unlink() for name in NAMES], "without images"),
    ],
)
def test_a_folder_that_cannot_be_read_as_it_is(folder, spoil, message):
    spoil(folder)
    with pytest.raises(InputError, match=message):
        read_data(folder, "train", TableOptions())
