"""The posts table, and the last steps that every reader's rows take to reach it.

Readers yield *drafts*: frames with `text`, a `_row` number for messages, and whichever other columns they know.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator

import polars as pl

from wordtree.common.arrays import where
from wordtree.common.errors import WordtreeError
from wordtree.languages import lists
from wordtree.languages.translator import Message
from wordtree.read import limits
from wordtree.read.context import ReadContext
from wordtree.read.formats import DAMAGED
from wordtree.read.posts.identity import network_keys, with_keys
from wordtree.read.records.times import UTC, with_times, x_time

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
        "_file": pl.UInt64(),
        "_wall": UTC,  # The time as it reads with no options, where that is not `created_at`.
        "_original": pl.UInt64(),  # The key of the post that a repost carries,
        "_original_author": pl.String(),  # and who wrote that.
    }
)
X_LINK = "https://x.com/i/status/"
# The `_wall` of a post that came with no time, and was given the one at which it arrived.
NO_WALL = -(1 << 55)
# What is known of a row while its inputs are open, and never stored.
PASSING = ("_in_table", "_input", "_own_key")
RESERVED = frozenset({*SCHEMA, *PASSING, "_identity", "_guessed", "_row", "_serial", "_place_in_table"})
# No id on X has been shorter since 2011. Many shops' and offices' ids start with a date.
_SHORTEST_ON_X = 10**17
_DATED_ID = r"^20[0-3]\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"

_LANGUAGES = {name: code for code, language in lists.languages().items() for name in language.names}
_NOT_LANGUAGES = re.compile(r"und|zxx|art|mul|mis|nan|na|xx|q[a-t][a-z]")


def finish(drafts: Iterable[pl.DataFrame], reading: ReadContext) -> Iterator[pl.DataFrame]:
    """Turn the drafts of one file into batches of the posts table."""
    tidied = (_tidy(draft, reading) for draft in drafts if draft.height)
    for posts in with_keys(map(_checked_ids, with_times(tidied, reading)), reading):
        posts = posts.with_columns(_original=network_keys(posts["_network"], posts["_original"].cast(str)))
        yield posts.select(
            *SCHEMA, "_in_table", *map(pl.nth, map(posts.get_column_index, other_columns(posts)))
        )


def other_columns(posts: pl.DataFrame) -> list[str]:
    """The columns that are the user's own."""
    return [name for name in posts.columns if name not in RESERVED]


def joined(batches: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """One table from batches whose other columns may differ."""
    return pl.concat(list(batches) or [SCHEMA.to_frame()], how="diagonal")


def _tidy(draft: pl.DataFrame, reading: ReadContext) -> pl.DataFrame:
    blank = {"_identity": pl.String(), "_guessed": pl.Boolean(), "_in_table": pl.Boolean(), **SCHEMA}
    draft = draft.with_columns(
        pl.lit(None, kind).alias(name) for name, kind in blank.items() if name not in draft
    )
    draft = _within_limit(draft, reading)
    text = draft["text"].fill_null("")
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


def _checked_ids(posts: pl.DataFrame) -> pl.DataFrame:
    """In somebody's own table, a long number may be an id on X, or the table's own."""
    guessed = posts["_guessed"] & (posts["_network"] == "x")
    if not guessed.any():
        return posts
    ids, url = pl.col("id"), pl.col("url")
    # X writes a post's time into its id, so a time that agrees proves whose id it is.
    gap = (x_time(ids) - pl.col("created_at")).abs()
    posts = posts.with_columns(url.fill_null(pl.when(guessed, gap < pl.duration(days=1)).then(X_LINK + ids)))
    rows = (guessed & ~posts.select(gap < pl.duration(days=2)).to_series().fill_null(False)).arg_true()
    likely = (ids.cast(pl.Int64, strict=False) >= _SHORTEST_ON_X) & ~ids.str.contains(_DATED_ID)
    likely |= url.str.contains("/status/" + ids, literal=True).fill_null(False)
    own = rows.filter(posts.select("id", "url")[rows].select(~likely).to_series())
    return posts.with_columns(
        posts[name].clone().scatter(own, None) for name in ("_network", "_identity") if len(own)
    )


def _within_limit(draft: pl.DataFrame, reading: ReadContext) -> pl.DataFrame:
    if not (draft["text"].str.len_bytes() > limits.POST_CHARACTERS).any():
        return draft
    too_long = pl.col("text").str.len_chars() > limits.POST_CHARACTERS
    for row in draft.filter(too_long)["_row"]:
        if not reading.growing:
            raise WordtreeError(
                "{name}, {place} {number}, has a text of more than {most} characters, which is the limit. "
                "Remove it or break it up.",
                name=reading.name,
                place=Message(reading.place),
                number=str(row),
                most=limits.POST_CHARACTERS,
            )
        reading.warn(
            f"a {reading.place} has a text of more than {limits.POST_CHARACTERS:,} characters, which is the limit."
        )
    return reading.without(draft, DAMAGED, too_long)


def _language(tag: str) -> str | None:
    """`pt-BR`, `Português` and `["pt", "en"]` are all `pt`."""
    word = re.search(r"[^\W\d_]+", unicodedata.normalize("NFKC", tag).lower())
    code = _LANGUAGES.get(word[0], word[0]) if word else ""
    return code if re.fullmatch("[a-z]{2,3}", code) and not _NOT_LANGUAGES.fullmatch(code) else None
