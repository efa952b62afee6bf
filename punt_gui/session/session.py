"""One open study, and all that the user has done to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from punt_gui.analysis.figure import Series
from punt_gui.analysis.landscape import Landscape, opening_settings
from punt_gui.analysis.selection import Inspection, Search, Selection
from punt_gui.analysis.tuning import Tuning
from punt_gui.analysis.uncertainty import Uncertainty
from punt_gui.core.arrays import Ints
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.session.attachment import attach
from punt_gui.session.history import History
from punt_gui.study.bundled import bundled_studies, load_study, locate_study
from punt_gui.study.curation import Curation, NotesFile
from punt_gui.study.outcome import Outcome, Truth
from punt_gui.study.policy import Policy, make_policy
from punt_gui.study.settings import Override, Settings, directions
from punt_gui.study.study import Slot, Study

MOST_PINS = 10
QUICK_ROWS = 30_000  # Up to this size, a new landscape takes less than a frame.


@dataclass(frozen=True, eq=False)
class Snapshot:
    """All that one redraw shows. `domain` counts among the test rows."""

    settings: Settings
    view: Inspection
    selection: Selection
    domain: int | None
    uncertainty: Uncertainty | None
    pinned: tuple[Series, ...]
    sequences: Mapping[str, str]

    @property
    def landscape(self) -> Landscape:
        return self.view.landscape

    @property
    def outcome(self) -> Outcome:
        return self.view.outcome


class Session:
    """Edits take effect at once. `snapshot` follows as soon as the landscape has caught up: see `pending_work`."""

    def __init__(
        self,
        study: Study,
        path: Path | None = None,
        progress: Progress = silent,
        keep: bool = True,
        start: Settings | None = None,
    ) -> None:
        self.study, self.path = study, path
        self.notes = NotesFile(study, path) if keep else None
        self.problem = ""  # Why the earlier notes could not be read.
        curation = Curation()
        try:
            curation = self.notes.load() if self.notes else curation
        except PuntError as error:
            self.problem = f"{error}. It is left as it is, so new notes cannot be saved until it is mended or moved."
        saved = start or curation.settings
        if saved is None or saved.direction not in directions(study):
            saved = replace(opening_settings(study, progress), overrides=saved.overrides if saved else ())
        self.history = History(replace(curation, settings=saved))
        self._saved = self._drawn = self.curation
        self._own_settings: Settings | None = None  # The user's, during a detour.
        self.selection = Selection()
        self.domain: int | None = 0 if len(study.labels.test_rows) else None
        self.balanced = False
        self.pins: list[tuple[bool, Series]] = []  # With whether each is of balanced error.
        self.attachment = attach(study, "")
        self._tuning: Tuning | None = None
        self.uncertainty: tuple[Landscape, Uncertainty] | None = None
        self.compared: Ints | None = None  # Each row's answer under a policy, which stands in for "before".
        self._before: Ints | None = None
        self._search = Search()
        self.landscape = Landscape(study, saved, Truth.of(study, curation.corrections), progress=progress)
        self._outcome = self.landscape.outcome(saved)

    @classmethod
    def open(cls, name: str | Path, progress: Progress = silent) -> "Session":
        return cls(load_study(name, progress), locate_study(name), progress)

    def on(self, study: Study) -> "Session":
        """The same setting and pinned curves on another study, of which nothing is saved."""
        session = Session(study, keep=False, start=self.settings)
        session.pins, session.balanced = self.pins, self.balanced
        return session

    @property
    def name(self) -> str:
        return self.path.stem if self.path else self.study.title or "Untitled"

    @property
    def argument(self) -> str:
        """What stands for the study on a command line."""
        return self.name if self.path in bundled_studies().values() else str(self.path or "STUDY.punt")

    @property
    def files(self) -> list[Path]:
        """The study, its notes and the attached sequences, which no output may replace."""
        return [Path(each) for each in (self.path, self.notes and self.notes.path, self.curation.fasta) if each]

    @property
    def curation(self) -> Curation:
        return self.history.present

    @property
    def settings(self) -> Settings:
        assert self.curation.settings
        return self.curation.settings

    def edit(self, gesture: object = None, **changes: Any) -> None:
        """Change parts of the curation, as one step of undo for each `gesture`."""
        began = self.history.record(replace(self.curation, **changes), gesture)
        if began and ("settings" in changes or "corrections" in changes):
            self._before = self._outcome.decisions.state

    def adjust(self, gesture: object = None, **changes: Any) -> None:
        """Change parts of the settings."""
        self.edit(gesture, settings=replace(self.settings, **changes))

    def override(self, slot: Slot, name: str, override: Override | None, gesture: object = None) -> None:
        """Replace or remove one class's override."""
        others = tuple(each for each in self.settings.overrides if (each.scorer, each.name) != (slot, name))
        self.adjust(gesture, overrides=(*others, override) if override else others)

    def flag(self, domain: str, on: bool) -> None:
        self.edit(flags=self.curation.flags | {domain} if on else self.curation.flags - {domain})

    def annotate(self, part: str, domain: str, text: str, gesture: object = None) -> None:
        """Set a domain's entry in "notes" or "corrections". Empty text removes it."""
        entries = {name: value for name, value in getattr(self.curation, part).items() if name != domain}
        self.edit(gesture, **{part: entries | {domain: text} if text else entries})

    def correct(self, domain: str, typed: str) -> bool:
        """Give a domain another true class, or its own again if `typed` is empty. False if the class is a new one."""
        known, labels, name = self.study.classes, self.study.labels, typed.strip()
        alike = [each for each in known if each.casefold() == name.casefold()]
        name = alike[0] if len(alike) == 1 else name
        self.annotate("corrections", domain, "" if name in labels.classes[labels.ids == domain] else name)
        return not name or name in alike

    def take_in(self, other: Curation) -> None:
        """Add another's flags, notes and corrections. Where both have a note on a domain, both are kept."""
        notes = {**other.notes, **self.curation.notes}
        notes |= {name: f"{notes[name]} | {note}" for name, note in other.notes.items() if note not in notes[name]}
        corrections = {**other.corrections, **self.curation.corrections}
        self.edit(flags=self.curation.flags | other.flags, notes=notes, corrections=corrections)

    def take_tuning(self, tuning: Tuning) -> None:
        self._tuning = tuning
        self.edit(settings=tuning.settings)

    def policy_work(self) -> Callable[[Progress], Policy]:
        """Work for any thread that gives the present setting's policy, with tuning's figures if it chose it."""
        settings, tuning = self.settings, self._tuning
        measured = tuning.to_json() if tuning and tuning.settings == settings else None
        return lambda progress: make_policy(self.study, settings, measured, progress)

    def pin(self, curves: list[Series], balanced: bool) -> None:
        self.pins = [*self.pins, *((balanced, curve) for curve in curves)][-MOST_PINS:]

    def step(self, back: bool) -> None:
        """Undo or redo."""
        self._before = self._outcome.decisions.state
        (self.history.undo if back else self.history.redo)()

    def revert(self) -> None:
        """Give up the edits that wait for a new landscape."""
        self.balanced = self.landscape.balanced
        self.edit(settings=self._drawn.settings, corrections=self._drawn.corrections)

    @property
    def is_current(self) -> bool:
        same_labels = self.landscape.truth.corrections == self.curation.corrections
        return same_labels and self.landscape.serves(self.settings, self.balanced)

    @property
    def is_quick(self) -> bool:
        ranked = all(
            not s.pairwise or (slot, self.settings.neighbours) in self.study.rankings
            for slot, s in self.study.scorers.items()
        )
        negatives = sum(len(judge.ranking.negatives.values) for judge in self.landscape.judges.values())
        return ranked and len(self.study.labels) <= QUICK_ROWS and negatives <= 100 * QUICK_ROWS

    def pending_work(self) -> Callable[[Progress], Landscape]:
        """Work for any thread, whose result goes in `landscape`."""
        old, settings, balanced, corrections = self.landscape, self.settings, self.balanced, self.curation.corrections

        def work(progress: Progress) -> Landscape:
            truth = old.truth if old.truth.corrections == corrections else Truth.of(old.study, corrections)
            return Landscape(old.study, settings, truth, balanced, old, progress)

        return work

    def snapshot(self) -> Snapshot:
        """Of the present state. If the landscape lags, it is brought up to date here, however long that takes."""
        if not self.is_current:
            self.landscape = self.pending_work()(silent)
        self._drawn, self._outcome = self.curation, self.landscape.outcome(self.settings)
        before = self._before
        if self.compared is not None:
            before = (self.compared >= 0) * (1 + (self.compared != self.landscape.truth.classes))
        view = Inspection(
            self.landscape, self._outcome, self.curation, before, self.attachment.descriptions, self._search
        )
        bands = self.uncertainty[1] if self.uncertainty and self.uncertainty[0] is self.landscape else None
        pinned = tuple(series for balanced, series in self.pins if balanced == self.balanced)
        return Snapshot(self.settings, view, self.selection, self.domain, bands, pinned, self.attachment.sequences)

    def start_detour(self) -> None:
        """Until `end_detour`, changes of the setting are not saved."""
        self._own_settings = self._own_settings or self.settings

    def end_detour(self) -> None:
        self.edit(settings=self._lasting_settings)
        self._own_settings = None

    @property
    def _lasting_settings(self) -> Settings:
        """Overrides are a curator's work, so those made during a detour outlast it."""
        own = self._own_settings or self.settings
        return own.with_overrides(*self.settings.overrides)

    def save(self) -> None:
        curation = replace(self.curation, settings=self._lasting_settings)
        if self.notes and curation != self._saved:
            self.notes.save(curation)
            self._saved = curation
