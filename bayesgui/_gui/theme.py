"""Light and dark colours, and icons that suit them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from bayesgui._assets import resource
from bayesgui._presenting.charts.marks import INK, MUTED

THEMES = {"system": "As the system", "light": "Light", "dark": "Dark"}
_Role = QPalette.ColorRole
# Light, then dark.
_COLOURS = {
    "window": ("#f3f3f4", "#1e1f22"),
    "button": ("#f3f3f4", "#3a3d44"),
    "base": ("#ffffff", "#313338"),
    "text": ("#1b1d20", "#e6e7ea"),
    "muted": ("#666b73", "#a0a5ad"),
    "link": ("#0062a3", "#6db9f2"),
    "bad": ("#b3261e", "#ff8f87"),
    "caution": ("#8a5a00", "#f0c060"),
    "good": ("#1b6e3c", "#77d69a"),
}


def apply(name: str) -> None:
    if name not in ("light", "dark"):
        QApplication.setPalette(QPalette())  # an empty palette leaves every colour to the system
        return
    shade = {role: QColor(pair[name == "dark"]) for role, pair in _COLOURS.items()}
    palette = QPalette(shade["button"], shade["window"])
    roles = {
        "base": (_Role.Base, _Role.ToolTipBase),
        "window": (_Role.AlternateBase,),
        "text": (_Role.Text, _Role.WindowText, _Role.ButtonText, _Role.ToolTipText),
        "muted": (_Role.PlaceholderText,),
        "link": (_Role.Link,),
    }
    for key, each in roles.items():
        for role in each:
            palette.setColor(role, shade[key])
    for role in roles["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#8a8d93"))
    palette.setColor(_Role.Highlight, QColor("#2f74b5"))
    palette.setColor(_Role.HighlightedText, QColor("white"))
    QApplication.setPalette(palette)
    if name == "dark":  # else a scroll bar's groove is brighter than its handle, and is taken for it
        palette.setColor(_Role.Button, QColor("#5c6069"))
        QApplication.setPalette(palette, "QScrollBar")  # type: ignore[arg-type]


def is_dark() -> bool:
    return QGuiApplication.palette().color(_Role.Base).lightness() < 128


def colour(name: str) -> QColor:
    """A chart's colour, or one of the named ones, as it should look now."""
    if name == INK:
        return QGuiApplication.palette().color(_Role.Text)
    if name in _COLOURS or name == MUTED:
        return QColor(_COLOURS[name][is_dark()])
    return QColor(name).lighter(130) if is_dark() else QColor(name)


def icon(name: str) -> QIcon:
    drawing = resource(f"icons/{name}.svg").read_bytes().replace(b"currentColor", colour(INK).name().encode())
    pixmap = QPixmap(72, 72)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(drawing).render(painter)
    return QIcon(pixmap)
