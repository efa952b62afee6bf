"""The actions that save, read, compare or report on policies."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from punt_gui.compute.job_process import in_process
from punt_gui.core.progress import Progress
from punt_gui.gui.actions.opening import Opener
from punt_gui.gui.widgets.files import ask_to_open, ask_to_save
from punt_gui.predicting.on_test_rows import evaluate_policy
from punt_gui.session.jobs import report_job
from punt_gui.session.session import ComparedAnswers
from punt_gui.study.policy import Policy, cutoffs_only
from punt_gui.study.store.policy_file import export_cutoffs, load_policy, save_policy
from punt_gui.study.tuned import Tuned

_POLICIES = "Policies (*.json)"


class PolicyActions:
    def __init__(self, opener: Opener) -> None:
        self._opener, self._parent, self._controller = opener, opener.parent, opener.controller

    def tune(self) -> None:
        self._opener.open_dialog(
            "tune", lambda module: module.TuneDialog(self._controller, self.ask_to_save, self._parent)
        )

    def ask_for_policy(self, then: Callable[[Path], None]) -> None:
        ask_to_open(self._parent, "Open a policy", _POLICIES, then)

    def ask_to_save(self) -> None:
        ask_to_save(self._parent, "Save the policy", _POLICIES, "policy", lambda path: self.write(save_policy, path))

    def ask_to_export(self) -> None:
        ask_to_save(
            self._parent, "Export cutoffs", "Table (*.tsv)", "cutoffs", lambda path: self.write(export_cutoffs, path)
        )

    def write(self, writer: Callable[[Policy, Path], None], path: Path) -> None:
        policy = self._controller.session.policy_work()
        self._controller.write(path, lambda progress: writer(policy(progress), path))

    def ask_for_report(self) -> None:
        ask_to_save(self._parent, "Save a report", "Web page (*.html)", "report", self.report)

    def report(self, path: Path) -> None:
        session = self._controller.session
        job = partial(report_job, session.study, path, session.policy_work(), session.curation, session.argument)
        self._controller.write(path, in_process(job))

    def apply(self) -> None:
        self._opener.open_dialog("apply", lambda module: module.ApplyDialog(self._controller, self._parent))

    def take_up(self, path: Path) -> None:
        """Its tuned figures come too, if its setting gives the very same cutoffs on this study."""
        session = self._controller.session
        corrections = session.curation.corrections

        def work(progress: Progress) -> dict[str, object]:
            policy, study = load_policy(path), session.study.corrected(corrections)
            if policy.measured and policy.rules == cutoffs_only(study, policy.settings, None, progress).rules:
                return {"settings": policy.settings, "tuned": Tuned.of(study, policy.settings, policy.measured)}
            policy.settings.check(study)
            return {"settings": policy.settings}

        self._controller.fetch(work, lambda changes: session.edit(**changes))

    def compare(self, path: Path) -> None:
        """From now on, "fixed" and "broken" are against this policy's answers."""
        session = self._controller.session
        corrections = session.curation.corrections

        def work(progress: Progress) -> ComparedAnswers:
            outcome = evaluate_policy(session.study, load_policy(path), corrections)
            return ComparedAnswers(outcome.decisions.predicted, outcome.truth.names)

        self._controller.fetch(work, lambda answers: setattr(session, "compared", answers))

    def stop_comparing(self) -> None:
        self._controller.session.compared = None
        self._controller.refresh()
