"""Terms as LaTeX and as plain text. Nothing here takes part in a verdict."""

from farcheck.theorems.printing.tex import latex
from farcheck.theorems.printing.typed import plain

__all__ = ["latex", "plain"]
