"""The search for proofs and points. It only proposes; `problem`, `sequents` and `points` check."""
