"""Which posts pass the filters."""

import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta, tzinfo

import numpy as np
import polars as pl

from wordtree.common.arrays import Ints
from wordtree.common.clock import time_zone
from wordtree.common.errors import WordtreeError
from wordtree.index.corpus import Corpus
from wordtree.index.index import NO_TIME, plain_names
from wordtree.index.labels import find_column, plain_values
from wordtree.index.match import find_keyword
from wordtree.options import Filters
from wordtree.sentiment import SENTIMENTS
from wordtree.text.keyword import either_of, parse_keyword

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MOST_ALSO, _MOST_STARS = 20, 200
_MICROSECOND = timedelta(microseconds=1)


def apply_filters(corpus: Corpus, rows: Ints, filters: Filters) -> Ints:
    """Those of the rows that pass, but for `among`: see `hits.select_posts`. Those that need the model go last."""
    zone = time_zone(filters.tz)
    rows = rows[corpus.alive[rows]]
    if filters.since or filters.until:
        low = period("--since", filters.since, zone)[0] if filters.since else -NO_TIME
        high = period("--until", filters.until, zone)[1] if filters.until else NO_TIME
        if low >= high:
            raise WordtreeError("--since is later than --until. Try them the other way round.")
        times = corpus.time[rows]
        rows = rows[(times >= low) & (times < high)]
    if filters.author:
        rows = rows[np.isin(corpus.author[rows], _author_ids(corpus, filters.author))]
    if filters.exclude_author:
        rows = rows[~np.isin(corpus.author[rows], _author_ids(corpus, filters.exclude_author))]
    for column, values in conditions_in(corpus.posts, filters.where).items():
        rows = rows[has_value(corpus.posts[column].gather(rows), values).to_numpy()]
    rows = _matching(corpus, rows, filters)
    if filters.lang:
        rows = rows[corpus.languages(rows).is_in(_language_codes(filters.lang)).fill_null(False).to_numpy()]
    if filters.sentiment:
        rows = rows[np.isin(corpus.labels(rows), [SENTIMENTS.index(name) for name in filters.sentiment])]
    if filters.opinions:
        rows = rows[corpus.scores(rows).subjective >= 0.5]
    if filters.last:
        rows = np.sort(oldest_first(corpus, rows)[-filters.last :])
    return rows


def oldest_first(corpus: Corpus, rows: Ints) -> Ints:
    """Rows by their posts' own time, and else as they were read. An undated post is older than any other."""
    times = corpus.time[rows]
    return rows[np.argsort(np.where(times == NO_TIME, -NO_TIME, times), kind="stable")]


def has_value(column: pl.Series, values: list[str]) -> pl.Series:
    return plain_values(column).is_in(plain_values(pl.Series(values)).implode())


def _matching(corpus: Corpus, rows: Ints, filters: Filters) -> Ints:
    """The rows that have every `also`, one of the patterns, and no `exclude`."""
    texts = (*filters.also, *filters.pattern, *filters.exclude)
    if len(filters.also) > _MOST_ALSO or sum(text.count("*") for text in texts) > _MOST_STARS:
        raise WordtreeError(
            "The filters take at most {most} --also and {stars} *. Try fewer.",
            most=_MOST_ALSO,
            stars=_MOST_STARS,
        )
    tests = [*(((text,), True) for text in filters.also), (filters.pattern, True), (filters.exclude, False)]
    for keywords, wanted in tests:
        if keywords:
            matching = corpus.rows_at(find_keyword(corpus, either_of(map(parse_keyword, keywords)))[0])
            rows = rows[np.isin(rows, matching) == wanted]
    return rows


def moment(microseconds: int, zone: tzinfo = UTC) -> datetime:
    """A value of `Corpus.time` as a datetime."""
    return (_EPOCH + int(microseconds) * _MICROSECOND).astimezone(zone)


def period(flag: str, text: str, zone: tzinfo) -> tuple[int, int]:
    """The first microsecond of a day, minute or second, and the first one after it."""
    text = text.strip()
    try:
        start = datetime.fromisoformat(text)
        clock = re.search(r"[T ](\d\d)(:?\d\d)?(:?\d\d)?([.,]\d)?", text)
        lengths = (timedelta(hours=1), timedelta(minutes=1), timedelta(seconds=1), _MICROSECOND)
        length = lengths[(clock.lastindex or 1) - 1] if clock else timedelta(days=1)
        start = start if start.tzinfo else start.replace(tzinfo=zone)
        return (start - _EPOCH) // _MICROSECOND, (start + length - _EPOCH) // _MICROSECOND
    except (ValueError, OverflowError):
        raise WordtreeError(
            "{flag} cannot read {value}. Try year-month-day, such as 2026-09-14 or 2026-09-14T08:30.",
            flag=flag,
            value=repr(text[:60]),
        ) from None


def _author_ids(corpus: Corpus, names: tuple[str, ...]) -> Ints:
    wanted = pl.DataFrame({"name": names}).select(plain_names(pl.col("name"))).to_series()
    return corpus.authors["author"].is_in(wanted.implode()).arg_true().to_numpy()


def conditions_in(posts: pl.DataFrame, pairs: tuple[str, ...]) -> dict[str, list[str]]:
    """The values wanted in each column: any one of a column's, and every column."""
    conditions = defaultdict(list)
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise WordtreeError(
                "--where takes COLUMN=VALUE, such as topic=film, not {value}.", value=repr(pair[:60])
            )
        conditions[find_column(posts, name)].append(value)
    return conditions


def _language_codes(given: tuple[str, ...]) -> list[str]:
    codes = [re.split("[-_]", code.strip().lower())[0] for each in given for code in each.split(",")]
    for code in codes:
        if not re.fullmatch("[a-z]{2,3}", code):
            raise WordtreeError(
                "--lang takes a language's code, such as en or pt, not {value}.", value=repr(code[:60])
            )
    return codes
