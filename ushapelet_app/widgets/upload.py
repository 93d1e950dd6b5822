"""A button and drop target that streams files to disk."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import panel_material_ui as pmui

from ushapelet.errors import InputError
from ushapelet_app.state.uploads import TOO_LARGE, UPLOAD_LIMIT, Uploads


class Upload(pmui.FileInput):
    """The stock widget joins the chunks in memory, in quadratic time, on the event loop."""

    def __init__(
        self,
        uploads: Uploads,
        on_files: Callable[[list[Path]], None],
        on_error: Callable[[str], None],
        **params: Any,
    ) -> None:
        super().__init__(multiple=True, chunk_size=4 << 20, max_file_size=UPLOAD_LIMIT, **params)
        self._uploads, self._on_files, self._refuse = uploads, on_files, on_error
        self._failed = False

    def _handle_msg(self, message: dict[str, Any]) -> None:
        status = message["status"]
        try:
            if status == "initializing":
                self._failed = False
                self._uploads.begin()
            elif status == "error":
                raise InputError(
                    TOO_LARGE
                    if "exceeds" in str(message["error"])
                    else "The browser could not read that. Choose files, or a zip of a folder."
                )
            elif status == "upload_event" and not self._failed:
                self._uploads.append(message["name"], message["data"])
            elif status == "finished":
                self._send_msg({"status": "finished"})
                if not self._failed:
                    self._on_files(self._uploads.finish())
        except InputError as error:
            self._failed = True
            self._uploads.begin()
            self._refuse(str(error))
