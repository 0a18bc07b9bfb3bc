"""The words that tables and figures use for the keys of experiments.json.

Keys that only one experiment uses have their words in that experiment's module.
"""

from collections.abc import Mapping

_WORDS = {
    # Data
    "moons": "two moons",
    "clusters": "four clusters",
    "fashion-mnist": "Fashion-MNIST",
    "test": "test inputs",
    "noise": "uniform noise",
    "scaled": "inputs × 100",
    "held-out": "held-out classes",
    # Methods
    "relu": "ReLU",
    "map": "MAP",
    "temperature": "temperature scaling",
    "laplace": "Laplace",
    "tempered": "dynamic tempering",
    "inactive": "inactive units",
    "last_layer": "last-layer Laplace",
    "all": "full Laplace",
    "probit": "closed form",
    "mc": "Monte Carlo",
    # Columns
    "nll": "NLL",
    "nll_excess": "test NLL less MAP's",
    "ece": "ECE",
    "changed": "classes changed",
    "far_mean": "far confidence, mean",
    "far_worst": "far confidence, worst",
    "confidence_noise": "off-data confidence",
    "confidence_held-out": "confidence on held-out classes",
    "auroc_noise": "AUROC, noise",
    "auroc_scaled": "AUROC, × 100",
    "auroc_held-out": "AUROC, held-out classes",
    "prior_precision": "τ",
    "lengthscale": "ℓ",
    "radius": "certified radius",
    "near": "reach of the data",
    "at_edge": "at the search's edge",
    "divisor": "T",
}


def label(key: str, extra: Mapping[str, str] | None = None) -> str:
    """The words for a key such as `relu/last_layer/mc`. `extra` adds an experiment's own words.

    A part of the key that is not listed stands for itself, with spaces in place of underscores.
    """
    words = {**_WORDS, **(extra or {})}
    return ", ".join(words.get(part, part.replace("_", " ")) for part in key.split("/"))
