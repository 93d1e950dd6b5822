"""A search's status line."""

from ushapelet_app.pages import wording
from ushapelet_app.state.search import Search

_STAGES = {
    "preparing": "Preparing the series",
    "sush": "Trying the most promising candidates",
    "racing": "Racing candidates on samples of the series",
    "exact": "Trying every candidate",
    "done": "Finishing",
}


def describe(search: Search) -> tuple[str, str]:
    """A headline, and a line of detail."""
    job, snapshot, data = search.job, search.snapshot, search.data
    if search.waiting:
        return "Paused" if job.status == "paused" else "Searching…", _STAGES["preparing"]
    if snapshot is None:
        return (
            "Find the shape that tells your series apart",
            "A u-shapelet is a short stretch that some series contain and the others do not. "
            "The search tries several lengths unless you type one.",
        )
    if best := snapshot.best:
        headline = (
            f"Best gap {best.gap:.2f}, length {wording.length(data, best.length)}, "
            f"in {wording.place(data, best)}"
        )
    else:
        headline = "Searching…" if job.active else "No u-shapelet found"
    if job.active:
        stage = "Paused" if job.status == "paused" else _STAGES[snapshot.stage]
        parts = [stage, *wording.progress(job, snapshot.progress)]
        if snapshot.scored and job.elapsed:
            parts.append(f"{snapshot.scored / job.elapsed:,.0f} candidates a second")
        return headline, " · ".join(parts)
    ending = {
        "done": f"Finished in {wording.duration(job.elapsed)}. ",
        "stopped": "Stopped. ",
    }.get(job.status, "")
    advice = ""
    if snapshot.done and best is None:
        advice = " Try another length, or a higher balance under Advanced."
    return headline, f"{ending}{snapshot.verdict}{advice}"
