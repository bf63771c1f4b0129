"""The user's corrections, laid over a corpus. One that is given to a post holds for its copies too."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.arrays import Ints
from wordtree.sentiment import Model
from wordtree.text.copies import fold

if TYPE_CHECKING:
    from wordtree.index.corpus import Corpus

NO_CORRECTIONS = pl.DataFrame(
    schema={
        "_key": pl.UInt64,
        "scheme": pl.String,
        "label": pl.String,
        "corrected_at": pl.Datetime("us", "UTC"),
        "_input": pl.UInt32,
    }
)
UNCORRECTED = 255


@dataclass(frozen=True, eq=False)
class Classifier:
    """What labels some posts: a model, the corrections that overrule it, and the models that some have of their own."""

    model: Model
    corrections: pl.DataFrame = field(default_factory=NO_CORRECTIONS.clone)
    own_models: tuple[tuple[Model, pl.Series], ...] = ()
    """Each with the keys of its posts. The first that has a post labels it."""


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
        kin = families(corpus, rows_of(corpus, given["_key"]))
        # A correction reaches only the copies in its own input, so that no label depends on what else is open.
        inputs = corpus.posts["_input"].gather(kin["row"]) if "_input" in corpus.posts else given["_input"][0]
        latest = (
            given.join(kin, on="_key").sort("corrected_at", "_key").unique(["family", "_input"], keep="last")
        )
        reached = kin.with_columns(inputs=inputs).join(latest, on="family")
        reached = reached.filter(
            (pl.col("inputs") == pl.col("_input")) | (pl.col("row") == pl.col("row_right"))
        )
        reached = reached.sort("corrected_at", "_key_right").unique("row", keep="last")
        codes[reached["row"].to_numpy()] = reached["label"].cast(pl.Enum(labels)).to_physical()
    return codes
