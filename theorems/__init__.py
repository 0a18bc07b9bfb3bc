"""The papers' claims, their proofs and the checker. Nothing here imports Torch."""
