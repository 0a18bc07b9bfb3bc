"""Plumbing that knows nothing about proofs or networks."""
