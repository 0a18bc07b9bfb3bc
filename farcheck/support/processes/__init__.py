"""Starts and stops every process that farcheck uses: the workers of the pool, and the solvers."""
