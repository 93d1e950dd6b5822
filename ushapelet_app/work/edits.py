"""A result before the expert's changes."""

from typing import Any


def unedited(result: Any) -> Any:
    """A clustering before the edits since its number was last chosen; any other result itself."""
    while getattr(result, "previous", None) and result.model.edits[-1][0] != "regroup":
        result = result.previous
    return result
