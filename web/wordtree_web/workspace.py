"""What one server has open: the posts that it was started on, and those that people uploaded."""

import os
import secrets
import threading
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from werkzeug.exceptions import NotFound

from wordtree.api.dataset import Dataset
from wordtree.api.recorder import Recorder
from wordtree.common.clock import iso_time
from wordtree.common.errors import WordtreeError
from wordtree.common.progress import log
from wordtree.live.monitor import Monitor
from wordtree.options import Labelling
from wordtree.options.live import Window, seconds
from wordtree.options.training import Learning

if TYPE_CHECKING:
    from wordtree.api.alerts import Alert

MAX_UPLOADS = 8
MAX_UPLOADED_POSTS = 3_000_000
_RETRAIN_WHILE_COLLECTING = "10m"
# A window's start moves in steps, so that a quiet page is still answered with 304.
_WINDOW_STEP = 10


class Workspace:
    live: Monitor | None = None
    """What is collecting or following posts, if anything is."""

    def __init__(self, served: Dataset) -> None:
        self.served = served
        self.started = secrets.token_hex(8)
        self._uploads: OrderedDict[str, Dataset] = OrderedDict()
        self._lock = threading.Lock()

    def keep_learning(self, learning: Learning) -> threading.Event:
        """Retrain on a schedule, if one is wanted, until the event that this gives is set."""
        stop, collecting = threading.Event(), self.live is not None and self.live.runners
        every = learning.retrain_every or (_RETRAIN_WHILE_COLLECTING if collecting else "never")
        self.served.from_confident = learning.learn_from_confident
        if every.strip().lower() != "never":
            arguments = (seconds("retrain_every", every), stop)
            threading.Thread(
                target=self.served.keep_learning, args=arguments, name="learner", daemon=True
            ).start()
        return stop

    def window(self, given: str | None) -> dict[str, Any]:
        """The filters that an address's `window` stands for just now: a time, or a number of posts."""
        if self.live is None:
            return {"window": given} if given else {}
        window = Window.of("window", given)
        if window.seconds:
            return {"since": iso_time((self.live.now() - window.seconds) // _WINDOW_STEP * _WINDOW_STEP)}
        return {"last": window.posts} if window.posts else {}

    def dataset(self, upload: str | None = None) -> Dataset:
        if not upload:
            return self.served
        with self._lock:
            if upload not in self._uploads:
                raise NotFound("Those uploaded posts are no longer open. Open the file again.")
            self._uploads.move_to_end(upload)
            return self._uploads[upload]

    def keep(self, dataset: Dataset) -> str:
        """Hold an upload in memory, in place of the least recently used if there are many. Gives its name."""
        name = secrets.token_hex(6)
        with self._lock:
            self._uploads[name] = dataset
            while len(self._uploads) > 1 and (
                len(self._uploads) > MAX_UPLOADS
                or sum(len(each.posts) for each in self._uploads.values()) > MAX_UPLOADED_POSTS
            ):
                self._uploads.popitem(last=False)
        return name


class LiveWorkspace(Workspace):
    """Serves whatever a monitor has stored."""

    live: Monitor
    alerts: Sequence["Alert"] = ()

    def __init__(self, monitor: Monitor, defaults: Mapping[str, Any]) -> None:
        recorder = monitor.recorder
        super().__init__(Dataset(recorder.posts(defaults), [str(recorder.collection.path)]))
        self.live = monitor
        monitor.on_change = lambda: self.served.publish(recorder.corpus)


def follow(path: str | os.PathLike[str], options: Mapping[str, Any]) -> Workspace:
    """A workspace that keeps up with whatever other processes write to a collection."""
    monitor = Monitor(Recorder.open(path, Labelling.pick(options).model))

    def run() -> None:
        try:
            monitor.run()
        except WordtreeError as error:
            monitor.trouble = error.message
            log.warning("%s", error)

    workspace = LiveWorkspace(monitor, options)
    threading.Thread(target=run, name="follower", daemon=True).start()
    return workspace
