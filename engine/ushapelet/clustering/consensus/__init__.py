"""Clustering by the agreement of many views of the series."""
