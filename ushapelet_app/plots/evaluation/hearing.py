"""The figures of auditory filters, of one speaker's tuning, and of subjects side by side."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import holoviews as hv
import numpy as np
import pandas as pd

from ushapelet.evaluation import StudyResult
from ushapelet.evaluation.results import AGAIN, FROM_SPEECH, OF_HEARING, REFERENCE
from ushapelet_app.plots.axes import shorten
from ushapelet_app.plots.evaluation.parts import Figure, colours, named_ticks, spans, ticks
from ushapelet_app.plots.look import Look
from ushapelet_app.plots.thinning import joined, spread

_CF = "Characteristic frequency (Hz)"
_EXAMPLES = 6
_QUANTILES = np.linspace(0.025, 0.975, 20)
_CURVE_TOP = 20
_OCTAVES = 125 * 2 ** np.arange(7)


def filters(result: StudyResult, look: Look) -> Iterator[Figure]:
    table = result.tables["filters"]
    key = colours(table["method"], look)
    about = (
        "A gammachirp models one of the ear's filters. Boxes hold half of the kernels, lines 90%."
    )
    yield Figure("fits", "", "Fit of a gammachirp", about, key, partial(_boxes, table, key, look))
    pair = {"Kernel": look.palette.ink, "Its gammachirp": look.palette.shapelet}
    about = "From the best fit to the worst."
    yield Figure(
        "examples", "", "Some kernels", about, pair, partial(_examples, result, pair, look)
    )


def speakers_of(result: StudyResult) -> list[str]:
    return [name for name in result.tables["speakers"]["speaker"] if name not in (REFERENCE, AGAIN)]


def speaker(result: StudyResult, name: str, look: Look) -> Iterator[Figure]:
    key = {REFERENCE: look.palette.far, name: look.palette.near}
    shown = [
        ("tuning-curves", "Tuning", "Tuning curves", "How loud a tone must be for each kernel."),
        (
            "q10",
            "Tuning",
            "Sharpness of tuning",
            "Q10 is a tuning curve's frequency over its width.",
        ),
        (
            "frequencies",
            "Frequencies",
            "Frequencies in use",
            "CF distance is the widest gap between the two.",
        ),
        ("quantiles", "Frequencies", "Q-Q plot", "On the diagonal, the two are alike."),
        (
            "tones",
            "Responses",
            "Response to pure tones",
            "Ideally, a tone's own frequency answers.",
        ),
        ("spikegram", "Responses", "Spikegram", "The events in 200 ms of the reference's speech."),
    ]
    whose = f": {shorten(name, 24)}" * (len(speakers_of(result)) > 1)
    plots = _curves, _q10, _distribution, _against_reference, _tones, _spikes
    for (stem, group, title, about), plot in zip(shown, plots, strict=True):
        own = {name: key[name]} if plot in (_curves, _against_reference) else key
        yield Figure(stem, group, title + whose, about, own, partial(plot, result, own, look))


def subjects(result: StudyResult, look: Look) -> Iterator[Figure]:
    people, found = result.tables["subjects"], result.tables["summary"]
    groups = people.groupby("group")["pta"].mean().sort_values(kind="stable").index
    key = {
        name or "No group": look.palette.group(n if name else -1) for n, name in enumerate(groups)
    }
    people = people.assign(group=people["group"].replace("", "No group"))
    for (speech, across), (hearing, title) in product(FROM_SPEECH.items(), OF_HEARING.items()):
        (row,) = found[(found["From speech"] == across) & (found["Hearing"] == title)].to_dict(
            "records"
        )
        if np.isfinite(row["p"]):
            about = (
                f"r = {row['Pearson r']:.2f} in {row['Subjects']} subjects, "
                f"adjusted p = {row['p, adjusted for all pairs']:.2g}."
            )
            name = f"{speech}-{hearing}".replace("_", "-")
            draw = partial(_scatter, people, hearing, speech, key, look)
            yield Figure(name, across, f"{across} against {title.lower()}", about, key, draw)
    if len(audiograms := result.tables["audiograms"].merge(people[["speaker", "group"]])):
        draw = partial(_audiograms, audiograms, key, look)
        about = "○ is the right ear, and × the left." * bool(audiograms["ear"].any())
        yield Figure("audiograms", "Groups", "Audiograms", about, key, draw)
    if len(key) > 1:
        tones = result.tables["tones"].merge(people[["speaker", "group"]])
        about = "Of the frequencies that answer pure tones."
        draw = partial(_between_groups, tones, key, look)
        yield Figure("groups", "Groups", "Q-Q plot of the groups", about, key, draw)


def _boxes(table: pd.DataFrame, key: dict[str, str], look: Look) -> hv.Overlay:
    sounds, layers = list(dict.fromkeys(table["sound"])), []
    for place, (method, colour) in enumerate(key.items()):
        fits = table[table["method"] == method].groupby("sound", sort=False)["gammachirp"]
        low, first, middle, third, high = (fits.quantile(q) for q in (0.05, 0.25, 0.5, 0.75, 0.95))
        y = -np.array([sounds.index(name) for name in low.index], float)
        y += 0 if place == len(key) - 1 else 0.27 * (1 - place)
        layers += [
            spans(low, high, y, colour, look),
            look.boxes((first, y - 0.1, third, y + 0.1), colour, 0.45, method),
            look.dots({"x": middle.to_numpy(), "y": y}, colour, 8, 1, [("Median", "@x{0.00}")]),
        ]
    names = named_ticks([shorten(name) for name in sounds], look)
    return look.figure(layers, "Correlation", "Sound", yticks=names)


def _examples(result: StudyResult, pair: dict[str, str], look: Look) -> hv.Overlay:
    table = result.tables["filters"]
    own = table["gammachirp"][table["method"] != table["method"].iloc[-1]]
    rows = spread(own.sort_values(ascending=False).index.to_numpy(), _EXAMPLES)
    kernels = result.arrays["kernels"][rows]
    at = 1000 * np.arange(kernels.shape[1]) / result.settings["rate"]
    gains, lanes = 0.45 / np.abs(kernels).max(axis=1, keepdims=True), np.arange(len(rows))[:, None]
    layers = [
        look.line(*joined((at, y) for y in gains * waves - lanes), colour, 1.5, legend=name)
        for waves, (name, colour) in zip(
            (kernels, result.arrays["filters"][rows]), pair.items(), strict=True
        )
    ]
    names = named_ticks([f"{own[row]:.2f}" for row in rows], look)
    return look.figure(layers, "Time (ms)", "Correlation", yticks=names)


def _of(
    result: StudyResult, table: str, key: dict[str, str]
) -> Iterator[tuple[pd.DataFrame, str, str]]:
    """The rows of each speaker in the key, with the name and colour."""
    rows = result.tables[table]
    return ((rows[rows["speaker"] == name], name, colour) for name, colour in key.items())


def _octaves(result: StudyResult, axis: str = "x") -> dict[str, object]:
    return {
        f"log{axis}": True,
        f"{axis}ticks": ticks(_OCTAVES[result.settings["rate"] / 2 >= _OCTAVES]),
    }


def _curves(result: StudyResult, key: dict[str, str], look: Look) -> hv.Overlay:
    """Only the tip of each, for as far as it rises."""
    ((rows, name, colour),), lines = _of(result, "kernels", key), []
    at, levels = result.arrays["frequencies"], result.arrays["tuning_curves"][rows.index]
    for level in levels:
        bends = np.diff(np.sign(np.diff(level, prepend=0, append=0)))
        walls, tip = np.flatnonzero((level > _CURVE_TOP) | (bends < 0)), level.argmin()
        part = slice(walls[walls < tip].max(initial=0), walls[walls > tip].min(initial=len(at)) + 1)
        lines.append((at[part], np.minimum(level[part], _CURVE_TOP)))
    layers = [look.line(*joined(lines), colour, 1, 0.55, legend=name)]
    return look.figure(layers, "Frequency (Hz)", "Threshold (dB)", **_octaves(result))


def _fitted(x: pd.Series, y: pd.Series, colour: str, look: Look) -> list[hv.Curve]:
    ends = np.array([x.min(), x.max()])
    return [look.line(ends, np.polyval(np.polyfit(x, y, 1), ends), colour)] if np.ptp(ends) else []


def _q10(result: StudyResult, key: dict[str, str], look: Look) -> hv.Overlay:
    layers, tooltips = [], [("Frequency", "@x{0} Hz"), ("Q10", "@y{0.0}")]
    for rows, name, colour in _of(result, "kernels", key):
        points = {"x": rows["frequency"].to_numpy(), "y": rows["q10"].to_numpy()}
        layers += _fitted(rows["frequency"], rows["q10"], colour, look)
        layers.append(look.dots(points, colour, 7, 0.8, tooltips, name))
    return look.figure(layers, _CF, "Q10")


def _distribution(result: StudyResult, key: dict[str, str], look: Look) -> hv.Overlay:
    layers = []
    for rows, name, colour in _of(result, "kernels", key):
        shares = np.repeat(np.linspace(0, 100, len(rows) + 1), 2)[1:-1]
        layers.append(
            look.line(np.sort(rows["frequency"]).repeat(2), shares, colour, 2, legend=name)
        )
    return look.figure(layers, _CF, "Kernels up to it (%)", **_octaves(result))


def _quantile_layers(
    base: pd.Series, others: list[tuple[pd.Series, str, str]], look: Look
) -> list[hv.Element]:
    x = np.quantile(base, _QUANTILES)
    layers = [look.line(x[[0, -1]], x[[0, -1]], look.palette.far, 1, dashed=True)]
    for values, name, colour in others:
        layers.append(
            look.dots({"x": x, "y": np.quantile(values, _QUANTILES)}, colour, legend=name)
        )
    return layers


def _against_reference(result: StudyResult, key: dict[str, str], look: Look) -> hv.Overlay:
    base, own = (rows["frequency"] for rows, *_ in _of(result, "kernels", {REFERENCE: ""} | key))
    ((name, colour),) = key.items()
    layers = _quantile_layers(base, [(own, name, colour)], look)
    return look.figure(layers, "Reference (Hz)", f"{shorten(name, 24)} (Hz)")


def _between_groups(tones: pd.DataFrame, key: dict[str, str], look: Look) -> hv.Overlay:
    (base, first, _), *others = (
        (tones["frequency"][tones["group"] == name], name, colour) for name, colour in key.items()
    )
    layers = _quantile_layers(base, others, look)
    return look.figure(layers, f"{shorten(first, 24)} (Hz)", "The other groups (Hz)")


def _tones(result: StudyResult, key: dict[str, str], look: Look) -> hv.Overlay:
    ends = np.array([0, result.settings["rate"] / 2])
    layers = [look.line(ends, ends, look.palette.far, 1, dashed=True)]
    for rows, name, colour in _of(result, "tones", key):
        points = {"x": rows["tone"].to_numpy(), "y": rows["frequency"].to_numpy()}
        layers.append(look.dots(points, colour, 4, 0.8, legend=name))
    return look.figure(layers, "Tone (Hz)", "Kernel that answers (Hz)")


def _spikes(result: StudyResult, key: dict[str, str], look: Look) -> hv.Overlay:
    layers, loudest = [], result.tables["spikes"]["amplitude"].max()
    for rows, name, colour in _of(result, "spikes", key):
        widths = 3 + 10 * np.sqrt(rows["amplitude"].to_numpy() / loudest)
        points = {"x": 1000 * rows["seconds"].to_numpy(), "y": rows["frequency"].to_numpy()}
        layers.append(look.dots(points | {"width": widths}, colour, "width", 0.6, legend=name))
    return look.figure(layers, "Time (ms)", "Kernel (Hz)", **_octaves(result, "y"))


def _scatter(people: pd.DataFrame, x: str, y: str, key: dict[str, str], look: Look) -> hv.Overlay:
    people = people.dropna(subset=[x, y])
    layers = _fitted(people[x], people[y], look.palette.far, look)
    for name, rows in people.groupby("group"):
        points = {"x": rows[x].to_numpy(), "y": rows[y].to_numpy(), "who": rows["speaker"].tolist()}
        layers.append(look.dots(points, key[name], 9, 0.9, [("Speaker", "@who")], name))
    return look.figure(layers, OF_HEARING[x] + " (dB)" * (x == "pta"), FROM_SPEECH[y])


def _audiograms(audiograms: pd.DataFrame, key: dict[str, str], look: Look) -> hv.Overlay:
    """Worse hearing is lower down, as audiologists draw it."""
    layers = []
    for name, rows in audiograms.sort_values("frequency").groupby("group"):
        ears = (ear for _, ear in rows.groupby(["speaker", "ear"]))
        lines = joined((ear["frequency"].to_numpy(), -ear["threshold"].to_numpy()) for ear in ears)
        layers.append(look.line(*lines, key[name], 1.2, 0.7, legend=name))
        for ear, mark in (("right", "○"), ("left", "×")):
            if len(own := rows[rows["ear"] == ear]):
                layers.append(
                    look.words(own["frequency"], -own["threshold"], [mark] * len(own), key[name])
                )
    levels = [(-level, str(level)) for level in range(120, -1, -20)]
    axes = {"logx": True, "xticks": ticks(audiograms["frequency"]), "yticks": levels}
    return look.figure(layers, "Frequency (Hz)", "Hearing level (dB)", **axes)
