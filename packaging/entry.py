"""The bundle's two programs, `punt` and `punt-gui`, start here and are told apart by their names."""

import multiprocessing
import os
import sys
from pathlib import Path

multiprocessing.freeze_support()
# PyInstaller points this at the bundle's libraries, which BLAST and the browser must not load.
if sys.platform == "linux":
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")

from punt_gui.compute.job_process import BUNDLE_FLAG, serve  # noqa: E402

if sys.argv[1:] == [BUNDLE_FLAG]:
    sys.exit(serve())
if Path(sys.executable).stem == "punt":
    from punt_gui.cli.main import main
else:
    from punt_gui.gui.launch import main

sys.exit(main())
