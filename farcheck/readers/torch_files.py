"""Read what `torch.save` or safetensors wrote, without running any of it."""

import pickle
import re
import warnings
import zipfile
from collections.abc import Callable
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
    "datetime.date",
    "datetime.datetime",
    "datetime.timedelta",
    "datetime.timezone",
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
    "torch.torch_version.TorchVersion",
    "types.SimpleNamespace",
    # These occur as the default of a defaultdict.
    *(f"builtins.{name}" for name in ("bool", "dict", "float", "frozenset", "int", "list", "range", "str")),
)
# Weights may be stored in these containers, so each is read as the plain one that the pickle then fills.
_PLAIN_CONTAINERS: dict[str, Callable[..., object]] = {
    "collections.defaultdict": lambda *_: {},
    "collections.deque": lambda *_: [],
}
# Torch's safe loader knows only the instructions of this pickle protocol, which is the default of torch.save.
_SAFE_PROTOCOL = 2


class Unread:
    """Takes the place of a NumPy value or a setting in a checkpoint, and discards its content."""

    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, _: object) -> None:
        pass


def read_torch_file(path: Path, remedy: str) -> object:
    """The file's content, on the CPU. `remedy` says how to save it if it holds pickled objects."""
    start = pickled = first_bytes(path)
    try:
        if start[8:9] == b"{" and not start.startswith((ZIP, b"\x80\x02\x8a")):
            return safetensors.torch.load_file(path)
        if start.startswith(ZIP):
            pickled = _check_archive(path, remedy)
        allowed: list[Any] = [TensorDataset, Subset, *((Unread, name) for name in _SKIPPED_TYPES)]
        allowed += [(plain, name) for name, plain in _PLAIN_CONTAINERS.items()]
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
        if (
            pickled[:1] == pickle.PROTO
            and _SAFE_PROTOCOL < ord(pickled[1:2] or b"\0") <= pickle.HIGHEST_PROTOCOL
        ):
            raise InputError(
                f"{path} was saved with pickle protocol {pickled[1]}, which cannot be opened without the "
                f"risk of running code; {remedy}, and leave out pickle_protocol"
            ) from None
        raise InputError(
            f"{path} is truncated or damaged, or was written by neither torch.save nor safetensors; "
            f"copy it again, or {remedy}"
        ) from error


def _check_archive(path: Path, remedy: str) -> bytes:
    """The start of the archive's pickle. Refuses one that is too large when unpacked, or is TorchScript."""
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        pickles = [member for member in members if member.filename.endswith("/data.pkl")]
        start = archive.open(pickles[0]).read(2) if pickles else b""
    refuse_large(f"{path}, unpacked,", sum(member.file_size for member in members))
    if any(member.filename.endswith("/constants.pkl") for member in members):
        raise InputError(f"{path} is a TorchScript program, and opening that could run code; {remedy}")
    return start
