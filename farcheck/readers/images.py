"""Read a folder of images with one subfolder for each class, as torchvision's `ImageFolder` does."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from farcheck.readers.data import Data, Role, ShapeTest
from farcheck.support.errors import InputError
from farcheck.support.files import refuse_large
from farcheck.support.progress import track

_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".ppm", ".pgm")
_OWN_LOADER = "for other preprocessing, name a Dataset as file.py:name"


def read_images(folder: Path, role: Role, fits: ShapeTest) -> Data:
    """The images, shaped (N, channels, height, width), with values from 0 to 1.

    They are read in colour, or in grey if only that fits the model. Outliers need no subfolders.
    """
    paths = [path for path in sorted(folder.rglob("*")) if _is_image(path, folder)]
    if not paths:
        raise InputError(f"{folder} is a folder without images; name a file, or a folder of images by class")
    if role != "ood" and (loose := [path for path in paths if path.parent == folder]):
        raise InputError(f"{loose[0]} has no class; put each image in a subfolder named after its class")
    size = _pixels(paths[0], "L").shape[1:]
    channels = 1 if not fits((3, *size)) and fits((1, *size)) else 3
    refuse_large(str(folder), 4 * len(paths) * channels * size.numel())
    inputs = torch.empty(len(paths), channels, *size)
    for row, path in enumerate(track(paths, f"Reading {folder.name}")):
        pixels = _pixels(path, "L" if channels == 1 else "RGB")
        if pixels.shape[1:] != size:
            raise InputError(
                f"{path} has {pixels.shape[2]} × {pixels.shape[1]} pixels, and {paths[0]} has "
                f"{size[1]} × {size[0]}; resize them, or, {_OWN_LOADER}"
            )
        inputs[row] = pixels / 255
    labels = None if role == "ood" else np.array([path.relative_to(folder).parts[0] for path in paths])
    how = "grey" if channels == 1 else "colour"
    note = f"Images were read in {how}, with values from 0 to 1 and no normalisation; {_OWN_LOADER}."
    return Data(str(folder), inputs, labels, notes=(note,))


def _is_image(path: Path, folder: Path) -> bool:
    hidden = any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
    return path.suffix.lower() in _SUFFIXES and not hidden and path.is_file()


def _pixels(path: Path, mode: str) -> Tensor:
    """The image's bytes, shaped (channels, height, width)."""
    try:
        with Image.open(path) as image:
            is_deep = image.mode.startswith(("I", "F"))
            pixels = np.array(image.convert(mode))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} is damaged or is no image ({error}); remove it") from error
    if is_deep:
        raise InputError(f"{path} has more than 8 bits for a pixel, which would be cut off; {_OWN_LOADER}")
    return torch.from_numpy(np.atleast_3d(pixels)).permute(2, 0, 1)
