"""Search for the inputs far from the data at which a predictor is most confident."""
