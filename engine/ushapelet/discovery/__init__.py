"""The anytime search for u-shapelets."""
