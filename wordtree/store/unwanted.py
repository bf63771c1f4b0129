"""Which posts somebody asks to have removed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from sqlite3 import Connection
from urllib.parse import urlsplit

import polars as pl

from wordtree.common.errors import WordtreeError
from wordtree.common.phrases import brief
from wordtree.common.progress import log
from wordtree.index.filters import conditions_in, has_value
from wordtree.index.index import plain_names
from wordtree.read.posts.deletions import account_of, in_accounts, reposted_author
from wordtree.read.posts.identity import x_keys
from wordtree.read.posts.table import joined
from wordtree.store import changes, removing
from wordtree.store.collection import Collection

_X_HOSTS = re.compile(r"(?:^|\.)(?:x|twitter|fxtwitter|vxtwitter|fixupx)\.com$")


@dataclass(frozen=True)
class Unwanted:
    """A post must meet every condition that is given. `before` is in microseconds."""

    before: float | None = None
    authors: Sequence[str] = ()
    ids: Sequence[str] = ()
    where: tuple[str, ...] = ()

    def remove_from(self, collection: Collection, *, dry_run: bool = False) -> tuple[int, int]:
        """Hide the posts and their reposts, and say how many of each. `erase` takes them from the file."""
        with collection.database.reading() if dry_run else collection.database.writing() as db:
            gone = removing.chosen(db, self._test(db))
            # A repost of an old post is not old itself.
            if not (self.authors or self.ids or self.where):
                return gone.height if dry_run else changes.remove(db, gone), 0
            reposts = removing.reposts_of(db, gone, self._reposts_of_absent_posts())
            self._check_ids(gone, reposts)
            if not dry_run:
                removing.remove(db, gone, reposts)
        return gone.height, reposts.height

    def _test(self, db: Connection) -> removing.Test:
        tests = [pl.lit(True)] if self.before is None else [pl.col("created_at").dt.epoch("us") < self.before]
        tests += [_written_by(db, self._names)] if self.authors else []
        tests += [pl.any_horizontal(map(_identified_by, self.ids))] if self.ids else []
        columns = (
            joined(posts.clear() for posts in removing.stored_posts(db)) if self.where else pl.DataFrame()
        )
        conditions = conditions_in(columns, self.where)

        def test(posts: pl.DataFrame) -> pl.Series:
            values = (name in posts and has_value(posts[name], each) for name, each in conditions.items())
            return posts.with_columns(_row=pl.all_horizontal(*tests, *values).fill_null(False))["_row"]

        return test

    @property
    def _names(self) -> list[str]:
        names = pl.DataFrame({"name": self.authors}).select(plain_names(pl.col("name"))).to_series()
        return sorted(set(names) - {""})

    def _reposts_of_absent_posts(self) -> pl.Expr | None:
        """A collection often has a post only as somebody else's repost, which says whose it is, or which."""
        if self.where or (self.authors and self.ids):
            return None
        keys = x_keys(pl.Series([_id_and_link(each)[0] for each in self.ids], dtype=pl.String)).drop_nulls()
        named = (
            reposted_author().is_in(self._names)
            if self.authors
            else pl.col("_original").is_in(keys.implode())
        )
        # Its original is at least as old as it is.
        old = True if self.before is None else pl.col("created_at").dt.epoch("us") < self.before
        return pl.col("repost") & named & old

    def _check_ids(self, gone: pl.DataFrame, reposts: pl.DataFrame) -> None:
        for given in self.ids:
            found = gone.filter(_identified_by(given))
            if found.height > 1:
                first, second = map(brief, found["text"][:2])
                raise WordtreeError(
                    '{count} posts have the id "{id}", such as "{first}" and "{second}", so nothing was '
                    "removed. Say which with --where COLUMN=VALUE, --author or --before.",
                    count=found.height,
                    id=brief(given),
                    first=first,
                    second=second,
                )
            if (
                not found.height
                and not (reposts["_original"] == x_keys(pl.Series([_id_and_link(given)[0]]))).any()
            ):
                log.warning('No post has the id or link "%s".', brief(given))


def _written_by(db: Connection, names: list[str]) -> pl.Expr:
    """Bluesky's stream names an author only by `did`, which a handle leads to."""
    named = plain_names(pl.col("author")).is_in(names)
    accounts = {name for name in names if name.startswith("did:")}
    for posts in removing.stored_posts(db):
        accounts |= set(posts.filter(named).select(account_of(pl.col("id"))).to_series().drop_nulls())
    return named | in_accounts(accounts) if accounts else named


def _id_and_link(given: str) -> tuple[str, str]:
    """The id that is given, or that a link to X holds, and the link without what a browser adds to it."""
    given = given.strip()
    with suppress(ValueError):
        link = urlsplit(given if "://" in given else f"https://{given}")
        if _X_HOSTS.search(link.hostname or "") and (found := re.search(r"/status(?:es)?/(\d+)", link.path)):
            return found[1], given
        if link.scheme.startswith("http") and link.path.strip("/"):
            return given, link._replace(query="", fragment="", path=link.path.rstrip("/")).geturl()
    return given, given


def _identified_by(given: str) -> pl.Expr:
    ids, (name, link) = pl.col("id"), _id_and_link(given)
    test = (ids == name) | pl.col("url").is_in([given.strip(), link])
    if name != given.strip():
        test |= pl.col("url").str.contains(rf"/status(?:es)?/{name}\b")
    if on_bluesky := re.fullmatch(r"https://bsky\.app/profile/([^/]+)/post/(\w+)", link):
        # The link may have a handle where the id has a `did`. Its end is the microsecond of the post's writing.
        account = f"{on_bluesky[1]}/" if on_bluesky[1].startswith("did:") else ""
        test |= ids.str.starts_with(f"at://{account}") & ids.str.ends_with(
            f"/app.bsky.feed.post/{on_bluesky[2]}"
        )
    return test.fill_null(False)
