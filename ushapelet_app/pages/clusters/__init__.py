"""The Clusters page."""

from ushapelet_app.pages.clusters.page import ClustersPage

__all__ = ["ClustersPage"]
