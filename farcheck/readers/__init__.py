"""Read the models, weights and data that users bring. Only `file.py:name` ever runs code."""
