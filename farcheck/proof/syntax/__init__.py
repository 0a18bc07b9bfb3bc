"""How a claim is written, read into terms, and printed again."""
