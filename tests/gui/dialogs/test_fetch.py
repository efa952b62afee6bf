import pytest

from punt_gui import load_study
from punt_gui.gui.dialogs.fetch import FetchDialog
from punt_gui.gui.views.fetch_offer import FetchOffer
from punt_gui.session.fetching import downloads_folder
from tests.gui.clipping import clipped_texts
from tests.mirror import ASTRAL, DESCRIPTIONS, scop_descriptions


def publish(mirror, study, release="2.08", identity="95"):
    records = "".join(f">{name} a.1.1.1\nacdefghiklmnpq\n" for name in study.labels.ids)
    mirror.files[ASTRAL.replace("2.08", release).replace("40", identity)] = records.encode()
    mirror.files[DESCRIPTIONS.replace("2.08", release)] = scop_descriptions(study.classes).encode()


def offered(app):
    app.inspect.findChild(FetchOffer).button.click()
    app.settle()
    return app.window.findChild(FetchDialog)


def test_the_study_gets_what_it_lacks_and_only_when_asked(app, mirror, small, small_file):
    publish(mirror, small)
    dialog = offered(app)
    assert mirror.address in dialog.message.text() and not clipped_texts(dialog)
    assert not mirror.asked
    dialog.go.click()
    app.qtbot.waitUntil(lambda: app.session.study.tree.has_names and app.session.attachment.matched > 0, timeout=60_000)
    assert app.session.attachment.matched == len(small.labels)
    assert load_study(small_file).tree.name(small.classes[0]) == f"Made-up {small.classes[0]}"
    assert not app.inspect.findChild(FetchOffer).button.isVisible() and not app.problems


def test_a_bundled_study_suggests_its_release_and_is_named_as_a_copy(drive, mirror, tmp_path):
    app = drive("structure")
    publish(mirror, app.session.study, "2.01")
    dialog = offered(app)
    assert dialog.release.text() == "2.01"
    dialog.parts["sequences"].setChecked(False)
    dialog.go.click()
    app.settle()
    app.choose_file(tmp_path / "named.punt")
    assert app.session.path == tmp_path / "named.punt" and app.session.study.tree.has_names
    assert [path for path, _ in mirror.asked] == ["parse/dir.des.scope.2.01-stable.txt"]
    assert app.inspect.findChild(FetchOffer).button.text() == "Get alignments…"


@pytest.mark.parametrize(("release", "said"), [("4.4", "punt build --sequences"), ("4.9", "answered 404")])
def test_a_whole_release(app, mirror, release, said):
    app.window.menus.actions["Download a public database"].trigger()
    app.settle()
    dialog = app.window.findChild(FetchDialog)
    dialog.database.picked.emit("cath")
    dialog.release.setText("four")
    assert "is no release of CATH" in dialog.message.text() and not dialog.go.isEnabled()
    dialog.release.setText(release)
    dialog.go.click()
    app.settle()
    assert said in dialog.message.text() and dialog.go.isEnabled()
    assert len(list(downloads_folder().glob("cath-*/cath-*"))) == (3 if release == "4.4" else 0)
    dialog.reject()
