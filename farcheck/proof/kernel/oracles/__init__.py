"""Decision procedures whose answers the checker believes."""
