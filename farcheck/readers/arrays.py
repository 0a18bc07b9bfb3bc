"""Find the inputs and labels among the arrays of an .npz, .npy, .pt or .safetensors file."""

import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import Subset, TensorDataset

from farcheck.impl.data.names import INPUT_NAMES, LABEL_NAMES, folded
from farcheck.readers.data import Data, Role
from farcheck.readers.objects import from_arrays, from_object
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
    """Read an .npz or .npy file. The labels of X.npy or X_train.npy are in y.npy or y_train.npy beside it."""
    with _opened(path) as content:
        if isinstance(content, Mapping):
            return _from_mapping(path, content, role)
        if role == "ood":
            return from_arrays(str(path), content, None)
    labels = _labels_beside(path)
    data = read_numpy_pair(path, labels, role)
    return replace(data, notes=(f"The labels of {path.name} were read from {labels.name}.",))


def read_numpy_pair(inputs: Path, labels: Path, role: Role) -> Data:
    """Read the inputs from one .npy file, and their labels from another."""
    arrays = []
    for path in (inputs, labels):
        with _opened(path) as content:
            arrays.append(content)
    return from_object(f"{inputs},{labels}", tuple(arrays), role)


def _labels_beside(path: Path) -> Path:
    """The one file whose name is that of `path`, with a usual name for labels in place of that for inputs."""
    words = re.split(r"([^a-z0-9]+|(?<=train)|(?<=test)|(?=train)|(?=test))", path.name.lower())
    wanted = {
        "".join([*words[:at], label, *words[at + 1 :]])
        for at, word in enumerate(words)
        if word in INPUT_NAMES
        for label in LABEL_NAMES
    }
    found = [other for other in path.parent.iterdir() if other.name.lower() in wanted]
    if len(found) != 1:
        raise InputError(f"{path} has no labels; name the file that holds them too, as in {path},y.npy")
    return found[0]


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    """An .npy file's array, or an .npz file's arrays by name, each of which is read when it is asked for."""
    start = first_bytes(path)
    if not start.startswith((ZIP, b"\x93NUMPY")):
        raise InputError(f"{path} is not a NumPy file; write it with numpy.savez(PATH, X=inputs, y=labels)")
    try:
        with path.open("rb") as file:
            if start.startswith(ZIP):
                members = zipfile.ZipFile(file).infolist()
                refuse_large(f"{path}, unpacked,", sum(member.file_size for member in members))
                file.seek(0)
            yield np.load(file, allow_pickle=False)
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
        if role == "ood":
            return from_object(str(path), content, role)
        content = dict(zip("Xy", content, strict=False))
    if not isinstance(content, Mapping):
        raise InputError(f"{path} holds no tensors; {_REMEDY}")
    return _from_mapping(path, content, role)


def _is_example(item: object) -> bool:
    return isinstance(item, list | tuple) and bool(item) and isinstance(item[0], Tensor)


def _from_mapping(path: Path, arrays: Mapping[str, Tensor | NDArray[Any]], role: Role) -> Data:
    """Pick the inputs and the labels for `role` from a file's named arrays."""
    if role == "ood" and arrays and list(arrays) == [f"arr_{place}" for place in range(len(arrays))]:
        # numpy.savez was given arrays without names.
        return from_object(str(path), list(arrays.values()), role)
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
    is_obvious = split == ("",) and (
        role != "ood" or all(key == inputs or folded(str(key)) in LABEL_NAMES for key in arrays)
    )
    notes = () if is_obvious else (f"{path.name}: the array {inputs!r} was taken as the {role} inputs.",)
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
