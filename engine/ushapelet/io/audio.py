"""Audio, through libsndfile. Samples run from -1 to 1."""

import re
from pathlib import Path

import soundfile

from ushapelet.dataset import Dataset
from ushapelet.errors import InputError
from ushapelet.io.options import ReadOptions
from ushapelet.io.problems import expecting
from ushapelet.io.reading import Reading
from ushapelet.io.recordings import chosen_signals, new_buffer, rate_in_words
from ushapelet.timebase import TimeBase

_BLOCK = 1 << 20
_UNKNOWN_LENGTH = 1 << 62
# libsndfile logs a data chunk that is shorter than its header says, and reads on.
_SHORTFALL = re.compile(r"^\s*(?:data|SSND)\s*: (\d+) \(should be (\d+)\)", re.MULTILINE)
_STREAMED_SIZE = 0x7FFF0000
_OGG_TAIL = 1 << 16


def read_audio(path: Path, options: ReadOptions, one_series: bool) -> Reading:
    with expecting("audio", path), soundfile.SoundFile(path) as sound:
        rate = sound.samplerate
        _refuse_cut_off(path, sound)
        names = [f"channel {number + 1}" for number in range(sound.channels)]
        chosen = chosen_signals(names, options) or list(range(sound.channels))
        values = new_buffer(sound.frames, len(chosen), "float32")
        filled = 0
        while len(block := sound.read(_BLOCK, dtype="float32", always_2d=True)):
            values[filled : filled + len(block)] = block[:, chosen]
            filled += len(block)
        # An MP3 without an index only estimates its length.
        if filled < sound.frames * (0.95 if sound.format == "MP3" else 1):
            raise _cut_off(filled / rate)
    data = Dataset.from_series(
        [values[:filled]],
        ids=[path.stem],
        channels=["amplitude"] if len(names) == 1 else [names[i] for i in chosen],
        time=TimeBase(1 / rate),
    )
    choices = {"value_columns": names} if len(names) > 1 else {}
    return Reading(data, (f"audio at {rate_in_words(rate)}",), options=options, choices=choices)


def _refuse_cut_off(path: Path, sound: soundfile.SoundFile) -> None:
    if sound.frames >= _UNKNOWN_LENGTH:
        raise _cut_off(None)
    shortfall = _SHORTFALL.search(sound.extra_info)
    if shortfall and int(shortfall[2]) + 8 < int(shortfall[1]) < _STREAMED_SIZE:
        raise _cut_off(sound.frames / sound.samplerate)
    if sound.format == "OGG":
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - _OGG_TAIL))
            page = file.read().rpartition(b"OggS")[2]
        # The last page's table of segments says how long the page is.
        if len(page) < 23 or len(page) < 23 + page[22] + sum(page[23 : 23 + page[22]]):
            raise _cut_off(sound.frames / sound.samplerate)


def _cut_off(seconds: float | None) -> InputError:
    where = "" if seconds is None else f" after {seconds:.3g} s"
    return InputError(
        f"The sound is cut off{where}, before its stated end. Copy or export it again."
    )
