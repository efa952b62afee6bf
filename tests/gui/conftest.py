import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QTabBar, QWidget
from shiboken6 import isValid

from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.launch import show
from punt_gui.gui.views.registry import VIEWS
from tests.samples import small_study


class Driver:
    """A real window, and ways to wait for it."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.controller = qtbot, window, window.controller
        self.explore = window.explore
        self.problems = []
        self.controller.refused.connect(self.problems.append)

    @property
    def session(self):
        return self.controller.session

    @property
    def outcome(self):
        return self.controller.snapshot.outcome

    @property
    def inspect(self):
        return self.window.views.bring_up("Inspect")

    def paper(self, title):
        return self.window.views.bring_up("Papers").bring_up(title)

    def pages(self):
        """Brings up each view, each of its tabs and each experiment in turn, and gives its title."""
        for entry in VIEWS:
            view = self.window.views.bring_up(entry.title)
            self.settle()
            yield entry.title
            yield from self.tabs_in(view.parent())
        for name, button in self.paper("Punting experiments").choice.buttons.items():
            button.click()
            self.settle()
            yield name

    def tabs_in(self, view, seen=()):
        """Brings up each visible tab, and the tabs that this brings into sight."""
        bars = [each for each in view.findChildren(QTabBar) if each.isVisible() and each not in seen]
        for tabs in bars:
            for at in filter(tabs.isTabVisible, range(tabs.count())):
                tabs.setCurrentIndex(at)
                self.settle()
                yield tabs.tabText(at)
                yield from self.tabs_in(view, [*seen, *bars])
            tabs.setCurrentIndex(0)

    def find(self, name):
        return self.window.findChild(QWidget, name)

    def settle(self):
        def idle():
            return not self.controller.writing and not any(worker.busy for worker in self.window.findChildren(Worker))

        self.qtbot.waitUntil(idle, timeout=120_000)
        QApplication.processEvents()

    def choose_file(self, path):
        """Answer the file dialog that is open."""
        dialog = next(each for each in self.window.findChildren(QFileDialog) if each.isVisible())
        dialog.setDirectory(str(path.parent))
        dialog.focusWidget().setText(path.name)
        dialog.accept()
        self.settle()


@pytest.fixture
def drive(qtbot):
    """Opens windows. A test fails if one of them will not close, or leaves a widget behind."""
    before, windows = set(QApplication.topLevelWidgets()), []

    def open_window(study):
        windows[:] = [*filter(isValid, windows), window := show(study)]
        qtbot.waitExposed(window)
        window.activateWindow()
        QApplication.processEvents()
        return Driver(qtbot, window)

    yield open_window
    for window in filter(isValid, windows):
        assert window.close()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not [each for each in set(QApplication.topLevelWidgets()) - before if each.objectName() != "qtooltip_label"]


@pytest.fixture
def app(drive, small_file):
    return drive(small_file)


@pytest.fixture
def named(small):
    """Three scorers, none of which has one of the papers' names."""
    scorers = {"profile search": small.nn, "random forest": small.svm, "embedding": small_study(seed=1).svm}
    return small.with_scorers({"nn": None, "svm": None, **scorers})
