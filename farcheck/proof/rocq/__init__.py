"""Exports proofs as Rocq source, so that they can be checked with no trust in farcheck."""
