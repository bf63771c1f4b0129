"""The classifier's own address."""

from typing import Any

import msgspec
from flask import Blueprint, Response, jsonify, request
from werkzeug.exceptions import BadRequest

from wordtree.api.classify import classify_texts, explain
from wordtree.common.errors import WordtreeError
from wordtree.languages.translator import Translator
from wordtree.options import Look
from wordtree_web.http import asked
from wordtree_web.http.responses import with_etag

MAX_TEXTS = 10_000
MAX_BATCH_BYTES = 16 * 2**20
blueprint = Blueprint("classify", __name__)


class _Item(msgspec.Struct):
    text: str
    # Any value is taken, so that a wrong one fails only its own item.
    query: Any = None


class _Batch(msgspec.Struct):
    texts: list[str | _Item]
    query: Any = None
    locale: str | None = None


@blueprint.get("/api/sentiment/classify")
@with_etag
def one() -> Response:
    (result,) = _results(_Batch([_text()]))
    if "error" in result:
        raise BadRequest(result["error"])
    return jsonify(results=result)


@blueprint.get("/api/sentiment/explain")
@with_etag
def why() -> Response:
    return jsonify(results=explain(asked.posts().model, _text()).to_dict())


@blueprint.post("/api/sentiment/classify")
def batch() -> Response:
    request.max_content_length = MAX_BATCH_BYTES
    try:
        body = msgspec.json.decode(request.get_data(), type=_Batch | list[str | _Item])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise WordtreeError(
            "Send JSON such as {example}. {reason}.", example='{"texts": ["I love it"]}', reason=error
        ) from None
    body = body if isinstance(body, _Batch) else _Batch(body)
    if len(body.texts) > MAX_TEXTS:
        raise WordtreeError("A batch takes at most {most} texts. Try several smaller ones.", most=MAX_TEXTS)
    return jsonify(results=_results(body))


def _text() -> str:
    if not request.args.get("text", "").strip():
        raise WordtreeError("Give the text to classify, such as ?text=I+love+it.")
    return request.args["text"]


def _results(batch: _Batch) -> list[dict[str, Any]]:
    locale = (batch.locale or request.args.get("locale", "")).replace("_", "-").partition("-")[0]
    say = Translator(Look.pick({"locale": locale}).locale)
    items = [each if isinstance(each, _Item) else _Item(each) for each in batch.texts]
    usual = request.args.get("query", "") if batch.query in (None, "") else batch.query
    queries = [usual if item.query in (None, "") else item.query for item in items]
    table = classify_texts(
        asked.posts().model, [item.text for item in items], queries, asked.error_translator()
    )
    return [
        {
            "polarity": say(row.pop("sentiment")),
            "confidence": row.pop("confidence"),
            "text": item.text,
            "query": query,
        }
        | {name: value for name, value in row.items() if name != "error" or value}
        for item, query, row in zip(items, queries, table.iter_rows(named=True), strict=True)
    ]
