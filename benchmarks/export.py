"""Time the export of a search, a clustering and kernels on 2,000 series of 500 samples.

python benchmarks/export.py
"""

import time
from functools import partial

import ushapelet
from ushapelet.workers import drain
from ushapelet_app.export.bundle import Bundle, ClusterRun, KernelRun, SearchRun
from ushapelet_app.export.files import Export
from ushapelet_app.export.style import FORMATS, Style
from ushapelet_app.work.sources import Source


def timed(work):
    """Its result, and its wall and CPU seconds."""
    wall, cpu = time.perf_counter(), time.process_time()
    return work(), time.perf_counter() - wall, time.process_time() - cpu


def analysed():
    data, seed = ushapelet.samples.cylinder_bell_funnel(2000, 500), {"random_state": 0}
    searching = {"length": ["100"], "strategy": "auto", "effort": 0.25, **seed}
    clustering, learning = {"n_clusters": 4, **seed}, {"n_kernels": 4, "length": ["64"], **seed}
    found = drain(ushapelet.search(data, **searching))
    return Bundle(
        Source("Cylinder, bell, funnel", data, data.describe()),
        SearchRun(searching, found, survey=drain(ushapelet.survey(data, found.best))),
        ClusterRun(clustering, drain(ushapelet.cluster(data, **clustering))),
        KernelRun(learning, drain(ushapelet.learn(data, **learning))),
    )


def main():
    bundle = analysed()
    export = Export(bundle)
    rows = [("The report, with its imports, tables and figures", *timed(export.report))]
    from ushapelet_app.export.figures import render

    for kind in FORMATS:
        runs = {p.name: timed(partial(render, p, Style(), [kind])) for p in export.plates}
        name, (files, *seconds) = max(runs.items(), key=lambda run: run[1][2])
        rows.append(
            (f"The slowest of {len(runs)} figures as {kind} ({name})", files[kind], *seconds)
        )
    rows.append(("The workbook", *timed(export.workbook)))
    rows.append(("Everything as a zip", *timed(partial(Export(bundle).archive, Style()))))
    print("| Export | MB | Wall seconds | CPU seconds |\n|---|---|---|---|")
    for name, content, wall, cpu in rows:
        print(f"| {name} | {len(content) / 1e6:.2f} | {wall:.2f} | {cpu:.2f} |")


if __name__ == "__main__":
    main()
