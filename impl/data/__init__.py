"""Checks the arguments and data sets that users pass, and cuts the data into batches."""
