"""Evaluate a statement on numbers, in ball arithmetic and without Torch."""
