"""Run another program, and stop it if the caller is stopped."""

import subprocess
from collections.abc import Generator, Sequence
from pathlib import Path


def output_lines(command: Sequence[str], folder: Path) -> Generator[str, None, None]:
    """Each line that the program prints in `folder`, errors included. Closing the generator stops it."""
    with subprocess.Popen(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            yield from process.stdout or ()
            process.wait()
        finally:
            process.terminate()  # Unlike a kill, this lets `make` stop the programs that it started.
