"""How often a refuted claim fails on ordinary trained networks."""
