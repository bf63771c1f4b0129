"""The posts table, and the last steps that every reader's rows take to reach it.

Readers yield *drafts*: frames with `text`, a `_row` number for messages, and whichever other columns they know.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator

import polars as pl

from wordtree.arrays import where
from wordtree.errors import WordtreeError
from wordtree.read import limits
from wordtree.read.identity import with_keys
from wordtree.read.reading import Reading
from wordtree.read.times import UTC, with_times, x_time

SCHEMA = pl.Schema(
    {
        "id": pl.String(),
        "text": pl.String(),
        "created_at": UTC,
        "author": pl.String(),
        "lang": pl.String(),
        "repost": pl.Boolean(),
        "url": pl.String(),
        "_network": pl.String(),
        "_key": pl.UInt64(),
        "_version": pl.Int64(),
        "_source": pl.String(),
        "_place": pl.String(),
    }
)
X_LINK = "https://x.com/i/status/"
RESERVED = frozenset({*SCHEMA, "_identity", "_row"})

_LANGUAGE_NAMES = {
    "en": "eng english inglês ingles inglés",
    "pt": "por portuguese português portugues portugués",
    "es": "spa spanish espanhol español espanol",
    "fr": "fra fre french francês francés français",
    "de": "deu ger german alemão alemán deutsch",
    "it": "ita italian italiano",
    "id": "in ind indonesian",
    "he": "iw heb hebrew",
}
_LANGUAGES = {name: code for code, names in _LANGUAGE_NAMES.items() for name in names.split()}
_NOT_LANGUAGES = re.compile(r"und|zxx|art|mul|mis|nan|na|xx|q[a-t][a-z]")


def finish(drafts: Iterable[pl.DataFrame], reading: Reading) -> Iterator[pl.DataFrame]:
    """Turn the drafts of one file into batches of the posts table."""
    tidied = (_tidy(draft, reading) for draft in drafts if draft.height)
    for posts in with_keys(with_times(tidied, reading), reading):
        posts = _linked(posts) if posts["_network"].count() > posts["url"].count() else posts
        yield posts.select(*SCHEMA, *(pl.nth(n) for n, c in enumerate(posts.columns) if c not in RESERVED))


def joined(batches: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """One table from batches whose other columns may differ."""
    return pl.concat(list(batches) or [SCHEMA.to_frame()], how="diagonal")


def _tidy(draft: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    blank = {"_identity": pl.String(), **SCHEMA}
    draft = draft.with_columns(
        pl.lit(None, kind).alias(name) for name, kind in blank.items() if name not in draft
    )
    text = draft["text"].fill_null("")
    _check_length(text, draft["_row"], reading)
    text = where(text, text.str.contains("\r", literal=True), lambda t: t.str.replace_all(r"\r\n?", "\n"))
    languages = {tag: _language(tag) for tag in draft["lang"].drop_nulls().unique()}
    return draft.with_columns(
        text=text,
        lang=draft["lang"].replace(languages) if languages else "lang",
        repost=pl.col("repost").fill_null(False) | text.str.starts_with("RT @"),
        url=pl.when(pl.col("url").str.contains(r"^(?i:https?)://[!-~\x{a1}-\x{10ffff}]+$")).then("url"),
        # Of two copies of one post, the longer is the one that was not cut.
        _version=pl.col("_version").fill_null(text.str.len_bytes().cast(pl.Int64)),
    )


def _linked(posts: pl.DataFrame) -> pl.DataFrame:
    """Link to X where a post's time agrees with the one in its id, which proves whose id it is."""
    agrees = (x_time(pl.col("id")) - pl.col("created_at")).abs() < pl.duration(days=1)
    link = pl.when(agrees, pl.col("_network") == "x").then(X_LINK + pl.col("id"))
    return posts.with_columns(pl.col("url").fill_null(link))


def _check_length(text: pl.Series, rows: pl.Series, reading: Reading) -> None:
    if (text.str.len_bytes() > limits.POST_CHARACTERS).any():
        for row in rows.filter(text.str.len_chars() > limits.POST_CHARACTERS):
            raise WordtreeError(
                f"{reading.name}, {reading.place} {row}, has a text of more than {limits.POST_CHARACTERS:,} "
                "characters, which is the limit. Remove it or break it up."
            )


def _language(tag: str) -> str | None:
    """`pt-BR`, `Português` and `["pt", "en"]` are all `pt`."""
    word = re.search(r"[^\W\d_]+", unicodedata.normalize("NFKC", tag).lower())
    code = _LANGUAGES.get(word[0], word[0]) if word else ""
    return code if re.fullmatch("[a-z]{2,3}", code) and not _NOT_LANGUAGES.fullmatch(code) else None
