"""Keep a tab's finished work on disk as it goes on, and offer that of earlier tabs."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Thread

import param

from ushapelet.errors import InputError
from ushapelet_app.project import Project
from ushapelet_app.project.kept import Copy, Shelf
from ushapelet_app.state.jobs import Job
from ushapelet_app.state.workspace import Workspace

_SHORTEST_SECRET = 32


class Keeping(param.Parameterized):
    """Nothing is kept or offered until the browser has said who it is."""

    copies = param.List(doc="Those of this browser's other tabs, newest first")
    problem = param.String(doc="Why the work could not be kept")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._start = workspace, workspace.project()
        self._shelf: Shelf | None = None
        self._held: tuple[Project | None, bool] = None, False
        self._gone: set[Path] = set()
        self.writing, self.looking = Job(), Job()
        workspace.track(self.writing, self.looking)
        self.writing.param.watch(self._report, "status")

    def identify(self, secret: object) -> None:
        if self._shelf is None and isinstance(secret, str) and len(secret) >= _SHORTEST_SECRET:
            self._shelf = Shelf(secret)
            self.look()

    def look(self) -> None:
        if self._shelf:
            self.looking.call(self._shelf.others, self._list)

    def poll(self) -> bool:
        """Like the workspace's. Changes that come during a write are all kept by the next."""
        working = self._workspace.poll()
        if self._shelf and not self.writing.active and self._hold(self._shelf):
            self.writing.call(self._shelf.write, lambda _: None)
        return working or self.writing.active

    def restore(self, copy: Copy) -> None:
        self._workspace.load(copy.open, then=partial(self._inherit, copy))

    def dismiss(self) -> None:
        for copy in self.copies:
            copy.dismiss()
        self.look()

    def delete(self, copy: Copy) -> None:
        self._drop(copy)
        Thread(target=copy.delete, daemon=False).start()

    def close(self) -> None:
        """Keep what has changed since the last write."""
        if self._shelf and (self._hold(self._shelf) or self.writing.active):
            Thread(target=_write_quietly, args=[self._shelf], daemon=False).start()

    def _hold(self, shelf: Shelf) -> bool:
        """Whether there is anything to write. What any new tab would open on is not kept."""
        project, start = self._workspace.project(), self._start
        source = project.source
        as_at_start = source is start.source and project.history == start.history
        worth = not as_at_start and (project.history or source.request or source.earlier)
        wanted = (project, self._workspace.history.unsaved) if worth else (None, False)
        changed, self._held = wanted != self._held, wanted
        shelf.hold(*wanted)
        return changed or shelf.lost

    def _inherit(self, copy: Copy) -> None:
        assert self._shelf
        if copy.unsaved:
            self._workspace.history.mark_saved(())
        self._hold(self._shelf)
        self._shelf.inherit(copy)
        self._held = None, False
        self._drop(copy)

    def _drop(self, copy: Copy) -> None:
        self._gone.add(copy.folder)
        self._list(self.copies)

    def _list(self, copies: list[Copy]) -> None:
        copies = [copy for copy in copies if copy.folder not in self._gone]
        if copies != self.copies:
            self.copies = copies

    def _report(self, _: object) -> None:
        if not self.writing.active:
            self.problem = self.writing.error


def _write_quietly(shelf: Shelf) -> None:
    with suppress(InputError):  # there is no page left to tell
        shelf.write()
