"""Reads a derivation from a TOML file, or finds one in a Python file."""

import codecs
import difflib
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from farcheck.commands.prove.reading import WrittenStep, read_claim
from farcheck.proof.syntax.claim import Claim, Fact
from farcheck.support.errors import InputError
from farcheck.support.files import first_bytes
from farcheck.support.output import SCHEMA
from farcheck.support.specs import load_module, load_object
from farcheck.support.text import quoted

MAX_BYTES = 200_000

_KEYS = (
    "schema",
    "title",
    "source",
    "claim",
    "assume",
    "define",
    "steps",
    "implementation",
    "dtype",
    "absolute_tolerance",
)


@dataclass(frozen=True)
class TomlContents:
    """The contents of a TOML file: a claim with its steps, and the code to test against it."""

    claim: Claim
    implementation: Mapping[str, str]
    """For a defined name, the `file.py:name` of the function that computes it. Only pytest loads these."""
    dtype: str
    """The name of the floating-point type in which those functions are tested."""
    absolute_tolerance: float | None = None
    """The error that those functions are allowed however small the true value is, if the file sets one."""


def read_toml(path: Path, assume: Collection[object] = ()) -> TomlContents:
    """Read a TOML derivation, and add the hypotheses `assume` to its own."""
    text = _decode(path)
    try:
        fields = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{path} is not valid TOML: {error}. Formulas go in straight quotes: "x > 0"'
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{path} holds lists nested too deeply, or a number with too many digits") from None
    try:
        return _from_fields(fields, path.name.split(".")[0] or "claim", assume)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def load_claim(spec: str) -> Claim:
    """The claim that `file.py:name` names, or the only one in `file.py`. This runs the file."""
    if spec.endswith(".py"):
        values = vars(load_module(spec)).items()
        found = {name: v for name, v in values if isinstance(v, Claim) and not isinstance(v, Fact)}
        if len(found) != 1:
            raise InputError(f"name one claim, as in {spec}:NAME; the file defines {quoted(found)}")
        return next(iter(found.values()))
    claim = load_object(spec)
    claim = getattr(claim, "claim", claim)
    if not isinstance(claim, Claim):
        raise InputError(f"{spec} is a {type(claim).__name__}, not a Claim")
    return claim


def _decode(path: Path) -> str:
    """The file's text, without what editors and web pages add to it."""
    start = first_bytes(path)
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes for a derivation")
    wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        # No other encoding is guessed: a wrong guess would turn ≤ or π into the name of a variable.
        text = path.read_text("utf-16" if wide else "utf-8").lstrip("\ufeff").rstrip("\x1a")
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{path} is not text in UTF-8; save it again with that encoding")
    # Text copied from a web page brings no-break spaces, and at times its Markdown fence.
    return re.sub(r"\A```(toml)?$|^```\s*\Z", "", text.replace("\xa0", " "), flags=re.MULTILINE)


def _from_fields(fields: Mapping[str, object], name: str, assume: Collection[object]) -> TomlContents:
    schema = fields.get("schema", SCHEMA)
    if str(schema) not in {f"{SCHEMA}", f"{SCHEMA}.0"}:
        raise InputError(f"its schema is {schema!r}, and this farcheck reads {SCHEMA}; upgrade farcheck")
    _refuse_unknown(fields, _KEYS)
    define, implementation = (_table(fields.get(key, {}), key) for key in ("define", "implementation"))
    claim = read_claim(
        _text(fields["claim"], "claim") if "claim" in fields else None,
        [*(_text(each, "assume") for each in _lines(fields.get("assume", []))), *assume],
        define,
        [_step(each) for each in _lines(fields.get("steps", []))],
        name,
    )
    title, source = (_text(fields.get(key, ""), key) for key in ("title", "source"))
    dtype = _text(fields.get("dtype", "float32"), "dtype")
    tolerance = fields.get("absolute_tolerance")
    if not isinstance(tolerance, int | float | None):
        raise InputError("absolute_tolerance must be a number without quotes, such as 1e-6")
    return TomlContents(replace(claim, title=title, source=source), implementation, dtype, tolerance)


def _refuse_unknown(fields: Mapping[str, object], known: Collection[str]) -> None:
    for key in fields:
        if key not in known:
            close = difflib.get_close_matches(key.lower(), known, 1, 0.5)
            hint = f"did you mean {close[0]!r}?" if close else f"the keys are {quoted(known)}"
            raise InputError(f"unknown key {key!r}; {hint}")


def _text(value: object, key: str) -> str:
    # A TOML float has been rounded already, so only a whole number may go without quotes.
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(f"{key} must be text in quotes")
    return str(value)


def _table(value: object, key: str) -> dict[str, str]:
    if not isinstance(value, dict):
        raise InputError(f'{key} must be a table: a line [{key}], and under it lines like name = "..."')
    # TOML puts every key after a header into that table, so `assume` would be taken for a name there.
    if misplaced := [name for name in value if name in _KEYS]:
        raise InputError(f"{misplaced[0]} stands under [{key}]; move it above the first line in brackets")
    return {name: _text(each, f"{key}.{name}") for name, each in value.items()}


def _lines(value: object) -> list[object]:
    """The items of a list, or the lines of a string."""
    if isinstance(value, str):
        return [line for line in value.split("\n") if line.strip()]
    return value if isinstance(value, list) else [value]


def _step(value: object) -> WrittenStep:
    if not isinstance(value, dict):
        text, _, note = _text(value, "a step").partition("#")
        return WrittenStep(text, note.strip())
    _refuse_unknown(value, ("step", "note"))
    return WrittenStep(_text(value.get("step"), "step"), _text(value.get("note", ""), "note"))
