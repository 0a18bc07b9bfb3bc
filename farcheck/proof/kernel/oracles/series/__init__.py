"""Computes limits at +∞ by series expansion."""
