"""The small interface behind which every source stands, and the thread that keeps one going."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from wordtree.common.errors import WordtreeError
from wordtree.common.progress import log
from wordtree.languages.translator import Message
from wordtree.store.sources import Bookmark, Gap

if TYPE_CHECKING:
    import polars as pl

State = Literal["connecting", "live", "waiting", "finished", "stopped"]
Failure = Literal["dropped", "network", "server", "limited"]

# A connection that lasted this long was a good one, and the next failure is a first.
_ESTABLISHED = 30.0
_LONGEST_WAIT = 3600.0
_NOTES = 3


class RetryError(Exception):
    """Trouble that may pass. `wait` is how long the service asked for, if it did."""

    def __init__(self, failure: Failure, words: Message, wait: float | None = None) -> None:
        self.failure, self.words, self.wait = failure, words, wait


class StopError(Exception):
    """Trouble that waiting will not mend."""

    def __init__(self, english: str, /, **values: object) -> None:
        self.words = Message(english, **values)


@dataclass
class Delivery:
    """Some posts, and what must be stored with them or not at all."""

    payloads: list[Any] = field(default_factory=list)
    posts: "pl.DataFrame | None" = None
    cursor: dict[str, Any] = field(default_factory=dict)
    cost: float = 0.0
    gap: Gap | None = None
    urgent: bool = False
    """The cursor must be stored at once, even without posts."""
    again: bool = False
    """The posts are not to be stored now, and come only so that they are known if they come again."""
    retracted: list[int] = field(default_factory=list)
    """The keys of earlier posts that were misread, as a half-written row is."""

    @property
    def size(self) -> int:
        return max(len(self.payloads), 1 if self.posts is None else self.posts.height)


class Source:
    """Where posts come from. `name` is shown and stored, so it never holds a secret."""

    name: str
    local = False
    """Whether posts are the user's own records, whose times are believed."""
    repeatable = False
    """Whether the same posts can be had again, so that they need not be kept."""
    cap: float | None = None
    clock: float | None = None
    """A replay's own idea of now."""

    def bookmark_among(self, bookmarks: Mapping[str, Bookmark]) -> Bookmark:
        """Where this source had got to, given those of a collection."""
        return bookmarks.get(self.name, Bookmark())

    def collect(self, runner: "SourceRunner") -> None:
        """Send posts until there are no more or `runner.stopping`. After a `RetryError` it is called again."""
        raise NotImplementedError

    def close(self) -> None:
        """Undo whatever would outlast the process."""


class SourceRunner:
    """One source's thread, its state, and its line to the monitor."""

    def __init__(
        self, source: Source, bookmark: Bookmark, deliver: Callable[["SourceRunner", Delivery], None]
    ) -> None:
        self.source, self.cursor, self.spent = source, dict(bookmark.cursor), bookmark.spent
        self.state: State = "connecting"
        self.words: Message | None = None
        self.notes: dict[str, Message] = {}
        self.damaged = 0
        self._deliver = deliver
        self._stop = threading.Event()
        self._failures = 0
        self._live_since = 0.0

    @property
    def stopping(self) -> bool:
        return self._stop.is_set()

    def start(self) -> None:
        # A read from the network cannot be interrupted, so nothing waits for this thread to end.
        threading.Thread(target=self._run, name=self.source.name, daemon=True).start()

    def stop(self) -> None:
        self._stop.set()

    def wait(self, seconds: float) -> None:
        self._stop.wait(seconds)

    def send(self, delivery: Delivery) -> None:
        self.cursor |= delivery.cursor
        self.spent += delivery.cost
        self._deliver(self, delivery)

    def missed(self, start: float, end: float, reason: str, **cursor: Any) -> None:
        """Record a gap."""
        self.send(Delivery(cursor=cursor, gap=Gap(self.source.name, start, end, reason)))

    def connected(self, words: Message | None = None) -> None:
        if self.state != "live":
            self._live_since = time.monotonic()
            log.info("%s: connected.%s", self.source.name, f" {words}" if words else "")
        self.state, self.words = "live", words

    def waiting_for_more(self, words: Message) -> None:
        """Say why what has come cannot be read yet. `connected` takes that back."""
        log.warning("%s: %s", self.source.name, words)
        self.words = words

    def note(self, words: Message, key: str | None = None) -> None:
        """Say something that stays true, once. It replaces a note with the same key, or else the same template."""
        key = key or words.english
        if key not in self.notes:
            log.warning("%s: %s", self.source.name, words)
        self.notes = self.notes | {key: words}

    def skip(self, count: int = 1, reason: Message | None = None) -> None:
        """Count messages that could not be read. Only the first few reasons are kept."""
        if reason and len(self.notes) < _NOTES:
            self.note(reason, str(reason))
        self.damaged += count
        self.note(Message("Skipped {n} damaged message.|Skipped {n} damaged messages.", n=self.damaged))

    def _run(self) -> None:
        while not self.stopping:
            try:
                self.source.collect(self)
                return self._become("finished", None)
            except StopError as error:
                return self._become("stopped", error.words)
            except WordtreeError as error:
                return self._become("stopped", error.message)
            except RetryError as error:
                self._retry(error)
            except Exception as error:
                # A service can answer with anything. The error's own text may quote a token, so only its kind is shown.
                words = Message("The answer made no sense ({kind}).", kind=type(error).__name__)
                self._retry(RetryError("server", words))
        return None

    def _retry(self, error: RetryError) -> None:
        if self.state == "live" and time.monotonic() - self._live_since > _ESTABLISHED:
            self._failures = 0
        wait = pause_after(error, self._failures)
        self._failures += 1
        if not self.stopping and (self.state != "waiting" or wait > 60):
            log.warning("%s: %s Trying again in %.0f s.", self.source.name, error.words, wait)
        self.state, self.words = "waiting", error.words
        self.wait(wait)

    def _become(self, state: State, words: Message | None) -> None:
        if words:
            log.warning("%s: stopped. %s", self.source.name, words)
        elif not self.stopping:
            log.info("%s: finished. The page stays open.", self.source.name)
        self.state, self.words = state, words


def pause_after(error: RetryError, failures: int) -> float:
    """How long to wait, after so many failures in a row before this one. These are the waits that X asks for."""
    doubling = 2.0 ** min(failures, 10)
    if error.wait is not None and error.wait > 0:
        return min(error.wait + 1, _LONGEST_WAIT)
    match error.failure:
        case "dropped":
            return min(0.25 * (doubling - 1), 16)
        case "network":
            return min(0.25 * (failures + 1), 16)
        case "server":
            return min(5 * doubling, 320)
        case "limited":
            return min(60 * doubling, 960)
