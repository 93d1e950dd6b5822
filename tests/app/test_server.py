import socket
from urllib.parse import urlsplit

import pytest

from crowd import FLAGS
from dashboard_driver import Server
from ushapelet import InputError
from ushapelet_app.server import serve

# A server whose compiling never ends.
_NEVER_READY = """
import threading, ushapelet, ushapelet.discovery.warmup, ushapelet_app.server
ushapelet.search = ushapelet.discovery.warmup.warm_up = lambda *_, **__: threading.Event().wait()
ushapelet_app.server.serve([], 0, False)
"""


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"Port {port} is in use"):
            serve([], port, open_browser=False)


def test_a_bad_file_is_refused_before_serving(tmp_path):
    with pytest.raises(InputError, match=r"missing\.csv"):
        serve([tmp_path / "missing.csv"], 0, open_browser=False)


def test_every_tab_opens_on_the_given_file(browser, open_tab, tmp_path):
    (tmp_path / "mine.csv").write_text("0.5\n1.5\n0.2\n1.1\n" * 300)
    with Server(tmp_path / "mine.csv") as own:
        assert urlsplit(own.url).hostname == "127.0.0.1"
        for tab in (open_tab(own.url), open_tab(own.url)):
            tab.wait_for("mine.csv")
            tab.wait_for("Nothing changes until you apply it")
            tab.plot("recording", "view.model.renderers[0].data_source.get_length() > 0")
            tab.page.close()


def test_panel_serve_runs_the_app(browser, open_tab, until, pytestconfig):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["-m", "panel", "serve", str(pytestconfig.rootpath / "ushapelet_app")]
    command += ["--address", "127.0.0.1", "--port", str(port)]
    own = Server(command=command)
    own.url = f"http://localhost:{port}/ushapelet_app"
    with own:
        until(lambda: "running at" in own.log or own.process.poll() is not None)
        tab = open_tab(own.url)
        tab.search("50")
        assert "Best gap 0.75" in tab.status.inner_text()
        assert "Traceback" not in own.log
        tab.page.close()


def test_a_first_start_says_what_it_is_waiting_for(browser, open_tab):
    with Server(command=["-c", _NEVER_READY]) as own:
        tab = open_tab(own.url)
        tab.button("Start search").click()
        tab.wait_for("Waiting for the search code to be made ready")
        tab.button("Stop").click()
        tab.wait_for("Find the shape")
        tab.page.close()


def test_with_a_scheduler_the_search_runs_on_its_workers(browser, open_tab):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster:
        command = ["-m", "ushapelet_app", *FLAGS, "--scheduler", cluster.scheduler_address]
        with Server(command=command) as own:
            tab = open_tab(own.url)
            tab.search("50")
            assert "Best gap 0.75" in tab.status.inner_text()
            assert cluster.scheduler.n_tasks > 0 and "Traceback" not in own.log
            tab.page.close()
