"""Several classes, from the review."""
