"""Vectors, matrices, functions and chance, spelt out in the kernel's terms for every reader and printer."""
