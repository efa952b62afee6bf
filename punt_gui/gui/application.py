"""The Qt application, or a line that says what the machine lacks for one. Qt itself would abort."""

import ctypes
import os
import sys
from typing import TYPE_CHECKING

from punt_gui.core.errors import PuntError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

# Each shared library that Qt's wheels take from the system, with its Debian or Ubuntu package.
_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_X11 = {
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
}
_NO_DISPLAY = "run it on a desktop, over `ssh -X`, or under `xvfb-run`; the `punt` command needs no display"


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _x_answers() -> bool:
    """The connection is left open: a bare X server resets when its last client goes, and would turn Qt away."""
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))


def check_system() -> None:
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        raise PuntError(f"there is no display: {_NO_DISPLAY}")
    needed = _ALWAYS | _FOR_X11 if platform == "xcb" else _ALWAYS
    if missing := [package for library, package in needed.items() if not _loads(library)]:
        raise PuntError(f"Qt needs system libraries; on Debian or Ubuntu: sudo apt install {' '.join(missing)}")
    if platform == "xcb" and not _x_answers():
        raise PuntError(f"the display {os.environ['DISPLAY']} does not answer: {_NO_DISPLAY}")


def application() -> "QApplication":
    widgets = sys.modules.get("PySide6.QtWidgets")
    if widgets and widgets.QApplication.instance():
        return widgets.QApplication.instance()
    check_system()
    from PySide6.QtWidgets import QApplication

    # A redraw takes the interpreter back from background work hundreds of times, and would wait 5 ms for each.
    sys.setswitchinterval(0.0002)
    app = QApplication(["punt-gui"])
    app.setStyle("Fusion")  # The one style that takes the theme's colours on every system.
    app.setApplicationName("Punt")
    app.setDesktopFileName("punt")
    return app
