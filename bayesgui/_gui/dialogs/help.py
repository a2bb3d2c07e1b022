"""The manual, from the same pages as the documentation, and About."""

import re

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QMessageBox, QTextBrowser, QWidget

from bayesgui import __version__
from bayesgui._assets import manual
from bayesgui._gui.widgets.layouts import row
from bayesgui._presenting.sentences import CITATION

_ABOUT = (
    f"BayesGUI {__version__}\n\nHow well do my markers separate the groups, how sure is that, and can I stop "
    f"collecting?\n\nThe method is from:\n{CITATION}\n\nIt is built with Qt (through PySide6, under the LGPL), "
    "pyqtgraph, NumPy, SciPy, scikit-learn, matplotlib and Typst."
)
_PART_OR_PAGE = re.compile(r"^## (.+)$|^- \[(.+?)\]\((.+?)\)", re.MULTILINE)
_PICTURE_WIDTH, _BESIDE_TITLES = 660, 24  # pixels; the second has room for a scroll bar


def show_about(parent: QWidget) -> None:
    QMessageBox.about(parent, "About BayesGUI", _ABOUT)


class HelpWindow(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("BayesGUI manual")
        self._entries = _PART_OR_PAGE.findall((manual() / "index.md").read_text("utf-8"))
        self.contents, self.browser = QListWidget(), _Browser(openLinks=False)
        self.contents.setAccessibleName("Contents")
        (heading := self.font()).setBold(True)
        for part, title, _ in self._entries:
            self.contents.addItem(item := QListWidgetItem(part or f"  {title}"))
            if part:
                item.setFlags(Qt.ItemFlag.NoItemFlags)
                item.setFont(heading)
                item.setForeground(self.palette().text())
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + _BESIDE_TITLES)
        self.contents.currentRowChanged.connect(self._open)
        self.browser.setAccessibleName("Page")
        self.browser.document().setDocumentMargin(14)
        self.browser.anchorClicked.connect(self._follow)
        self.setLayout(row(self.contents, self.browser, margin=6))
        self.resize(1020, 620)
        self.contents.setCurrentRow(1)

    def _open(self, line: int) -> None:
        if file := self._entries[line][-1]:
            self.browser.setMarkdown((manual() / file).read_text("utf-8"))

    def _follow(self, link: QUrl) -> None:
        files = [file for *_, file in self._entries]
        if link.fileName() and link.fileName() in files:
            self.contents.setCurrentRow(files.index(link.fileName()))


class _Browser(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return None
        picture = QImage(str(manual() / QUrl(name).path()))
        picture.setDevicePixelRatio(max(picture.width() / _PICTURE_WIDTH, 1))
        return picture
