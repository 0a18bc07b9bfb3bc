"""Torch predictors. Nothing here imports SymPy."""
