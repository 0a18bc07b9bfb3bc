"""Reads mathematics that is written in LaTeX. TeX is never run, and what has no sure meaning is refused.

A formula goes through `tokens`, `macros`, `items` and `grammar` to become a tree. Then `kinds` finds out
which of its symbols are vectors or matrices, and `meaning` makes it a term.
"""
