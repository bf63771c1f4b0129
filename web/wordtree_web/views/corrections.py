"""Teaching in the page: correcting a post, asking why, the review queue, retraining and going back."""

from contextlib import suppress
from typing import Any

from flask import Blueprint, Response, jsonify, redirect, render_template, request
from markupsafe import Markup
from werkzeug.exceptions import NotFound
from werkzeug.wrappers import Response as AnyResponse

from wordtree.api import review as reviewing
from wordtree.api.browsing import SENTIMENT
from wordtree.common.errors import WordtreeError
from wordtree.common.files import LINE_FORMATS
from wordtree.draw.canvas import Canvas
from wordtree.draw.confusion import figures_of, label_words, paint_calibration, paint_confusion
from wordtree.draw.export import to_chunks
from wordtree_web.http import asked
from wordtree_web.http.responses import file_response, with_etag

QUEUE, MISTAKES = 8, 5
_PAGES = {"explore": "/", "review": "/review", "why": "/why"}
blueprint = Blueprint("corrections", __name__)


@blueprint.before_app_request
def catch_up() -> None:
    """Another server may have the same posts open."""
    with suppress(WordtreeError, NotFound):
        asked.dataset().catch_up()


@blueprint.app_template_global()
def choices(*, as_shown: bool = False) -> reviewing.Choices | None:
    if not asked.dataset().corrector:
        return None
    return reviewing.choices_for(asked.snapshot().posts, asked.posts() if as_shown else None)


@blueprint.app_template_global()
def saved_in() -> str:
    paths, say = _corrector().saved.paths, asked.translator()
    return ", ".join(map(str, paths[:2])) + (f" {say('and {n} more', n=len(paths) - 2)}" if paths[2:] else "")


@blueprint.app_template_test()
def weak(confidence: float | None) -> bool:
    return confidence is not None and confidence < reviewing.WEAK_EVIDENCE


@blueprint.app_template_filter()
def label_name(label: str) -> str:
    return label_words(label, asked.translator())


@blueprint.app_template_filter()
def label_sign(label: str) -> str:
    return SENTIMENT.sign(label) or "●"


@blueprint.post("/correct")
def correct() -> AnyResponse:
    """`choice` is `KEY:SCHEME:LABEL`. Without a label, it hands the post back to the model."""
    corrector, (key, scheme, label, *_) = (
        _corrector(),
        [*request.form.get("choice", "").split(":", 2), "", ""],
    )
    posts = asked.snapshot().posts
    if (labels := reviewing.labels_in(posts, scheme)) is None or (label and label not in labels):
        raise WordtreeError(
            "Send choice=KEY:SCHEME:LABEL with a label that the model has, as the page's buttons do."
        )
    corrector.correct(posts.corpus, _key(key), scheme, label or None)
    if request.accept_mimetypes.best == "application/json":
        say = asked.translator()
        words = say("Marked {label}. Saved in {path}", label=label_name(label), path=saved_in())
        return jsonify(message=words if label else say("The correction was taken back."))
    page = _PAGES.get(request.form.get("page", ""), "/")
    place = f"#post-{key}" if page == "/" else ""
    return redirect(asked.link(page, offset=request.args.get("offset")) + place, 303)


@blueprint.post("/retrain")
def retrain() -> AnyResponse:
    _corrector().retrain(asked.snapshot().posts.corpus, from_confident=asked.dataset().from_confident)
    return redirect(asked.link("/review"), 303)


@blueprint.post("/go-back")
def go_back() -> AnyResponse:
    _corrector().go_back()
    return redirect(asked.link("/review"), 303)


@blueprint.get("/review")
@with_etag
def review() -> str:
    corrector, at_random = _corrector(), request.args.get("pick") == "random"
    asked.options(also=["pick"])
    saved, query = corrector.saved, asked.query()
    review = reviewing.review(asked.snapshot().posts, saved, query, QUEUE, at_random=at_random)
    return render_template(
        "review.html",
        query=query,
        pick="random" if at_random else "instructive",
        review=review,
        fewest=reviewing.FEWEST,
        saved=saved,
        lost=reviewing.lost_in_words(saved.lost, asked.translator()) if saved.lost else None,
        outcome=corrector.outcome,
        own=isinstance(saved.origin, reviewing.OwnModel),
        trust=review.agreement and _trust(review.agreement),
    )


@blueprint.get("/why")
@with_etag
def why() -> str:
    posts = asked.snapshot().posts
    found, can = reviewing.explained(posts, _key(request.args.get("post", ""))), reviewing.choices_for(posts)
    if found is None or can is None:
        raise NotFound("That post is no longer here.")
    return render_template("why.html", post=found[0], why=found[1], inks=can.inks)


@blueprint.get(f"/corrections.<any({', '.join(LINE_FORMATS)}):format>")
@with_etag
def corrections(format: str) -> Response:
    table = reviewing.corrections_of(asked.snapshot().posts)
    return file_response(to_chunks(table, format, as_file=True), format, "corrections")


@blueprint.get("/retrained.model")
@with_etag
def retrained_model() -> Response:
    saved = _corrector().saved
    if saved.model is saved.origin or not isinstance(model := saved.model, reviewing.OwnModel):
        raise NotFound("No retrained model is in use. Correct some posts, and retrain.")
    disposition = {"Content-Disposition": 'attachment; filename="retrained.model"'}
    return Response(model.to_bytes(), mimetype="application/octet-stream", headers=disposition)


def _corrector() -> reviewing.Corrector:
    if corrector := asked.dataset().corrector:
        return corrector
    raise NotFound(
        "These posts cannot be corrected. Open them with wordtree serve, or drop their file on the page."
    )


def _key(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) <= 20 and int(text) < 2**64):
        raise WordtreeError("That names no post. Use the buttons and links beside one.")
    return int(text)


def _trust(result: reviewing.Evaluation) -> dict[str, Any]:
    say, pictures = asked.translator(), []
    summary = say(
        "The model agrees with {right} of your {n} label.|The model agrees with {right} of your {n} labels.",
        right=result.right,
        n=len(result),
    )
    for paint, title in (
        (paint_confusion, say("Confusion matrix")),
        (paint_calibration, say("How often it was right")),
    ):
        canvas = Canvas()
        pictures.append(Markup(canvas.svg(*paint(canvas, result, say), title, summary, in_page=True)))
    return {
        "summary": summary,
        "figures": figures_of(result, say),
        "pictures": pictures,
        "mistakes": result.mistakes(MISTAKES),
    }
