"""`farcheck export`: writes the proofs as Rocq source."""
