"""`farcheck check`: goes through the displayed steps of a paper."""
