"""Small results that the proofs share. They are proved like any claim."""
