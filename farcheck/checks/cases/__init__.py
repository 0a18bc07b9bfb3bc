"""The examples that each claim is checked on, and the extra checks that run beside it."""
