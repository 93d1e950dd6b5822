"""A real Dask cluster on loopback gives what threads give."""

import json
import os
import signal
import socket
import time

import numpy as np
import pytest
from distributed import Client, LocalCluster

import ushapelet
from ushapelet import remote, samples
from ushapelet.lanes import vector_lanes
from ushapelet.workers import drain
from ushapelet_app.cli import main


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def data():
    return samples.hidden_patterns(200, 100, 2, background=0.4)


def outline(snapshot):
    return snapshot.progress, [(s.candidate, s.gap) for s in snapshot.by_length]


@pytest.mark.parametrize("options", [{"strategy": "exact"}, {"effort": 1e-3}])
def test_every_snapshot_of_a_search_is_the_local_one(client, data, options):
    here, there = (ushapelet.search(data, [12, 20], executor=e, **options) for e in (None, client))
    assert list(map(outline, there)) == list(map(outline, here))


@pytest.mark.parametrize("method", ["auto", "consensus"])
def test_clusters_are_the_local_ones(client, data, method):
    here, there = (drain(ushapelet.cluster(data, 3, method, executor=e)) for e in (None, client))
    np.testing.assert_array_equal(there.labels, here.labels)
    np.testing.assert_allclose(there.confidence, here.confidence, atol=1e-4)


def test_kernels_are_the_local_ones(client, monkeypatch):
    tasks, submit = [], remote.Courier.submit
    monkeypatch.setattr(remote.Courier, "submit", lambda *given: tasks.append(1) or submit(*given))
    signal = np.concatenate(samples.hidden_patterns(9000, 100, 2, background=0).series)
    here, there = (
        drain(ushapelet.learn(signal, "sparse", 2, 24, executor=e)) for e in (None, client)
    )
    np.testing.assert_allclose(there.dictionary.kernels, here.dictionary.kernels, atol=1e-5)
    assert tasks  # a short signal is learned from without the workers


def test_the_samples_are_sent_once(client, data, monkeypatch):
    sent, send = [], remote.Courier._send

    def counted(self, contents, needed):
        sent.append(contents)
        return send(self, contents, needed)

    monkeypatch.setattr(remote.Courier, "_send", counted)
    assert data.series  # its cached views are no second copy
    drain(ushapelet.cluster(data, 2, "split", 20, executor=client))
    first_series = data.series[0].tobytes()
    assert sum(first_series in contents for contents in sent) == 1
    sent.clear()
    drain(ushapelet.cluster(data, 2, "consensus", executor=client))
    assert sum(first_series in contents for contents in sent) == 1


def test_the_command_line_takes_an_address(client, data, tmp_path, capsys):
    np.save(tmp_path / "series.npy", np.array(data.series))
    command, gaps = ["search", str(tmp_path / "series.npy"), "--length", "20", "--json"], []
    for more in ([], ["--scheduler", client.scheduler.address]):
        assert main(command + more) == 0
        gaps.append(json.loads(capsys.readouterr().out)["best"]["gap"])
    assert gaps[0] == gaps[1]
    remote.connect(client.scheduler.address).close()


def test_learn_sends_its_work_to_the_address(client, tmp_path):
    np.save(tmp_path / "x.npy", np.concatenate(samples.hidden_patterns(9000, 100, 2).series))
    scheduler, flags = client.cluster.scheduler, ["--kernels", "2", "--length", "24"]
    before = scheduler.n_tasks
    assert main(["learn", str(tmp_path / "x.npy"), *flags, "--scheduler", scheduler.address]) == 0
    assert scheduler.n_tasks > before
    remote.connect(scheduler.address).close()


def test_a_restarted_scheduler_is_found_again(data, monkeypatch):
    monkeypatch.setattr(remote, "_CONNECTING_SECONDS", 2)
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    options |= {"n_workers": 1, "threads_per_worker": 1, "processes": False, "protocol": "tcp"}
    port, gap = 0, drain(ushapelet.search(data, 20, "sush")).best.gap
    for _ in range(2):
        with LocalCluster(scheduler_port=port, **options) as cluster:
            address, port = cluster.scheduler_address, cluster.scheduler.port
            assert drain(ushapelet.search(data, 20, "sush", executor=address)).best.gap == gap
            used = remote.connect(address)
        limit = time.monotonic() + 30
        while used.status == "running" and time.monotonic() < limit:
            time.sleep(0.01)
    used.close()
    with pytest.raises(ushapelet.InputError, match="was lost"):
        ushapelet.search(data, executor=used)


def test_an_address_with_no_scheduler_is_refused(data, monkeypatch):
    monkeypatch.setattr(remote, "_CONNECTING_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(ushapelet.InputError, match="No Dask scheduler answers"):
            ushapelet.search(data, executor="tcp://{}:{}".format(*unused.getsockname()))


def test_workers_set_to_another_vector_width_refuse():
    with pytest.raises(ushapelet.InputError, match="another kind of processor"):
        remote._run(vector_lanes() + 8, b"", "", {})


@pytest.mark.parametrize("killed", [1, 2])
def test_workers_killed_mid_run_change_nothing(client, data, killed):
    client.wait_for_workers(2)
    victims, found = list(client.run(os.getpid).values())[:killed], []
    for snapshot in ushapelet.search(data, 20, "exact", executor=client):
        while victims and snapshot.progress > 0.3:
            os.kill(victims.pop(), signal.SIGKILL)
        found.append(outline(snapshot))
    assert found == list(map(outline, ushapelet.search(data, 20, "exact")))
