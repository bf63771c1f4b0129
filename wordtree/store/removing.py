"""Removing posts together with their words wherever else they stand: in reposts, and in posts that quote them."""

from collections.abc import Callable, Iterator
from functools import partial
from sqlite3 import Connection

import polars as pl

from wordtree.index.segment import make_segment
from wordtree.read.posts.deletions import among, are_reposts, are_traced, named_by, openings_of, traces_of
from wordtree.read.posts.matching import LONG_TEXT
from wordtree.read.posts.table import joined, other_columns
from wordtree.sentiment import load_model
from wordtree.store import changes, parts

Test = Callable[[pl.DataFrame], pl.Series]


def stored_posts(db: Connection) -> Iterator[pl.DataFrame]:
    """The posts of each part, with their `_serial`."""
    gone = changes.withdrawn(db)
    for part in parts.listed(db):
        stored = parts.fetch(db, part, parts.POSTS)
        serials = stored.array("serials")
        yield stored.posts().with_columns(_serial=serials).filter(changes.present(serials, gone))


def chosen(db: Connection, test: Test) -> pl.DataFrame:
    found = joined(posts.filter(test(posts)) for posts in stored_posts(db))
    return found if "_serial" in found else found.with_columns(_serial=pl.lit(None, pl.Int64))


def reposts_of(db: Connection, gone: pl.DataFrame, also: pl.Expr | None = None) -> pl.DataFrame:
    """The other posts that are reposts of these, or for which `also` is true."""
    known, others = among(traces_of(gone)), ~pl.col("_key").is_in(gone["_key"].implode())
    more = pl.lit(False) if also is None else also.fill_null(False)
    return chosen(db, lambda posts: posts.select((more | are_reposts(posts, known)) & others).to_series())


def sweep(db: Connection, notices: pl.DataFrame) -> int:
    """Remove what some notices name, whatever else has been deleted, and the reposts of those. Says how many."""
    known = partial(changes.are_deleted, db)
    gone = chosen(db, lambda posts: named_by(notices, posts) | are_traced(posts, known))
    changes.refuse(db, traces_of(gone.filter(are_traced(gone, known))))
    return remove(db, gone, reposts_of(db, gone)) if gone.height else 0


def remove(db: Connection, gone: pl.DataFrame, reposts: pl.DataFrame) -> int:
    """Withdraw posts and their reposts, and take their words out of the posts that quote them."""
    count = changes.remove(db, gone) + changes.remove(db, reposts)
    written = gone.filter(~pl.col("repost"))["text"]
    if len(openings := openings_of(written.filter(written.str.contains(LONG_TEXT))).unique()):
        quoting = joined(_without_quotes(posts, openings) for posts in stored_posts(db))
        if quoting.height:
            changes.withdraw(db, quoting["_serial"].to_numpy())
            changes.append(db, make_segment(quoting.drop("_serial"), None), load_model())
    return count


def _without_quotes(posts: pl.DataFrame, openings: pl.Series) -> pl.DataFrame:
    """The posts that quote one of some texts, after "RT @name" or in another column, as they are without it."""

    def quotes(texts: pl.Series) -> pl.Series:
        spaced = texts.str.replace_all(r"\s{2,}|[\n\t]", " ")
        return spaced.str.contains_any(openings.to_list()).fill_null(False)

    cells = [posts[name] for name in other_columns(posts) if posts[name].dtype == pl.String]
    own, quoted = posts["text"].str.extract_groups(r"(?s)^(.+?)\s*\b(?:RT|MT) (@.*)$").struct.unnest()
    found = [(posts["text"], quotes(quoted), own)]
    found += [(each, quotes(each), each.clear(len(each))) for each in cells if each.count()]
    mended = posts.with_columns(rest.zip_with(hit, column).alias(column.name) for column, hit, rest in found)
    return mended.filter(pl.any_horizontal(pl.lit(hit) for _, hit, _ in found))
