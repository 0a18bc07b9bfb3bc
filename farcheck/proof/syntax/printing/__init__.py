"""Prints terms as LaTeX and as plain text. Nothing here takes part in a verdict."""

from farcheck.proof.syntax.printing.tex import latex
from farcheck.proof.syntax.printing.typed import plain

__all__ = ["latex", "plain"]
