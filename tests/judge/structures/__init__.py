"""Judges verdicts on vectors, matrices, binders, chance and unknown functions, which are given as text."""
