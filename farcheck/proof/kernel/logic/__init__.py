"""Terms and statements: what they mean, and where they are defined."""
