"""The names that people give to inputs and labels, in dicts, files of arrays and tables."""

import unicodedata

# Where several occur, the earliest counts.
INPUT_NAMES = ("x", "inputs", "input", "data", "images", "image", "features", "pixel_values", "arr_0")
LABEL_NAMES = ("y", "label", "labels", "target", "targets", "class", "arr_1")
# These keys of a dict are never passed to a model. The other names of labels, such as y, could be its inputs.
LABEL_KEYS = ("labels", "label")


def folded(name: str) -> str:
    """`name` in a form for comparison, which ignores letter case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
