"""`farcheck verify`: proves the catalogue's claims, checks them on Torch, and records both."""
