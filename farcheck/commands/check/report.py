"""Writes the findings as a Markdown page that leads with the problems."""

import re
from collections import Counter
from pathlib import Path

from farcheck.commands.check.findings import Findings
from farcheck.support.output import write_files
from farcheck.support.templates import render
from farcheck.support.text import printable


def _code(text: str) -> str:
    """Inline code that shows the text literally."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {printable(text)} {fence}" if "`" in text else f"`{printable(text)}`"


def write_report(findings: Findings, folder: Path) -> None:
    """Write README.md and check.json. Use it inside `staged`."""
    causes = Counter(step.reason for step in findings.steps if step.verdict == "unread").most_common()
    values = {"findings": findings, "name": Path(findings.file).name, "causes": causes}
    page = render("farcheck.commands.check", "report.md.j2", values, {"code": _code})
    write_files(folder, {"README.md": page, "check.json": findings.as_json()})
