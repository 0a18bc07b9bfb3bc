"""Small exact networks, which serve as counterexamples and as examples."""
