"""The Project page."""

from ushapelet_app.pages.project.page import ProjectPage

__all__ = ["ProjectPage"]
