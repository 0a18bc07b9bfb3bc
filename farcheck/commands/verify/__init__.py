"""`farcheck verify`, `list` and `show`: check the catalogue's claims by proof and on Torch, and report."""
