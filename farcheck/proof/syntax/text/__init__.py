"""Reads formulas that are typed as plain text."""
