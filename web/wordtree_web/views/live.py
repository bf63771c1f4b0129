"""The live parts of the app: the monitor's state, and the overview of its keywords."""

from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from typing import Any

from flask import Blueprint, Response, jsonify, make_response, render_template
from markupsafe import Markup
from werkzeug.exceptions import NotFound

from wordtree.api.browsing import Search, scheme_of
from wordtree.common.clock import iso_time, time_zone
from wordtree.common.errors import NoHitsError
from wordtree.draw.captions import facts_of
from wordtree.draw.picture import tree_svg
from wordtree.options import Look
from wordtree.options.query import Query
from wordtree_web.http import asked
from wordtree_web.http.responses import with_etag
from wordtree_web.widgets import overview
from wordtree_web.workspace import LiveWorkspace

_OVERVIEW_ROWS = 6
_ALERT_SECONDS = 86_400
blueprint = Blueprint("live", __name__)


@blueprint.app_template_global()
def live_state() -> dict[str, Any]:
    """The rate, each source's state, the gaps and the alerts, in the request's language."""
    workspace, say = _workspace(), asked.translator()
    monitor, now = workspace.live, workspace.live.now()
    return {
        "posts": len(workspace.served.posts),
        "per_minute": round(monitor.rate(), 1),
        "keywords": [keyword.text for keyword in monitor.keywords],
        "replay_time": iso_time(now) if monitor.replaying else None,
        "trouble": monitor.trouble and monitor.trouble.said(say),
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
            asdict(gap) | {"start": iso_time(gap.start), "end": iso_time(gap.end), "reason": say(gap.reason)}
            for gap in monitor.recorder.gaps
        ],
        "alerts": [
            {
                "time": iso_time(alert.time),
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
    zone = time_zone(asked.query().filters.tz)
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
    asked.options()
    options = asked.query().conditions | {"rows": _OVERVIEW_ROWS}
    panels: list[dict[str, Any]] = []
    for keyword in _workspace().live.keywords:
        panels.append({"keyword": keyword.text})
        with suppress(NoHitsError):
            graph = Search(posts, Query.of(keyword.text, options)).graph()
            totals = graph.graph
            panels[-1] |= {
                "svg": Markup(tree_svg(graph, Look(locale=say.locale), lambda *_: {})),
                "facts": facts_of(totals | {"conditions": {}}, say),
                "legend": overview.legend(scheme_of(totals), totals[totals["scheme"]]),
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
