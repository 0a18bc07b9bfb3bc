"""A user's network: its head, its derivatives, and its behaviour far along a ray."""
