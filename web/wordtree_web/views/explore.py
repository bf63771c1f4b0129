"""The main page. It is whole without scripts: every control is a link or a form."""

import re
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import polars as pl
from flask import Blueprint, Response, render_template, request
from markupsafe import Markup
from werkzeug.exceptions import NotFound

from wordtree.common.errors import NoHitsError
from wordtree.draw.captions import facts_of
from wordtree.draw.picture import tree_svg
from wordtree.index import concordance
from wordtree.index.corrections import rows_of
from wordtree.index.filters import time_zone
from wordtree.index.hits import Hits
from wordtree.options import Counting, Filters, Listing, Look, Shape
from wordtree.tree import build_graph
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
    options = posts.defaults | asked.options(*asked.VIEW_GROUPS)
    keyword = request.args.get("q", "").strip()
    shown: dict[str, Any] = {
        "keyword": keyword,
        "names": [PurePath(name).name for name in asked.dataset().inputs],
        "facets": controls.facets_of(asked.dataset().posts.corpus),
        "chips": controls.chips(say),
        "shape": Shape.pick(options),
        "counting": Counting.pick(options),
        "filters": Filters.pick(options),
        "by_category": posts.corpus.scheme("sentiment").name != "sentiment",
        "max_upload": MAX_UPLOAD_BYTES,
    }
    if not keyword:
        return render_template(
            "explore.html",
            **shown,
            start=overview.suggestions(posts.corpus, shown["filters"], shown["counting"]),
        )
    shown["trail"] = {side: controls.trail(side) for side in ("before", "after")}
    try:
        hits = posts.search(keyword, options)
    except NoHitsError as error:
        return render_template("explore.html", **shown, missing=error)
    return render_template(
        "explore.html",
        **shown,
        tree=_tree(hits, options),
        lines=_lines(hits, Listing.pick(options)),
        timeline=overview.timeline(hits),
        command=controls.command(keyword, asked.dataset().inputs, options | {"locale": say.locale}),
    )


@blueprint.get(f"/posts/<int(max={2**64 - 1}):key>.txt")
@with_etag
def whole_post(key: int) -> Response:
    """For a post that is too long to go under each of its lines."""
    corpus = asked.posts().corpus
    rows = rows_of(corpus, [key])
    if not len(rows):
        raise NotFound("That post is no longer here.")
    return Response(corpus.posts["text"][int(rows[0])], mimetype="text/plain")


def _tree(hits: Hits, options: dict[str, Any]) -> dict[str, Any]:
    say = asked.translator()
    shape = Shape.pick(options)
    graph = build_graph(hits, shape)
    totals, branches = graph.graph, Branches(graph, say)
    if keep := request.args.get("keep"):
        branches.keep_order(keep.split("."), by_count=shape.order == "count")
    scheme = totals["scheme"]
    return {
        "svg": Markup(tree_svg(graph, Look(locale=say.locale), branches.attributes)),
        "facts": facts_of(totals | {"conditions": {"count_copies": hits.counting.count_copies}}, say),
        "scheme": scheme,
        "legend": overview.legend(scheme, totals[scheme]),
        "right_to_left": totals["right_to_left"],
        "links": totals.get("links", []),
    }


def _lines(hits: Hits, listing: Listing) -> dict[str, Any]:
    size = min(listing.limit or PAGE_LINES, MAX_PAGE_LINES)
    total = min(listing.sample or len(hits), len(hits))
    offset = min(listing.offset, (total - 1) // size * size)
    chosen = concordance.choose_lines(hits, replace(listing, limit=size, offset=offset))
    lines = concordance.Lines(chosen, detect_languages=False)
    rows = [row for batch in lines for row in batch.to_dicts()]
    hidden = hits.corpus.posts[chosen.rows].select(
        "_key",
        "_source",
        "_place",
        _word=chosen.first - hits.corpus.starts(chosen.rows),
        _is_first=pl.col("_key").is_first_distinct(),
        _is_cut=pl.col("text").str.len_chars() > concordance.LONGEST_WHOLE,
    )
    zone = time_zone(hits.filters.tz)
    for row, more in zip(rows, hidden.to_dicts(), strict=True):
        row |= more | {"_time": row["created_at"] and row["created_at"].astimezone(zone)}
        # One line shows no line breaks. The post, under it, keeps them.
        row |= {
            "_before": re.sub(r"\s+", " ", row["before"][-160:]),
            "_after": re.sub(r"\s+", " ", row["after"][:160]),
        }
    return {
        "rows": rows,
        "offset": offset,
        "size": size,
        "total": total,
        "hits": len(hits),
        "sort": listing.sort,
    }
