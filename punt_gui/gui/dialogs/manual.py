"""The manual, which is installed with Punt and so needs no network."""

from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextBlock, QTextCharFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from punt_gui.gui.theme import GAP, PAD, WIDE
from punt_gui.gui.widgets.layout import row
from punt_gui.study.store.bundled import RESOURCES

_FIRST_PAGES = ("walkthrough.md", "reviewing.md", "teaching.md", "method.md")
_PICTURE_WIDTH = 660


def manual_pages() -> dict[Path, str]:
    """Each page's title. The folder lies beside the resources, in a checkout and in a wheel alike."""
    folder = RESOURCES.parent / "docs"
    paths = dict.fromkeys([*(folder / name for name in _FIRST_PAGES), *sorted(folder.glob("*.md"))])
    return {path: path.read_text("utf-8").partition("\n")[0].lstrip("# ") for path in paths}


class PageView(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """Pictures are shrunk to the page's width."""
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        picture = QImage(self.source().resolved(QUrl(name)).toLocalFile())
        width = min(picture.width(), round(_PICTURE_WIDTH * self.devicePixelRatioF()))
        picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        return picture

    def show_page(self, path: Path, section: str) -> None:
        self.setSource(QUrl.fromLocalFile(path), QTextDocument.ResourceType.MarkdownResource)
        self.document().setDocumentMargin(WIDE)
        block, top = self.document().begin(), 0.0
        while block.isValid():
            _set_out(block)
            if block.blockFormat().headingLevel() and _anchor(block.text()) == section:
                top = self.document().documentLayout().blockBoundingRect(block).top()
            block = block.next()
        self.verticalScrollBar().setValue(round(top))


def _set_out(block: QTextBlock) -> None:
    """Headings get room, lines of code wrap, and links are underlined."""
    cursor, layout = QTextCursor(block), block.blockFormat()
    layout.setNonBreakableLines(False)
    if layout.headingLevel():
        layout.setTopMargin(WIDE)
        layout.setBottomMargin(GAP)
    cursor.setBlockFormat(layout)
    underlined = QTextCharFormat()
    underlined.setFontUnderline(True)
    for run in block.textFormats():
        if run.format.isAnchor():
            cursor.setPosition(block.position() + run.start)
            cursor.setPosition(block.position() + run.start + run.length, QTextCursor.MoveMode.KeepAnchor)
            cursor.mergeCharFormat(underlined)


def _anchor(heading: str) -> str:
    """As GitHub names a section in a link."""
    return "".join(letter for letter in heading.lower().replace(" ", "-") if letter.isalnum() or letter in "-_")


class ManualDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Punt's manual")
        self._pages = manual_pages()
        self.contents, self.page = QListWidget(), PageView(openLinks=False)
        self.contents.setWordWrap(True)
        self.contents.setAccessibleName("Pages")
        self.page.setAccessibleName("The page")
        self.contents.addItems(list(self._pages.values()))
        self.contents.setFixedWidth(28 * self.fontMetrics().horizontalAdvance("n"))
        self.contents.currentRowChanged.connect(lambda at: self.page.show_page(list(self._pages)[at], ""))
        self.page.anchorClicked.connect(self._follow)
        self.setLayout(row(self.contents, self.page, stretch=1))
        self.setContentsMargins(PAD, PAD, PAD, PAD)
        self.resize(980, 680)
        self.contents.setCurrentRow(0)

    def open(self) -> None:
        """The window stays in use while its manual is read."""
        self.show()

    def _follow(self, link: QUrl) -> None:
        target = self.page.source().resolved(link)
        if (path := Path(target.toLocalFile())) in self._pages:
            self.contents.setCurrentRow(list(self._pages).index(path))
            self.page.show_page(path, target.fragment())
        elif target.scheme() in ("http", "https"):
            QDesktopServices.openUrl(target)
