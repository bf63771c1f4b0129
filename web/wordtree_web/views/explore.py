"""The main page. It is whole without scripts: every control is a link or a form."""

import re
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from flask import Blueprint, Response, render_template, request
from markupsafe import Markup
from werkzeug.exceptions import NotFound

from wordtree.api.browsing import SENTIMENT, Search, facets_of, scheme_in, scheme_of, text_of
from wordtree.common.errors import NoHitsError
from wordtree.draw.captions import facts_of
from wordtree.draw.picture import tree_svg
from wordtree.options import Listing, Look
from wordtree_web.http import asked
from wordtree_web.http.responses import with_etag
from wordtree_web.views.upload import MAX_UPLOAD_BYTES
from wordtree_web.widgets import controls, overview
from wordtree_web.widgets.branches import Branches

PAGE_LINES = 25
MAX_PAGE_LINES = 500
blueprint = Blueprint("explore", __name__)


@blueprint.get("/")
@with_etag
def page() -> str:
    posts, say = asked.posts(), asked.translator()
    options, query = posts.defaults | asked.options(*asked.VIEW_GROUPS), asked.query()
    facets = facets_of(asked.snapshot().posts)
    shown: dict[str, Any] = {
        "query": query,
        "keyword": query.keyword or "",
        "names": [PurePath(name).name for name in asked.dataset().inputs],
        "facets": facets,
        "controls": controls.narrowing(query, facets),
        "chips": controls.chips(say),
        "by_category": scheme_in(posts) != SENTIMENT,
        "max_upload": MAX_UPLOAD_BYTES,
    }
    if not query.keyword:
        return render_template("explore.html", **shown, start=overview.suggestions(posts, query))
    shown["trail"] = {side: controls.trail(query, side) for side in ("before", "after")}
    try:
        search = Search(posts, query)
    except NoHitsError as error:
        return render_template("explore.html", **shown, missing=error)
    return render_template(
        "explore.html",
        **shown,
        search=search,
        accounts=overview.accounts(search),
        tree=_tree(search),
        lines=_lines(search, Listing.pick(options)),
        timeline=overview.timeline(search),
        command=controls.command(search.query, asked.dataset().inputs, options | {"locale": say.locale}),
    )


@blueprint.get(f"/posts/<int(max={2**64 - 1}):key>.txt")
@with_etag
def whole_post(key: int) -> Response:
    """For a post that is too long to go under each of its lines."""
    if (text := text_of(asked.posts(), key)) is None:
        raise NotFound("That post is no longer here.")
    return Response(text, mimetype="text/plain")


def _tree(search: Search) -> dict[str, Any]:
    say, query, graph = asked.translator(), search.query, search.graph()
    totals, branches = graph.graph, Branches(graph, query, say)
    if keep := request.args.get("keep"):
        branches.keep_order(keep.split("."), by_count=query.shape.order == "count")
    scheme = scheme_of(totals)
    return {
        "svg": Markup(tree_svg(graph, Look(locale=say.locale), branches.attributes)),
        "facts": facts_of(totals | {"conditions": {"count_copies": query.counting.count_copies}}, say),
        "scheme": scheme.name,
        "is_gist": totals["is_gist"],
        "legend": overview.legend(scheme, totals[scheme.name]),
        "right_to_left": totals["right_to_left"],
        "links": totals.get("links", []),
    }


def _lines(search: Search, listing: Listing) -> dict[str, Any]:
    size = min(listing.limit or PAGE_LINES, MAX_PAGE_LINES)
    total = min(listing.sample or len(search), len(search))
    offset = min(listing.offset, (total - 1) // size * size)
    # One line shows no line breaks. The post, under it, keeps them.
    rows = [
        row
        | {
            "_before": re.sub(r"\s+", " ", row["before"][-160:]),
            "_after": re.sub(r"\s+", " ", row["after"][:160]),
        }
        for row in search.lines(replace(listing, limit=size, offset=offset))
    ]
    return {
        "rows": rows,
        "offset": offset,
        "size": size,
        "total": total,
        "hits": len(search),
        "sort": listing.sort,
    }
