"""Cutting and joining segments without tokenising them again."""

from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np
import polars as pl

from wordtree.common.arrays import Mask, bounds, copied_rows, number, ranges
from wordtree.index.segment import Segment, make_segment
from wordtree.read.posts.table import joined
from wordtree.sentiment import Model, Scores
from wordtree.text.keyword import ANY, Keyword, matching_keys

_SCORES = [each.name for each in fields(Scores)]


def only(segment: Segment, kept: Mask) -> Segment:
    """Some of a segment's posts, without the spellings that only the others used."""
    if kept.all():
        return segment
    rows = np.flatnonzero(kept)
    positions = ranges(bounds(segment.lengths)[rows], segment.lengths[rows])
    tokens = segment.tokens[positions]
    used = np.zeros(segment.spellings.height, bool)
    used[tokens] = True
    return Segment(
        copied_rows(segment.posts, rows),
        copied_rows(segment.spellings, np.flatnonzero(used)),
        (np.cumsum(used, dtype=np.int32) - 1).take(tokens),
        segment.break_after[positions],
        segment.lengths[rows],
        segment.signatures[rows],
        segment.scores and some_scores(segment.scores, kept),
    )


def refitted(segment: Segment, posts: pl.DataFrame, model: Model | None) -> Segment:
    """A segment of what some of its rows have become, which are in order and say which `_row` each was."""
    kept = np.zeros(segment.posts.height, bool)
    kept[posts["_row"].to_numpy()] = True
    some, posts = only(segment, kept), posts.drop("_row")
    if some.posts.select("text", "lang").equals(posts.select("text", "lang")):
        return replace(some, posts=posts)
    return make_segment(posts, model if segment.scores else None)


def some_scores(scores: Scores, kept: Mask) -> Scores:
    return Scores(*(getattr(scores, name)[kept] for name in _SCORES))


def merged(segments: Sequence[Segment]) -> Segment:
    """Several segments as one. It has scores only if they all have."""
    spellings = pl.concat([each.spellings for each in segments], rechunk=True)
    numbers, distinct = number(spellings.select("text", "joint"))
    firsts = bounds(np.array([each.spellings.height for each in segments]))
    scores = [each.scores for each in segments]
    return Segment(
        joined(each.posts for each in segments),
        spellings[distinct],
        np.concatenate(
            [numbers[first:].take(each.tokens) for first, each in zip(firsts, segments, strict=False)]
        ),
        np.concatenate([each.break_after for each in segments]),
        np.concatenate([each.lengths for each in segments]),
        np.concatenate([each.signatures for each in segments]),
        Scores(*(np.concatenate([getattr(each, name) for each in scores]) for name in _SCORES))
        if all(scores)
        else None,
    )


def with_words_of(segment: Segment, keyword: Keyword) -> Mask:
    """Which posts have every word of one of the keyword's phrases, in any order."""
    ends = bounds(segment.lengths)[1:]

    def having(term: str) -> Mask:
        wanted = matching_keys(segment.spellings["key"], term).to_numpy()
        found = np.zeros(len(ends), bool)
        if wanted.any():
            found[np.searchsorted(ends, np.flatnonzero(wanted.take(segment.tokens)), side="right")] = True
        return found

    found = np.zeros(len(ends), bool)
    for phrase in keyword.phrases:
        found |= np.logical_and.reduce([having(term) for term in set(phrase) - {ANY}])
    return found
