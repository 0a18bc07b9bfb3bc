"""The checker: the only maker of verdicts."""
