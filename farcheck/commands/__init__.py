"""One folder for each command, with its options, its run and its pages."""
