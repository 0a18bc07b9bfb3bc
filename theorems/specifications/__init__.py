"""What each piece of mathematics in `impl/` must compute, as a SymPy statement.

A specification is no theorem, and is not proved. `farcheck verify` evaluates it on the implementation's
numbers. Each module lists its own in `SPECIFICATIONS`.
"""

from farcheck.theorems.language import Claim
from farcheck.theorems.specifications import posterior, predictions, rays, tempering, tuning, units

SPECIFICATIONS: dict[str, Claim] = {
    each.id: each
    for module in (posterior, predictions, rays, tempering, tuning, units)
    for each in module.SPECIFICATIONS
}
"""All specifications, by their ids."""
