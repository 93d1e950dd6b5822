"""A button that downloads a file which the server makes on the click, off its event loop."""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import param
from panel.custom import JSComponent
from panel.io import state

from ushapelet.errors import InputError

_ASSETS = Path(__file__).parent.parent / "assets"
_CHUNK = 4 << 20
_FAILED = "The file could not be made. The terminal that started ushapelet has the details."
# Called on the page's thread, it gives the file's name and the work that makes its bytes.
Order = Callable[[], tuple[str, Callable[[], bytes]]]


class Download(JSComponent):
    """The stock widget ignores a second click for the same file, and keeps the file in memory."""

    text = param.String()
    variant: param.Selector[str] = param.Selector(objects=["text", "outlined", "contained"])
    copies = param.Boolean(doc="Whether the file goes to the clipboard")

    _esm = (_ASSETS / "download.js").read_text(encoding="utf-8")
    _stylesheets: ClassVar = [
        (_ASSETS / name).read_text() for name in ("picker.css", "download.css")
    ]

    def __init__(self, text: str, order: Order, variant: str = "text", **params: Any) -> None:
        super().__init__(text=text, variant=variant, **{"margin": 0, "align": "center"} | params)
        self._order = order

    def _handle_msg(self, _: object) -> None:
        state.execute(self._deliver)

    async def _deliver(self) -> None:
        try:
            name, make = self._order()
            content = await asyncio.to_thread(make)
            # In one message, a large file would hold up the server and the browser.
            for first in range(0, len(content), _CHUNK):
                self._send_msg({"chunk": content[first : first + _CHUNK]})
                await asyncio.sleep(0.005)
            self._send_msg({"name": name})
        except InputError as error:
            self._send_msg({"error": str(error)})
        except Exception:
            logging.getLogger(__name__).exception("A download failed")
            self._send_msg({"error": _FAILED})
