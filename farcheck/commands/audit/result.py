"""The result of an audit: numbers to read, a predictor to use, and a report to show or save."""

import base64
import os
from dataclasses import asdict
from pathlib import Path

from farcheck.commands.audit import report
from farcheck.commands.audit.findings import Findings
from farcheck.impl.predictors.tempering.predictor import DynamicTempering
from farcheck.support.output import staged, to_json, write_files

PREDICTOR_FILE = "predictor.safetensors"


class Audit:
    """`methods`, `certificate`, `claims` and `notes` have the fields of audit.json, as attributes.

    `predictor` is the tuned tempered Laplace. A notebook shows the report, and `print` a summary.
    """

    def __init__(
        self,
        findings: Findings,
        predictor: DynamicTempering,
        figures: dict[str, bytes],
        origin: report.Origin,
    ) -> None:
        self.methods = findings.methods
        self.certificate = findings.certificate
        self.claims = findings.claims
        self.notes = findings.notes
        self.predictor = predictor
        self._findings, self._figures, self._origin = findings, figures, origin

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write README.md, the figures, audit.json and the predictor, all or none."""
        with staged(Path(folder)) as scratch:
            self._write(scratch, Path(folder))

    def __repr__(self) -> str:
        return report.summary(self._findings)

    def _repr_markdown_(self) -> str:
        inline = {
            name: "data:image/png;base64," + base64.b64encode(image).decode()
            for name, image in self._figures.items()
        }
        return report.markdown(self._findings, self._origin, None, inline)

    def _write(self, scratch: Path, folder: Path) -> None:
        names = {name: name for name in self._figures}
        page = report.markdown(self._findings, self._origin, (folder / PREDICTOR_FILE).as_posix(), names)
        record = asdict(self._findings) | asdict(self._origin) | {"predictor": PREDICTOR_FILE}
        # A file name need not be valid Unicode.
        document = to_json(record).encode(errors="backslashreplace")
        write_files(scratch, {"README.md": page, "audit.json": document, **self._figures})
        self.predictor.save(scratch / PREDICTOR_FILE)
