"""Finished steps, kept on disk until the report is written, so that an interrupted run can go on."""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save

import farcheck.impl
from farcheck import metrics
from farcheck.checks import far_confidence
from farcheck.commands.reproduce.results.measurements import Measurements
from farcheck.support.errors import InputError
from farcheck.support.output import replacing

FOLDER = ".farcheck-resume"
FORMAT = 1


def fingerprint(*settings: object) -> str:
    """A hash of `settings`, of the source code that the experiments run, and of its libraries' versions."""
    digest = hashlib.sha256(repr([*settings, *map(version, ("torch", "numpy", "scikit-learn"))]).encode())
    modules = (Path(metrics.__file__), Path(far_confidence.__file__))
    trees = (Path(farcheck.impl.__file__).parent, Path(__file__).parents[1])
    for path in [*modules, *(p for tree in trees for p in sorted(tree.rglob("*.py")))]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


class Checkpoints:
    """Keeps each finished step as a safetensors file in `folder`.

    A step is computed again if its file is damaged, or was written in another format or with another `key`.
    """

    def __init__(self, folder: Path, key: str) -> None:
        self._folder = folder
        self._key = key
        # The CPU time of every step met so far, and of those among them that this run computed itself.
        self._seconds: dict[str, float] = {}
        self._computed: dict[str, float] = {}

    @property
    def resumed(self) -> dict[str, float]:
        """The steps that an earlier run had finished, each with its CPU time."""
        return {name: seconds for name, seconds in self._seconds.items() if name not in self._computed}

    def step(self, name: str, compute: Callable[[], Measurements], data: str = "") -> Measurements:
        """Return the step's stored result, or else call `compute` and store what it returns.

        `data` is a hash of any files that the step reads. `compute` may run further steps inside this one.
        """
        path = self._folder / f"{name}.safetensors"
        stamp = f"{FORMAT}:{self._key}:{data}"
        record = self._read(path, stamp)
        if record is None:
            known, start = set(self._seconds), self._clock()
            record = compute()
            self._seconds[name] = self._computed[name] = self._clock() - start
            # A later run that loads this step will skip the steps inside it. The file lists them, so that
            # the later run can still count their time and remove their files.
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
        """The process's CPU time without that of finished steps, so that inner steps count only once."""
        return time.process_time() - sum(self._computed.values())

    def _read(self, path: Path, stamp: str) -> Measurements | None:
        try:
            with safe_open(path, "pt") as file:
                header, names = file.metadata() or {}, file.keys()
                if header.get("stamp") != stamp:
                    return None
                arrays = {name: file.get_tensor(name).clone() for name in names}
                record = Measurements(json.loads(header["numbers"]), arrays)
                self._seconds = json.loads(header["steps"]) | self._seconds
                return record
        except (OSError, SafetensorError, KeyError, ValueError):
            return None

    def _write(self, path: Path, header: dict[str, str], record: Measurements) -> None:
        arrays = {name: array.detach().contiguous().clone() for name, array in record.arrays.items()}
        content = save(arrays, header | {"numbers": json.dumps(record.numbers)})
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with replacing(path) as temporary:
                temporary.write_bytes(content)
        except OSError as error:
            raise InputError(f"cannot write in {self._folder}: {error.strerror}") from error
