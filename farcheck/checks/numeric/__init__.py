"""Evaluate a statement on numbers. Nothing here imports Torch."""
