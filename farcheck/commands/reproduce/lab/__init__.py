"""Train the networks and tune the predictors that the experiments share, each of them only once."""
