"""The far-field certificate, which neither paper states."""
