"""Every experiment, by its name. Each also has a template of that name."""

from farcheck.commands.reproduce import (
    clusters,
    hessian,
    images,
    inactive_units,
    links,
    moons,
    tempering,
    times,
)

EXPERIMENTS = {
    "moons": moons.EXPERIMENT,
    "clusters": clusters.EXPERIMENT,
    "times": times.EXPERIMENT,
    "hessian": hessian.EXPERIMENT,
    "tempering": tempering.EXPERIMENT,
    "digits": images.DIGITS,
    "fashion-mnist": images.FASHION,
    "inactive-units": inactive_units.EXPERIMENT,
    "links": links.EXPERIMENT,
}
