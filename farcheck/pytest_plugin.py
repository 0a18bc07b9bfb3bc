"""Collects claims from a user's project: `*.claim.toml` files, `fc.claim(…)` in test files, and papers.

pytest loads this wherever farcheck is installed, so it imports nothing heavy until a claim turns up.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from farcheck.support.errors import InputError
from farcheck.support.text import printable

if TYPE_CHECKING:
    from farcheck.commands.prove.testing.claim_tests import ClaimTest

_COUNTS = "farcheck examples"
"""The name of the report's property that says how many examples were decided."""


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("farcheck").addoption
    add("--farcheck-timeout", type=float, default=60, metavar="SECONDS", help="for one proof (default: 60)")
    add(
        "--farcheck-examples",
        type=int,
        default=200,
        metavar="N",
        help="for one implementation (default: 200)",
    )
    add("--farcheck-seed", type=int, default=0, metavar="S", help="for drawing the examples (default: 0)")
    parser.addini("farcheck_papers", "the papers whose displayed steps are a test", type="paths")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    is_named = file_path.suffix == ".tex" and parent.session.isinitpath(file_path)
    if is_named or file_path in parent.config.getini("farcheck_papers"):
        return PaperFile.from_parent(parent, path=file_path)
    return ClaimFile.from_parent(parent, path=file_path) if file_path.name.endswith(".claim.toml") else None


def pytest_configure(config: pytest.Config) -> None:
    for path in config.getini("farcheck_papers"):
        if not path.is_file():
            raise pytest.UsageError(
                f"farcheck_papers names {printable(str(path))}, and there is no such file"
            )


def pytest_pycollect_makeitem(collector: pytest.Module, name: str, obj: object) -> list[pytest.Item] | None:
    if _is_instance(obj, "farcheck.proof.syntax.claim", "Claim") and collector.funcnamefilter(name):
        from farcheck.commands.prove.testing.claim_tests import claim

        obj = claim(obj)
    if _is_instance(obj, "farcheck.commands.prove.testing.claim_tests", "ClaimTest"):
        return list(_items(collector, name, obj))  # type: ignore[arg-type]
    return None


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    """Say how much of each passing implementation or paper was really checked."""
    lines = [
        printable(f"{report.nodeid}: {value}")
        for report in terminalreporter.stats.get("passed", [])
        for name, value in getattr(report, "user_properties", [])
        if name == _COUNTS
    ]
    if lines:
        terminalreporter.section("farcheck")
        for line in lines:
            terminalreporter.line(line)


def _is_instance(value: object, module: str, name: str) -> bool:
    """Like `isinstance`, but it imports nothing: no instance exists before the class's module is loaded."""
    # Use `type(value)`: `isinstance` would make a lazy proxy load its target.
    return module in sys.modules and issubclass(type(value), getattr(sys.modules[module], name))


def _items(parent: pytest.Collector, name: str, test: ClaimTest) -> Iterator[pytest.Item]:
    yield ProofItem.from_parent(parent, name=f"{name}[proof]", test=test)
    if test.implementation:
        yield ImplementationItem.from_parent(parent, name=f"{name}[torch]", test=test)


def _lines(error: object) -> str:
    return "\n".join(map(printable, str(error).split("\n")))


class ClaimFile(pytest.File):
    """A `*.claim.toml` file."""

    def collect(self) -> Iterator[pytest.Item]:
        from farcheck.commands.prove.testing.claim_tests import from_file

        try:
            test = from_file(self.path)
        except InputError as error:
            raise self.CollectError(_lines(error)) from None
        return _items(self, test.claim.id, test)


class PaperFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield PaperItem.from_parent(self, name="steps")


class _Item(pytest.Item):
    """A test that fails with a plain message and no traceback."""

    def problem(self) -> str | None:
        """Run the check, and say why it failed if it did."""
        raise NotImplementedError

    def runtest(self) -> None:
        try:
            problem = self.problem()
        except InputError as error:
            problem = str(error)
        if problem is not None:
            pytest.fail(_lines(problem), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class PaperItem(_Item):
    """Passes unless a displayed step is refuted or undefined, or none could be read."""

    def problem(self) -> str | None:
        from farcheck.commands.check.findings import PROBLEMS
        from farcheck.commands.check.run import check

        findings = check(self.path, timeout=self.config.option.farcheck_timeout)
        self.user_properties.append((_COUNTS, findings.summary))
        if all(step.verdict == "unread" for step in findings.steps):
            return f"No step was checked. {findings.summary}"
        lines = (
            line for step in findings.steps if step.verdict in PROBLEMS for line in step.lines(in_full=True)
        )
        return None if findings else "\n".join([*lines, findings.summary])


class _ClaimItem(_Item):
    def __init__(self, *, test: ClaimTest, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.test = test


class ProofItem(_ClaimItem):
    """Passes if the claim is proved."""

    def problem(self) -> str | None:
        from farcheck.commands.prove.run import prove

        answer = prove(self.test.claim, timeout=self.config.option.farcheck_timeout)
        return None if answer else str(answer).replace("--timeout", "--farcheck-timeout")


class ImplementationItem(_ClaimItem):
    """Passes if the user's Torch code agrees with the claim at every drawn example, and most were decided."""

    def problem(self) -> str | None:
        from farcheck.commands.prove.testing.torch_check import check_implementation

        options = self.config.option
        evidence = check_implementation(self.test, options.farcheck_examples, options.farcheck_seed)
        self.user_properties.append((_COUNTS, evidence.counts))
        if evidence.violation is not None:
            return f"{evidence.problem}\n  in {self.test.dtype}, at {evidence.violation.code}"
        return evidence.problem and f"{evidence.problem}; draw fitting values with fc.claim(…, inputs=…)"
