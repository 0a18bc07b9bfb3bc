"""Hold what an experiment measured, and judge statements by it."""
