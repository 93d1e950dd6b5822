"""Learn which browser a tab is in."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from panel.custom import JSComponent
from panel.io import state


class Identity(JSComponent):
    _esm = (Path(__file__).parent.parent / "assets" / "identity.js").read_text(encoding="utf-8")

    def __init__(self, receive: Callable[[object], None]) -> None:
        super().__init__(margin=0, styles={"position": "absolute"})
        self._receive = receive

    def _handle_msg(self, message: dict[str, Any]) -> None:
        state.onload(partial(self._receive, message.get("secret")))
