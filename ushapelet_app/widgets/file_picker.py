"""Buttons, and a drop target, that stream files from the browser to disk."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import param
from panel.custom import JSComponent
from panel.io import state

from ushapelet.errors import InputError
from ushapelet_app.state.uploads import Uploads

_ASSETS = Path(__file__).parent.parent / "assets"


class FilePicker(JSComponent):
    """The stock widgets forget subfolders, which are labels, and hold whole files in memory.

    The kind "drop" has no button: it takes whatever is dropped anywhere in the window.
    """

    text = param.String()
    kind: param.Selector[str] = param.Selector(objects=["files", "file", "folder", "drop"])
    variant: param.Selector[str] = param.Selector(objects=["text", "outlined", "contained"])

    _esm = (_ASSETS / "picker.js").read_text(encoding="utf-8")
    _stylesheets: ClassVar = [(_ASSETS / "picker.css").read_text()]

    def __init__(
        self,
        uploads: Uploads,
        on_files: Callable[[list[Path]], None],
        on_error: Callable[[str], None],
        **params: Any,
    ) -> None:
        super().__init__(**{"margin": 0, "align": "center"} | params)
        self._uploads, self._on_files, self._refuse = uploads, on_files, on_error

    def _handle_msg(self, message: dict[str, Any]) -> None:
        state.onload(partial(self._take, message))  # a drop may come before the page is ready

    def _take(self, message: dict[str, Any]) -> None:
        more = False
        try:
            if "unreadable" in message:
                raise InputError("The browser could not read that. Close it in other programs.")
            if "files" in message:
                self._uploads.begin(message["files"], sender=self)
                more = True
            elif self._uploads.sender is self:  # or a later upload has taken its place
                more = not self._uploads.feed(message["chunk"])
                if not more:
                    self._on_files(self._uploads.finish())
        except InputError as error:
            self._uploads.begin()
            self._refuse(str(error))
        self._send_msg({"more": more})
