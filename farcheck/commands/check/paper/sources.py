"""The files of a project, as one stream of tokens in which the macros are expanded."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from farcheck.commands.check.paper.markdown import as_latex
from farcheck.proof.syntax.latex.macros import Expander
from farcheck.proof.syntax.latex.tokens import DIRECTIVE, TexToken, tokenize
from farcheck.support.errors import InputError
from farcheck.support.files import first_bytes

MAX_BYTES = 2_000_000
"""For all files together. A file counts each time that it is included."""
MAX_FILES, MAX_DEPTH = 500, 20
MARKDOWN = {".md", ".markdown"}
_PACKAGES = {r"\usepackage", r"\RequirePackage"}
_CLASS = re.compile(r"^[^%\n]*\\documentclass", re.MULTILINE)


@dataclass
class Project:
    """A main file and what it includes. Each file is named by its path from the main file's folder."""

    main: Path
    tokens: list[TexToken] = field(default_factory=list)
    comments: list[TexToken] = field(default_factory=list)
    """Those for farcheck in the preamble."""
    theorems: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    included_by: dict[str, str] = field(default_factory=dict)
    bytes_left: int = MAX_BYTES
    files_left: int = MAX_FILES

    def read(self) -> "Project":
        text, expander = self._text(self.main), Expander(self._included)
        source = as_latex(text) if self.main.suffix.lower() in MARKDOWN else text
        self.included_by[self.main.name] = ""
        try:
            tokens = list(expander.expand(tokenize(source, self.main.name)))
        except RecursionError:
            raise InputError(f"the definitions in {self.main} are nested too deeply") from None
        texts = [token.text for token in tokens]
        start = texts.index(r"\begin{document}") if r"\begin{document}" in texts else 0
        end = texts.index(r"\end{document}") if r"\end{document}" in texts else len(texts)
        self.comments = [token for token in tokens[:start] if token.text.startswith(DIRECTIVE)]
        self.tokens = [token for token in tokens[start:end] if not token.file.endswith(".sty")]
        self.theorems = expander.theorems
        return self

    def _text(self, path: Path) -> str:
        if b"\0" in first_bytes(path) or path.suffix.lower() == ".pdf":
            raise InputError(f"{path} is not text in UTF-8; give the LaTeX source, saved as UTF-8")
        self.bytes_left -= path.stat().st_size
        self.files_left -= 1
        if self.bytes_left < 0 or self.files_left < 0:
            raise InputError(
                f"with {path}, the paper is beyond the limit of {MAX_BYTES:,} bytes in {MAX_FILES} files"
            )
        return path.read_text(encoding="utf-8-sig", errors="replace")

    def chain(self, file: str) -> list[str]:
        """The file, the one that includes it, and so on."""
        return [file, *self.chain(self.included_by[file])] if file else []

    def _included(self, command: TexToken, name: str) -> list[TexToken]:
        folder, where = self.main.parent.resolve(), f"{command.file}:{command.line}"
        is_package, name = command.text in _PACKAGES, name.strip('"')
        if not name.isprintable() or len(name) > 200:
            raise InputError(f"{where}: this is no file name")
        paths = [
            (folder / each).resolve() for each in ([f"{name}.sty"] if is_package else [f"{name}.tex", name])
        ]
        if not paths[0].is_relative_to(folder) or not paths[-1].is_relative_to(folder):
            raise InputError(f"{where}: {name} lies outside the project's folder {self.main.parent}")
        path = next((each for each in paths if each.is_file() and each.stat().st_size), None)
        if path is None:
            if not is_package and not any(each.is_file() for each in paths):
                self.notes.append(f"{where}: there is no file {name}, so nothing in it was checked")
            return []
        file, outer = path.relative_to(folder).as_posix(), self.chain(command.file)
        if is_package and file in self.included_by:
            return []
        if file in outer:
            raise InputError(f"{where}: {file} includes itself")
        if len(outer) >= MAX_DEPTH:
            raise InputError(f"{where}: files are included more than the limit of {MAX_DEPTH} deep")
        self.included_by[file] = command.file
        return list(tokenize(self._text(path), file))


def project_of(path: Path) -> tuple[Project, str]:
    """The project, and this file's name in it. A chapter is read as part of the paper that includes it."""
    first_bytes(path)
    if path.suffix.lower() == ".tex" and not _has_class(path):
        folders = [path.parent, path.parent / ".."]
        for main in (each for folder in folders for each in sorted(folder.glob("*.tex"))):
            if _has_class(main, naming=path.stem):
                project = Project(main).read()
                file = path.resolve().relative_to(main.parent.resolve()).as_posix()
                if file in project.included_by:
                    project.notes = [f"{path} was read as a part of {main}"]
                    return project, file
    return Project(path).read(), path.name


def _has_class(path: Path, naming: str = "") -> bool:
    """Whether the file starts a document, and has this word in it."""
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        return False
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    return naming in text and _CLASS.search(text) is not None
