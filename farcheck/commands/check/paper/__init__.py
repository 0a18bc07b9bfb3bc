"""Reads a paper: its files, its sentences and displays, and the hypotheses under which each step stands."""
