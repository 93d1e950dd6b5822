import threading
from itertools import count
from types import SimpleNamespace

import pytest

from ushapelet import InputError
from ushapelet_app.state import jobs
from ushapelet_app.state.jobs import Job


class Stepped:
    """Work that yields 0, 1, 2, ..., one for each `step`."""

    def __init__(self):
        self.permits = threading.Semaphore(0)
        self.closed = threading.Event()
        self.made = 0

    def __call__(self):
        try:
            for number in count():
                self.permits.acquire()
                self.made += 1
                yield number
        finally:
            self.closed.set()

    def step(self, steps=1):
        self.permits.release(steps)


def test_the_last_snapshot_is_delivered_on_the_polling_thread(until):
    job, received = Job(), []
    job.start(
        lambda: (n for n in range(1000)), lambda n: received.append((n, threading.get_ident()))
    )
    until(lambda: job.status == "done", job.poll)
    assert received[-1] == (999, threading.get_ident())


def test_pause_holds_the_work_and_resume_continues_it(until):
    job, work, received = Job(), Stepped(), []
    job.start(work, received.append)
    job.pause()
    elapsed = job.elapsed
    work.step(3)
    until(lambda: work.made)
    job.poll()
    assert (job.status, work.made, received, job.elapsed) == ("paused", 1, [], elapsed)
    job.resume()
    until(lambda: received[-1:] == [2], job.poll)
    job.stop()
    work.step()


@pytest.mark.parametrize("paused", [False, True])
def test_stop_does_not_wait_for_the_work_and_closes_it(until, paused):
    job, work, received = Job(), Stepped(), []
    job.start(work, received.append)
    work.step()
    until(lambda: received, job.poll)
    if paused:
        job.pause()
    job.stop()
    assert job.status == "stopped"
    work.step()
    until(work.closed.is_set)
    job.poll()
    assert received == [0]


def test_new_work_silences_the_old(until):
    job, old, received = Job(), Stepped(), []
    job.start(old, received.append)
    job.call(lambda: "new", received.append)
    old.step()
    until(lambda: old.closed.is_set() and job.status == "done", job.poll)
    assert received == ["new"]


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (InputError("Too long."), "Too long."),
        (MemoryError(), "ran out of memory"),
        (KeyError("x"), "Something went wrong (KeyError: 'x')"),
        (BaseException("panic"), "Something went wrong (BaseException: panic)"),
    ],
)
def test_a_failure_becomes_a_message_and_the_job_can_run_again(until, error, message):
    def fail():
        raise error

    job = Job()
    job.call(fail, print)
    until(lambda: job.status == "failed", job.poll)
    assert message in job.error
    job.call(int, lambda _: None)
    until(lambda: job.status == "done", job.poll)
    assert job.error == ""


def test_a_failure_to_take_in_a_snapshot_ends_the_job_with_a_message(until):
    job, work = Job(), Stepped()
    job.start(work, lambda number: 1 / number)
    work.step()
    until(lambda: job.status == "failed", job.poll)
    assert "ZeroDivisionError" in job.error
    work.step()
    until(work.closed.is_set)


def test_time_left_leaves_out_compiling_and_pauses(until, monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(jobs, "time", SimpleNamespace(monotonic=lambda: clock.now))
    job, work, received = Job(), Stepped(), []
    job.start(lambda: (SimpleNamespace(progress=0.1) for _ in work()), received.append)
    clock.now = 20
    work.step()
    until(lambda: received, job.poll)
    job.pause()
    clock.now = 100
    job.resume()
    clock.now = 104
    job.poll()
    assert job.elapsed == 24
    assert job.time_left(0.5) == pytest.approx(5)
    job.stop()
    work.step()
