"""Puts formulas about real numbers to Z3."""
