"""Measures how much of `impl/` the checks run, and how many mechanical changes to it they notice."""
