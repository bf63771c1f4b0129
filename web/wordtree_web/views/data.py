"""The results of `draw` and `kwic`, and completions, for programs and for downloads."""

import json
from collections.abc import Iterator

from flask import Blueprint, Response, jsonify, request

from wordtree.api.browsing import completions_of
from wordtree.api.results import Concordance
from wordtree.common.errors import WordtreeError
from wordtree.common.files import LINE_FORMATS, TREE_FORMATS
from wordtree.options import Counting, Filters, Listing, Look, Shape
from wordtree_web.http import asked
from wordtree_web.http.responses import data_response, file_response, with_etag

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
        raise WordtreeError(
            "{flag} takes one of {choices}, not {value}.",
            flag="format",
            choices=", ".join(["json", *LINE_FORMATS]),
            value=repr(format[:60]),
        )
    lines = asked.posts().kwic(asked.keyword(), **asked.options(Filters, Counting, Listing, also=["format"]))
    if format == "json":
        return data_response(_json_chunks(asked.keyword(), lines), format)
    content = lines.to_chunks(format, as_file=bool(request.args.get("download")))
    return file_response(content, format, f"{asked.keyword()} lines")


@blueprint.get("/api/complete")
@with_etag
def complete() -> Response:
    return jsonify(completions=completions_of(asked.posts(), request.args.get("q", "")[-200:]))


def _json_chunks(keyword: str, lines: Concordance) -> Iterator[bytes]:
    totals = {"keyword": keyword, "total": lines.total, "shown": len(lines), "lines": []}
    yield json.dumps(totals, ensure_ascii=False, separators=(",", ":")).removesuffix("]}").encode()
    for place, chunk in enumerate(lines.to_chunks("jsonl")):
        yield b"," * bool(place) + chunk.rstrip(b"\n").replace(b"\n", b",")
    yield b"]}\n"
