"""Goes through a claim's proof or looks for a counterexample, and gives the verdict."""
