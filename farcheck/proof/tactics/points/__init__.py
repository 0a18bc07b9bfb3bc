"""Finds exact points, and certifies what a statement does at them."""
