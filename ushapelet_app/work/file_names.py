"""Names of files that come from users."""

import re
from pathlib import PureWindowsPath

_NAME_BYTES = 200


def safe_name(name: str) -> str:
    """A file name that stays in its folder on every system, and keeps its extension."""
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", re.split(r"[/\\]", name)[-1]).strip(". ")
    name = name.encode(errors="replace")[-_NAME_BYTES:].decode(errors="ignore").replace("?", "_")
    device = re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d", PureWindowsPath(name).stem)
    return f"_{name}" if device else name or "upload"
