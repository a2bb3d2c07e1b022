"""A lane of the engine, with its replies brought to the main thread."""

from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from bayesgui._engine.lane import Lane
from bayesgui._engine.worker import Failure, Reply


class _Mailbox(QObject):
    """The only Qt object that a lane's thread touches. Its one connection never changes.

    Qt tidies a disconnected slot away on whichever thread is emitting just then, under a lock that it shares among
    objects. Waiting there for Python's own lock, while the main thread connects something, would freeze the window.
    """

    rang = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.replies: SimpleQueue[Reply] = SimpleQueue()

    def post(self, reply: Reply) -> None:
        """From the lane's thread."""
        self.replies.put(reply)
        self.rang.emit()


class Channel(QObject):
    """Signals concern only the newest request, unless the lane does not interrupt: then older values show progress."""

    value = Signal(object)
    done = Signal()
    failed = Signal(Failure)

    def __init__(
        self, parent: QObject, *, interrupts: bool = True, niceness: int = 0, warm_up: Callable[[], None] | None = None
    ) -> None:
        super().__init__(parent)
        self._mailbox = _Mailbox(self)
        self._mailbox.rang.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        self._lane = Lane(self._mailbox.post, interrupts=interrupts, niceness=niceness, warm_up=warm_up, held=True)
        QTimer.singleShot(0, self, self._lane.release)  # not while the window is built, which needs the processor
        self._interrupts = interrupts
        self._newest = self._oldest_wanted = 0
        self.busy = False

    def submit(self, job: Callable[..., Any], *arguments: Any) -> None:
        self._newest, self.busy = self._lane.submit(job, *arguments), True
        if self._interrupts:
            self._oldest_wanted = self._newest

    def cancel(self) -> None:
        """Nothing more is heard of any earlier request."""
        self._lane.cancel()
        self._oldest_wanted, self.busy = self._newest + 1, False

    def close(self) -> None:
        self.cancel()
        self._lane.close()

    def _receive(self) -> None:
        reply = self._mailbox.replies.get_nowait()
        if reply.number < self._oldest_wanted:
            return
        ended = reply.kind != "value" and reply.number == self._newest
        self.busy = self.busy and not ended
        if reply.kind == "failed":
            if ended:
                self.failed.emit(reply.value)
            return
        if reply.value is not None:
            self.value.emit(reply.value)
        if ended and reply.number == self._newest and reply.number >= self._oldest_wanted:
            self.done.emit()
