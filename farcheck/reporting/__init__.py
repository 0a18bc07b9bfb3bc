"""Presents the checker's result on one claim, for any command that asks.

`view` is for the terminal and for notebooks, and `markdown` writes pages for GitHub. The other files hold
what both say about symbols, side conditions, oracles, witnesses and steps. Nothing here takes part in a
verdict.
"""
