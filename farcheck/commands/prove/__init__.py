"""Your own claims: one line, a TOML derivation or a Python one, handed to the checker and presented."""
