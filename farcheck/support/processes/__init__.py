"""Runs work in other processes, and stops it."""
