"""The manual, from the same pages as the documentation, and About."""

import re

from PySide6.QtCore import QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QListWidget, QMessageBox, QTextBrowser, QWidget

from bayesgui import __version__
from bayesgui._assets import manual
from bayesgui._gui.widgets.layouts import row
from bayesgui._presenting.sentences import CITATION

_ABOUT = (
    f"BayesGUI {__version__}\n\nHow well do my markers separate the groups, how sure is that, and can I stop "
    f"collecting?\n\nThe method is from:\n{CITATION}\n\nIt is built with Qt (through PySide6, under the LGPL), "
    "pyqtgraph, NumPy, SciPy, scikit-learn, matplotlib and Typst."
)
_PICTURE_WIDTH = 660


def show_about(parent: QWidget) -> None:
    QMessageBox.about(parent, "About BayesGUI", _ABOUT)


class HelpWindow(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("BayesGUI manual")
        self._pages = dict(re.findall(r"\[([^]]+)\]\(([\w-]+\.md)\)", (manual() / "index.md").read_text("utf-8")))
        self.contents, self.browser = QListWidget(), _Browser(openLinks=False)
        self.contents.setAccessibleName("Contents")
        self.contents.addItems(list(self._pages))
        self.contents.setFixedWidth(190)
        self.contents.currentTextChanged.connect(self._open)
        self.browser.setAccessibleName("Page")
        self.browser.document().setDocumentMargin(14)
        self.browser.anchorClicked.connect(self._follow)
        self.setLayout(row(self.contents, self.browser, margin=6))
        self.resize(940, 620)
        self.contents.setCurrentRow(0)

    def _open(self, title: str) -> None:
        self.browser.setMarkdown((manual() / self._pages[title]).read_text("utf-8"))

    def _follow(self, link: QUrl) -> None:
        if link.fileName() in (files := list(self._pages.values())):
            self.contents.setCurrentRow(files.index(link.fileName()))


class _Browser(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return None
        picture = QImage(str(manual() / QUrl(name).path()))
        picture.setDevicePixelRatio(max(picture.width() / _PICTURE_WIDTH, 1))
        return picture
