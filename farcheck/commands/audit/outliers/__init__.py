"""Measure how well each method, and some usual baselines, tell the user's outliers from held-out inputs."""
