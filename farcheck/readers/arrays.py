"""Find the inputs and labels among the arrays of an .npz, .npy, .pt or .safetensors file."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import Subset, TensorDataset

from farcheck.impl.data.names import INPUT_NAMES, LABEL_NAMES, folded
from farcheck.readers.data import Data, Role
from farcheck.readers.objects import from_arrays
from farcheck.readers.torch_files import read_torch_file
from farcheck.support.errors import InputError
from farcheck.support.files import ZIP, first_bytes, refuse_large
from farcheck.support.text import quoted

# For each role, the names of the splits to look for, best first. "" stands for arrays with no split's name.
_SPLITS: dict[Role, list[tuple[str, ...]]] = {
    "train": [("train", "training"), ("",)],
    "val": [("val", "valid", "validation"), ("test",), ("",)],
    "test": [("test",), ("",)],
    "ood": [("ood", "outliers"), ("",)],
}
_REMEDY = "save plain tensors, with torch.save({'X': inputs, 'y': labels}, PATH)"


def read_numpy(path: Path, role: Role) -> Data:
    """Read an .npz or .npy file."""
    start = first_bytes(path)
    if not start.startswith((ZIP, b"\x93NUMPY")):
        raise InputError(f"{path} is not a NumPy file; write it with numpy.savez(PATH, X=inputs, y=labels)")
    try:
        with path.open("rb") as file:
            if start.startswith(ZIP):
                members = zipfile.ZipFile(file).infolist()
                refuse_large(f"{path}, unpacked,", sum(member.file_size for member in members))
                file.seek(0)
            content = np.load(file, allow_pickle=False)
            return _from_mapping(path, content if start.startswith(ZIP) else {"X": content}, role)
    except InputError:
        raise
    except Exception as error:
        # Damage surfaces as many kinds of exception, from zipfile, zlib and NumPy's header parser.
        if "allow_pickle" in str(error):
            raise InputError(
                f"{path} holds an array of Python objects, and opening that could run code; "
                "save inputs.astype('float32'), and text labels as labels.astype(str)"
            ) from None
        raise InputError(f"{path} is truncated or damaged; save or copy it again") from error


def read_tensors(path: Path, role: Role) -> Data:
    """Read a file of `torch.save` or safetensors: named tensors, a pair, or a TensorDataset."""
    content = read_torch_file(path, _REMEDY)
    try:
        if isinstance(content, Subset) and isinstance(content.dataset, TensorDataset):
            content = content.dataset[content.indices]
        elif isinstance(content, TensorDataset):
            content = content.tensors
    except (AttributeError, IndexError, TypeError) as error:
        raise InputError(f"{path} holds a damaged data set; {_REMEDY}") from error
    if isinstance(content, Tensor):
        content = [content]
    if isinstance(content, list | tuple) and any(map(_is_example, content[:1])):
        raise InputError(f"{path} holds a list of examples or batches; {_REMEDY}")
    if isinstance(content, list | tuple):
        content = dict(zip("Xy", content, strict=False))
    if not isinstance(content, Mapping):
        raise InputError(f"{path} holds no tensors; {_REMEDY}")
    return _from_mapping(path, content, role)


def _is_example(item: object) -> bool:
    return isinstance(item, list | tuple) and bool(item) and isinstance(item[0], Tensor)


def _from_mapping(path: Path, arrays: Mapping[str, Tensor | NDArray[Any]], role: Role) -> Data:
    """Pick the inputs and the labels for `role` from a file's named arrays."""
    for split in _SPLITS[role]:
        if inputs := _key(path, arrays, INPUT_NAMES, split):
            break
    else:
        split = ("",)
        inputs = next(iter(arrays)) if len(arrays) == 1 else None
    if inputs is None:
        raise InputError(
            f"{path} has no array named X; it has {quoted(arrays)}. Name the inputs X, the labels y"
        )
    labels = None if role == "ood" else _key(path, arrays, LABEL_NAMES, split)
    if labels is None and role != "ood":
        raise InputError(f"{path} has no labels; it has {quoted(arrays)}. Name the inputs X, the labels y")
    notes = () if split == ("",) else (f"{path.name}: the array {inputs!r} was taken as the {role} inputs.",)
    return from_arrays(str(path), arrays[inputs], None if labels is None else arrays[labels], notes)


def _key(
    path: Path, arrays: Mapping[str, object], names: tuple[str, ...], split: tuple[str, ...]
) -> str | None:
    """The one key made of a name and a split, in either order: X_train, train_images, trainX."""
    spellings = {joined for name in names for part in split for joined in (name + part, part + name)}
    found = [
        key for key in arrays if folded(str(key)).replace("_", "") in {s.replace("_", "") for s in spellings}
    ]
    # scikit-learn's data sets have both `data` and `images`, and fit on the first.
    if set(found) == {"data", "images"}:
        return "data"
    found = [key for key in found if key in ("X", "y")] or found
    if len(found) > 1:
        raise InputError(f"{path}: any of {quoted(found)} could be meant. Name the inputs X, the labels y")
    return found[0] if found else None
