"""What the pytest plugin runs: a user's claim, checked against the user's Torch code."""
