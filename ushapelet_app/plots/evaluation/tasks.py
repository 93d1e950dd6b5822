"""The figures of reconstruction, noise separation, prediction and classification."""

from collections.abc import Iterator
from functools import partial

import holoviews as hv
import numpy as np
import pandas as pd

from ushapelet.evaluation import StudyResult
from ushapelet.evaluation.results import METHOD_NAMES, SIGNALS
from ushapelet_app.plots.axes import shorten
from ushapelet_app.plots.evaluation import parts
from ushapelet_app.plots.evaluation.parts import Figure, colours, curves, named_ticks, ticks
from ushapelet_app.plots.look import Look
from ushapelet_app.plots.thinning import outline

_POINTS = 2400
_SHOWN_LENGTHS = 12
_MOST_LABELS = 12
_SHARES = (0.001, 0.01, 0.1, 1)
_TOLERANCE = "Error tolerance ε (% of the size)"


def reconstruction(result: StudyResult, look: Look) -> Iterator[Figure]:
    table = result.tables["curves"]

    def draw() -> hv.Overlay:
        axis = {"logx": True, "xticks": ticks([2, 5, 10, 20, 50, 100, 200])}
        layers = curves(table, "events_per_1000", "snr_db", look)
        return look.figure(layers, "Events for every 1,000 samples", "SNR (dB)", **axis)

    about = "An event is one kernel at one time and size. 6 dB more of SNR halves the error."
    key = colours(table["method"], look)
    yield Figure("snr", "", "Closeness against the number of events", about, key, draw)


def noise(result: StudyResult, look: Look) -> Iterator[Figure]:
    table, added = result.tables["sparseness"], result.settings["noise"]
    table, key = table.assign(tolerance=100 * table["tolerance"]), colours(table["method"], look)
    title = f"The noise taken out ({METHOD_NAMES[result.settings['method']]})"
    about = "A stretch of the part held out."
    yield Figure("separated", "Separated signal", title, about, {}, partial(_lanes, result, look))
    yield Figure(
        "asd",
        "Sparseness",
        "Events needed (ε-ASD)",
        "Solid is the signal and dashed the noise. At 1, no number sufficed.",
        key,
        partial(_asd, table[table["noise"] == added], look),
    )
    for kind in dict.fromkeys([added, *table["noise"]]):
        yield Figure(
            f"nss-{kind}",
            "Sparseness" if kind == added else "Other noises",
            f"{'Your' if kind == 'own' else kind.capitalize()} noise (ε-NSS)",
            "How many more events the noise needs. Higher is easier to separate.",
            key,
            partial(_nss, table[table["noise"] == kind], look),
        )


def prediction(result: StudyResult, look: Look) -> Iterator[Figure]:
    errors, shown = result.tables["errors"], result.tables["forecasts"]
    best = METHOD_NAMES[result.settings["method"]]
    key = {"Actual": look.palette.ink, **colours([best], look)}

    def course() -> hv.Overlay:
        at, label = parts.times(result, len(shown))
        layers = [
            look.line(at, shown["actual"], key["Actual"], 2.5, 0.6, legend="Actual"),
            look.line(at, shown[best], key[best], 1.5, legend=best),
        ]
        return look.figure(layers, label, parts.value_name(result))

    def growth() -> hv.Overlay:
        steps = np.unique(np.linspace(1, errors["steps"].max(), 12).round())
        layers = curves(errors, "steps", "rmse", look)
        return look.figure(layers, "Steps ahead", "RMSE", xticks=ticks(steps))

    yield Figure("forecasts", "", "One step ahead", "The start of the part held out.", key, course)
    about = (
        "RMSE is the typical error, and MAPE the error in %. Persistence repeats the last value."
    )
    yield Figure(
        "errors", "", "Error further ahead", about, colours(errors["method"], look), growth
    )


def classification(result: StudyResult, look: Look) -> Iterator[Figure]:
    errors, labels = result.tables["errors"], result.tables["labels"]
    key = colours([*METHOD_NAMES.values(), "Raw data"], look)
    about = (
        "An encoding describes a series by the kernels, and each series takes the label of its "
        "nearest. Lines are 95% intervals."
    )
    yield Figure("errors", "", "Errors by encoding", about, key, partial(_bars, errors, key, look))
    pair = {"Default features": look.palette.group(0), "Raw data": look.palette.far}
    about = f"The {_MOST_LABELS} with the most errors." * (len(labels) > _MOST_LABELS)
    yield Figure("labels", "", "Errors by label", about, pair, partial(_labels, labels, pair, look))


def _lanes(result: StudyResult, look: Look) -> hv.Overlay:
    """The loudest stretch, a few kernels long."""
    signal = result.arrays["signal"]
    size = min(_SHOWN_LENGTHS * result.settings["length"], len(signal))
    energy = np.append(0, np.cumsum(np.nan_to_num(signal) ** 2))
    first = int((energy[size:] - energy[:-size]).argmax())
    at, label = parts.times(result, len(signal))
    noisy = result.arrays["noisy"][first : first + size]
    gain, palette = 0.95 / (np.nanmax(noisy) - np.nanmin(noisy) or 1), look.palette
    layers = []
    for row, colour in enumerate((palette.ink, palette.far, palette.near)):
        values = result.arrays[list(SIGNALS)[row]][first : first + size]
        kept = outline(values, _POINTS)
        layers.append(look.line(at[first + kept], gain * values[kept] - row, colour, 1.2))
    lanes = named_ticks(list(SIGNALS.values()), look)
    return look.figure(layers, label, parts.value_name(result), yticks=lanes)


def _asd(rows: pd.DataFrame, look: Look) -> hv.Overlay:
    layers = curves(rows, "tolerance", "asd_signal", look)
    layers += curves(rows, "tolerance", "asd_noise", look, dashed=True)
    return look.figure(layers, _TOLERANCE, "Events a sample", logy=True, yticks=ticks(_SHARES))


def _nss(rows: pd.DataFrame, look: Look) -> hv.Overlay:
    return look.figure(curves(rows, "tolerance", "nss", look), _TOLERANCE, "Events a sample")


def _bars(errors: pd.DataFrame, key: dict[str, str], look: Look) -> hv.Overlay:
    codes, encodings = pd.factorize(pd.concat([errors[1:], errors[:1]])["encoding"])
    offsets = dict(zip(key, (0.27, 0, -0.27, 0), strict=True))
    heights = errors["method"].map(offsets) - np.roll(codes, 1)
    layers = []
    for name, colour in key.items():
        own = errors["method"] == name
        y, share = heights[own].to_numpy(), 100 * errors["error"][own].to_numpy()
        layers += [
            parts.spans(100 * errors["low"][own], 100 * errors["high"][own], y, colour, look, 2),
            look.dots({"x": share, "y": y}, colour, 9, 1, [(name, "@x{0.0}%")], name),
        ]
    names = named_ticks(list(encodings), look)
    return look.figure(layers, "Series mislabelled (%)", "Encoding", yticks=names)


def _labels(labels: pd.DataFrame, pair: dict[str, str], look: Look) -> hv.Overlay:
    worst = labels.nlargest(_MOST_LABELS, ["default_error", "raw_error"]).sort_index()
    rows, layers = -np.arange(len(worst)), []
    for shift, column, name in zip(
        (0.17, -0.17), ("default_error", "raw_error"), pair, strict=True
    ):
        y, share = rows + shift, 100 * worst[column].to_numpy()
        layers += [
            parts.spans(0, share, y, pair[name], look, 2),
            look.dots({"x": share, "y": y}, pair[name], 9, 1, [(name, "@x{0.0}%")], name),
        ]
    names = named_ticks([shorten(name) for name in worst["label"]], look)
    return look.figure(layers, "Series mislabelled (%)", "Label", yticks=names)
