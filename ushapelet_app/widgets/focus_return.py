"""Keeps a keyboard user's place on the page."""

from pathlib import Path

from panel.custom import JSComponent


class FocusReturn(JSComponent):
    """When a dialog closes, the focus goes back to what opened it. This shows nothing."""

    _esm = (Path(__file__).parent.parent / "assets" / "focus.js").read_text(encoding="utf-8")

    def __init__(self) -> None:
        super().__init__(margin=0, styles={"position": "absolute"})
