"""The cost of a job, before it starts."""

import inspect
from importlib import import_module
from typing import Any

from ushapelet.checks import one_of
from ushapelet.costs import Cost
from ushapelet.dataset import as_dataset
from ushapelet.workers import available_cores, thread_count

# The module that runs each job, and the one with its formula.
_JOBS = {
    "search": ("discovery.search", "discovery.cost"),
    "cluster": ("clustering.run", "clustering.cost"),
    "learn": ("kernels.learning", "kernels.cost"),
}


def estimate(job: str, data: Any, *settings: Any, **options: Any) -> Cost:
    """What "search", "cluster" or "learn" will take on this computer, given the same arguments.

    It reads no samples and compiles nothing. A cluster or a GPU is not taken into account.
    """
    job = one_of("job", job, tuple(_JOBS))
    runner, formula = (import_module(f"ushapelet.{name}") for name in _JOBS[job])
    call = inspect.signature(getattr(runner, job)).bind(as_dataset(data), *settings, **options)
    call.apply_defaults()
    threads = thread_count(call.arguments["n_jobs"])
    return formula.need_of_call(**call.arguments).on(threads, available_cores())
