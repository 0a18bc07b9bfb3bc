"""Turns a Gaussian over the logits into class probabilities."""
