"""Downloading a release of a public database."""

import os
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from punt_gui.compute.job_process import in_process
from punt_gui.core.errors import PuntError
from punt_gui.gui.dialogs.job import JobDialog
from punt_gui.gui.widgets.buttons import ComboBox, push_button
from punt_gui.gui.widgets.files import Mode, ask_to_open
from punt_gui.gui.widgets.layout import group, row
from punt_gui.importing.fetching.fetch import FetchedRelease, address_of, fetch
from punt_gui.importing.fetching.sites import SITES, PublicRelease, public_release
from punt_gui.session.fetching import downloads_folder

Use = Callable[[FetchedRelease], object]
_TO_BUILD = "Download a release of SCOPe, CATH or ECOD from its makers' site, ready to build a study from."
_TO_USE = (
    "Download what is missing from the makers of {}, and use it here. Choose the release that the classes come from: "
    "another may have other domains, and other names for some codes."
)


class FetchDialog(JobDialog):
    """With `use`, the database is fixed, and the dialog closes and hands the files over once they are there."""

    def __init__(
        self, parent: QWidget, suggested: PublicRelease, parts: Collection[str], use: Use | None = None
    ) -> None:
        site = suggested.site
        super().__init__(parent, "Download a public database", _TO_USE.format(site.title) if use else _TO_BUILD)
        self._use = use
        sites = {site.key: site} if use else SITES
        self.database = ComboBox("Database", {key: each.title for key, each in sites.items()}, fills=True)
        self.release, self.subset = QLineEdit(), ComboBox("Subset", {}, fills=True)
        texts = {"names": "Class names", "sequences": "Sequences, for alignments" if use else "Sequences and labels"}
        self.parts = {part: QCheckBox(text) for part, text in texts.items() if part in parts}
        for box in self.parts.values():
            box.setChecked(True)
        self.folder = QLineEdit(str(downloads_folder()))
        self.folder.setAccessibleName("Folder for downloads")
        ask = partial(ask_to_open, self, "Save in", "", lambda path: self.folder.setText(str(path)), Mode.Directory)
        self.add_fields(
            {
                "Database": self.database,
                "Release": self.release,
                "Subset": self.subset,
                "Download": group(row(*self.parts.values(), stretch=len(self.parts))),
                "Save in": group(row(self.folder, push_button("Folder…", ask))),
            }
        )
        self.form.setRowVisible(self.database, not use)
        self.form.setRowVisible(self.subset, "sequences" in parts)
        self.go = self.add_button("Download", self._download)
        self.go.setDefault(True)
        self._suggest(suggested)
        self.database.picked.connect(lambda key: self._suggest(public_release(key)))
        for changed in (self.release.textChanged, self.subset.picked, *(box.toggled for box in self.parts.values())):
            changed.connect(lambda _: self._list_files())
        self.worker.busy_changed.connect(self._show_busy)

    def _suggest(self, suggested: PublicRelease) -> None:
        self.database.display(suggested.site.key)
        self.subset.offer({each: f"domains with under {each}% identity" for each in suggested.site.identities})
        self.subset.display(suggested.identity)
        self.release.setText(suggested.release)
        self.release.setPlaceholderText(suggested.site.default_release)
        self._list_files()

    def _chosen(self) -> PublicRelease:
        return public_release(self.database.value, self.release.text().strip(), self.subset.value)

    def _wanted(self) -> list[str]:
        ticked = [part for part, box in self.parts.items() if box.isChecked()]
        return [*ticked, "labels"] if "sequences" in ticked and not self._use else ticked

    def _list_files(self) -> None:
        """The user sees what will be asked of whom before anything is."""
        try:
            chosen = self._chosen()
            names = dict.fromkeys(getattr(chosen.files, part).name for part in self._wanted())
            lines = [f"From {address_of(chosen)}:", *(f"    {name}" for name in names)]
            lines += ["", f"The data is owed to {chosen.site.credit}."]
        except PuntError as error:
            names, lines = {}, [str(error)]
        self.message.setText("\n".join(lines))
        self.go.setEnabled(bool(names))

    def _show_busy(self, busy: bool) -> None:
        for field in (self.go, self.database, self.release, self.subset, *self.parts.values()):
            field.setEnabled(not busy)

    def _download(self) -> None:
        chosen = self._chosen()
        folder = Path(os.path.expanduser(self.folder.text().strip() or downloads_folder()))  # noqa: PTH111
        options: dict[str, Any] = {"release": chosen.release, "identity": chosen.identity, "only": self._wanted()}
        self._list_files()
        job = partial(fetch, chosen.site.key, folder.absolute() / chosen.stem, **options)
        self.worker.start(in_process(job), self._fetched)

    def _fetched(self, fetched: FetchedRelease) -> None:
        if self._use:
            self.accept()
            self._use(fetched)
            return
        advice = f"\n\nTo build a study:\n{fetched.build_command}" if fetched.build_command else ""
        self.message.setText(f"{fetched.title} is in {fetched.files[0].parent}{advice}")
