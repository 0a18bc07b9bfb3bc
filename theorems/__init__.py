"""The papers' claims with their proofs, and the notation, lemmas and facts that they share."""
