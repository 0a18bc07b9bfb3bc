"""Finished steps, kept on disk until the report is written, so that an interrupted run can go on."""

import hashlib
import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

import farcheck.impl
from farcheck import metrics
from farcheck.checks import far_confidence
from farcheck.support.errors import InputError

FOLDER = ".farcheck-resume"
FORMAT = 1

Numbers = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Record:
    """What one step found: `numbers[row][column]` for the tables, and `arrays` for the figures."""

    numbers: Numbers = field(default_factory=dict)
    arrays: dict[str, Tensor] = field(default_factory=dict)

    def add(self, row: str, numbers: dict[str, float], **arrays: Tensor) -> None:
        """Extend `row`; an array `name` is stored as `row/name`."""
        if numbers:
            self.numbers.setdefault(row, {}).update(numbers)
        self.arrays.update({f"{row}/{name}": array for name, array in arrays.items()})


def fingerprint(*settings: object) -> str:
    """Changes with `settings`, with the code that measures, and with the libraries that it computes with."""
    digest = hashlib.sha256(repr([*settings, *map(version, ("torch", "numpy", "scikit-learn"))]).encode())
    modules = (Path(metrics.__file__), Path(far_confidence.__file__))
    trees = (Path(farcheck.impl.__file__).parent, Path(__file__).parent)
    for path in [*modules, *(p for t in trees for p in sorted(t.rglob("*.py")))]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


class Checkpoints:
    """One safetensors file a step. A file of another format or fingerprint, or a damaged one, is redone."""

    def __init__(self, folder: Path, key: str) -> None:
        self._folder = folder
        self._key = key
        self._seconds: dict[str, float] = {}
        self._computed: dict[str, float] = {}

    @property
    def resumed(self) -> dict[str, float]:
        """The steps that an earlier run had finished, each with its CPU time."""
        return {name: seconds for name, seconds in self._seconds.items() if name not in self._computed}

    def step(self, name: str, compute: Callable[[], Record], data: str = "") -> Record:
        """The stored result of the step, or else that of `compute`. `data` identifies any files it reads."""
        path = self._folder / f"{name}.safetensors"
        stamp = f"{FORMAT}:{self._key}:{data}"
        record = self._read(path, stamp)
        if record is None:
            known, start = set(self._seconds), self._clock()
            record = compute()
            self._seconds[name] = self._computed[name] = self._clock() - start
            # A later run that finds this step never meets the steps inside it, so it names them.
            steps = {step: seconds for step, seconds in self._seconds.items() if step not in known}
            self._write(path, {"stamp": stamp, "steps": json.dumps(steps)}, record)
        return record

    def discard(self) -> None:
        """Remove the files of this run's steps, and their folder if nothing else is in it."""
        for path in self._folder.glob("*.safetensors"):
            if path.stem in self._seconds:
                path.unlink(missing_ok=True)
        with suppress(OSError):
            self._folder.rmdir()

    def _clock(self) -> float:
        """CPU time that no step has been charged with."""
        return time.process_time() - sum(self._computed.values())

    def _read(self, path: Path, stamp: str) -> Record | None:
        try:
            with safe_open(path, "pt") as file:
                header, names = file.metadata() or {}, file.keys()
                if header.get("stamp") != stamp:
                    return None
                arrays = {name: file.get_tensor(name).clone() for name in names}
                record = Record(json.loads(header["numbers"]), arrays)
                self._seconds = json.loads(header["steps"]) | self._seconds
                return record
        except (OSError, SafetensorError, KeyError, ValueError):
            return None

    def _write(self, path: Path, header: dict[str, str], record: Record) -> None:
        arrays = {name: array.detach().contiguous().clone() for name, array in record.arrays.items()}
        content = save(arrays, header | {"numbers": json.dumps(record.numbers)})
        partial = path.with_suffix(f".{os.getpid()}.part")
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(content)
            partial.replace(path)
        except OSError as error:
            raise InputError(f"cannot write in {self._folder}: {error.strerror}") from error
        finally:
            with suppress(OSError):
                partial.unlink()
