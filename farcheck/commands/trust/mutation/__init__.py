"""Changes proved claims until they are false, and tests that the checker then rejects their proofs."""

from farcheck.commands.trust.mutation.run import Attack, MutantResult, attack

__all__ = ["Attack", "MutantResult", "attack"]
