"""`farcheck audit` tells whether a trained classifier is overconfident far from its data, and what helps."""
