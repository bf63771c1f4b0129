"""Sharing the server: work that nobody waits for is dropped, and heavy requests give way to light ones."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import request
from werkzeug.exceptions import HTTPException, ServiceUnavailable

from wordtree.common.checkpoints import at_checkpoints

MAX_HEAVY = 8
# The rest are in seconds. A request is heavy once it has used this much of the processor.
_LIGHT = 0.25
# Work without checkpoints, such as an upload, never turns heavy. After this long, nobody pauses for it.
_URGENT = 2.0
# Pauses are bounded, with a run between them, so that nothing starves.
_LONGEST_PAUSE, _LONGEST_WAIT, _RUN = 0.5, 5.0, 0.15
_LOOK_EVERY, _WAKE_EVERY = 0.002, 0.1
_RETRY_AFTER = 5
_MAKE_HEAVY = "wordtree.make_heavy"


class ClientGone(HTTPException):
    code = 499
    description = "The connection was closed before the answer was ready."


@dataclass(eq=False)
class _Job:
    is_abandoned: Callable[[], bool]
    began: float = field(default_factory=time.monotonic)
    processor_began: float = field(default_factory=time.thread_time)
    next_look: float = 0
    is_sending: bool = False


class Pacer:
    """Middleware that steers each request at the library's checkpoints."""

    def __init__(self, app: WSGIApplication) -> None:
        self._app = app
        self._changed = threading.Condition()
        self.light: list[_Job] = []
        self.heavy: list[_Job] = []

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterator[bytes]:
        job = _Job(environ["waitress.client_disconnected"])
        environ[_MAKE_HEAVY] = lambda: self._make_heavy(job)
        with self._in_flight(job), at_checkpoints(lambda: self._steer(job)):
            body = self._app(environ, start_response)
            try:
                for chunk in body:
                    job.is_sending = True
                    yield chunk
                    job.is_sending = False
            except ClientGone:
                return
            finally:
                if hasattr(body, "close"):
                    body.close()

    @contextmanager
    def _in_flight(self, job: _Job) -> Iterator[None]:
        with self._changed:
            self.light.append(job)
        try:
            yield
        finally:
            with self._changed:
                (self.heavy if job in self.heavy else self.light).remove(job)
                self._changed.notify_all()

    def _make_heavy(self, job: _Job) -> None:
        with self._changed:
            if job in self.heavy:
                return
            if len(self.heavy) >= MAX_HEAVY:
                raise ServiceUnavailable(
                    "The server is busy with other large requests. Try again in a moment, or ask for less.",
                    retry_after=_RETRY_AFTER,
                )
            self.light.remove(job)
            self.heavy.append(job)
            self._changed.notify_all()

    def _steer(self, job: _Job) -> None:
        if job.is_abandoned():
            raise ClientGone
        if time.monotonic() < job.next_look:
            return
        if time.thread_time() - job.processor_began >= _LIGHT:
            self._make_heavy(job)
        paused = time.monotonic()
        with self._changed:
            while (timeout := self._timeout(job)) > time.monotonic() - paused:
                self._changed.wait(_WAKE_EVERY)
                if job.is_abandoned():
                    raise ClientGone
        job.next_look = time.monotonic() + (_RUN if timeout else _LOOK_EVERY)

    def _timeout(self, job: _Job) -> float:
        """For how long a job should now give way to others."""
        if job not in self.heavy:
            return 0
        # The oldest runs so that each finishes in turn, and the newest so that a modest one is not stuck behind them.
        ready = [each for each in self.heavy if not each.is_sending]
        if job not in (ready[0], ready[-1]):
            return _LONGEST_WAIT
        # A light request gives up the GIL at every Polars or NumPy call, and would wait 5 ms to get it back.
        is_in_the_way = any(time.monotonic() - each.began < _URGENT for each in self.light)
        return _LONGEST_PAUSE if is_in_the_way else 0


def make_heavy() -> None:
    """Count this request as heavy from now on, or refuse it if too many are."""
    if make := request.environ.get(_MAKE_HEAVY):
        make()
