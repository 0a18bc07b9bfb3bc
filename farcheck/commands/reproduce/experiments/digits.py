"""The draft's methods on scikit-learn's digits."""

from farcheck.commands.reproduce.experiments.shared.images import on_images

EXPERIMENT = on_images("digits")
