"""RSS and Atom. An entry is a post, unless the feed is a blog of long articles, which are documents."""

import io
from typing import Any

import polars as pl

from wordtree.languages import N_
from wordtree.read.context import NoPostsError, ReadContext
from wordtree.read.formats import Format
from wordtree.read.opening.decoding import as_utf8
from wordtree.read.parsers.documents import paragraph_sentences
from wordtree.read.posts.table import finish, joined
from wordtree.read.records.drafts import draft_posts
from wordtree.read.records.fields import text_column

_ARTICLE_CHARACTERS = 1000
_FEED = Format(
    "feed",
    network="feed",
    identity=("identity",),
    edited=("updated",),
    title=("title",),
    author=("author",),
    url=("url",),
    html=True,
    skip={"unpublished": pl.col("wp_status") != "publish"},
)


def posts_from_feed(body: bytes, reading: ReadContext | None = None) -> pl.DataFrame:
    """The posts table for the bytes of a feed, an entry a post. Raises `WordtreeError` if it is no feed."""
    reading = reading or ReadContext(name="the feed", unit="line")
    text = b"".join(as_utf8([body], reading))
    return joined(finish([read_feed(text, reading)], reading))


def read_feed(body: bytes, reading: ReadContext) -> pl.DataFrame:
    """A draft from a feed that is now UTF-8, whatever it declares."""
    import feedparser

    headers = {"content-type": "application/xml; charset=utf-8"}
    try:
        # Given bytes rather than a stream, feedparser would try them as the name of a file.
        feed = feedparser.parse(
            io.BytesIO(body), response_headers=headers, sanitize_html=False, resolve_relative_uris=False
        )
    except Exception:  # Its lenient parser fails in many ways on what is not XML at all.
        feed = {}
    if not feed.get("version"):
        raise NoPostsError(
            "{name} is not an RSS or Atom feed. Check that it is the feed's own address or file.",
            name=reading.name,
        )
    if feed.bozo and "SAX" in type(feed.bozo_exception).__name__:
        reading.warn(
            f"the feed is not well-formed at line {feed.bozo_exception.getLineNumber()}; entries may be missing."
        )
    reading.place = N_("entry")
    reading.kinds["Atom" if feed.version.startswith("atom") else "RSS"] = None
    if not feed.entries:
        return pl.DataFrame()
    entries = [_fields(entry, feed.feed) for entry in feed.entries]
    fields = pl.DataFrame([text_column(name, [entry[name] for entry in entries]) for name in entries[0]])
    fields = fields.with_columns(_row=pl.int_range(1, pl.len() + 1))
    draft = draft_posts(fields, _FEED, reading).drop("wp_status")
    long = (draft["text"].str.len_chars() > _ARTICLE_CHARACTERS).sum() * 2 > draft.height
    if reading.unit == "line" or not (long or reading.unit):
        return draft
    reading.note("each entry is read as a document, a sentence at a time (--unit line reads it as one post)")
    articles = draft.drop("_identity", "_version").with_columns(
        text=pl.col("text").str.replace("\n+", "\n\n"),
        _source=pl.coalesce("url", f"{reading.name}, entry " + pl.col("_row").cast(str)),
    )
    return paragraph_sentences(articles, reading)


def _fields(entry: Any, feed: Any) -> dict[str, Any]:
    body = (entry.get("content") or [entry.get("summary_detail")])[0]
    published, updated = (dict.get(entry, f"{name}_parsed") for name in ("published", "updated"))
    name = entry.get("id") or entry.get("link")
    return {
        "id": name,
        # A bare number is unique only within its own feed.
        "identity": name
        if name is None or ":" in name
        else f"{feed.get('link') or feed.get('title')} {name}",
        "title": _html(entry.get("title_detail")),
        "text": _html(body),
        "created_at": _iso(published or updated),
        "updated": _iso(updated),
        "author": entry.get("author") or feed.get("author"),
        "lang": (body or {}).get("language") or feed.get("language"),
        "url": entry.get("link"),
        "wp_status": entry.get("wp_status"),
    }


def _iso(time: Any) -> str | None:
    return "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z".format(*time) if time else None


def _html(detail: Any) -> str | None:
    if not detail:
        return None
    value: str = detail.get("value", "")
    return value if "html" in detail.get("type", "") else value.replace("<", "&lt;")
