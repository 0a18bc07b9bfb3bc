"""Writes terms, lemmas and equations as Rocq text."""
