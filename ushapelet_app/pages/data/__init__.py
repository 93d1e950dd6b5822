"""The Data page: open files, correct how they were read, prepare them and look at the series."""

from ushapelet_app.pages.data.page import DataPage

__all__ = ["DataPage"]
