"""Turns each use of a rule, an axiom or an oracle into a Rocq proof."""
