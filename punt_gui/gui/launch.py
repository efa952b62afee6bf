"""Opening the window, from the `punt-gui` command or from Python."""

import argparse
import signal
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from punt_gui.core.arguments import naming_flags
from punt_gui.core.console import spell_out_unprintable
from punt_gui.core.errors import PuntError
from punt_gui.core.version import __version__
from punt_gui.gui.application import application
from punt_gui.session.session import Session
from punt_gui.study.store.bundled import DEFAULT_STUDY, locate_study
from punt_gui.study.study import Study

if TYPE_CHECKING:
    from punt_gui.gui.window import Window

_LARGE_BYTES = 50 << 20
_windows: list["Window"] = []  # Holds those that a caller lets go.


def show(study: Study | str | Path = DEFAULT_STUDY, block: bool = False) -> "Window":
    """Open the window. It responds while a Qt event loop runs; in IPython or Jupyter, one is started.

    Parameters
    ----------
    study : Study, path or name
    block : bool
        Run an event loop until the window is closed, as a script must.

    Returns
    -------
    Window
    """
    with ThreadPoolExecutor(1) as pool:  # The study is read and ranked on another core while Qt loads.
        opening = pool.submit(Session, study) if isinstance(study, Study) else pool.submit(Session.open, study)
        try:
            app = application()
            from punt_gui.gui.window import Window
        finally:
            session = opening.result()  # A study's refusal goes before the display's.
    window = Window(session)
    window.show()
    _windows[:] = [*(each for each in _windows if _is_open(each)), window]
    if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        shell.enable_gui("qt")
    if block:
        app.exec()
    return window


def _is_open(window: "Window") -> bool:
    from shiboken6 import isValid

    return isValid(window) and window.isVisible()


def main(argv: Sequence[str] | None = None) -> int:
    spell_out_unprintable()
    parser = argparse.ArgumentParser(prog="punt-gui", description="Open Punt's window.")
    parser.add_argument(
        "study", nargs="?", default=DEFAULT_STUDY, metavar="STUDY", help="a .punt file or a bundled study"
    )
    parser.add_argument("--version", action="version", version=f"Punt {__version__}")
    name = parser.parse_args(argv).study
    try:
        large = locate_study(name).stat().st_size > _LARGE_BYTES
        window = show(DEFAULT_STUDY if large else name)
    except PuntError as error:
        print(f"punt-gui: {error}", file=sys.stderr)
        return 1
    if large:  # It is read behind a progress bar.
        window.open_study(name)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would swallow Ctrl+C; notes are saved as they are made.
    with naming_flags():
        return application().exec()
