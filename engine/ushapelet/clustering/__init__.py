"""Grouping series by their u-shapelets."""
