"""Inactive ReLU units, which change no output and can raise the variance."""
