"""Present a run as Markdown, figures, JSON and a few lines for the terminal."""

import math
import platform
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import get_args

import matplotlib
import torch
from matplotlib.figure import Figure

from farcheck.commands.reproduce import fashion_files, tables
from farcheck.commands.reproduce.catalogue import EXPERIMENTS
from farcheck.commands.reproduce.labels import label
from farcheck.commands.reproduce.plan import Plan
from farcheck.commands.reproduce.results import Finding, Results, Values, Verdict
from farcheck.support.output import to_json
from farcheck.support.plotting import style, to_png
from farcheck.support.progress import track
from farcheck.support.templates import render

_KINDS = ("statements", "variants", "questions")


@dataclass(frozen=True)
class Run:
    plan: Plan
    results: dict[str, Results]
    lacks_fashion: bool
    other_images: bool
    """Whether the files read as Fashion-MNIST hold something else."""
    resumed: int
    """The steps that came from an earlier run. They count towards the CPU time, but not the wall time."""
    wall_seconds: float
    cpu_seconds: float

    @cached_property
    def findings(self) -> dict[str, dict[str, list[Finding]]]:
        """By experiment, then by kind."""
        return {
            name: {kind: [s.judge(results) for s in getattr(EXPERIMENTS[name], kind)] for kind in _KINDS}
            for name, results in self.results.items()
        }

    def every(self, kind: str) -> list[Finding]:
        return [finding for kinds in self.findings.values() for finding in kinds[kind]]


def pictures(results: dict[str, Results], plan: Plan) -> dict[str, bytes]:
    files = {}
    with style():
        for name in track(list(results), "figures"):
            for stem, figure in EXPERIMENTS[name].draw(results[name]).items():
                files[f"{stem}.png"] = to_png(figure)
                if plan.pdf:
                    files[f"{stem}.pdf"] = _to_pdf(figure)
    return files


def markdown(run: Run) -> str:
    values = {
        "tables": tables,
        "label": label,
        "plan": run.plan,
        "run": run,
        "experiments": EXPERIMENTS,
        "tally": _tally(run),
        "machine": _machine(),
        "how_to_get": fashion_files.HOW_TO_GET,
    }
    return render(__package__, "report.md.j2", values)


def as_json(run: Run) -> str:
    experiments = {
        name: {
            "numbers": {
                row: {column: _listed(results.values(row, column)) for column in results.columns(row)}
                for row in results.rows()
            },
            **{kind: list(map(_finding, found)) for kind, found in run.findings[name].items()},
        }
        for name, results in run.results.items()
    }
    return to_json(
        {
            "plan": asdict(run.plan),
            "machine": _machine(),
            "wall_seconds": None if run.resumed else round(run.wall_seconds, 1),
            "cpu_seconds": round(run.cpu_seconds, 1),
            "resumed_steps": run.resumed,
            "lacks_fashion_mnist": run.lacks_fashion,
            "fashion_mnist_differs": run.other_images,
            "experiments": experiments,
        }
    )


def summary(run: Run) -> Iterator[str]:
    if run.plan.name == "quick":
        yield "A quick run: its numbers are no evidence."
    elif run.every("statements"):
        yield f"The review's statements: {_tally(run)}."
    resumed = f", with {run.resumed} steps of an interrupted run" if run.resumed else ""
    yield f"Took {run.wall_seconds:.0f} s ({run.cpu_seconds:.0f} s of CPU time{resumed})."


def _tally(run: Run) -> str:
    counts = Counter(finding.verdict for finding in run.every("statements"))
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in get_args(Verdict))


def _finding(finding: Finding) -> dict[str, object]:
    statement = finding.statement
    return {
        "source": statement.source,
        "text": statement.text,
        "measure": statement.measure.text,
        "relation": statement.relation,
        "bar": statement.bar,
        "values": _listed(finding.values),
        "verdict": finding.verdict,
    }


def _listed(values: Values) -> list[float | None]:
    return [float(f"{value:.8g}") if math.isfinite(value) else None for value in values]


def _machine() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next(line for line in lines if line.startswith("model name")).partition(":")[2].strip()
    threads = torch.get_num_threads()
    return f"{processor}, {threads} thread{'s' * (threads > 1)}, Torch {torch.__version__}"


def _to_pdf(figure: Figure) -> bytes:
    """With TrueType fonts, which publishers ask for, and without a date, so that the bytes repeat."""
    buffer = BytesIO()
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        figure.savefig(
            buffer, format="pdf", metadata={"CreationDate": None, "Creator": None, "Producer": None}
        )
    return buffer.getvalue()
