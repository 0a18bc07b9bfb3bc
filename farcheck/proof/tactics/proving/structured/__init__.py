"""Proves statements about vectors, matrices, sums, chance and functions, for all sizes.

Each sum in normal form is an unknown number. The modules here propose true formulas about these numbers, and
`combination` finds a few of them that give the goal. `strategy` is the way in.
"""
