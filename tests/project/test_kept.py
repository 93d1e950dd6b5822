import os
import stat
import subprocess
import sys
import threading
import time

import pytest

from project_work import assert_same, edit, settle
from ushapelet import InputError
from ushapelet.clustering import edits
from ushapelet_app.project import archive, kept
from ushapelet_app.project.kept import Shelf
from ushapelet_app.state.keeping import Keeping
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.work.sources import from_sample

SECRET = "5" * 64
# Keeps a project, and dies while it keeps the same without its runs.
KILLED = """
import os, sys
from ushapelet_app.project import Project, archive, kept
project, shelf = archive.open_project(sys.argv[1]), kept.Shelf(sys.argv[2])
shelf.hold(project, True)
shelf.write()
archive.write_member = lambda member, file: (file.write(b"half"), os.kill(os.getpid(), 9))
shelf.hold(Project(project.source), True)
shelf.write()
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("USHAPELET_STATE", str(tmp_path / "state"))
    return kept.kept_folder()


def open_tab(secret=SECRET, start=None):
    workspace = Workspace(start or from_sample("gunpoint"))
    keeping = Keeping(workspace)
    keeping.identify(secret)
    settle(keeping.poll)
    return workspace, keeping


@pytest.fixture
def tab(project):
    """With an edit that is in no project file."""
    workspace, keeping = open_tab()
    workspace.adopt(project)
    edit(workspace, edits.rename, 2, "Mine")
    settle(keeping.poll)
    return workspace, keeping


def finished(start):
    before = set(threading.enumerate())
    start()
    for thread in set(threading.enumerate()) - before:
        thread.join()


def shelve(project, secret=SECRET):
    shelf = Shelf(secret)
    shelf.hold(project, True)
    shelf.write()


def test_work_is_offered_to_its_own_browser_and_restored_whole(tab, folder):
    assert open_tab("6" * 64)[1].copies == open_tab("../x")[1].copies == []
    workspace, keeping = open_tab()
    (copy,) = keeping.copies
    assert (copy.name, copy.unsaved) == ("心電図 =1+2.csv", True)
    keeping.restore(copy)
    settle(keeping.poll)
    assert_same(tab[0].project(), workspace.project())
    assert workspace.history.unsaved and keeping.copies == []
    (moved,) = open_tab()[1].copies
    assert moved.folder != copy.folder and moved.unsaved
    assert SECRET not in str(moved.folder)
    folders = folder, moved.folder.parent, moved.folder
    assert {stat.S_IMODE(one.stat().st_mode) for one in folders} == {0o700}


def test_an_edit_does_not_write_the_data_again_nor_on_the_page_s_thread(tab, project, monkeypatch):
    large = project.data.values
    monkeypatch.setattr(archive, "_LARGE", large.nbytes)
    edit(tab[0], edits.rename, 2, "One")
    settle(tab[1].poll)
    written, write = [], archive.write_member

    def watched(member, file):
        written.append((member, threading.current_thread()))
        write(member, file)

    monkeypatch.setattr(archive, "write_member", watched)
    edit(tab[0], edits.rename, 2, "Another")
    settle(tab[1].poll)
    assert written and not any(member is large for member, _ in written)
    assert threading.main_thread() not in [thread for _, thread in written]
    assert open_tab()[1].copies[0].open().clusters.names[2] == "Another"


def test_a_failed_write_is_told_and_leaves_the_earlier_copy(tab, monkeypatch):
    def full(member, file):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(archive, "write_member", full)
        edit(tab[0], edits.merge, [0, 1])
        settle(tab[1].poll)
    assert "No space left" in tab[1].problem
    assert open_tab()[1].copies[0].open().clusters.n_clusters == 3
    edit(tab[0], edits.rename, 0, "Both")
    settle(tab[1].poll)
    assert (tab[1].problem, open_tab()[1].copies[0].open().clusters.n_clusters) == ("", 2)


def test_being_killed_during_a_write_leaves_the_earlier_copy(project, saved):
    assert subprocess.run([sys.executable, "-c", KILLED, saved, SECRET]).returncode == -9
    (copy,) = Shelf(SECRET).others()
    assert_same(project, copy.open())


def test_closing_keeps_the_last_change(tab):
    edit(tab[0], edits.rename, 2, "Last")
    finished(tab[1].close)
    assert open_tab()[1].copies[0].open().clusters.names[2] == "Last"


@pytest.mark.parametrize("taken", ["restore", "delete"])
@pytest.mark.parametrize("then", ["poll", "close"])
def test_an_open_tab_writes_again_what_another_took_away(tab, taken, then):
    _, other = open_tab()
    (copy,) = other.copies
    finished(lambda: getattr(other, taken)(copy))
    settle(other.poll)
    assert not copy.folder.exists()
    finished(getattr(tab[1], then))
    assert_same(tab[0].project(), copy.open())
    settle(tab[1].poll)


def test_discarded_work_and_untouched_work_are_not_kept(tab, project):
    tab[0].adopt(from_sample("trace"))
    tab[0].go_on()
    settle(tab[1].poll)
    open_tab(start=project)
    assert open_tab()[1].copies == []


def test_a_copy_can_be_put_off_and_deleted(tab):
    _, keeping = open_tab()
    keeping.dismiss()
    settle(keeping.poll)
    (copy,) = keeping.copies
    assert copy.dismissed
    finished(lambda: keeping.delete(copy))
    assert keeping.copies == []
    with pytest.raises(InputError, match="no longer kept"):
        copy.open()


def test_copies_are_bounded_in_age_number_and_size(project, folder, monkeypatch):
    def count():
        return len(list(folder.glob("*/*")))

    shelve(project)
    (folder / "notes.txt").write_text("not ours")
    for path in folder.glob("*/*/*"):
        os.utime(path, (0, time.time() - 31 * 86_400))
    assert (Shelf(SECRET).others(), count()) == ([], 0)
    monkeypatch.setattr(kept, "MOST_COPIES", 2)
    for secret in (SECRET, SECRET, SECRET, "6" * 64):
        shelve(project, secret)
    assert count() == 3
    monkeypatch.setattr(kept, "MOST_BYTES", 1)
    shelve(project)
    assert (count(), (folder / "notes.txt").exists()) == (1, True)
