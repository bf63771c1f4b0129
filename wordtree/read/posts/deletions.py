"""Which posts a deletion takes with it: the one that it names, and the reposts that carry its words.

A deleted post leaves *traces*: numbers that say nothing of its text, by which it and its reposts are known again.
"""

from collections.abc import Callable, Iterable

import polars as pl

from wordtree.read.posts.identity import DELETED, digests, network_keys, x_keys
from wordtree.text.patterns import REPOST_PREFIX

# However long its author's name, a repost that was cut at 140 characters has this many of its original's.
_OPENING = 80
_ANYONE, _UNKNOWN = "*", "?"
_CLOSES_ACCOUNT = pl.col("id").str.starts_with("did:").fill_null(False)

Traces = Callable[[pl.Series], pl.Series]
"""Says of some numbers which are traces."""


def among(traces: pl.Series) -> Traces:
    return lambda numbers: numbers.is_in(traces.implode())


def notices_in(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(pl.col("_version") == DELETED)


def for_good(notices: pl.DataFrame) -> pl.DataFrame:
    """Those that cannot be undone, as the closing of an account can."""
    return notices.filter(~_CLOSES_ACCOUNT)


def taken_back(rows: pl.DataFrame) -> pl.Series:
    """Which rows are notices of deletion, the posts that those name, or reposts of such posts."""
    notices = notices_in(rows)
    if notices.is_empty():
        return pl.repeat(False, rows.height, eager=True)
    named = named_by(notices, rows)
    return named | are_reposts(rows, among(traces_of(rows.filter(named))))


def named_by(notices: pl.DataFrame, posts: pl.DataFrame) -> pl.Series:
    """Which posts some notices name: by key, by id on a Mastodon server, or as those of a closed Bluesky account."""
    named = pl.col("_key").is_in(notices["_key"].implode())
    if len(ids := notices.filter(_network="mastodon")["id"]):
        named |= (pl.col("_network") == "mastodon") & pl.col("id").is_in(ids.implode())
    found = posts.select(named.fill_null(False)).to_series()
    closed = notices.filter(_CLOSES_ACCOUNT).group_by("id").agg(pl.max("created_at"))
    if closed.height:
        rows = posts.select(in_accounts(closed["id"])).to_series().arg_true()
        written = posts.select("id", "created_at")[rows].with_columns(id=account_of(pl.col("id")))
        # An account may be opened again, and what it posts then stays.
        until = written.join(closed, on="id", how="left", maintain_order="left")["created_at_right"]
        found = found.scatter(rows.filter((written["created_at"] <= until).fill_null(True)), True)
    return found


def in_accounts(dids: Iterable[str]) -> pl.Expr:
    """Whether a post is by one of these Bluesky accounts."""
    return pl.col("id").str.contains_any([f"at://{did}/" for did in dids])


def account_of(ids: pl.Expr) -> pl.Expr:
    return ids.str.extract("^at://([^/]+)/")


def traces_of(gone: pl.DataFrame) -> pl.Series:
    """The traces of some posts. Deleting a repost leaves the other reposts of its original alone."""
    written = gone.filter(~pl.col("repost"), pl.col("text") != "")
    # A repost names a handle, which a number cannot be compared with.
    authors = written["author"].str.to_lowercase().str.replace(r"^\d+$", _UNKNOWN).fill_null(_UNKNOWN)
    openings = openings_of(written["text"])
    on_x = x_keys(written.filter(_network="x")["id"])
    found = [gone["_key"], on_x, digests(authors + " " + openings), digests(f"{_ANYONE} " + openings)]
    return pl.concat([each.alias("_key") for each in found]).drop_nulls()


def are_traced(posts: pl.DataFrame, known: Traces) -> pl.Series:
    """Which posts were deleted, or are reposts of one that was."""
    local_ids = posts.select(pl.when(_network="mastodon").then("id")).to_series()
    named = known(posts["_key"]) | known(network_keys(posts["_network"], local_ids)).fill_null(False)
    return named | are_reposts(posts, known)


def are_reposts(posts: pl.DataFrame, known: Traces) -> pl.Series:
    """Which posts are reposts of a deleted one: by its id if they have that, and else by its author and words."""
    found = known(posts["_original"]).fill_null(False)
    rows = (posts["repost"] & posts["_original"].is_null()).arg_true()
    if len(rows):
        reposts = posts.select("text", "_original_author")[rows]
        authors, openings = reposts.select(reposted_author()).to_series(), openings_of(reposts["text"])
        same = known(digests(authors.fill_null(_ANYONE) + " " + openings))
        found = found.scatter(rows, same | known(digests(f"{_UNKNOWN} " + openings)))
    return found


def reposted_author() -> pl.Expr:
    """Whose post a repost carries, in lower case."""
    named = pl.col("text").str.extract(r"^(?:\s*RT @([\w.@-]*\w):?)+")
    return pl.coalesce(named, "_original_author").str.strip_prefix("@").str.to_lowercase()


def openings_of(texts: pl.Series) -> pl.Series:
    words = texts.str.replace(REPOST_PREFIX, "").str.head(4 * _OPENING).str.replace_all(r"\s+", " ")
    return words.str.strip_chars().str.head(_OPENING)
