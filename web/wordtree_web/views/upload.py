"""Opening dropped files and pasted text. They are held in memory, and never mixed into the served posts."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from flask import Blueprint, redirect, request
from werkzeug.wrappers import Response

from wordtree.api.inputs import open_inputs
from wordtree.api.posts import open_posts
from wordtree.common.errors import WordtreeError
from wordtree.common.progress import log
from wordtree.index.corrections import Classifier
from wordtree.options import ReadOptions
from wordtree.read import Upload
from wordtree_web.http import asked
from wordtree_web.workspace import MAX_UPLOADED_POSTS, Dataset

MAX_UPLOAD_BYTES = 4 * 2**30
MAX_PASTED_BYTES = 64 * 2**20
_listening: ContextVar[object] = ContextVar("listening", default=None)
blueprint = Blueprint("upload", __name__)


@blueprint.post("/upload")
def upload() -> Response:
    files = [Upload(file.filename, file.stream) for file in request.files.getlist("files") if file.filename]
    if pasted := request.form.get("text", "").strip():
        files.append(Upload("pasted.txt", io.BytesIO(pasted.encode())))
    if not files:
        raise WordtreeError("Choose a file, or paste some text.")
    reading = ReadOptions.pick(request.form)
    with _summary() as said:
        source = open_inputs(files, reading, most=MAX_UPLOADED_POSTS)
    posts = open_posts(source, reading.changed(), Classifier(asked.workspace().origin))
    dataset = Dataset(posts.indexed(), tuple(file.name for file in files), " ".join(said))
    rows = source.rows()
    assert rows is not None
    return redirect(asked.fresh_link(data=asked.workspace().keep(dataset, rows)), 303)


@contextmanager
def _summary() -> Iterator[list[str]]:
    """What the readers say for this request, such as which columns they chose and what they skipped."""
    said: list[str] = []
    _listening.set(said)

    class Listener(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if _listening.get() is said:
                said.append(record.getMessage().rstrip(".") + ".")

    listener = Listener()
    log.addHandler(listener)
    try:
        yield said
    finally:
        log.removeHandler(listener)
