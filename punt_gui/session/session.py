"""One open study, and all that the user has done to it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from punt_gui.core.arrays import Ints, Strings, lookup
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.exploring.opening import open_surface
from punt_gui.exploring.surface import RiskCoverageSurface
from punt_gui.exploring.uncertainty import Uncertainty
from punt_gui.inspection.selection import Inspection, Search, Selection
from punt_gui.plotting.figure import Series
from punt_gui.predicting.batch import Batch
from punt_gui.session.attachment import attach
from punt_gui.session.history import History
from punt_gui.session.tour import Step
from punt_gui.study.curation import Curation, SavedBatch
from punt_gui.study.outcome import Outcome, Truth
from punt_gui.study.policy import Policy
from punt_gui.study.settings import Override, Settings
from punt_gui.study.store.bundled import bundled_studies, load_study, locate_study
from punt_gui.study.store.notes_file import NotesFile
from punt_gui.study.study import Study
from punt_gui.study.tuned import Tuned
from punt_gui.tuning.calibrating import make_policy
from punt_gui.tuning.result import Tuning
from punt_gui.tuning.tuned_figures import TunedFigures

MOST_PINS = 10
QUICK_ROWS = 30_000  # Up to this size, a new surface takes less than a frame.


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
    def surface(self) -> RiskCoverageSurface:
        return self.view.surface

    @property
    def outcome(self) -> Outcome:
        return self.view.outcome


class ComparedAnswers:
    """Each test row's answer under a policy, as a number among `names`, or -1."""

    def __init__(self, predicted: Ints, names: Strings) -> None:
        self._predicted, self._names = predicted, names
        self._last: tuple[Truth, Ints] | None = None

    def states(self, truth: Truth) -> Ints:
        """Unanswered (0), right (1) or wrong (2). It goes by name, since a correction may renumber the classes."""
        if not self._last or self._last[0] is not truth:
            is_wrong = lookup(self._names, truth.names)[self._predicted] != truth.classes
            self._last = truth, (self._predicted >= 0) * (1 + is_wrong)
        return self._last[1]


def _policy(study: Study, settings: Settings, curation: Curation, progress: Progress) -> Policy:
    measured = curation.tuned_figures(study, settings, progress)
    return make_policy(study, settings, measured, progress, curation.corrections)


class Session:
    """Edits take effect at once. `snapshot` follows as soon as the surface has caught up: see `pending_work`.

    `study` has its own labels. The surface's study has the references corrected.
    """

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
        saved, surface, truth = start or curation.settings, None, Truth.of(study, curation.corrections)
        if saved is None or not saved.fits(study):
            opening, surface = open_surface(study, truth, progress)
            saved = replace(opening, overrides=saved.overrides if saved else ())
        self.history = History(replace(curation, settings=saved))
        self._saved = self._drawn = self.curation
        self._own_settings: Settings | None = None  # The user's, during a detour.
        self.tour_step: Step | None = None
        self._tuned_figures: tuple[object, TunedFigures | None] = None, None
        self.selection = Selection(result="wrong")
        self.batch: Batch | None = None  # The new domains that are open.
        self.domain: int | None = 0 if len(study.labels.test_rows) else None
        self.balanced = False
        self.pins: list[tuple[bool, Series]] = []  # With whether each is of balanced error.
        self.attachment = attach(study, "")
        self.swept: dict[str, Any] = {}  # Controls that a sweep holds for the moment. They are never saved or undone.
        self.uncertainty: tuple[RiskCoverageSurface, Uncertainty] | None = None
        self.compared: ComparedAnswers | None = None  # They stand in for "before".
        self._before: Ints | None = None
        self._search = Search()
        self.surface = RiskCoverageSurface(study, saved, truth, previous=surface, progress=progress)
        self._outcome = self.surface.outcome(saved)

    @classmethod
    def open(cls, name: str | Path, progress: Progress = silent) -> "Session":
        return cls(load_study(name, progress), locate_study(name), progress)

    def on(self, study: Study) -> "Session":
        """The same setting and pinned curves on another study, of which nothing is saved."""
        session = Session(study, keep=False, start=self.chosen_settings)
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
    def chosen_settings(self) -> Settings:
        assert self.curation.settings
        return self.curation.settings

    @property
    def settings(self) -> Settings:
        """What the window shows: the chosen setting, unless a sweep is playing."""
        return replace(self.chosen_settings, **self.swept) if self.swept else self.chosen_settings

    @property
    def corrected_study(self) -> Study:
        return self.study.corrected(self.curation.corrections)

    def edit(self, gesture: object = None, **changes: Any) -> None:
        """Change parts of the curation, as one step of undo for each `gesture`."""
        began = self.history.record(replace(self.curation, **changes), gesture)
        if began and ("settings" in changes or "corrections" in changes):
            self._before = self._outcome.decisions.state

    def adjust(self, gesture: object = None, **changes: Any) -> None:
        """Change parts of the settings."""
        self.edit(gesture, settings=replace(self.chosen_settings, **changes))

    def override(self, scorer: str, name: str, override: Override | None, gesture: object = None) -> None:
        """Replace or remove one class's override."""
        others = tuple(each for each in self.settings.overrides if (each.scorer, each.name) != (scorer, name))
        self.adjust(gesture, overrides=(*others, override) if override else others)

    def flag(self, domain: str, on: bool) -> None:
        self.edit(flags=self.curation.flags | {domain} if on else self.curation.flags - {domain})

    def annotate(self, part: str, domain: str, text: str, gesture: object = None) -> None:
        """Set a domain's entry in "notes" or "corrections". Empty text removes it."""
        entries = {name: value for name, value in getattr(self.curation, part).items() if name != domain}
        self.edit(gesture, **{part: entries | {domain: text} if text else entries})

    def correct(self, domain: str, typed: str) -> bool:
        """Give a test row or a reference another class, or its own again if `typed` is empty. False if the class is
        a new one."""
        name = self.study.correction_to(domain, typed, self.curation.corrections)
        self.annotate("corrections", domain, name)
        return not name or name in self.study.classes

    def take_in(self, other: Curation) -> None:
        """Add another's flags, notes, corrections and verdicts. Where both have a note on a domain, both are kept."""
        both = self.curation.joined(other.marks)
        self.edit(flags=both.flags, notes=both.notes, corrections=both.corrections, verdicts=both.verdicts)

    def keep_batches(self, batches: Mapping[str, SavedBatch]) -> None:
        """Undo takes back no batch, which may have taken hours."""
        self.history.amend(lambda curation: replace(curation, batches=batches))

    def decide(self, verdicts: Mapping[str, str | None]) -> None:
        """Give some domains of the open batch a class or `REJECTED`. None takes a verdict back."""
        assert self.batch
        changed = {**self.curation.verdicts.get(self.batch.key, {}), **verdicts}
        kept = {domain: verdict for domain, verdict in changed.items() if verdict is not None}
        self.edit(
            verdicts={key: each for key, each in {**self.curation.verdicts, self.batch.key: kept}.items() if each}
        )

    def take_tuning(self, tuning: Tuning) -> None:
        self.edit(settings=tuning.settings, tuned=Tuned.of(self.corrected_study, tuning.settings, tuning.to_json()))

    def tuned_figures(self) -> TunedFigures | None:
        """What tuning measured, if it chose the present setting on the present labels."""
        curation, settings = self.curation, self.settings
        if curation.tuned is None:
            return None
        if self._tuned_figures[0] != (basis := (curation.tuned, settings, curation.corrections)):
            figures = None
            with suppress(PuntError):  # Notes that were edited by hand may hold anything there.
                figures = TunedFigures.read(curation.tuned_figures(self.study, settings) or {}, self.name)
            self._tuned_figures = basis, figures
        return self._tuned_figures[1]

    def policy_work(self) -> Callable[[Progress], Policy]:
        """Work for any thread or process that gives the chosen setting's policy, with any figures from tuning."""
        return partial(_policy, self.study, self.chosen_settings, self.curation)

    def pin(self, curves: list[Series], balanced: bool) -> None:
        self.pins = [*self.pins, *((balanced, curve) for curve in curves)][-MOST_PINS:]

    def step(self, back: bool) -> None:
        """Undo or redo."""
        self._before = self._outcome.decisions.state
        (self.history.undo if back else self.history.redo)()

    def revert(self) -> None:
        """Give up the edits that wait for a new surface."""
        self.balanced, self.swept = self.surface.balanced, {}
        self.edit(settings=self._drawn.settings, corrections=self._drawn.corrections)

    @property
    def is_current(self) -> bool:
        same_labels = self.surface.truth.corrections == self.curation.corrections
        return same_labels and self.surface.serves(self.settings, self.balanced)

    @property
    def is_quick(self) -> bool:
        if len(self.study.labels) > QUICK_ROWS:
            return False
        study = self.corrected_study
        ranked = all(
            (scorer, self.settings.neighbours if scores.pairwise else 1) in study.rankings
            for scorer, scores in study.scorers.items()
        )
        negatives = sum(len(thresholded.ranking.negatives.values) for thresholded in self.surface.scorers.values())
        return ranked and negatives <= 100 * QUICK_ROWS

    def pending_work(self) -> Callable[[Progress], RiskCoverageSurface]:
        """Work for any thread, whose result goes in `surface`."""
        old, settings, balanced, corrections = self.surface, self.settings, self.balanced, self.curation.corrections

        def work(progress: Progress) -> RiskCoverageSurface:
            truth = old.truth if old.truth.corrections == corrections else Truth.of(self.study, corrections)
            return RiskCoverageSurface(self.study, settings, truth, balanced, old, progress)

        return work

    def snapshot(self) -> Snapshot:
        """Of the present state. If the surface lags, it is brought up to date here, however long that takes."""
        if not self.is_current:
            self.surface = self.pending_work()(silent)
        self._drawn, self._outcome = self.curation, self.surface.outcome(self.settings)
        before = self.compared.states(self.surface.truth) if self.compared else self._before
        view = Inspection(
            self.surface, self._outcome, self.curation, before, self.attachment.descriptions, self._search
        )
        bands = self.uncertainty[1] if self.uncertainty and self.uncertainty[0] is self.surface else None
        pinned = tuple(series for balanced, series in self.pins if balanced == self.balanced)
        return Snapshot(self.settings, view, self.selection, self.domain, bands, pinned, self.attachment.sequences)

    def take_remarks(self) -> list[str]:
        """What the user has yet to be told of the notes."""
        return self.notes.take_remarks() if self.notes else []

    def start_detour(self) -> None:
        """Until `end_detour`, changes of the setting are not saved."""
        self._own_settings = self._own_settings or self.chosen_settings

    def end_detour(self) -> None:
        self.edit(settings=self._lasting_settings)
        self._own_settings = self.tour_step = None

    @property
    def _lasting_settings(self) -> Settings:
        """Overrides are a curator's work, so those made during a detour outlast it."""
        own = self._own_settings or self.chosen_settings
        return own.with_overrides(*self.settings.overrides)

    def save(self) -> None:
        """Also takes the notes after a study that has been moved meanwhile."""
        if self.notes and self.notes.follow_study():
            self.path = self.notes.study_path
        curation = replace(self.curation, settings=self._lasting_settings)
        if self.notes and curation != self._saved:
            self.notes.save(curation, self._saved)
            self._saved = curation
