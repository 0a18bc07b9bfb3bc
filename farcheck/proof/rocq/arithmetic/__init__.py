"""Finds proofs that Rocq can check of what Z3 and the connectives decide."""
