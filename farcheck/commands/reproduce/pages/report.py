"""Present a run as Markdown, figures, JSON and a few lines for the terminal."""

import math
import platform
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from io import BytesIO
from pathlib import Path
from typing import get_args

import matplotlib
import torch
from matplotlib.figure import Figure

from farcheck.commands.reproduce.data import fashion_files
from farcheck.commands.reproduce.pages import tables
from farcheck.commands.reproduce.reproduction import FinishedExperiment, Reproduction
from farcheck.commands.reproduce.results.criteria import JudgedCriterion, ReproductionVerdict
from farcheck.commands.reproduce.results.measurements import PerSeed
from farcheck.commands.reproduce.sizes import RunSizes
from farcheck.support.output import to_json
from farcheck.support.plotting import style, to_png
from farcheck.support.progress import track
from farcheck.support.templates import render
from farcheck.support.text import counted


def figure_files(experiments: dict[str, FinishedExperiment], sizes: RunSizes) -> dict[str, bytes]:
    """The content of each figure's files, by file name."""
    files = {}
    with style():
        for finished in track(list(experiments.values()), "figures"):
            for stem, figure in finished.experiment.draw(finished.results).items():
                files[f"{stem}.png"] = to_png(figure)
                if sizes.pdf:
                    files[f"{stem}.pdf"] = _to_pdf(figure)
    return files


def markdown(run: Reproduction) -> str:
    """The text of README.md. report.md.j2 gives each experiment's template its `results` and `tables`."""
    values = {
        "run": run,
        "sizes": run.sizes,
        "tables_of": {
            name: tables.ExperimentTables(finished.experiment, finished.results)
            for name, finished in run.experiments.items()
        },
        "verdict_table": tables.verdicts,
        "mean_and_deviation": tables.mean_and_deviation,
        "median_and_range": tables.median_and_range,
        "tally": _tally(run),
        "machine": _machine(),
        "how_to_get": fashion_files.HOW_TO_GET,
    }
    return render(__package__, "report.md.j2", values)


def as_json(run: Reproduction) -> str:
    """The text of experiments.json."""
    return to_json(
        {
            "plan": asdict(run.sizes),
            "machine": _machine(),
            "wall_seconds": None if run.resumed_steps else round(run.wall_seconds, 1),
            "cpu_seconds": round(run.cpu_seconds, 1),
            "resumed_steps": run.resumed_steps,
            "lacks_fashion_mnist": run.lacks_fashion,
            "fashion_mnist_differs": run.other_images,
            "experiments": {name: _experiment_json(finished) for name, finished in run.experiments.items()},
        }
    )


def summary(run: Reproduction) -> Iterator[str]:
    """The lines that the command prints at the end."""
    if run.sizes.is_quick:
        yield "A quick run: its numbers are no evidence."
    elif run.statements:
        yield f"The review's statements: {_tally(run)}."
    resumed = f", with {run.resumed_steps} steps of an interrupted run" if run.resumed_steps else ""
    yield f"Took {run.wall_seconds:.0f} s ({run.cpu_seconds:.0f} s of CPU time{resumed})."


def _tally(run: Reproduction) -> str:
    counts = Counter(statement.verdict for statement in run.statements)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in get_args(ReproductionVerdict))


def _experiment_json(finished: FinishedExperiment) -> dict[str, object]:
    results = finished.results
    return {
        "numbers": {
            row: {column: _json_numbers(results.values(row, column)) for column in results.columns(row)}
            for row in results.rows()
        },
        "statements": list(map(_criterion_json, finished.statements)),
        "variants": list(map(_criterion_json, finished.variants)),
        "questions": list(map(_criterion_json, finished.questions)),
    }


def _criterion_json(judged: JudgedCriterion) -> dict[str, object]:
    criterion = judged.criterion
    return {
        "source": criterion.source,
        "text": criterion.text,
        "measure": criterion.quantity.text,
        "relation": criterion.relation,
        "bar": criterion.bar,
        "values": _json_numbers(judged.values),
        "verdict": judged.verdict,
    }


def _json_numbers(values: PerSeed) -> list[float | None]:
    """Eight significant digits of each. JSON has no NaN or infinity, so those become null."""
    return [float(f"{value:.8g}") if math.isfinite(value) else None for value in values]


def _machine() -> str:
    """The processor, the number of threads and Torch's version. Only Linux tells the processor's model."""
    processor = platform.processor() or platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
        processor = next(line for line in lines if line.startswith("model name")).partition(":")[2].strip()
    return f"{processor}, {counted(torch.get_num_threads(), 'thread')}, Torch {torch.__version__}"


def _to_pdf(figure: Figure) -> bytes:
    """A PDF with TrueType fonts, as publishers ask. It has no date, so every run writes the same bytes."""
    buffer = BytesIO()
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        figure.savefig(
            buffer, format="pdf", metadata={"CreationDate": None, "Creator": None, "Producer": None}
        )
    return buffer.getvalue()
