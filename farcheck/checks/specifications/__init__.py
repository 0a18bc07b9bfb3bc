"""Holds an implementation to the statements of `theorems/specifications/`, in modules of the same names."""
