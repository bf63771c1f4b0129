"""Posts that another program writes a line at a time: to stdin, or to a file that keeps growing."""

import os
import queue
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

from xxhash import xxh3_64_hexdigest

from wordtree.common.errors import WordtreeError
from wordtree.languages import N_
from wordtree.languages.translator import Message
from wordtree.live.source import Delivery, RetryError, Source, SourceRunner
from wordtree.options import ReadOptions
from wordtree.read.formats import DAMAGED, NOT_POSTS, RAGGED
from wordtree.read.opening.growing import HEAD_BYTES, GrowingText, Growth
from wordtree.read.records.payloads import TOO_DEEP
from wordtree.store.sources import Bookmark

# A row that has not ended after this many seconds is read as it stands.
TIMEOUT = 2.0
_BLOCK = 1 << 20
_LOOK_AGAIN = 0.1
_GROWING = {"", ".json", ".jsonl", ".ndjson", ".txt", ".log", ".csv", ".tsv"}
_UNREADABLE = (DAMAGED, RAGGED, TOO_DEEP)
_COMPARED_AT_END = 4096


class _Reader:
    """Sends the posts of one text as it grows. `cursor` says how far it has been read."""

    def __init__(
        self,
        runner: SourceRunner,
        text: GrowingText,
        cursor: Callable[[GrowingText], dict[str, Any]] = lambda _: {},
    ) -> None:
        self.runner, self.text, self._cursor = runner, text, cursor
        self.again = False
        """Whether an earlier run has stored what is now being read."""
        self._grown = self._kept_up = time.monotonic()
        self._refused: tuple[int, WordtreeError] | None = None

    def add(self, block: bytes) -> None:
        self.text.add(block)
        self._grown = time.monotonic()
        self.send()

    def send(self, *, to_end: bool = False) -> None:
        if (growth := self._read(to_end=to_end)) is None:
            return
        runner = self.runner
        runner.connected()
        if self.again:
            runner.send(Delivery(posts=growth.rows, again=True))
            return
        for warning in growth.warnings:
            # The readers warn only in English.
            runner.note(Message("{warning}", warning=warning[0].upper() + warning[1:]), warning)
        if unreadable := sum(growth.skipped[reason] for reason in _UNREADABLE):
            runner.skip(unreadable)
        if strays := growth.skipped[NOT_POSTS]:
            runner.skip(
                strays, Message("A line has no text that can be found. Name its field with --text-column.")
            )
        runner.send(Delivery(posts=growth.rows, retracted=growth.retracted, cursor=self._cursor(self.text)))

    def _read(self, *, to_end: bool) -> Growth | None:
        now, text = time.monotonic(), self.text
        half_line = to_end or now - self._grown > TIMEOUT
        if self._refused and self._refused[0] == text.size and not to_end:
            # A header is soon followed by rows, and an ambiguous date by a plain one. If not, say what is wrong.
            if half_line and not self.runner.words:
                self.runner.waiting_for_more(self._refused[1].message)
            return None
        try:
            growth = text.read(half_line=half_line, open_quote=half_line or now - self._kept_up > TIMEOUT)
        except WordtreeError as error:
            self._refused = text.size, error
            if to_end and not self.again:
                self.runner.note(error.message)
            return None
        if growth or text.read_to == text.size:
            self._refused, self._kept_up = None, now
        return growth

    def read_on(self, file: IO[bytes], end: int | None = None) -> None:
        """From where it has got to in a file, to an offset or to the file's end."""
        while not self.runner.stopping:
            # The head is read again with every tail, so it is kept short.
            most = _BLOCK if self.text.size > HEAD_BYTES else HEAD_BYTES + _COMPARED_AT_END
            file.seek(self.text.size)
            if not (block := file.read(most if end is None else min(most, end - self.text.size))):
                return
            self.add(block)


class Stdin(Source):
    name, local = N_("standard input"), True

    def __init__(self, options: ReadOptions) -> None:
        self._options = options

    def collect(self, runner: SourceRunner) -> None:
        runner.connected()
        blocks: queue.Queue[bytes] = queue.Queue(16)

        def listen() -> None:
            # Not through sys.stdin, whose lock this thread would still hold when the program ends.
            with suppress(OSError):
                for block in iter(lambda: os.read(0, HEAD_BYTES), b""):
                    blocks.put(block)
            blocks.put(b"")

        threading.Thread(target=listen, name="stdin", daemon=True).start()
        reader = _Reader(runner, GrowingText(self.name, self._options, secrets.randbits(64)))
        while not runner.stopping:
            try:
                arrived = [blocks.get(timeout=_LOOK_AGAIN)]
            except queue.Empty:
                reader.send()
                continue
            arrived += [blocks.get() for _ in range(blocks.qsize() * (reader.text.size > HEAD_BYTES))]
            reader.add(b"".join(arrived))
            if not arrived[-1]:
                return reader.send(to_end=True)
        return None


class GrowingFile(Source):
    """Follows the name. A file that no longer starts with what was read has been rotated or edited."""

    local = True

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path, self.name, self._options = path, f"file {path}", options
        if path.suffix.lower() not in _GROWING or os.path.isdir(path):  # noqa: PTH112
            raise WordtreeError(
                "Only JSON lines, CSV or plain text can be followed. Try --source replay:{path}.", path=path
            )

    def bookmark_among(self, bookmarks: Mapping[str, Bookmark]) -> Bookmark:
        """The latest for this file, by whichever path it was named."""
        paths = {name: name.removeprefix("file ") for name in bookmarks if name.startswith("file ")}
        ours = [
            bookmarks[name]
            for name, path in paths.items()
            if os.path.realpath(path) == os.path.realpath(self.path)
        ]
        return max(ours, key=lambda each: each.cursor.get("time", 0), default=Bookmark())

    def collect(self, runner: SourceRunner) -> None:
        try:
            while not runner.stopping:
                with self.path.open("rb", buffering=0) as file:
                    runner.connected()
                    self._follow(self._resumed(file, runner), file, runner)
        except OSError as error:
            raise RetryError(
                "network", Message("Cannot read the file: {reason}.", reason=error.strerror)
            ) from None

    def _resumed(self, file: IO[bytes], runner: SourceRunner) -> _Reader:
        """A reader for the file. If the cursor is in one that it has replaced, the rest of that is read first."""
        cursor = dict(runner.cursor)
        if not cursor.get("offset"):
            return self._reader(file, runner)
        if _reaches(file, cursor):
            return self._reader(file, runner, cursor)
        others = sorted(self._neighbours(), key=os.path.getmtime, reverse=True)
        found = next(
            (place for place, path in enumerate(others) if self._finished(path, runner, cursor)), None
        )
        since = cursor.get("time", 0)
        later = [path for path in others[:found] if path.stat().st_mtime > since]
        if not cursor.get("left") and (found is None or later):
            runner.missed(
                since or time.time(),
                time.time(),
                N_("The file was replaced, so its last lines may be missing."),
            )
        runner.send(Delivery(cursor={"offset": 0}))
        return self._reader(file, runner)

    def _neighbours(self) -> Iterator[Path]:
        """Where a rotated file may be: `posts.jsonl.1`, or `posts-2026-09-14.jsonl`."""
        for path in self.path.parent.iterdir():
            # Opening a collection here would drop the locks that this process has on it.
            is_ours = ".wordtree" in path.name or ".corrections" in path.name
            if path != self.path and path.name.startswith(self.path.stem) and not is_ours and path.is_file():
                yield path

    def _finished(self, path: Path, runner: SourceRunner, cursor: dict[str, Any]) -> bool:
        """Read the rest of a file, if it is the one that the cursor is in."""
        with ExitStack() as stack, suppress(OSError):
            if _reaches(old := stack.enter_context(path.open("rb", buffering=0)), cursor):
                reader = self._reader(old, runner, cursor)
                reader.read_on(old)
                reader.send(to_end=True)
                return True
        return False

    def _reader(self, file: IO[bytes], runner: SourceRunner, cursor: dict[str, Any] | None = None) -> _Reader:
        text = GrowingText(str(self.path), self._options, (cursor or {}).get("file") or secrets.randbits(64))
        reader = _Reader(
            runner, text, lambda text: _cursor(file, text.read_to) | {"file": text.file, "left": False}
        )
        if cursor:
            reader.again = True
            reader.read_on(file, cursor["offset"])
            reader.send(to_end=True)
            reader.again = False
        return reader

    def _follow(self, reader: _Reader, file: IO[bytes], runner: SourceRunner) -> None:
        """Until the file is no longer the one that has the name, or no longer has what was read."""
        seen = _cursor(file, reader.text.size)
        while not runner.stopping:
            mine = os.fstat(file.fileno())
            named = self.path.stat() if self.path.exists() else mine
            if not _reaches(file, seen):
                break
            reader.read_on(file)
            seen = _cursor(file, reader.text.size)
            if not os.path.samestat(mine, named) and named.st_size:
                with self.path.open("rb") as successor:
                    # An editor saves a file by replacing it, and its last line may go on there.
                    if not _reaches(successor, seen):
                        reader.send(to_end=True)
                break
            reader.send()
            runner.wait(_LOOK_AGAIN)
        runner.send(Delivery(cursor={"left": not runner.stopping, "time": time.time()}))
        while not runner.stopping and not self.path.stat().st_size:
            runner.wait(_LOOK_AGAIN)


def _cursor(file: IO[bytes], offset: int) -> dict[str, Any]:
    """What tells whether a file, up to an offset, is the one that was read."""

    def digest(start: int, end: int) -> str:
        file.seek(start)
        return xxh3_64_hexdigest(file.read(end - start))

    head, end = digest(0, min(offset, HEAD_BYTES)), digest(max(offset - _COMPARED_AT_END, 0), offset)
    return {"offset": offset, "head": head, "end": end, "time": time.time()}


def _reaches(file: IO[bytes], cursor: dict[str, Any]) -> bool:
    found = _cursor(file, cursor["offset"])
    return all(found[name] == cursor.get(name, found[name]) for name in ("head", "end"))
