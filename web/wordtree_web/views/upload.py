"""Opening dropped files and pasted text. They are held in memory, and never mixed into the served posts."""

import io
from dataclasses import replace
from typing import IO

from flask import Blueprint, redirect, request
from werkzeug.wrappers import Response

from wordtree.api.dataset import Dataset
from wordtree.common.errors import WordtreeError
from wordtree.options import ReadOptions
from wordtree_web.http import asked
from wordtree_web.workspace import MAX_UPLOADED_POSTS

MAX_UPLOAD_BYTES = 4 * 2**30
MAX_PASTED_BYTES = 64 * 2**20
blueprint = Blueprint("upload", __name__)


@blueprint.post("/upload")
def upload() -> Response:
    files: list[tuple[str, IO[bytes]]] = [
        (file.filename, file.stream) for file in request.files.getlist("files") if file.filename
    ]
    options = ReadOptions.pick(request.form)
    if pasted := request.form.get("text", "").strip():
        # The browser has decoded it already.
        if options.encoding and files:
            raise WordtreeError("An encoding is for files alone. Open the pasted text by itself.")
        options = replace(options, encoding=None)
        files.append(("pasted.txt", io.BytesIO(pasted.encode())))
    if not files:
        raise WordtreeError("Choose a file, or paste some text.")
    workspace = asked.workspace()
    dataset = Dataset.of_uploads(files, options, workspace.served.origin, MAX_UPLOADED_POSTS)
    return redirect(asked.fresh_link(data=workspace.keep(dataset)), 303)
