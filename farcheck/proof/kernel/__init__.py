"""The trusted core of the checker. It imports neither the readers nor the tactics."""
