"""The user's corrections, laid over a corpus. One that is given to a post holds for its copies too."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.arrays import Ints
from wordtree.text.copies import fold

if TYPE_CHECKING:
    from wordtree.index.corpus import Corpus

NO_CORRECTIONS = pl.DataFrame(
    schema={
        "_key": pl.UInt64,
        "scheme": pl.String,
        "label": pl.String,
        "corrected_at": pl.Datetime("us", "UTC"),
    }
)
UNCORRECTED = 255


def rows_of(corpus: "Corpus", keys: Sequence[int] | pl.Series) -> Ints:
    """The rows that have these keys."""
    wanted = corpus.posts["_key"].is_in(pl.Series(keys, dtype=pl.UInt64).implode())
    return np.flatnonzero(wanted.to_numpy() & corpus.alive)


def families(corpus: "Corpus", rows: Ints) -> pl.DataFrame:
    """Some rows and their copies: each `row`, its `_key`, and the `family` of those that fold together."""
    alike = pl.Series(corpus.signature).is_in(pl.Series(corpus.signature[rows]).implode())
    kin = np.flatnonzero(alike.to_numpy() & corpus.alive)
    family = fold(corpus.signature[kin], corpus.foldable[kin], corpus.time[kin], corpus.repost[kin])
    table = pl.DataFrame({"row": kin, "_key": corpus.posts["_key"].gather(kin), "family": family})
    return table.filter(np.isin(family, family[np.searchsorted(kin, rows)]))


def standing(corpus: "Corpus", scheme: str) -> pl.DataFrame:
    """The corrections that hold, oldest first: the latest in each family, with its post's `row` and `family`."""
    given = corpus.corrections.filter(scheme=scheme)
    found = given.join(families(corpus, rows_of(corpus, given["_key"])), on="_key")
    return found.sort("corrected_at", "_key").unique("family", keep="last", maintain_order=True)


def overlay(corpus: "Corpus", scheme: str, labels: Sequence[str]) -> NDArray[np.uint8]:
    """Each row's corrected label, as its place in `labels`, or `UNCORRECTED`."""
    codes = np.full(len(corpus.alive), UNCORRECTED, np.uint8)
    given = corpus.corrections.filter(pl.col("label").is_in(labels), scheme=scheme)
    if given.height and len(codes):
        kin = families(corpus, rows_of(corpus, given["_key"])).join(given, on="_key", how="left")
        latest = pl.col("label").sort_by("corrected_at", "_key").drop_nulls().last().over("family")
        codes[kin["row"].to_numpy()] = kin.select(latest.cast(pl.Enum(labels)).to_physical()).to_series()
    return codes
