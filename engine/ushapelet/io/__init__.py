"""Read files of any supported format as a Dataset. docs/files.md describes the formats."""

from ushapelet.io.formats import SUFFIXES
from ushapelet.io.loading import load, read
from ushapelet.io.options import ReadOptions
from ushapelet.io.reading import ChoiceNeeded, Reading, ReadingWarning

__all__ = ["SUFFIXES", "ChoiceNeeded", "ReadOptions", "Reading", "ReadingWarning", "load", "read"]
