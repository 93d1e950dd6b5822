"""The Export page."""

from ushapelet_app.pages.export.page import ExportPage

__all__ = ["ExportPage"]
