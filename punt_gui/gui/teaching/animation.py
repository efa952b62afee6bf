"""Pictures of the window, and an animated GIF of them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from punt_gui.core.progress import Progress
from punt_gui.study.store.output import atomic_write

if TYPE_CHECKING:
    from PIL import Image

FRAME_MS = 80
_SAMPLES = 8  # Frames that the palette is taken from.
_WIDEST = 1400  # Pixels.


def frame_of(window: QWidget) -> QImage:
    frame = window.grab().toImage()
    frame = frame.scaledToWidth(min(frame.width(), _WIDEST), Qt.TransformationMode.SmoothTransformation)
    return frame.convertToFormat(QImage.Format.Format_RGB888)


def _picture(frame: QImage) -> "Image.Image":
    from PIL import Image

    size = frame.width(), frame.height()
    return Image.frombytes("RGB", size, bytes(frame.constBits()), "raw", "RGB", frame.bytesPerLine())


def _palette(frames: Sequence[QImage]) -> "Image.Image":
    """The commonest colours as they are, for the flat areas; and a spread over all colours, for the thin lines."""
    from PIL import Image

    pixels = Counter[Any]()
    for frame in frames:
        counts = _picture(frame).getcolors(frame.width() * frame.height()) or []
        pixels.update({colour: count for count, colour in counts})
    flat = [channel for colour, _ in pixels.most_common(127) for channel in colour]
    palette = _picture(frames[0]).quantize(128, Image.Quantize.MAXCOVERAGE)
    palette.putpalette(flat + (palette.getpalette() or [])[: 3 * 128])
    return palette


def write_gif(frames: Sequence[QImage], path: Path, progress: Progress) -> None:
    """All frames take their colours from one palette, so that only what moves is stored again."""
    from PIL import Image

    palette = _palette(frames[:: max(1, len(frames) // _SAMPLES)])
    pictures: list[Image.Image] = []
    for frame in frames:
        progress("Saving the animation", len(pictures) / len(frames))
        pictures.append(_picture(frame).quantize(palette=palette, dither=Image.Dither.NONE))
    with atomic_write(path) as file:
        pictures[0].save(file, "GIF", save_all=True, append_images=pictures[1:], duration=FRAME_MS, loop=0)
