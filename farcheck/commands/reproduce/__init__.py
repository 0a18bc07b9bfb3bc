"""The experiments of `farcheck reproduce`. Nothing here is public: use the command."""

NAMES = (
    "moons",
    "clusters",
    "times",
    "hessian",
    "tempering",
    "digits",
    "fashion-mnist",
    "inactive-units",
    "links",
)
"""In the order of the report. They stand here so that `--help` needs no Torch."""
