"""MATLAB files: versions 4 to 7 through SciPy, and 7.3 (HDF5) through h5py."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ushapelet.errors import InputError
from ushapelet.io import limits
from ushapelet.io.arrays import Variable, from_variables
from ushapelet.io.options import ReadOptions
from ushapelet.io.problems import expecting, quoted
from ushapelet.io.reading import Reading

_DEEPEST_STRUCT = 4


def read_mat(path: Path, options: ReadOptions, one_series: bool) -> Reading:
    import h5py

    with expecting("a MATLAB file", path):
        stored = _read_hdf5(path) if h5py.is_hdf5(path) else _read_classic(path)
        variables = dict(_flatten(stored, ""))
    return from_variables(variables, options, path.stem, one_series)


def _read_classic(path: Path) -> dict[str, Any]:
    from scipy.io import loadmat, whosmat

    cells = sum(np.prod(shape, dtype=float) for _, shape, _ in whosmat(path, appendmat=False))
    limits.require_at_most(cells, limits.MAX_TABLE_CELLS, "values")
    return loadmat(path, appendmat=False, simplify_cells=True)


def _read_hdf5(path: Path) -> dict[str, Any]:
    import h5py

    unpacked = 0

    def read(node: Any, depth: int) -> Any:
        nonlocal unpacked
        if depth > _DEEPEST_STRUCT:
            return None
        if isinstance(node, h5py.Group):
            # Any other kind of link can lead to another file.
            own = [k for k in node if isinstance(node.get(k, getlink=True), h5py.HardLink)]
            return {key: read(node[key], depth + 1) for key in own if not key.startswith("#")}
        if node.external or node.is_virtual:
            raise InputError(
                f"The variable {quoted(node.name[1:])} keeps its values in other files, which "
                "are never opened. Save the values themselves."
            )
        if node.attrs.get("MATLAB_empty") or "MATLAB_object_decode" in node.attrs:
            return None
        unpacked += node.nbytes
        limits.check_unpacked(unpacked, path.stat().st_size)
        values = np.asarray(node[()]).T
        if h5py.check_dtype(ref=node.dtype):
            return [read(node.file[reference], depth + 1) for reference in values.ravel()]
        if node.attrs.get("MATLAB_class") == b"char":
            return np.array(["".join(map(chr, row)) for row in np.atleast_2d(values)]).squeeze()
        return values

    with h5py.File(path, "r") as file:
        return read(file, 0)


def _flatten(struct: dict[str, Any], prefix: str) -> Iterator[tuple[str, Variable]]:
    """The arrays of nested structs under dotted names. A cell array of numbers is a list."""
    for key, value in struct.items():
        if key.startswith("__") or value is None:
            continue
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object):
            cells = list(value.ravel() if isinstance(value, np.ndarray) else value)
            if cells and all(isinstance(cell, dict) for cell in cells):
                fields = {name: [cell.get(name) for cell in cells] for name in cells[0]}
                yield from _flatten(fields, f"{prefix}{key}.")
                continue
            arrays = [np.asarray(cell) for cell in cells]
            if arrays and all(one.size == 1 and one.dtype.kind in "fiubU" for one in arrays):
                yield prefix + key, np.array([one.item() for one in arrays])
            elif arrays and all(one.dtype.kind in "fiub" for one in arrays):
                yield prefix + key, arrays
        else:
            yield prefix + key, np.asarray(value)
