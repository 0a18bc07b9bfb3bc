"""The data sets of the experiments, and how a seed splits them."""
