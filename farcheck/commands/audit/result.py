"""The result of an audit: numbers to read, a predictor to use, and a report to show or save."""

import base64
import os
from dataclasses import asdict
from pathlib import Path

from farcheck.commands.audit.pages import report
from farcheck.commands.audit.record import AuditRecord
from farcheck.impl.predictors.tempering.predictor import DynamicTempering
from farcheck.support.console import fit_to_stdout
from farcheck.support.output import staged, to_json, write_files

PREDICTOR_FILE = "predictor.safetensors"


class AuditResult:
    """What `fc.audit` returns. A notebook shows it as the report, and `print` gives a summary.

    All attributes but the last have the same fields as their entries in audit.json.

    Attributes:
        methods: The results of "map" (the plain network), "temperature", "laplace" and "tempered". Each has
            its `far_confidence` and its `verdict` on that, and held-out scores such as `accuracy` and `nll`.
        outliers: For each set of outliers by its name, the `verdict` on tempering there, the share that is
            `beyond_radius`, and the `auroc` and `fpr95` of each of the `scores`.
        lengthscales: The held-out `nll` and each set's `auroc` at multiples of the length-scale.
        certificate: The `radius` beyond which the tempered predictor's confidence is at most `bound`. It is
            None if no certificate can be given, and a note then says why.
        claims: For each proved claim, its `id` and its `status` on this model.
        notes: Warnings about the model and the data, as sentences.
        predictor: The tuned tempered Laplace, ready for `predict_proba`.

    >>> import torch
    >>> import farcheck as fc
    >>> model = torch.nn.Linear(1, 1)
    >>> _ = model.load_state_dict({"weight": torch.tensor([[2.0]]), "bias": torch.zeros(1)})
    >>> x = torch.linspace(-2, 2, 50)[:, None]
    >>> result = fc.audit(model, (x, (x[:, 0] > 0).long()))
    >>> result.certificate.bound
    0.51
    >>> result.predictor.predict_proba(torch.tensor([[1000.0]])).tolist()
    [[0.5, 0.5]]
    >>> result.save("my-audit")
    """

    def __init__(
        self,
        record: AuditRecord,
        predictor: DynamicTempering,
        figures: dict[str, bytes],
        origin: report.ModelOrigin,
    ) -> None:
        self.methods = record.methods
        self.outliers = record.outliers
        self.lengthscales = record.lengthscales
        self.certificate = record.certificate
        self.claims = record.claims
        self.notes = record.notes
        self.predictor = predictor
        self._record, self._figures, self._origin = record, figures, origin

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write README.md, the figures, audit.json and predictor.safetensors: all of them, or none.

        Args:
            folder: Where to write. It is created if need be. An earlier report there is replaced, but a file
                that farcheck did not write is never overwritten.
        """
        with staged(Path(folder), "audit") as scratch:
            self._write(scratch, Path(folder))

    def __repr__(self) -> str:
        return report.summary(self._record)

    def __str__(self) -> str:
        return fit_to_stdout(repr(self))

    def _repr_markdown_(self) -> str:
        """The report with its figures embedded, for a notebook."""
        inline = {
            name: "data:image/png;base64," + base64.b64encode(image).decode()
            for name, image in self._figures.items()
        }
        return report.markdown(self._record, self._origin, None, inline)

    def _write(self, scratch: Path, folder: Path) -> None:
        """Write the files into `scratch`. The report names `folder`, to which they will be moved."""
        names = {name: name for name in self._figures}
        page = report.markdown(self._record, self._origin, (folder / PREDICTOR_FILE).as_posix(), names)
        fields = asdict(self._record) | asdict(self._origin) | {"predictor": PREDICTOR_FILE}
        # A file name need not be valid Unicode.
        document = to_json(fields).encode(errors="backslashreplace")
        write_files(scratch, {"README.md": page, "audit.json": document, **self._figures})
        self.predictor.save(scratch / PREDICTOR_FILE)
