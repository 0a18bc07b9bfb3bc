"""Read Fashion-MNIST (Xiao, Rasul and Vollgraf, 2017) from its four IDX files, gzipped or not."""

import gzip
import hashlib
import struct
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor

from farcheck.support.errors import InputError

HOW_TO_GET = (
    "install the Debian or Ubuntu package dataset-fashion-mnist, or download the four .gz files from "
    "https://github.com/zalandoresearch/fashion-mnist and name their folder with --fashion-mnist"
)
KNOWN_DIGEST = "ece172613115fb18b120bec8f6c02271af90b8b8f0a5af5c51cbd5ceed68e619"
"""The digest of Debian's copy. MNIST's files have the same names and format, but another digest."""
CLASSES = 10
_IMAGE = (28, 28)
_MOST_ITEMS = 60_000


@dataclass(frozen=True)
class ByteImages:
    """Images with their labels. Each row of `pixels` is one image, with one byte for each pixel."""

    pixels: Tensor
    labels: Tensor


@dataclass(frozen=True)
class FashionMNIST:
    """The published training and test sets."""

    train: ByteImages
    test: ByteImages

    @cached_property
    def digest(self) -> str:
        """A hash of all the images and labels."""
        parts = (self.train.pixels, self.train.labels, self.test.pixels, self.test.labels)
        return hashlib.sha256(b"".join(part.numpy().tobytes() for part in parts)).hexdigest()


def read(folder: Path, *, least_train: int, least_test: int) -> FashionMNIST:
    """The data in `folder`, which must hold at least the given numbers of images."""
    return FashionMNIST(_images(folder, "train", least_train), _images(folder, "t10k", least_test))


def _images(folder: Path, part: str, least: int) -> ByteImages:
    pixels = _read_idx(folder, f"{part}-images-idx3-ubyte", _IMAGE)
    labels = _read_idx(folder, f"{part}-labels-idx1-ubyte", ())[:, 0].long()
    if len(pixels) != len(labels):
        raise _refusal(f"{folder} has {len(pixels)} {part} images but {len(labels)} labels")
    if len(labels) < least:
        raise _refusal(f"{folder} has {len(labels)} {part} images, and this run needs {least}")
    if set(labels.tolist()) != set(range(CLASSES)):
        raise _refusal(f"the {part} labels in {folder} are not the classes 0 to {CLASSES - 1}")
    return ByteImages(pixels, labels)


def _read_idx(folder: Path, name: str, item: tuple[int, ...]) -> Tensor:
    """Read an IDX file of bytes whose items have the shape `item`. Each item becomes one row."""
    header = struct.Struct(f">4sI{len(item)}I")
    size = torch.Size(item).numel()
    path = folder / name
    try:
        if not path.is_file():
            path = folder / f"{name}.gz"
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            magic, count, *shape = header.unpack(file.read(header.size))
            if magic != bytes([0, 0, 8, 1 + len(item)]) or tuple(shape) != item:
                raise _refusal(f"{path} does not start like Fashion-MNIST's file of that name")
            if not 0 < count <= _MOST_ITEMS:
                raise _refusal(f"{path} declares {count} items, not 1 to {_MOST_ITEMS}")
            # Asking for one byte more reaches the end of the file, where gzip checks its checksum.
            body = bytearray(file.read(count * size + 1))
    except (OSError, EOFError, struct.error, zlib.error) as error:
        raise _refusal(
            f"cannot read {path}: {getattr(error, 'strerror', None) or 'it is damaged'}"
        ) from error
    if len(body) != count * size:
        raise _refusal(f"{path} does not hold the {count} items that it declares")
    return torch.frombuffer(body, dtype=torch.uint8).reshape(count, size)


def _refusal(cause: str) -> InputError:
    """The error for unusable files, which also says where to get the right ones."""
    return InputError(f"{cause}; {HOW_TO_GET}")
