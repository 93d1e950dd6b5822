"""Learn which browser a tab is in, and tell its user if the connection is lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from panel.custom import JSComponent
from panel.io import state

_ASSETS = Path(__file__).parent.parent / "assets"


class Connection(JSComponent):
    _esm = (_ASSETS / "connection.js").read_text(encoding="utf-8")
    _stylesheets: ClassVar = [
        (_ASSETS / name).read_text() for name in ("picker.css", "connection.css")
    ]

    def __init__(self, identify: Callable[[object], None]) -> None:
        super().__init__(margin=0, styles={"position": "absolute"})
        self._identify = identify

    def _handle_msg(self, message: dict[str, Any]) -> None:
        state.onload(partial(self._identify, message.get("secret")))
