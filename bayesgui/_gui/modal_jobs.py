"""Jobs that the user waits for, such as opening a file: off the main thread, with progress and Cancel."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEventLoop, QObject, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from bayesgui._engine.worker import Failure
from bayesgui._export.progress import Progress
from bayesgui._gui.channel import Channel
from bayesgui._gui.dialogs.crash import report_failure
from bayesgui._gui.dialogs.wait import WaitDialog

_PATIENCE_MS = 300


class ModalJobs(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self.channel = Channel(self)  # also for a modal dialog's previews, while no other job can start

    def run(self, title: str, job: Callable[..., Any], *arguments: Any) -> Any:
        """The job's last value; or None if it was cancelled, or failed and the user has been told why."""
        loop, values, failures = QEventLoop(), [None], []
        dialog = WaitDialog(QApplication.activeModalWidget() or self._window, title)

        def receive(value: Any) -> None:
            values[0] = value
            if isinstance(value, Progress):
                dialog.show_progress(value)

        def fail(failure: Failure) -> None:
            failures.append(failure)
            loop.quit()

        links = [
            self.channel.value.connect(receive),
            self.channel.failed.connect(fail),
            self.channel.done.connect(loop.quit),
        ]
        dialog.rejected.connect(loop.quit)
        self.channel.submit(job, *arguments)
        # Until the dialog blocks it, input waits: an edit now could be lost to the file that is being opened.
        patience = QTimer(dialog, singleShot=True, interval=_PATIENCE_MS)
        patience.timeout.connect(loop.quit)
        patience.start()
        loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        patience.stop()
        if self.channel.busy:
            dialog.show()
            loop.exec()
        cancelled = self.channel.busy
        self.channel.cancel()
        for link in links:
            QObject.disconnect(link)
        dialog.hide()
        dialog.deleteLater()
        for failure in failures:
            report_failure(self._window, failure)
        return None if cancelled or failures else values[0]
