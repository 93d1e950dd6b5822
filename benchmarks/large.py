"""From a large file to its report in the dashboard, in Chromium, by way of every view. For Linux.

    python benchmarks/large.py DATA [CASE ...] [--share 0.1] [--pictures DIR]

For each step: the seconds to its last update, CPU seconds, the server's peak memory, the longest
that the server and the browser did not answer, and what the browser was sent.
"""

import itertools
import re
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from playwright.sync_api import Browser

import inputs
from common import parser_with_data, print_header, print_row
from visiting import STARTS, Cost, Server, Visit, chromium

Steps = Iterator[tuple[str, Callable[[], Any]]]

_VIEWS = {
    "Data": ["Structure", "File and corrections"],
    "Search": ["All candidates"],
    "Clusters": ["Map", "Timeline", "Unusual", "Steps", "Evaluation", "Adjust"],
    "Kernels": ["All kernels", "Chosen kernel", "U-shapelets"],
    "Export": ["Figures", "Tables", "Python"],
}
_STALLS = ("Server stall, s", "Browser stall, s")
_FILES = ("Download the report", "Download the workbook", "Export everything", "Save project")


class Case(NamedTuple):
    """`write` takes the data folder, a folder for the files, and the share of the full size."""

    about: str
    write: Callable[[Path, Path, float], list[Path]]
    pages: tuple[str, ...] = tuple(STARTS)
    cut: bool = False


CASES = {
    "many": Case(
        "100,000 series of 200 samples, as CSV",
        lambda _, to, share: [inputs.patterns(to / "many.csv", round(100_000 * share), 200)],
    ),
    "long": Case(
        "50 series of 100,000 samples, as .npy",
        lambda _, to, share: [inputs.patterns(to / "long.npy", 50, round(100_000 * share))],
    ),
    "ecg": Case(
        "24 hours of ECG in two leads, as WFDB, cut at its beats",
        lambda data, to, share: inputs.ecg(data, to / "holter.hea", 86_400 * share),
        ("Search", "Clusters"),
        cut=True,
    ),
    "speech": Case(
        "An hour of speech at 16 kHz, as WAV",
        lambda data, to, share: [inputs.speech(data, to / "speech.wav", 3600 * share)],
        ("Kernels",),
    ),
    "sound": Case(
        "An hour of everyday sound at 44.1 kHz, as WAV",
        lambda data, to, share: [inputs.sound(data, to / "sound.wav", 3600 * share)],
        ("Kernels",),
    ),
}


def steps(visit: Visit, case: Case, files: list[Path], sizes: dict[str, int]) -> Steps:
    def views(page: str) -> Steps:
        for view in _VIEWS[page]:
            if view != "Timeline" or case.cut:
                yield f"{page}: {view}", partial(visit.go, view)

    def fetch(label: str) -> None:
        sizes[label] = visit.fetch(label).stat().st_size

    yield "Open the file", partial(visit.open, *files)
    if case.cut:
        yield "Apply the cut", visit.apply_steps
    yield from views("Data")
    for page in case.pages:
        yield page, partial(visit.go, page)
        yield STARTS[page], partial(visit.run, STARTS[page])
        yield from views(page)
    yield "Evaluate", partial(visit.go, "Evaluate")
    yield "Project", partial(visit.go, "Project")
    yield "Export", visit.open_report
    yield from views("Export")
    for label in _FILES:
        yield label, partial(fetch, label)


def measure(browser: Browser, name: str, files: list[Path], pictures: Path | None) -> list[Any]:
    """Print a case's steps, and give its row of the summary."""
    costs: dict[str, Cost] = {}
    sizes: dict[str, int] = {}
    print_header("Step", "Seconds", "Server CPU", "Browser CPU", "Peak, MB", *_STALLS, "Sent, kB")
    with Server() as server:
        visit, numbers = Visit(browser, server), itertools.count(1)
        visit.settle()
        for step, action in steps(visit, CASES[name], files, sizes):
            costs[step] = cost = visit.cost(action)
            print_row(step, *cost[:3], round(cost.memory), *cost[4:6], cost.bytes_sent // 1000)
            if pictures and step not in _FILES:
                stem = re.sub(r"\W+", "-", f"{name} {next(numbers):02} {step}")
                visit.page.screenshot(path=pictures / f"{stem}.png")
        visit.page.close()
        if visit.errors or "Traceback" in server.log:
            print("Errors:", *visit.errors, server.log, sep="\n")
    print("", *(f"{label}: {size / 1e6:.1f} MB." for label, size in sizes.items()))
    work = ("Open the file", "Apply the cut", *STARTS.values(), "Export", _FILES[0])
    return [
        CASES[name].about,
        round(sum(costs[step].seconds for step in work if step in costs)),
        round(max(cost.memory for cost in costs.values())),
        max(cost.server_stall for cost in costs.values()),
        max(cost.browser_stall for cost in costs.values()),
        max(cost.bytes_sent for step, cost in costs.items() if step not in _FILES) / 1e6,
        sizes[_FILES[0]] / 1e6,
    ]


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}")
    parser.add_argument("--share", type=float, default=1, help="of each case's size")
    parser.add_argument("--pictures", type=Path, metavar="DIR", help="save a screenshot a step")
    args = parser.parse_args()
    if unknown := set(args.cases) - set(CASES):
        parser.error(f"there is no case {unknown.pop()}")
    rows = []
    with chromium() as browser:
        for name in args.cases or CASES:
            print(f"\n{CASES[name].about}{f', times {args.share:g}' * (args.share != 1)}\n")
            with tempfile.TemporaryDirectory() as folder:
                files = CASES[name].write(args.data, Path(folder), args.share)
                rows.append(measure(browser, name, files, args.pictures))
    print()
    print_header("Case", "File to report, s", "Peak, MB", *_STALLS, "Most sent, MB", "Report, MB")
    for row in rows:
        print_row(*row)


if __name__ == "__main__":
    main()
