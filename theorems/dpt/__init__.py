"""Dynamic tempering, from the draft."""
