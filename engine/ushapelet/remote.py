"""Units of work on a Dask cluster.

What units share travels in parcels, each sent once. A parcel is part of a task, not scattered, so
the scheduler can send it again if every worker that held it dies.
"""

import io
import pickle
import weakref
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor
from contextlib import suppress
from threading import Lock, RLock
from typing import Any, NamedTuple

import dask
import numpy as np
from distributed import Client, Future, KilledWorker

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.lanes import vector_lanes

_LARGE_BYTES = 1 << 14
# Workers keep what they have derived from this many objects, such as their packed windows.
_KEPT_OBJECTS = 6
_CONNECTING_SECONDS = 5
_NO_SIZE_WARNING = {"distributed.admin.large-graph-warning-threshold": "1 PB"}
_LOST = "The connection to the Dask scheduler was lost."
_REMEDY = "Check the cluster, and start again."
_configuring, _connecting = Lock(), Lock()
_clients: dict[str, Client] = {}


def connect(address: str) -> Client:
    """One client for each address, for as long as it keeps its scheduler."""
    with _connecting:
        if address in _clients and _clients[address].status != "running":
            _clients.pop(address).close()
        if address not in _clients:
            _clients[address] = _new_client(address)
        return _clients[address]


def _new_client(address: str) -> Client:
    try:
        client = Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {address}. Check the address that it printed."
        ) from None
    if not _threads_of(client):
        client.close()
        raise InputError(f"The Dask scheduler at {address} has no workers. Start at least one.")
    return client


def _threads_of(client: Client) -> int:
    with suppress(OSError):
        if client.status == "running":
            return int(sum(client.nthreads().values()))
    raise InputError(f"{_LOST} {_REMEDY}")


class _Sent(NamedTuple):
    """A parcel's key, and by key every parcel that it takes to open it."""

    key: str
    parcels: dict[str, Future]


class Courier(Executor):
    """Runs `unit(shared, block)`. It serves one job, during which the data must not change."""

    def __init__(self, client: Client | str) -> None:
        self._client = connect(client) if isinstance(client, str) else client
        self.threads = max(1, _threads_of(self._client))
        self._lock = RLock()
        self._objects: dict[int, tuple[object, _Sent]] = {}
        self._buffers: dict[tuple[int, int], tuple[weakref.ref[np.ndarray], _Sent]] = {}

    def submit(self, unit: Callable[..., Any], shared: Any, block: Any) -> Any:  # type: ignore[override]
        with self._lock:
            key, parcels = self.send_object(shared)
        # Both ways as bytes: Dask would look for tasks in the block, and turn named tuples plain.
        call = pickle.dumps((unit, block), pickle.HIGHEST_PROTOCOL)
        return _Pending(self._submit(_run, vector_lanes(), call, key, parcels))

    def send_object(self, value: object) -> _Sent:
        _, sent = self._objects.pop(id(value), (None, None))
        if sent is None:
            packer = _Packer(self, value)
            sent = self._send(packer.pack(), packer.parcels)
        self._objects[id(value)] = value, sent
        while len(self._objects) > _KEPT_OBJECTS:
            del self._objects[next(iter(self._objects))]
        return sent

    def send_buffer(self, array: np.ndarray) -> _Sent:
        """Known by its memory, so that every view of the whole data is the same parcel."""
        self._buffers = {k: held for k, held in self._buffers.items() if held[0]() is not None}
        place, owner = (array.ctypes.data, array.nbytes), array
        while isinstance(owner.base, np.ndarray):
            owner = owner.base
        if place not in self._buffers:
            self._buffers[place] = weakref.ref(owner), self._send(array.tobytes(), {})
        return self._buffers[place][1]

    def _send(self, contents: bytes, needed: dict[str, Future]) -> _Sent:
        future = self._submit(_Parcel, contents)
        return _Sent(str(future.key), {**needed, str(future.key): future})

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        with _configuring, dask.config.set(_NO_SIZE_WARNING):
            return self._client.submit(function, *arguments, pure=False)


class _Packer(pickle.Pickler):
    """Pickles a value with its samples, and its parts that are `kept_on_workers`, sent apart."""

    def __init__(self, executor: Courier, value: object) -> None:
        self._file = io.BytesIO()
        super().__init__(self._file, pickle.HIGHEST_PROTOCOL)
        self._executor, self._value, self._samples = executor, value, set[int]()
        self.parcels: dict[str, Future] = {}

    def pack(self) -> bytes:
        self.dump(self._value)
        return self._file.getvalue()

    def persistent_id(self, part: Any) -> tuple[Any, ...] | None:
        layout: tuple[Any, ...] = ()
        if isinstance(part, Dataset):
            self._samples.add(id(part.values))
        if self._is_samples(part):
            sent, layout = self._executor.send_buffer(part), (part.shape, part.dtype.str)
        elif part is not self._value and hasattr(type(part), "kept_on_workers"):
            sent = self._executor.send_object(part)
        else:
            return None
        self.parcels |= sent.parcels
        return sent.key, *layout

    def _is_samples(self, part: Any) -> bool:
        return (
            isinstance(part, np.ndarray)
            and part.dtype.kind == "f"
            and part.nbytes >= _LARGE_BYTES
            and part.flags.c_contiguous
            and (not part.flags.writeable or id(part) in self._samples)
        )


class _Parcel:
    """On a worker: bytes, and the value in them once it is needed."""

    def __init__(self, contents: bytes) -> None:
        self.contents, self._lock, self._opened = contents, Lock(), list[Any]()

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return _Parcel, (self.contents,)

    def __sizeof__(self) -> int:
        return len(self.contents)

    def open(self, parcels: "dict[str, _Parcel]") -> Any:
        with self._lock:
            if not self._opened:
                self._opened.append(_Unpacker(self.contents, parcels).load())
        return self._opened[0]


class _Unpacker(pickle.Unpickler):
    def __init__(self, contents: bytes, parcels: dict[str, _Parcel]) -> None:
        super().__init__(io.BytesIO(contents))
        self._parcels = parcels

    def persistent_load(self, reference: tuple[Any, ...]) -> Any:
        key, *layout = reference
        parcel = self._parcels[key]
        if not layout:
            return parcel.open(self._parcels)
        return np.frombuffer(parcel.contents, layout[1]).reshape(layout[0])


def _run(lanes: int, call: bytes, key: str, parcels: dict[str, _Parcel]) -> bytes:
    if vector_lanes(lanes) != lanes:
        raise InputError(
            "The Dask workers last served a computer with another kind of processor. Restart them."
        )
    unit, block = pickle.loads(call)
    return pickle.dumps(unit(parcels[key].open(parcels), block), pickle.HIGHEST_PROTOCOL)


class _Pending:
    def __init__(self, future: Future) -> None:
        self._future = future
        self.cancel = future.release

    def result(self) -> Any:
        try:
            return pickle.loads(self._future.result())
        except KilledWorker:
            cause = "A block of work ended several Dask workers, perhaps for lack of memory."
        except (CancelledError, OSError):
            cause = _LOST
        raise InputError(f"{cause} {_REMEDY}")
