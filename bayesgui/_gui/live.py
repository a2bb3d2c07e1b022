"""Keeps results in step with the study: jobs go to the engine's lanes, and their replies come to the main thread."""

from collections.abc import Callable
from dataclasses import replace
from queue import SimpleQueue
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from bayesgui._analysis.extras import EXTRAS, Extra, Unavailable, compute_extra
from bayesgui._analysis.pipeline import analyse
from bayesgui._analysis.results import Described, Estimated, Refused, Results
from bayesgui._editing.priors import prior_features
from bayesgui._engine.lane import Lane
from bayesgui._engine.worker import Failure, Reply, warm_up
from bayesgui._gui.document import Document
from bayesgui._jobs import Stage
from bayesgui._study.study import Study

# A drag edits the study many times a second; its overlays need the processor more than estimates do.
_DEBOUNCE_MS = 45
# The Result panel asks for this, and it can be slow, so it gives way to what a page asks for.
_ALWAYS_WANTED = "forecast"


class _Mailbox(QObject):
    """The only Qt object that a lane's thread touches. Its one connection never changes.

    Qt tidies a disconnected slot away on whichever thread is emitting just then, under a lock that it shares among
    objects. Waiting there for Python's own lock, while the main thread connects something, would freeze the window.
    """

    posted = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.replies: SimpleQueue[Reply] = SimpleQueue()

    def post(self, reply: Reply) -> None:
        """Queue a reply. Called on the lane's thread."""
        self.replies.put(reply)
        self.posted.emit()


class Channel(QObject):
    """Runs jobs in a worker process, and turns their replies into signals.

    Signals concern only the newest request, unless `interrupts` is off: then older values show progress.
    """

    value = Signal(object)
    staged = Signal(object)  # a `Stage`
    done = Signal()
    failed = Signal(Failure)

    def __init__(
        self, parent: QObject, *, interrupts: bool = True, niceness: int = 0, warm_up: Callable[[], None] | None = None
    ) -> None:
        super().__init__(parent)
        self._mailbox = _Mailbox(self)
        self._mailbox.posted.connect(self._receive, Qt.ConnectionType.QueuedConnection)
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
        """Cancel all requests so far. They emit no more signals."""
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
        if isinstance(reply.value, Stage):
            self.staged.emit(reply.value)
        elif reply.value is not None:
            self.value.emit(reply.value)
        if ended and reply.number == self._newest and reply.number >= self._oldest_wanted:
            self.done.emit()


class LiveResults(QObject):
    """The open study's analysis. `results` and the extras are None from an edit until the worker answers."""

    updated = Signal()
    failed = Signal(Failure)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document = document
        self.results: Described | None = None
        self.failure = ""
        self.problem = ""  # why there is no estimate; it stands until there is one, or another reason
        self.reveals_truth = False
        self.shows_markers = False  # their ranking is in view, so it guides any choice of features
        self._study: Study | None = None
        self._chosen: list[str] = []
        self._extras: dict[str, Extra] = {}
        self._wanted: dict[object, str] = {}  # by whoever shows it
        self._complete: set[str] = set()
        self._extra_name: str | None = None  # being worked out; None while the main job runs
        self.channel = Channel(self, niceness=8, warm_up=warm_up)
        self.channel.value.connect(self._receive)
        self.channel.done.connect(self._finish)
        self.channel.failed.connect(self._fail)
        self._debounce_timer = QTimer(self, singleShot=True, interval=_DEBOUNCE_MS)
        self._debounce_timer.timeout.connect(self._analyse)
        document.replaced.connect(self._invalidate)  # before any view can show the last study's results
        document.changed.connect(self._invalidate)
        self._invalidate()

    @property
    def features(self) -> list[int]:
        """The features in the model. Which are "the best few" is known only once the worker has ranked them."""
        study = self.document.study
        if (count := study.selection.select_top) is None:
            return list(study.used_features)
        used = dict(zip(study.used_feature_names, study.used_features, strict=True))
        return [used[name] for name in self._chosen if name in used] or list(study.used_features[:count])

    @property
    def prior_features(self) -> list[int]:
        return prior_features(self.document.study, self.features)

    @property
    def is_working(self) -> bool:
        return self._debounce_timer.isActive() or self.channel.busy

    def shown_results(self) -> Described | None:
        """The results, without a practice study's truth until that is revealed."""
        results = self.results
        if not isinstance(results, Results) or results.bayes_error is None or self.reveals_truth:
            return results
        classifiers = {name: replace(each, true_error=None) for name, each in results.classifiers.items()}
        return replace(results, classifiers=classifiers, bayes_error=None)

    def reveal_truth(self, revealed: bool) -> None:
        self.reveals_truth = revealed
        self.updated.emit()

    def extra(self, extra_name: str) -> Extra | None:
        return self._extras.get(extra_name)

    def is_complete(self, extra_name: str) -> bool:
        return extra_name in self._complete

    def want(self, asker: object, extra_name: str) -> None:
        """Request an extra analysis on behalf of `asker`. An empty name withdraws the request."""
        self._wanted[asker] = extra_name
        self._work_on_extras()

    def close(self) -> None:
        self._debounce_timer.stop()
        self.channel.close()

    def _invalidate(self) -> None:
        study = self.document.study
        if self._study is None or not study.analyses_like(self._study):
            self._study, self.results, self.failure, self._extra_name = study.for_analysis(), None, "", None
            self._extras, self._complete = {}, set()
            self.channel.cancel()
            self._debounce_timer.start()
            self.updated.emit()

    def _analyse(self) -> None:
        self.channel.submit(analyse, self._study)

    def _receive(self, value: Described | Extra) -> None:
        if isinstance(value, Described):
            self.results, self._chosen = value, value.features
            if isinstance(value, Refused | Estimated):
                self.problem = value.problem if isinstance(value, Refused) else ""
        elif self._extra_name:
            self._extras[self._extra_name] = value
        self.updated.emit()

    def _finish(self) -> None:
        if self._extra_name:
            self._complete.add(self._extra_name)
        self._work_on_extras()
        self.updated.emit()

    def _fail(self, failure: Failure) -> None:
        message = f"This could not be worked out. {failure.message}"
        if self._extra_name:
            self._extras[self._extra_name] = Unavailable(message)
        else:
            self.results, self.failure = None, message
            self.problem = message
        self._finish()
        self.failed.emit(failure)

    def _work_on_extras(self) -> None:
        if not (isinstance(self.results, Results) and self.results.finished):
            return
        lacking = [each for each in EXTRAS if each in self._wanted.values() and each not in self._complete]
        extra_name = min(lacking, key=lambda each: each == _ALWAYS_WANTED, default=None)
        if extra_name != self._extra_name:
            self._extra_name = extra_name
            if extra_name:
                self.channel.submit(compute_extra, extra_name, self._study, self.results)
            else:
                self.channel.cancel()
