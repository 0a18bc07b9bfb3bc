"""The saved-predictor file: safetensors, with a versioned JSON record in its metadata."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from farcheck.impl.model.fingerprint import digest
from farcheck.support.errors import InputError
from farcheck.support.output import replacing

FORMAT = "farcheck-predictor"
VERSIONS = ("1", "2")
# Version 2 adds these entries of the record, without which a reader would predict wrongly. A file that has
# none of them is written as version 1, so that older releases can still read it.
_NEW_IN_VERSION_2 = frozenset(["parameters", "scales"])


class Saved(NamedTuple):
    """The content of a file: settings that JSON can hold, and named tensors."""

    record: dict[str, Any]
    tensors: dict[str, Tensor]

    def under(self, prefix: str) -> dict[str, Tensor]:
        """The tensors whose names start with `prefix`, keyed by the rest of the name."""
        return {name.removeprefix(prefix): t for name, t in self.tensors.items() if name.startswith(prefix)}


def write(path: str | os.PathLike[str], saved: Saved) -> None:
    """Write the file whole or not at all."""
    path = Path(path)
    record = json.dumps(saved.record, allow_nan=False)
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in saved.tensors.items()}
    metadata = {
        "format": FORMAT,
        "version": "1" if _NEW_IN_VERSION_2.isdisjoint(saved.record) else "2",
        "record": record,
        "sha256": _checksum(record, tensors),
    }
    try:
        with replacing(path) as temporary:
            save_file(tensors, temporary, metadata)
    except (OSError, SafetensorError) as error:
        raise InputError(f"cannot write {path}: {getattr(error, 'strerror', None) or error}") from error


def read(path: str | os.PathLike[str], device: torch.device) -> Saved:
    """Read and verify the file, and put its tensors on `device`."""
    try:
        with safe_open(os.fspath(path), framework="pt") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != FORMAT:
                raise InputError(f"{path} is not a saved predictor; it must come from a predictor's save()")
            if metadata.get("version") not in VERSIONS:
                raise InputError(
                    f"{path} has the unknown format {metadata.get('version')!r}; upgrade farcheck"
                )
            names = file.keys()
            # A copy, because the file is mapped and may be overwritten later.
            tensors = {name: file.get_tensor(name).to(device, copy=True) for name in names}
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except SafetensorError as error:
        raise InputError(f"{path} is truncated or not a saved predictor ({error}); save it again") from error
    record = metadata.get("record", "")
    if metadata.get("sha256") != _checksum(record, tensors):
        raise InputError(f"{path} is damaged: its checksum does not match; save it again")
    return Saved(json.loads(record), tensors)


def _checksum(record: str, tensors: Mapping[str, Tensor]) -> str:
    names = sorted(tensors)
    return hashlib.sha256(
        json.dumps([record, names, digest(tensors[name] for name in names)]).encode()
    ).hexdigest()
