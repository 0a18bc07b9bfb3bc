"""The value of each symbol of a claim, on a drawn example or in an audit. Start with `table.py`."""
