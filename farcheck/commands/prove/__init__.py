"""`farcheck prove`: reads a user's own claim from a line or a file, checks it, and presents the answer."""
