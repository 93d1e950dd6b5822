"""Sounds to listen to, side by side."""

import base64
from collections.abc import Mapping

from markupsafe import Markup

_ROW = Markup('<div style="display: flex; gap: 16px">{}</div>')
_PLAYER = Markup(
    '<label style="flex: 1; display: flex; gap: 8px; align-items: center" class="muted">{0}'
    '<audio controls aria-label="{0}" style="flex: 1; width: 0; height: 30px" '
    'src="data:audio/wav;base64,{1}"></audio></label>'
)


def players(sounds: Mapping[str, bytes]) -> Markup:
    """`sounds` are WAV files, by their labels."""
    each = (_PLAYER.format(label, base64.b64encode(wav).decode()) for label, wav in sounds.items())
    return _ROW.format(Markup().join(each))
