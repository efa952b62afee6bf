# PyInstaller's recipe for all three systems. It makes a folder, not one file, so that Qt stays replaceable.
import importlib.metadata
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_all, collect_data_files, collect_submodules, copy_metadata

here = Path(SPECPATH)
icon = None if sys.platform == "linux" else str(here / "punt.png")
datas = collect_data_files("punt_gui") + copy_metadata("punt-gui", recursive=True)  # The metadata has the licences.
datas += collect_data_files("Bio", includes=["Align/substitution_matrices/data/*"])
hidden = collect_submodules("punt_gui") + ["matplotlib.backends.backend_svg", "matplotlib.backends.backend_pdf", "fastexcel"]
binaries = []
for package in ("pyopal", "scoring_matrices", "archspec", "mini3di", "qtawesome"):
    more_datas, more_binaries, more_hidden = collect_all(package, filter_submodules=lambda name: ".tests" not in name)
    datas, binaries, hidden = datas + more_datas, binaries + more_binaries, hidden + more_hidden

analysis = Analysis(
    [str(here / "entry.py")],
    datas=datas,
    binaries=binaries,
    hiddenimports=hidden,
    excludes=["tkinter", "readline", "torch", "transformers", "dask", "distributed"],  # readline is under the GPL.
    module_collection_mode={"punt_gui": "py"},  # Numba's cache needs the source files.
)
# Qt's virtual keyboard is under the GPL alone.
analysis.binaries = [each for each in analysis.binaries if "virtualkeyboard" not in each[0].lower()]
# Of QtAwesome's icon fonts, each of which has a licence of its own, Punt uses only Phosphor.
analysis.datas = [
    each for each in analysis.datas
    if Path(each[0]).parent != Path("qtawesome/fonts") or Path(each[0]).name.startswith("phosphor")
]
archive = PYZ(analysis.pure)
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=name == "punt", icon=icon, argv_emulation=name != "punt")
    for name in ("punt-gui", "punt")
]
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="Punt")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Punt.app",
        icon=icon,
        version=importlib.metadata.version("punt-gui"),
        info_plist={
            "LSBackgroundOnly": False,
            "CFBundleDocumentTypes": [
                {"CFBundleTypeName": "Punt study", "CFBundleTypeExtensions": ["punt"], "CFBundleTypeRole": "Viewer"}
            ],
        },
    )
