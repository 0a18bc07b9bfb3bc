"""The checker, which proves or refutes a claim. Nothing here imports Torch."""
