"""The predictors that users build, fit, save and load."""
