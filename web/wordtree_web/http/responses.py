"""Answers: ETags, downloads, and the one shape of an error."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import wraps
from itertools import chain
from typing import Any

from flask import Response, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException

from wordtree.common.errors import NoHitsError, WordtreeError
from wordtree.languages.translator import Message
from wordtree_web.http import asked
from wordtree_web.http.pacing import make_heavy

_TYPES = {
    "svg": "image/svg+xml",
    "png": "image/png",
    "pdf": "application/pdf",
    "html": "text/html",
    "json": "application/json",
    "jsonl": "application/jsonl",
    "graphml": "application/graphml+xml",
    "csv": "text/csv",
}
_SENT_WHOLE = 2**20


def with_etag(view: Callable[..., Any]) -> Callable[..., Response]:
    """Answer 304, before doing any work, when neither the question nor the posts have changed."""

    @wraps(view)
    def answer(**values: Any) -> Response:
        question = {name: each for name, each in asked.arguments().items() if name != "keep"} | asked.window()
        posts = (asked.workspace().started, asked.snapshot().version)
        identity = (posts, request.path, question, asked.translator().locale)
        etag = hashlib.sha256(ascii(identity).encode()).hexdigest()[:24]
        unchanged = request.if_none_match.contains_weak(etag)
        response = Response(status=304) if unchanged else make_response(view(**values))
        if response.status_code in (200, 304):
            response.set_etag(etag)
        response.headers["Cache-Control"] = "private, no-cache"
        response.vary.add("Accept-Language")
        return response

    return answer


def data_response(content: bytes | Iterator[bytes], format: str) -> Response:
    """Bytes, or chunks of them. Chunks that come to much are sent as they are made."""
    if isinstance(content, bytes):
        return Response(content, mimetype=_TYPES[format])
    start = b""
    for chunk in content:
        start += chunk
        if len(start) > _SENT_WHOLE:
            # A slow reader keeps a thread for as long as it likes, and once sending starts it cannot be refused.
            make_heavy()
            return Response(chain([start], content), mimetype=_TYPES[format])
    return data_response(start, format)


def file_response(content: bytes | Iterator[bytes], format: str, name: str) -> Response:
    """A result as a file. It is shown in the browser unless the address has `download`."""
    response = data_response(content, format)
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    stem = re.sub(r"[^A-Za-z0-9]+", "-", plain)[:60].strip("-").lower() or "wordtree"
    how = "attachment" if request.args.get("download") else "inline"
    response.headers["Content-Disposition"] = f'{how}; filename="{stem}.{format}"'
    return response


def error_response(error: WordtreeError | HTTPException) -> Response:
    """A page for a person who is browsing, and JSON for everyone else."""
    if isinstance(error, HTTPException):
        status, words = error.code or 500, Message(error.description or error.name)
    else:
        status, words = 404 if isinstance(error, NoHitsError) else 400, error.message
    message = words.said(asked.error_translator())
    browsing = "text/html" in request.headers.get("Accept", "") or request.path == "/"
    if browsing and not request.path.startswith("/api/"):
        # Werkzeug's own words are not in the catalogues.
        page = render_template("error.html", message=message, in_english=message == str(words), status=status)
        response = make_response(page, status)
    else:
        near = {"suggestions": error.suggestions} if isinstance(error, NoHitsError) else {}
        response = make_response(jsonify(error={"status": status, "message": message} | near), status)
    if isinstance(error, HTTPException):
        response.headers.extend(
            (name, value) for name, value in error.get_headers() if name != "Content-Type"
        )
    return response
