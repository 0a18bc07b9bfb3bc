"""Rewrites sums and matrix products of any size to a normal form."""
