"""Trends, comparisons and reports as pages, files and JSON. Every term, bar and panel leads to its tree."""

from typing import Any

from flask import Blueprint, Response, render_template, send_file

from wordtree.api.browsing import facets_of
from wordtree.api.reports import KINDS, STYLE_SHEET, Analysis, analyse
from wordtree.common.errors import NoHitsError, WordtreeError
from wordtree.common.files import REPORT_FORMATS
from wordtree.options.reports import source_of
from wordtree_web.http import asked
from wordtree_web.http.responses import file_response, with_etag
from wordtree_web.widgets import controls

_ANY_VIEW = f"<any({', '.join(KINDS)}):view>"
blueprint = Blueprint("reports", __name__)


@blueprint.get(f"/{_ANY_VIEW}")
@with_etag
def page(view: str) -> tuple[str, int]:
    """A question that cannot be answered keeps its form, so that it can be mended."""
    say, keywords, given = asked.translator(), _keywords(), asked.arguments()
    shown: dict[str, Any] = {
        "view": view,
        "keywords": keywords,
        "given": {name: values[-1] for name, values in given.items()},
        "columns": list(facets_of(asked.snapshot().posts).columns),
    }
    status = 200
    try:
        shown |= {"chips": controls.chips(say), "gist": asked.query().counting.gist}
        if view != "compare" or len(keywords) > 1 or given.keys() & {"by", "period", "split"}:
            shown["article"] = _analysis(view).to_article(asked.tree_link)
    except NoHitsError as error:
        shown |= {"problem": error.said(say), "near": error.suggestions}
    except WordtreeError as error:
        shown["problem"], status = error.said(say), 400
    return render_template("reports.html", **shown), status


@blueprint.get(f"/{_ANY_VIEW}.<any({', '.join(REPORT_FORMATS)}):format>")
@blueprint.get(f"/api/{_ANY_VIEW}", defaults={"format": "json"})
@with_etag
def file(view: str, format: str) -> Response:
    response = file_response(_analysis(view).to_bytes(format), format, " ".join([view, *_keywords()]))
    if format == "html":
        # The file carries its own style, and needs nothing else.
        response.headers["Content-Security-Policy"] = (
            "default-src 'none'; style-src 'unsafe-inline'; font-src data:; img-src data:; frame-ancestors 'none'"
        )
    return response


@blueprint.get("/document.css")
def style_sheet() -> Response:
    return send_file(STYLE_SHEET)


def _keywords() -> list[str]:
    return [each.strip() for each in asked.arguments().get("q", []) if each.strip()]


def _analysis(view: str) -> Analysis:
    options = {"source": source_of(asked.dataset().inputs)} | asked.options(*KINDS[view])
    return analyse(view, asked.posts(), _keywords(), options | {"locale": asked.translator().locale})
