"""The live parts of the app: a workspace that follows a collection, its state, and the overview of keywords."""

import os
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Any

from flask import Blueprint, Response, jsonify, make_response, render_template
from markupsafe import Markup
from werkzeug.exceptions import NotFound

from wordtree.api.posts import Posts
from wordtree.common.errors import NoHitsError, WordtreeError
from wordtree.common.progress import log
from wordtree.draw.captions import facts_of
from wordtree.draw.picture import tree_svg
from wordtree.index.corpus import Corpus
from wordtree.index.filters import time_zone
from wordtree.index.labels import own_labels
from wordtree.options import Counting, Filters, Labelling, Look, Shape
from wordtree.options.live import Window
from wordtree.store.summary import written
from wordtree.tree import build_graph
from wordtree_web.http import asked
from wordtree_web.http.responses import with_etag
from wordtree_web.widgets import overview
from wordtree_web.workspace import Workspace

if TYPE_CHECKING:
    from wordtree.live.alerts import Alert
    from wordtree.live.monitor import Monitor

# A window's start moves in steps, so that a quiet page is still answered with 304.
_WINDOW_STEP = 10
_OVERVIEW_ROWS = 6
_ALERT_SECONDS = 86_400
blueprint = Blueprint("live", __name__)


class LiveWorkspace(Workspace):
    """Serves whatever a monitor has stored. Its addresses also take `window`, a time or a number of posts."""

    live: "Monitor"
    alerts: Sequence["Alert"] = ()

    def __init__(self, monitor: "Monitor", defaults: Mapping[str, Any]) -> None:
        column = defaults.get("label_column")
        self._labels = own_labels(monitor.corpus.posts, column) if column else None
        posts = Posts(monitor.corpus.labelled_by(self._labels), defaults=defaults)
        super().__init__(posts, [str(monitor.collection.path)])
        self.live = monitor
        monitor.publish = self.publish

    def publish(self, corpus: Corpus) -> None:
        super().publish(corpus.labelled_by(self._labels))

    def resolve(self, options: dict[str, Any]) -> dict[str, Any]:
        rest = {name: value for name, value in options.items() if name != "window"}
        span = Window.of("window", options.get("window"))
        if span.seconds:
            start = (self.live.now() - span.seconds) // _WINDOW_STEP * _WINDOW_STEP
            return {"since": written(start)} | rest
        return {"last": str(span.posts)} | rest if span.posts else rest


def follow(path: str | os.PathLike[str], options: Mapping[str, Any]) -> Workspace:
    """A workspace that keeps up with whatever other processes write to a collection."""
    from wordtree.live.monitor import Monitor
    from wordtree.sentiment import load_model
    from wordtree.store import Collection

    monitor = Monitor(Collection(path), Corpus(load_model(Labelling.pick(options).model)))

    def run() -> None:
        try:
            monitor.run()
        except WordtreeError as error:
            monitor.trouble = str(error)
            log.warning("%s", error)

    workspace = LiveWorkspace(monitor, options)
    threading.Thread(target=run, name="follower", daemon=True).start()
    return workspace


@blueprint.app_template_global()
def live_state() -> dict[str, Any]:
    """The rate, each source's state, the gaps and the alerts, in the request's language."""
    workspace, say = _workspace(), asked.translator()
    monitor, now = workspace.live, workspace.live.now()
    return {
        "posts": len(workspace.posts),
        "per_minute": round(monitor.rate(), 1),
        "keywords": [keyword.text for keyword in monitor.keywords],
        "replay_time": written(now) if monitor.replaying else None,
        "trouble": monitor.trouble and say(monitor.trouble),
        "sources": [
            {
                "name": runner.source.name,
                "state": runner.state,
                "messages": [words.said(say) for words in (runner.words, *runner.notes.values()) if words],
                **({"spent": round(runner.spent, 6), "cap": runner.source.cap} if runner.source.cap else {}),
            }
            for runner in monitor.runners
        ],
        "gaps": [
            asdict(gap) | {"start": written(gap.start), "end": written(gap.end), "reason": say(gap.reason)}
            for gap in monitor.gaps
        ],
        "alerts": [
            {
                "time": written(alert.time),
                "keyword": alert.keyword,
                "kind": alert.kind,
                "message": alert.said(say),
            }
            for alert in list(workspace.alerts)
            if now - alert.time < _ALERT_SECONDS
        ],
    }


@blueprint.app_template_filter()
def live_time(iso: str) -> str:
    zone = time_zone(asked.options(Filters).get("tz") or _workspace().posts.defaults.get("tz", "UTC"))
    time = datetime.fromisoformat(iso).astimezone(zone)
    return f"{asked.translator().day(time, year=False)} {time:%H:%M %Z}"


@blueprint.get("/api/live")
def state() -> Response:
    return _uncached(jsonify(live_state()))


@blueprint.get("/live")
def state_fragment() -> Response:
    return _uncached(make_response(render_template("_live_state.html")))


@blueprint.get("/overview")
@with_etag
def overview_page() -> str:
    posts, say = asked.posts(), asked.translator()
    options = posts.defaults | asked.options(Filters, Counting)
    panels: list[dict[str, Any]] = []
    for keyword in _workspace().live.keywords:
        panels.append({"keyword": keyword.text})
        with suppress(NoHitsError):
            graph = build_graph(posts.search(keyword.text, options), Shape(rows=_OVERVIEW_ROWS))
            totals = graph.graph
            panels[-1] |= {
                "svg": Markup(tree_svg(graph, Look(locale=say.locale), lambda *_: {})),
                "facts": facts_of(totals | {"conditions": {}}, say),
                "legend": overview.legend(totals["scheme"], totals[totals["scheme"]]),
            }
    return render_template("overview.html", panels=panels)


def _workspace() -> LiveWorkspace:
    workspace = asked.workspace()
    if not isinstance(workspace, LiveWorkspace):
        raise NotFound("Nothing here is live. Start with wordtree watch, or serve a collection.")
    return workspace


def _uncached(response: Response) -> Response:
    response.headers["Cache-Control"] = "no-store"
    return response
