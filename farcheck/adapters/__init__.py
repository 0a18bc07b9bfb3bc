"""Adapters that let `farcheck verify --implementation` check other libraries."""
