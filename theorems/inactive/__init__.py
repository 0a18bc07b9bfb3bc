"""Inactive ReLU units, from the draft."""
