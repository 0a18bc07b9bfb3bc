"""The experiments, one in each module.

"The review" is Delavande and Vakili (2025), *Being Bayesian, Even Just a Bit, Fixes Overconfidence in ReLU
Networks paper - review & extension*. "The draft" is the anonymous *Dynamic Tempering for Asymptotic Uniform
Confidence in Bayesian ReLU Networks*.

This file imports none of the experiments, so that `--help` can list them without loading Torch.
"""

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
"""Every experiment, in the order of the report.

Each has a template `pages/templates/NAME.md.j2`, and a module here that defines `EXPERIMENT`. The module's
name has an underscore in place of each hyphen.
"""
