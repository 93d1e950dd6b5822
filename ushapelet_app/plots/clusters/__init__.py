"""Plots of a clustering."""
