"""Every feature through Python, the command line and the dashboard, at two sizes. For Linux.

    python benchmarks/features.py [--features F ...] [--routes R ...] [--parts P ...]

Python always runs, since the other routes are set against it. See docs/benchmarks.md.
"""

import argparse
import platform
import tempfile
from pathlib import Path

import psutil
from numba.core.codegen import get_host_cpu_features

import inputs
from common import print_header, print_row
from routes import by_command, by_dashboard, catalogue, in_python
from routes.catalogue import FEATURES, Taken, with_needs

ROUTES = {"python": in_python, "command": by_command, "dashboard": by_dashboard}
SIZES = {"usual": 1, "tenfold": 10}
PARTS = (*SIZES, "compiling", "avx2")
Costs = dict[str, dict[str, Taken]]  # by route, and then by feature

_COMPILED = ("search", "cluster", "learn")
_AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma"}
_NOTICED = 1.0  # seconds
_WORST = 8


def write_inputs(folder: Path, times: int) -> Path:
    folder.mkdir()
    inputs.patterns(folder / catalogue.SERIES, 300 * times, 200)
    inputs.patterns(folder / catalogue.SECOND, 100 * times, 200)
    inputs.pulses(folder / catalogue.RECORDING, 30_000 * times)
    inputs.voices(folder / catalogue.VOICES, folder / catalogue.SUBJECTS, 2 * times)
    return folder


def in_python_too(costs: Costs, route: str, feature: str) -> float:
    """The seconds of the same work in Python."""
    names = by_command.included(feature) if route == "command" else [feature]
    return sum(costs["python"][name].seconds for name in names)


def print_size(costs: Costs, usual: Costs | None) -> None:
    others = [route for route in costs if route != "python"]
    print_header(
        "Feature",
        *(f"{route}, s (MB)" for route in costs),
        *(f"{route} ÷ python" for route in others),
        *(f"{route} ÷ usual" for route in usual or ()),
    )
    for name in costs["python"]:
        has = {route: own[name] for route, own in costs.items() if name in own}
        print_row(
            name,
            *(_cell(has.get(route)) for route in costs),
            *(has[r].seconds / in_python_too(costs, r, name) if r in has else "" for r in others),
            *(has[r].seconds / usual[r][name].seconds if r in has else "" for r in usual or ()),
        )


def print_worst(sizes: dict[str, Costs]) -> None:
    """Routes that are slower than Python, and tenfold inputs that take over ten times as long."""
    gaps = []
    for size, costs in sizes.items():
        for route, own in costs.items():
            for name, (seconds, _) in own.items():
                bases = {"Python": in_python_too(costs, route, name)}
                if size == "tenfold" and "usual" in sizes:
                    bases["10 × usual"] = 10 * sizes["usual"][route][name].seconds
                gaps += [(seconds / b, seconds - b, name, route, size, k) for k, b in bases.items()]
    print(f"\nThe worst gaps that cost {_NOTICED:g} s or more\n")
    print_header("Ratio", "Seconds lost", "Feature", "Route", "Size", "Against")
    for gap in sorted((gap for gap in gaps if gap[1] >= _NOTICED), reverse=True)[:_WORST]:
        print_row(*gap)


def print_compiling(folder: Path, features: list[str], warm: Costs) -> None:
    """Each route has a cache of its own, in which a feature finds what earlier ones compiled."""
    print("\nWith numba's cache empty, at the usual size\n")
    print_header("Route", "Feature", "Seconds (MB)", "Seconds more", "÷ compiled")
    for route in warm:
        empty = {"NUMBA_CACHE_DIR": str(folder / f"numba-{route}")}
        for name, taken in ROUTES[route].measure(folder, with_needs(features), empty).items():
            usual = warm[route][name].seconds
            print_row(route, name, _cell(taken), taken.seconds - usual, taken.seconds / usual)


def print_avx2(folders: dict[str, Path], features: list[str], native: dict[str, Taken]) -> None:
    print("\nIn Python at the tenfold size, with the compiled loops restricted to AVX2")
    if "+avx512f" not in get_host_cpu_features():
        print("This processor has no AVX-512, so the restriction equals its native width.")
    restricted = _AVX2 | {"NUMBA_CACHE_DIR": str(folders["usual"] / "numba-avx2")}
    for folder in folders.values():  # the first compiles
        costs = in_python.measure(folder, with_needs(features), restricted)
    print()
    print_header("Feature", "Seconds (MB)", "÷ native")
    for name in features:
        print_row(name, _cell(costs[name]), costs[name].seconds / native[name].seconds)


def _cell(taken: Taken | None) -> str:
    return f"{taken.seconds:.2f} ({taken.memory:,.0f})" if taken else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag, choices in {"--features": FEATURES, "--routes": ROUTES, "--parts": PARTS}.items():
        parser.add_argument(flag, nargs="+", choices=list(choices), default=list(choices))
    args = parser.parse_args()
    features, parts = with_needs(args.features), set(args.parts)
    compiled = [name for name in _COMPILED if name in features]
    routes = [route for route in ROUTES if route in ("python", *args.routes)]
    bases = {"compiling": "usual", "avx2": "tenfold"}
    print(f"{psutil.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as scratch:
        folders = {size: write_inputs(Path(scratch, size), times) for size, times in SIZES.items()}
        in_python.measure(folders["usual"], with_needs(compiled or ["load"]), {})  # fills the cache
        sizes: dict[str, Costs] = {}
        for size in SIZES:
            if size in {bases.get(part, part) for part in parts}:
                sizes[size] = {r: ROUTES[r].measure(folders[size], features, {}) for r in routes}
                print(f"\nThe {size} size\n")
                print_size(sizes[size], sizes.get("usual") if size == "tenfold" else None)
        if "compiling" in parts and compiled:
            print_compiling(folders["usual"], compiled, sizes["usual"])
        if "avx2" in parts and compiled:
            print_avx2(folders, compiled, sizes["tenfold"]["python"])
    print_worst(sizes)


if __name__ == "__main__":
    main()
