"""What a piecewise affine network does far along a ray."""

from farcheck.impl.model.rays.region import OuterRegion, outer_region

__all__ = ["OuterRegion", "outer_region"]
