"""The window's look: one scale of spaces, one of type, the light and dark colours, and the icons.

The controls are all in shades of slate, so that a hue always means something about the data: see `plotting/figure.py`.
"""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from string import Template

import qtawesome
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from punt_gui.plotting.figure import FAINT, INK
from punt_gui.study.store.bundled import RESOURCES

TIGHT, GAP, PAD, WIDE = 4, 8, 12, 20  # Pixels: within a control, between controls, inside a card, between groups.
CORNER = 6
TYPE_SCALE = {"caption": 0.92, "body": 1.0, "title": 1.25, "display": 1.75}  # Times the system's type size.
_ICON = "icon_name"  # A button's property, by which its icon is drawn again in another theme.
_Role = QPalette.ColorRole


@dataclass(frozen=True)
class Theme:
    window: str
    surface: str  # Of cards, plots, tables and fields.
    text: str
    muted: str
    disabled: str
    border: str  # Of cards.
    outline: str  # Of controls.
    hovered: str
    selected: str
    accent: str


THEMES = {
    "light": Theme(
        window="#f2f4f7", surface="#ffffff", text="#1b2330", muted="#5a6575", disabled="#a3abb7",
        border="#dde1e7", outline="#c3cad4", hovered="#eceff4", selected="#dce2ec", accent="#3d4b63",
    ),
    "dark": Theme(
        window="#15181d", surface="#1f232a", text="#e7eaef", muted="#a0a9b7", disabled="#5f6875",
        border="#303640", outline="#475060", hovered="#2a303a", selected="#394355", accent="#5f7192",
    ),
}  # fmt: skip


def system_theme() -> str:
    return "dark" if QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"


def apply_theme(window: QWidget, name: str, magnification: float = 1.0) -> None:
    """Widgets that paint themselves hear of it as a `PaletteChange` or a `FontChange`."""
    theme = THEMES[name]
    if (palette := _palette(theme)) != QApplication.palette():
        QApplication.setPalette(palette)
    window.setStyleSheet(_style_sheet(theme, magnification))
    for button in window.findChildren(QAbstractButton):
        if icon_name := button.property(_ICON):
            set_icon(button, icon_name)


def _palette(theme: Theme) -> QPalette:
    palette = QPalette(QColor(theme.surface), QColor(theme.window))
    inks = _Role.WindowText, _Role.Text, _Role.ButtonText, _Role.HighlightedText, _Role.ToolTipText, _Role.Link
    colours = dict.fromkeys(inks, theme.text) | {
        _Role.Base: theme.surface,
        _Role.ToolTipBase: theme.surface,
        _Role.AlternateBase: theme.hovered,
        _Role.PlaceholderText: theme.muted,
        _Role.Mid: theme.border,
        _Role.Highlight: theme.selected,
        _Role.Accent: theme.accent,
    }
    for role, colour in colours.items():
        palette.setColor(role, QColor(colour))
    for role in inks:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(theme.disabled))
    return palette


def _style_sheet(theme: Theme, magnification: float) -> str:
    points = QApplication.font().pointSizeF() * magnification
    type_sizes = {name: f"{points * scale:.1f}" for name, scale in TYPE_SCALE.items()}
    indicator = 2 * round(6.5 * magnification)
    spaces = {"tight": TIGHT, "gap": GAP, "pad": PAD, "wide": WIDE, "corner": CORNER}
    spaces |= {"indicator": indicator, "round": indicator // 2 + 1}
    folder = RESOURCES / "theme"
    sheet = Template((folder / "window.qss").read_text("utf-8"))
    return sheet.substitute(asdict(theme) | type_sizes | spaces, pictures=folder.as_posix())


def colour_of(widget: QWidget, colour: str, opacity: float = 1.0) -> QColor:
    """One of a figure's colours. `INK` and `FAINT` are the theme's own."""
    roles = {INK: _Role.Text, FAINT: _Role.PlaceholderText}
    solid = QApplication.palette(widget).color(roles[colour]) if colour in roles else QColor(colour)
    solid.setAlphaF(opacity)
    return solid


@cache
def _icon_font() -> qtawesome.IconicFont:
    """Phosphor alone: `qtawesome.icon` would check and load a dozen fonts before the first paint."""
    folder = Path(qtawesome.__file__).with_name("fonts")
    font, names = (next(folder.glob(f"phosphor*.{ending}")).name for ending in ("ttf", "json"))
    return qtawesome.IconicFont(("ph", font, names))


def icon(name: str, colour: QColor | None = None) -> QIcon:
    """One of the Phosphor icons, in the colour of text unless another is given."""
    palette = QApplication.palette()
    disabled = palette.color(QPalette.ColorGroup.Disabled, _Role.Text)
    return _icon_font().icon(
        f"ph.{name}", color=(colour or palette.text().color()).name(), color_disabled=disabled.name()
    )


def set_icon(button: QAbstractButton, name: str, size: int = 0) -> None:
    button.setProperty(_ICON, name)
    button.setIcon(icon(name, QColor("white") if button.property("role") == "primary" else None))
    if size:
        button.setIconSize(QSize(size, size))
