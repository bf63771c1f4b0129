"""The Flask application."""

from typing import Any

from flask import Flask, request
from werkzeug.exceptions import HTTPException

from wordtree.common.errors import WordtreeError
from wordtree.languages.translator import locale_names
from wordtree_web.http import asked
from wordtree_web.http.guard import Guard, with_safe_headers
from wordtree_web.http.responses import error_response
from wordtree_web.views import classify, corrections, data, explore, live, reports, theme, upload
from wordtree_web.views.upload import MAX_PASTED_BYTES, MAX_UPLOAD_BYTES
from wordtree_web.workspace import Workspace


def create_app(workspace: Workspace, guard: Guard | None = None) -> Flask:
    app = Flask(__name__)
    app.extensions["wordtree"] = workspace
    app.config.update(MAX_CONTENT_LENGTH=MAX_UPLOAD_BYTES, MAX_FORM_MEMORY_SIZE=MAX_PASTED_BYTES)
    app.json.sort_keys = app.json.ensure_ascii = False  # type: ignore[attr-defined]
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(
        locale_names=locale_names,
        asked=asked,
        link=asked.link,
        link_to=asked.link_to,
        tree_link=asked.tree_link,
        workspace=workspace,
    )
    app.context_processor(_for_every_page)
    app.before_request((guard or Guard()).check)
    app.after_request(with_safe_headers)
    app.register_error_handler(WordtreeError, error_response)
    app.register_error_handler(HTTPException, error_response)
    for views in (explore, data, classify, upload, theme, reports, live, corrections):
        app.register_blueprint(views.blueprint)
    return app


def _for_every_page() -> dict[str, Any]:
    chosen = request.args.get("theme", "").lower()
    return {"say": asked.translator(), "theme": chosen if chosen in ("light", "dark") else "auto"}
