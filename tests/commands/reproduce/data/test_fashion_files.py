import gzip

import pytest

from farcheck import InputError
from farcheck.commands.reproduce.data import fashion_files

IMAGES, LABELS = "t10k-images-idx3-ubyte.gz", "t10k-labels-idx1-ubyte.gz"


def read(folder, least=1):
    return fashion_files.read(folder, least_train=least, least_test=1)


def inside(change):
    return lambda packed: gzip.compress(change(gzip.decompress(packed)), 1)


def test_images_keep_their_labels(fashion_folder):
    images = read(fashion_folder).train
    brightest_row = images.pixels.reshape(-1, 28, 28).sum(dim=2).argmax(dim=1)
    assert brightest_row.tolist() == (2 * images.labels).tolist()


def test_unpacked_files_give_the_same_data(fashion_folder):
    packed = read(fashion_folder).digest
    for path in list(fashion_folder.iterdir()):
        path.with_suffix("").write_bytes(gzip.decompress(path.read_bytes()))
        path.unlink()
    assert read(fashion_folder).digest == packed


def test_one_pixel_changes_the_digest(fashion_folder):
    before, path = read(fashion_folder).digest, fashion_folder / IMAGES
    path.write_bytes(inside(lambda raw: raw[:-1] + b"\xfe")(path.read_bytes()))
    assert read(fashion_folder).digest != before


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        (IMAGES, lambda packed: b"", "damaged"),
        (IMAGES, lambda packed: packed[: len(packed) // 2], "damaged"),
        (IMAGES, lambda packed: packed[:-8] + bytes(8), "damaged"),
        (IMAGES, lambda packed: b"<html>Not found</html>", "damaged"),
        (IMAGES, inside(lambda raw: raw[:-1]), "does not hold"),
        (IMAGES, inside(lambda raw: raw + b"\0"), "does not hold"),
        (IMAGES, inside(lambda raw: raw[:11] + b"\x20" + raw[12:]), "does not start like"),
        (IMAGES, inside(lambda raw: raw[:4] + b"\xff" * 4 + raw[8:]), "declares 4294967295"),
        (LABELS, inside(lambda raw: raw[:-1] + b"\x0a"), "not the classes"),
        (LABELS, inside(lambda raw: raw[:4] + (20).to_bytes(4) + raw[8:28]), "but 20 labels"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause_and_the_mend(fashion_folder, name, damage, cause):
    path = fashion_folder / name
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=f"{cause}.*dataset-fashion-mnist"):
        read(fashion_folder)


def test_too_few_images_are_refused(fashion_folder):
    with pytest.raises(InputError, match="needs 22000"):
        read(fashion_folder, least=22_000)
