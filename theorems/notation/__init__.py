"""The symbols and definitions that the claims share."""
