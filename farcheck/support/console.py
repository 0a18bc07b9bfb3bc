"""Keep output readable on a console whose encoding, such as cp1252 or ASCII, lacks mathematical symbols."""

import codecs
import io
import json
import sys
from encodings import ascii as ascii_codec

_JSON_ESCAPES = "farcheck_json_escapes"
_REAL_ASCII = "farcheck_ascii"
"""ASCII under another name. Click takes a stream named ASCII for a mistake, and writes UTF-8 to it."""


def escape_missing_characters(*, for_json: bool) -> None:
    r"""Make standard output and standard error write an escape such as `\u03c3` for a character they lack.

    If standard output is `for_json` and is not UTF-8, all but ASCII is escaped there, in JSON's own way.
    The document then has the same values whether its reader expects UTF-8 or the console's encoding.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = codecs.lookup(stream.encoding).name
            if for_json and stream is sys.stdout:
                stream.reconfigure(
                    encoding="utf-8" if encoding == "utf-8" else _REAL_ASCII, errors=_JSON_ESCAPES
                )
            else:
                stream.reconfigure(
                    encoding=_REAL_ASCII if encoding == "ascii" else None, errors="backslashreplace"
                )


def fit_to_stdout(text: str) -> str:
    """`text` with an escape for each character that standard output lacks, so that `print` cannot fail.

    This is for the `__str__` of a result. In the user's own program, the streams are not ours to change.
    """
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def _json_escapes(error: UnicodeError) -> tuple[str, int]:
    r"""Python's own escapes would not do: JSON has neither `\xb2` nor `\U0001d465`."""
    assert isinstance(error, UnicodeEncodeError)
    return json.dumps(error.object[error.start : error.end]).strip('"'), error.end


def _find_codec(name: str) -> codecs.CodecInfo | None:
    if name != _REAL_ASCII:
        return None
    codec = ascii_codec.getregentry()
    codec.name = _REAL_ASCII
    return codec


codecs.register_error(_JSON_ESCAPES, _json_escapes)
codecs.register(_find_codec)
