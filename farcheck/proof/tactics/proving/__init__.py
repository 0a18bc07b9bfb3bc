"""Checks the steps of a proof: what is known at each, and what each must show."""
