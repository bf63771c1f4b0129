"""The results of `draw` and `kwic`, and completions, for programs and for downloads."""

from flask import Blueprint, Response, jsonify, request

from wordtree.errors import WordtreeError
from wordtree.files import LINE_FORMATS, TREE_FORMATS
from wordtree.index.suggest import completions
from wordtree.options import Counting, Filters, Listing, Look, Shape
from wordtree_web import asked
from wordtree_web.responses import file_response, with_etag

blueprint = Blueprint("api", __name__)


@blueprint.get(f"/tree.<any({', '.join(TREE_FORMATS)}):format>")
@blueprint.get("/api/tree", endpoint="tree_data")
@with_etag
def tree(format: str = "json") -> Response:
    options = asked.options(Filters, Counting, Shape, Look)
    drawn = asked.posts().draw(asked.keyword(), **options)
    return file_response(drawn.to_bytes(format), format, f"{asked.keyword()} tree")


@blueprint.get("/api/kwic")
@with_etag
def kwic() -> Response:
    format = request.args.get("format", "json").lower()
    if format not in ("json", *LINE_FORMATS):
        raise WordtreeError(f"format takes one of json, {', '.join(LINE_FORMATS)}, not {format[:60]!r}.")
    lines = asked.posts().kwic(asked.keyword(), **asked.options(Filters, Counting, Listing, also=["format"]))
    if format == "json":
        return jsonify(keyword=asked.keyword(), total=lines.total, shown=len(lines), lines=lines.to_dicts())
    content = lines.to_file_bytes(format) if request.args.get("download") else lines.to_bytes(format)
    return file_response(content, format, f"{asked.keyword()} lines")


@blueprint.get("/api/complete")
@with_etag
def complete() -> Response:
    return jsonify(completions=completions(asked.posts().corpus, request.args.get("q", "")[-200:]))
