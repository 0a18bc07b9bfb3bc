"""Dynamic tempering: its kernel sum, its length-scale and its certificate."""
