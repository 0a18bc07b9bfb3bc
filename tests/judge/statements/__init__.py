"""Generates statements and proofs over the whole language from a seed, without using farcheck."""
