"""Prints terms as LaTeX and as plain text. Nothing here takes part in a verdict.

`latex` and `plain` print a term by itself. The formulas of one statement share a printer, so that a name
means the same in all of them.
"""

from farcheck.proof.syntax.printing.tex import latex
from farcheck.proof.syntax.printing.typed import plain

__all__ = ["latex", "plain"]
