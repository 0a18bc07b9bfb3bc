"""Read what `torch.save` or safetensors wrote, without running any of it."""

import pickle
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch.utils.data import Subset, TensorDataset

from farcheck.support.errors import InputError
from farcheck.support.files import ZIP, first_bytes, refuse_large

# Training scripts often save objects of these types beside the weights. Loading them would be unsafe (NumPy
# can be made to forge an object from raw bytes), so each is read as an empty `Unread`.
_SKIPPED_TYPES = (
    "argparse.Namespace",
    "datetime.datetime",
    "lightning.fabric.utilities.data.AttributeDict",
    "lightning_fabric.utilities.data.AttributeDict",
    "numpy._core.multiarray._reconstruct",
    "numpy._core.multiarray.scalar",
    "numpy.core.multiarray._reconstruct",
    "numpy.core.multiarray.scalar",
    "numpy.dtype",
    "numpy.ndarray",
    "pathlib.PosixPath",
    "pathlib.WindowsPath",
    "pathlib._local.PosixPath",
    "pathlib._local.WindowsPath",
    "types.SimpleNamespace",
)


class Unread:
    """Takes the place of a NumPy value or a setting in a checkpoint, and discards its content."""

    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, _: object) -> None:
        pass


def read_torch_file(path: Path, remedy: str) -> object:
    """The file's content, on the CPU. `remedy` says how to save it if it holds pickled objects."""
    start = first_bytes(path)
    try:
        if start[8:9] == b"{" and not start.startswith((ZIP, b"\x80\x02\x8a")):
            return safetensors.torch.load_file(path)
        if start.startswith(ZIP):
            _check_archive(path, remedy)
        allowed: list[Any] = [TensorDataset, Subset, *((Unread, name) for name in _SKIPPED_TYPES)]
        quietly = warnings.catch_warnings(action="ignore")
        with quietly, torch.serialization.safe_globals(allowed), path.open("rb") as file:
            return torch.load(file, map_location="cpu", weights_only=True)
    except InputError:
        raise
    except Exception as error:
        # Damage surfaces as a dozen kinds of exception, according to where the file was cut.
        if isinstance(error, pickle.UnpicklingError) and (found := re.search(r"GLOBAL (\S+)", str(error))):
            raise InputError(
                f"{path} holds a pickled Python object ({found[1]}), "
                f"and opening that could run code; {remedy}"
            ) from None
        raise InputError(
            f"{path} is truncated or damaged, or was written by neither torch.save nor safetensors; "
            f"copy it again, or {remedy}"
        ) from error


def _check_archive(path: Path, remedy: str) -> None:
    """Refuse an archive that is too large when unpacked, or that holds a TorchScript program."""
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    refuse_large(f"{path}, unpacked,", sum(member.file_size for member in members))
    if any(member.filename.endswith("/constants.pkl") for member in members):
        raise InputError(f"{path} is a TorchScript program, and opening that could run code; {remedy}")
