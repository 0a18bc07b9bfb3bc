"""Says what a statement means at a point, and whether a verdict agrees with that, without using farcheck."""
