"""The Torch predictors that the claims are tested on. Nothing here imports the mathematics or SymPy."""
