"""Teaching in the page: correcting a post, asking why, the review queue, retraining and going back."""

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from flask import Blueprint, Response, jsonify, redirect, render_template, request
from markupsafe import Markup
from werkzeug.exceptions import NotFound
from werkzeug.wrappers import Response as AnyResponse

from wordtree.common.arrays import Ints
from wordtree.common.errors import WordtreeError
from wordtree.common.files import LINE_FORMATS
from wordtree.corrections import reviewing
from wordtree.corrections.corrector import Corrector
from wordtree.corrections.saved import lost_in_words
from wordtree.draw.canvas import Canvas
from wordtree.draw.confusion import figures_of, label_words, paint_calibration, paint_confusion
from wordtree.draw.export import to_chunks
from wordtree.draw.palette import SIGNS, inks_of
from wordtree.index.corpus import Corpus
from wordtree.index.corrections import rows_of
from wordtree.index.schemes import CATEGORY, SENTIMENT, category_scheme
from wordtree.options import Counting, Filters
from wordtree.sentiment.custom.evaluation import Evaluation
from wordtree.sentiment.custom.examples import FEWEST
from wordtree.sentiment.custom.explanation import explain
from wordtree.sentiment.custom.model import POLARITIES, OwnModel
from wordtree.sentiment.custom.model_file import to_bytes
from wordtree.sentiment.scores import WEAK_EVIDENCE
from wordtree.stats.selection import select
from wordtree.text.keyword import parse_keyword
from wordtree_web.http import asked
from wordtree_web.http.responses import file_response, with_etag

QUEUE, RECENT, MISTAKES = 8, 8, 5
_CATCH_UP_EVERY = 1.0
_PAGES = {"explore": "/", "review": "/review", "why": "/why"}
_caught_up: WeakKeyDictionary[Corrector, float] = WeakKeyDictionary()
_corrected: WeakKeyDictionary[Corpus, dict[str, set[int]]] = WeakKeyDictionary()
blueprint = Blueprint("teach", __name__)


@dataclass(frozen=True)
class Choices:
    """What a post can be corrected to."""

    scheme: str
    inks: dict[str, str]
    """Each label, and its ink."""
    corrected: set[int]
    """The keys of the posts that have been."""


@blueprint.before_app_request
def catch_up() -> None:
    """Another server may have the same posts open."""
    with suppress(WordtreeError, NotFound):
        corrector = asked.workspace().dataset(request.args.get("data")).corrector
        if corrector and time.monotonic() - _caught_up.get(corrector, 0) > _CATCH_UP_EVERY:
            _caught_up[corrector] = time.monotonic()
            corrector.catch_up()


@blueprint.app_template_global()
def choices(shown: str = "") -> Choices | None:
    """For the model's labels, unless a column's stand in their place in a page that shows this scheme."""
    corpus = asked.posts().corpus if shown else asked.dataset().posts.corpus
    scheme, labels = reviewing.teachable(corpus)
    if shown and corpus.own_labels:
        scheme, labels = SENTIMENT.name, POLARITIES
        if corpus.own_labels.scheme == SENTIMENT:
            return None
    if not asked.dataset().corrector:
        return None
    known = _corrected.setdefault(asked.dataset().posts.corpus, {})
    if scheme not in known:
        rows = np.flatnonzero(
            corpus.corrected(np.arange(len(corpus.alive) * bool(corpus.corrections.height)), scheme)
        )
        known[scheme] = set(corpus.posts["_key"].gather(rows))
    return Choices(scheme, _inks(scheme, labels), known[scheme])


@blueprint.app_template_global()
def saved_in() -> str:
    paths, say = _corrector().lessons.paths, asked.translator()
    return ", ".join(map(str, paths[:2])) + (f" {say('and {n} more', n=len(paths) - 2)}" if paths[2:] else "")


@blueprint.app_template_test()
def weak(confidence: float | None) -> bool:
    return confidence is not None and confidence < WEAK_EVIDENCE


@blueprint.app_template_filter()
def label_name(label: str) -> str:
    return label_words(label, asked.translator())


@blueprint.app_template_filter()
def label_sign(label: str) -> str:
    return SIGNS.get(label, "●")


@blueprint.post("/correct")
def correct() -> AnyResponse:
    """`choice` is `KEY:SCHEME:LABEL`. Without a label, it hands the post back to the model."""
    corrector, (key, scheme, label, *_) = (
        _corrector(),
        [*request.form.get("choice", "").split(":", 2), "", ""],
    )
    labels = {SENTIMENT.name: POLARITIES, CATEGORY: corrector.corpus.model_categories}
    if scheme not in labels or (label and label not in labels[scheme]):
        raise WordtreeError(
            "Send choice=KEY:SCHEME:LABEL with a label that the model has, as the page's buttons do."
        )
    corrector.correct(_key(key), scheme, label or None)
    if request.accept_mimetypes.best == "application/json":
        say = asked.translator()
        words = say("Marked {label}. Saved in {path}", label=label_name(label), path=saved_in())
        return jsonify(message=words if label else say("The correction was taken back."))
    page = _PAGES.get(request.form.get("page", ""), "/")
    place = f"#post-{key}" if page == "/" else ""
    return redirect(asked.link(page, offset=request.args.get("offset")) + place, 303)


@blueprint.post("/retrain")
def retrain() -> AnyResponse:
    _corrector().retrain()
    return redirect(asked.link("/review"), 303)


@blueprint.post("/go-back")
def go_back() -> AnyResponse:
    _corrector().go_back()
    return redirect(asked.link("/review"), 303)


@blueprint.get("/review")
@with_etag
def review() -> str:
    corrector, dataset = _corrector(), asked.dataset()
    corpus, lessons = dataset.posts.corpus, corrector.lessons
    options = dataset.posts.defaults | asked.options(Filters, Counting, also=["pick"])
    keyword, at_random = request.args.get("q", "").strip(), request.args.get("pick") == "random"
    parsed = parse_keyword(keyword) if keyword else None
    rows = select(corpus, parsed, Filters.pick(options), Counting.pick(options)).rows
    examples = reviewing.corrected_posts(corpus)
    return render_template(
        "review.html",
        keyword=keyword,
        pick="random" if at_random else "instructive",
        queue=_posts(corpus, reviewing.to_review(corpus, rows, QUEUE, at_random=at_random)),
        recent=_posts(corpus, examples.table["row"].tail(RECENT).reverse().to_numpy()),
        count=len(examples),
        fewest=FEWEST,
        ready=len(examples) >= FEWEST and len(examples.labels) > 1,
        lessons=lessons,
        lost=lost_in_words(lessons.lost, asked.translator()) if lessons.lost else None,
        outcome=corrector.outcome,
        own=isinstance(lessons.origin, OwnModel),
        trust=_trust(reviewing.measured(lessons.model, lessons.held_back, examples))
        if len(examples)
        else None,
    )


@blueprint.get("/why")
@with_etag
def why() -> str:
    corpus = asked.dataset().posts.corpus
    rows = rows_of(corpus, [_key(request.args.get("post", ""))])
    if not len(rows):
        raise NotFound("That post is no longer here.")
    (post,) = _posts(corpus, rows[:1])
    return render_template(
        "why.html",
        post=post,
        why=explain(corpus.model_of(int(rows[0])), post["text"], post["lang"]),
        inks=_inks(*reviewing.teachable(corpus)),
    )


@blueprint.get(f"/corrections.<any({', '.join(LINE_FORMATS)}):format>")
@with_etag
def corrections(format: str) -> Response:
    table = reviewing.corrections_table(asked.dataset().posts.corpus)
    return file_response(to_chunks(table, format, as_file=True), format, "corrections")


@blueprint.get("/retrained.model")
@with_etag
def retrained_model() -> Response:
    lessons = _corrector().lessons
    if lessons.model is lessons.origin or not isinstance(model := lessons.model, OwnModel):
        raise NotFound("No retrained model is in use. Correct some posts, and retrain.")
    disposition = {"Content-Disposition": 'attachment; filename="retrained.model"'}
    return Response(to_bytes(model), mimetype="application/octet-stream", headers=disposition)


def _corrector() -> Corrector:
    if corrector := asked.dataset().corrector:
        return corrector
    raise NotFound(
        "These posts cannot be corrected. Open them with wordtree serve, or drop their file on the page."
    )


def _key(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) <= 20 and int(text) < 2**64):
        raise WordtreeError("That names no post. Use the buttons and links beside one.")
    return int(text)


def _inks(scheme: str, labels: tuple[str, ...]) -> dict[str, str]:
    coloured = category_scheme(labels).labels if scheme == CATEGORY else labels
    inks = inks_of(scheme, dict.fromkeys(coloured, 0))
    return {label: inks.get(label, "neutral") for label in labels}


def _posts(corpus: Corpus, rows: Ints) -> list[dict[str, Any]]:
    return (
        corpus.posts.select("_key", "text", "lang", "author")[rows]
        .hstack(reviewing.labels_of(corpus, rows))
        .to_dicts()
    )


def _trust(result: Evaluation) -> dict[str, Any]:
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
