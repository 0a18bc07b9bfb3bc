"""The Laplace approximation, from the review."""
