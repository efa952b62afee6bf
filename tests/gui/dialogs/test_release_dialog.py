import shutil

from PySide6.QtWidgets import QDialog

from punt_gui.experiments.release.results import release_results
from tests.scorers.proteins import needs_mmseqs

ACTION = "Test on a later release"


def test_a_study_of_scores_alone_is_not_offered_the_test(app):
    assert not app.window.menus.actions[ACTION].isEnabled()


@needs_mmseqs
def test_the_result_opens_and_no_file_is_replaced_unasked(drive, releases, tmp_path):
    app = drive(shutil.copy(releases / "old.punt", tmp_path))
    app.window.menus.actions[ACTION].trigger()
    app.settle()
    dialog = app.window.findChild(QDialog)
    dialog.fields["sequences"].set_path(releases / "new.fa")
    dialog.fields["other"].set_path(releases / "tool.tsv")
    (tmp_path / "old-release.punt").write_text("earlier")
    dialog.go.click()
    assert "exists already" in dialog.message.text()
    assert (tmp_path / "old-release.punt").read_text() == "earlier"
    dialog.go.click()
    app.settle()
    app.settle()
    assert app.session.path == tmp_path / "old-release.punt"
    assert release_results(app.session.study).missed["tool"].sum() == 2
