"""Is a trained classifier overconfident far from its data, and what fixes it? See `run.audit`."""
