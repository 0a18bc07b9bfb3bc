"""Presents the checker's result on one claim, for any command that asks.

`view` is for the terminal and for notebooks, and `markdown` writes pages for GitHub. What both say about
witnesses and failed steps is in `witnesses` and `steps`. Nothing here takes part in a verdict.
"""
