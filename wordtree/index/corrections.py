"""The user's corrections, laid over a corpus. One that is given to a post holds for its copies too."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.arrays import Ints
from wordtree.index.index import Index
from wordtree.sentiment import Model
from wordtree.text.copies import fold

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

    @property
    def names(self) -> set[str]:
        return {model.name for model in (self.model, *dict(self.own_models))}

    def has_models_of(self, other: "Classifier") -> bool:
        return self.model is other.model and self.own_models is other.own_models


def rows_of(index: Index, keys: Sequence[int] | pl.Series) -> Ints:
    """The rows that have these keys."""
    wanted = index.posts["_key"].is_in(pl.Series(keys, dtype=pl.UInt64).implode())
    return np.flatnonzero(wanted.to_numpy() & index.alive)


def families(index: Index, rows: Ints) -> pl.DataFrame:
    """Some rows and their copies: each `row`, its `_key`, and the `family` of those that fold together."""
    alike = pl.Series(index.signature).is_in(pl.Series(index.signature[rows]).implode())
    kin = np.flatnonzero(alike.to_numpy() & index.alive)
    family = fold(index.signature[kin], index.foldable[kin], index.time[kin], index.repost[kin])
    table = pl.DataFrame({"row": kin, "_key": index.posts["_key"].gather(kin), "family": family})
    return table.filter(np.isin(family, family[np.searchsorted(kin, rows)]))


def standing(index: Index, corrections: pl.DataFrame, scheme: str) -> pl.DataFrame:
    """The corrections that hold, oldest first: the latest in each family, with its post's `row` and `family`."""
    given = corrections.filter(scheme=scheme)
    found = given.join(families(index, rows_of(index, given["_key"])), on="_key")
    return found.sort("corrected_at", "_key").unique("family", keep="last", maintain_order=True)


def overlay(index: Index, corrections: pl.DataFrame, scheme: str, labels: Sequence[str]) -> NDArray[np.uint8]:
    """Each row's corrected label, as its place in `labels`, or `UNCORRECTED`."""
    codes = np.full(len(index.alive), UNCORRECTED, np.uint8)
    given = corrections.filter(pl.col("label").is_in(labels), scheme=scheme)
    if given.height and len(codes):
        kin = families(index, rows_of(index, given["_key"]))
        # A correction reaches only the copies in its own input, so that no label depends on what else is open.
        inputs = index.posts["_input"].gather(kin["row"]) if "_input" in index.posts else given["_input"][0]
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
