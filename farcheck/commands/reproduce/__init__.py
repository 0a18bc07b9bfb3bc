"""`farcheck reproduce` runs the experiments of the two papers and writes a report on them."""
