"""The ways to split posts into groups: by keyword, by period, by a column's values, or by file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import polars as pl

from wordtree.common.arrays import Ints, bounds, number
from wordtree.common.errors import WordtreeError
from wordtree.index.corpus import Corpus
from wordtree.index.hits import passing
from wordtree.index.labels import find_column, plain_values
from wordtree.languages import N_
from wordtree.languages.translator import Translator
from wordtree.options import Filters
from wordtree.options.reports import MAX_GROUPS, Comparing, check_count
from wordtree.reports.question import Question, Searchable
from wordtree.stats.comparison import Contrast
from wordtree.stats.profile import Profile
from wordtree.stats.selection import select
from wordtree.text.keyword import Keyword


def split(
    question: Question, comparing: Comparing, others: Mapping[str, Searchable]
) -> tuple[Contrast, list[str]]:
    """The groups that were asked for, and notes on any that were left out."""
    periods = _halves(comparing.split) if comparing.split else comparing.period
    ways = {
        "keywords": len(question.keywords) > 1,
        "--by": bool(comparing.by),
        "--period": bool(comparing.period),
        "--split": bool(comparing.split),
        "files": bool(others),
    }
    chosen = [way for way, is_asked in ways.items() if is_asked]
    if len(chosen) > 1:
        raise WordtreeError(
            "Groups can be made by {first} or by {second}, but not both. Try one of them.",
            first=chosen[0],
            second=chosen[1],
        )
    if comparing.value and not comparing.by:
        raise WordtreeError("--value picks among the values of a column. Name the column with --by.")
    if not comparing.by:
        check_count(len(periods) or (len(others) + 1 if others else len(question.keywords)))
    keyword, count_copies = next(iter(question.keywords), None), question.counting.count_copies
    if others:
        return _by_file(question, keyword, others), []
    corpus = question.corpus_of(question.posts)
    if comparing.by:
        groups, notes = _by_value(question, corpus, keyword, comparing.by, comparing.value)
        return Contrast(groups, count_copies), notes
    if periods:
        return Contrast([_of_period(question, corpus, keyword, each) for each in periods], count_copies), []
    return Contrast([question.profile(corpus, each) for each in question.keywords], count_copies), []


def _halves(split: str) -> tuple[str, ...]:
    try:
        day = date.fromisoformat(split.strip())
        return f"..{day - timedelta(days=1)}", f"{day}.."
    except (ValueError, OverflowError):
        raise WordtreeError(
            "--split cannot read {value}. Try a day, such as 2026-09-18.", value=repr(split[:60])
        ) from None


def _of_period(question: Question, corpus: Corpus, keyword: Keyword | None, period: str) -> Profile:
    since, dots, until = (part.strip() for part in period.partition(".."))
    until = until if dots else since
    ends = {name: value for name, value in (("since", since), ("until", until)) if value}
    try:
        rows = passing(corpus, Filters.pick(ends | {"tz": question.filters.tz}))
    except WordtreeError:
        ends = {}
    if not ends:
        raise WordtreeError(
            "--period cannot read {value}. Try 2026-09-14..2026-09-16, the earlier first, or one day.",
            value=repr(period[:60]),
        )
    profile = question.profile(corpus, keyword, period.strip(), rows, **ends)
    try:
        days = [date.fromisoformat(each) if each else None for each in (since, until)]
    except ValueError:  # it has times of day, and keeps the name that was typed
        return profile
    # An open end is named by the first or last post.
    first, last = (given or found for given, found in zip(days, profile.dates or days, strict=True))
    return (
        replace(profile, name=Translator(question.look.locale).days(first, last))
        if first and last
        else profile
    )


def _by_value(
    question: Question, corpus: Corpus, keyword: Keyword | None, name: str, wanted: Sequence[str]
) -> tuple[list[Profile], list[str]]:
    column = find_column(corpus.posts, name)
    rows = select(corpus, keyword, question.filters, replace(question.counting, count_copies=True)).rows
    written = corpus.languages(rows) if column == "lang" else corpus.posts[column].gather(rows)
    values = plain_values(written)
    table = pl.DataFrame({"value": values, "written": written.cast(pl.String)}).filter(pl.col("value") != "")
    found = table.group_by("value").agg(pl.col("written").first().str.strip_chars(), pl.len())
    commonest = found.sort(["len", "value"], descending=[True, False]).head(MAX_GROUPS).sort("value")
    notes = []
    if wanted:
        check_count(len(wanted))
        names = dict(zip(wanted, plain_values(pl.Series(wanted)), strict=True))
    else:
        names = dict(zip(commonest["written"], commonest["value"], strict=True))
        if len(rows) and len(names) < 2:
            raise WordtreeError(
                "These posts have fewer than two values of {column}. Try another column for --by.",
                column=repr(column),
            )
        if found.height > MAX_GROUPS:
            message = N_("“{column}” has {n} values, and these are the four commonest.")
            notes.append(Translator(question.look.locale)(message, column=column, n=found.height))
    kept = [
        each for each in question.filters.where if find_column(corpus.posts, each.partition("=")[0]) != column
    ]
    groups = []
    for shown, value in names.items():
        search = {"lang": value} if column == "lang" else {"where": [*kept, f"{column}={shown}"]}
        groups.append(question.profile(corpus, keyword, shown, rows[(values == value).to_numpy()], **search))
    return groups, notes


def _by_file(question: Question, keyword: Keyword | None, others: Mapping[str, Searchable]) -> Contrast:
    """All the files' posts go into one index, so that their words can be compared."""
    corpus = question.corpus_of(question.posts)
    sizes = [corpus.posts.height]
    for other in others.values():
        more = question.corpus_of(other)
        corpus = corpus.beside(more)
        sizes.append(int(more.alive.sum()))
    first = question.options.get("name") or Translator(question.look.locale)(N_("These posts"))
    edges = bounds(np.array(sizes))
    groups = [
        question.profile(corpus, keyword, name, np.arange(start, end))
        for name, start, end in zip([first, *others], edges, edges[1:], strict=False)
    ]
    return Contrast(groups, question.counting.count_copies, _identities(corpus.posts))


def _identities(posts: pl.DataFrame) -> Ints:
    """Rows of different files are one post if they agree in all that is known, and an id or a time is."""
    known = posts.select("id", "created_at", "author", "text")
    nameless = (known["id"].is_null() & known["created_at"].is_null()).to_numpy()
    return np.where(nameless, -1 - np.arange(posts.height), number(known)[0])
