"""The strict grammar of one side of a relation. It refuses what is unknown or ambiguous."""
