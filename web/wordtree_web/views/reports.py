"""Trends, comparisons and reports as pages, files and JSON. Every term, bar and panel leads to its tree."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from flask import Blueprint, Response, render_template, send_file

from wordtree.common.errors import NoHitsError, WordtreeError
from wordtree.options import Group
from wordtree.options.reports import source_of
from wordtree.reports.comparison import COMPARE_GROUPS
from wordtree.reports.question import OF_HITS
from wordtree.reports.render.markup import STYLE_SHEET, to_article
from wordtree.reports.report import REPORT_GROUPS
from wordtree.reports.result import FORMATS, Analysis
from wordtree.reports.trends import TRENDS_GROUPS
from wordtree_web.http import asked
from wordtree_web.http.responses import file_response, with_etag
from wordtree_web.widgets import controls

blueprint = Blueprint("reports", __name__)


@dataclass(frozen=True)
class _View:
    groups: tuple[type[Group], ...]
    make: Callable[[list[str], dict[str, Any]], Analysis]


_VIEWS = {
    "trends": _View(TRENDS_GROUPS, lambda keywords, options: asked.posts().trends(*keywords[:1], **options)),
    "compare": _View(COMPARE_GROUPS, lambda keywords, options: asked.posts().compare(*keywords, **options)),
    "report": _View(REPORT_GROUPS, lambda keywords, options: asked.posts().report(*keywords, **options)),
}
_ANY_VIEW = f"<any({', '.join(_VIEWS)}):view>"


@blueprint.get(f"/{_ANY_VIEW}")
@with_etag
def page(view: str) -> tuple[str, int]:
    """A question that cannot be answered keeps its form, so that it can be mended."""
    say, keywords, given = asked.translator(), _keywords(), asked.arguments()
    shown: dict[str, Any] = {
        "view": view,
        "keywords": keywords,
        "given": {name: values[-1] for name, values in given.items()},
        "chips": controls.chips(say),
        "columns": list(controls.facets_of(asked.dataset().posts.corpus).columns),
    }
    status = 200
    if view != "compare" or len(keywords) > 1 or given.keys() & {"by", "period", "split"}:
        try:
            shown["article"] = to_article(_analysis(view).document(_tree_link), say)
        except NoHitsError as error:
            shown |= {"problem": str(error), "near": error.suggestions}
        except WordtreeError as error:
            shown["problem"], status = str(error), 400
    return render_template("reports.html", **shown), status


@blueprint.get(f"/{_ANY_VIEW}.<any({', '.join(FORMATS)}):format>")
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
    options = {"source": source_of(asked.dataset().inputs)} | asked.options(*_VIEWS[view].groups)
    keywords = _keywords()
    # These options come along from the page of a tree, and mean nothing without its keyword.
    options = options if keywords else {name: options[name] for name in options.keys() - OF_HITS}
    return _VIEWS[view].make(keywords, options | {"locale": asked.translator().locale})


def _tree_link(search: Mapping[str, Any]) -> str:
    changes = dict(search)
    return asked.tree_link(changes.pop("q"), **changes)
