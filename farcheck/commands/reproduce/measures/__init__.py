"""The numbers by which the experiments compare predictors."""
