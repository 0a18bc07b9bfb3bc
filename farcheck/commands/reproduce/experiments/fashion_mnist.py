"""The draft's methods on Fashion-MNIST."""

from dataclasses import replace

from farcheck.commands.reproduce.experiments.shared.images import on_images

EXPERIMENT = replace(on_images("fashion-mnist"), fashion="needed")
