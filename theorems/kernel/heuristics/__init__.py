"""The search for scalar proofs. It only proposes steps, which `problem` and `sequents` check."""
