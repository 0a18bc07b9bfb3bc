"""The value of each symbol of a statement: from the example, or from the implementation under test."""
