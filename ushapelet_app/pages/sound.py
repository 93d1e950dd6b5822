"""Words for sound that a step has turned into a curve, which the pages of kernels cannot hear."""

from ushapelet.kernels.plan import is_audio
from ushapelet_app.work.sources import Source


def lost_sound(source: Source) -> str:
    """Nothing, unless the data was read as sound and is no longer."""
    if is_audio(source.data) or not any(map(is_audio, source.earlier)):
        return ""
    return "Your sound is now a curve. To use the sound itself, undo the steps on the Data page."
