"""The Search page."""

from ushapelet_app.pages.search.page import SearchPage

__all__ = ["SearchPage"]
