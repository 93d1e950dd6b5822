"""A result before the expert's changes."""

from typing import Any


def unedited(result: Any) -> Any:
    """A clustering before the edits since its number was last chosen; any other result itself."""
    while getattr(result, "previous", None) and result.model.edits[-1][0] != "regroup":
        result = result.previous
    return result


def changes_by_hand(result: Any) -> int:
    """The edits of a clustering since its number was last chosen. A new name moves no series."""
    count = 0
    for name, _ in result.model.edits:
        count = 0 if name == "regroup" else count + (name != "rename")
    return count
