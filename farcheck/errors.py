"""The public address of the exception that bad input raises."""

from farcheck.support.errors import InputError

__all__ = ["InputError"]
