"""Table 4.1 and figures 4.2 and 4.3 of the thesis: pure tones, and Cylinder-Bell-Funnel."""

from pathlib import Path

import numpy as np

import ushapelet
from common import parser_with_data, print_header, print_row, ucr_set
from ushapelet.generators import TONES, pure_tones
from ushapelet.kernels.baselines import BASELINES, sliding_window_kernels
from ushapelet.kernels.results import METHODS
from ushapelet.kernels.spectra import spectrum

THESIS = {
    "sliding kmeans": "0.0124, 3500, 18.9",
    "sliding spherical": "0.0140, 2300, 29.5",
    "shift-invariant spherical": "0.000094, 0, 0.786",
}


def learn_all(data, baselines, count: int, length: int) -> dict[str, np.ndarray]:
    found = {f"sliding {m}": sliding_window_kernels(data, m, count, length) for m in baselines}
    for method in METHODS:
        learner = ushapelet.KernelLearner(method, count, length).fit(data)
        found[f"shift-invariant {method}"] = learner.kernels_
    return found


def closest_tone(kernel: np.ndarray, frequency: float) -> np.ndarray:
    """The tone of norm 1, at the phase that is nearest to the kernel."""
    wave = np.exp(2j * np.pi * frequency * np.arange(len(kernel)))
    basis = np.column_stack([wave.real, wave.imag])
    tone = basis @ np.linalg.lstsq(basis, kernel)[0] + 1e-12 * wave.real
    return tone / np.linalg.norm(tone)


def tones() -> None:
    data = pure_tones()
    print_header("Method", "RMSE", "CF error (Hz)", "Spectral distance", "Purity", "Thesis")
    for name, kernels in learn_all(data, ("kmeans", "spherical"), 5, 320).items():
        rows = []
        for frequency in TONES:
            pairs = [(k, closest_tone(k, frequency * data.time.step)) for k in kernels]
            kernel, tone = max(pairs, key=lambda pair: pair[0] @ pair[1])
            ours, theirs = np.abs(np.fft.rfft([kernel, tone]))
            peak = (1 + ours[1:].argmax()) * data.time.rate / len(kernel)
            errors = np.sqrt(np.mean((kernel - tone) ** 2)), np.linalg.norm(ours - theirs)
            rows.append([errors[0], abs(peak - frequency), errors[1], (kernel @ tone) ** 2])
        rmse, centre, distance, purity = np.transpose(rows)
        cells = rmse.mean(), round(centre.sum()), distance.mean(), purity.min()
        print_row(name, *cells, THESIS.get(name, ""))


def ideal_shapes() -> list[list[np.ndarray]]:
    """Cylinders, bells and funnels without noise, at every duration and place."""
    ramps = [(np.arange(128) - a) / d for d in range(32, 97, 4) for a in range(129 - d)]
    inside = [(ramp >= 0) & (ramp <= 1) for ramp in ramps]
    return [
        [shape(ramp) * mask for ramp, mask in zip(ramps, inside, strict=True)]
        for shape in (np.ones_like, lambda ramp: ramp, lambda ramp: 1 - ramp)
    ]


def cylinder_bell_funnel(folder: Path, figure: Path | None) -> None:
    series, labels = ucr_set(folder, "CBF")
    recording = np.concatenate([series[labels == label][:30] for label in np.unique(labels)])
    found, shapes = learn_all(recording.ravel(), BASELINES, 3, 128), ideal_shapes()
    print_header("Method", "Power in one sine wave", "Cylinder", "Bell", "Funnel")
    for name, kernels in found.items():
        power = np.abs(np.fft.rfft(kernels)[:, 1:]) ** 2
        likeness = [np.corrcoef(kernels, kind)[:3, 3:].max() for kind in shapes]
        print_row(name, float(np.mean(power.max(axis=1) / power.sum(axis=1))), *likeness)
    if figure:
        draw(found, figure)


def draw(found: dict[str, np.ndarray], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((15, 3.8), layout="constrained")
    for (top, bottom), name in zip(
        figure.subplots(2, len(found), sharey="row").T, found, strict=True
    ):
        top.plot(found[name].T, linewidth=1)
        top.set_title(name.replace(" ", "\n"), fontsize=10)
        top.set_xlabel("Time (samples)")
        for kernel in found[name]:
            frequencies, power, *_ = spectrum(kernel)
            bottom.plot(frequencies, 10 * np.log10(power / power.max() + 1e-9), linewidth=0.8)
        bottom.set(xlim=(0, 0.1), ylim=(-50, 2), xlabel="Cycles a sample")
    figure.axes[0].set_ylabel("Kernels")
    figure.axes[len(found)].set_ylabel("Power (dB)")
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    parser = parser_with_data(__doc__)
    parser.add_argument("--figure", type=Path, help="where to save figures 4.2 and 4.3")
    args = parser.parse_args()
    tones()
    print()
    cylinder_bell_funnel(args.data, args.figure)
