"""All the posts that the small model learns from, and those that it is checked on."""

from pathlib import Path

import polars as pl

from wordtree.sentiment.language import LANGUAGES, detect
from wordtree.sentiment.training import data as sets

_LABELLED = (
    "tweet-sentiment-extraction.en.train",
    "tweet-sentiment-extraction.en.test",
    "vader-tweets.en.test",
    "dynasent-r1.en.test",
    "dynasent-r2.en.test",
    "panglee-subjectivity.en.train",
)
# XED's emotions are of another scheme, and only projected onto pt and es. The topic set's labels are about a
# target, not the post. Both serve as text alone.
_TEXT_ONLY = ("semeval-topic.en.train", "xed.en.train", "xed.es.train", "xed.pt.train")
_UNLABELLED = (
    "told-br.pt",
    "tupy.pt",
    "dantestocks.pt",
    "crisislex-t26.mul",
    "crisislex-t6.en",
    "stocknet.en",
)
_MOST_FROM = {"stocknet": 12_000, "xed": 12_000}


def training_posts(data: Path) -> pl.DataFrame:
    """Distinct posts in our languages, with such labels as they have, and none that is used to measure."""
    parts = [
        sets.read_written(),
        sets.read_model_labelled(data),
        sets.read_tweeteval(data),
        sets.read_goemotions(data, "train"),
        *(sets.read_set(data, f"train/{name}") for name in _LABELLED),
        *(sets.read_set(data, f"train/{name}").select("text", "lang", "set") for name in _TEXT_ONLY),
        *(sets.read_set(data, f"unlabelled/{name}") for name in _UNLABELLED),
    ]
    text = pl.col("text")
    posts = pl.concat(parts, how="diagonal").with_columns(text.str.replace_all(r"\[[A-Z]+\]", "@user"))
    measured = [*data.glob("evaluate/*.gz"), *data.glob("train/*.dev.*.gz")]
    held_out = pl.concat([pl.read_ndjson(path, schema={"text": pl.String}) for path in measured])
    posts = posts.with_columns(gist=_gist(text)).join(
        held_out.select(gist=_gist(text)).filter(pl.col("gist").str.len_chars() > 20), on="gist", how="anti",
        maintain_order="left",
    )  # fmt: skip
    posts = posts.filter(pl.col("gist").is_first_distinct()).drop("gist")

    mixed = posts.filter(lang="mul")
    posts = pl.concat([posts.filter(pl.col("lang") != "mul"), mixed.with_columns(detect(mixed["text"]))])
    posts = posts.filter(pl.col("lang").is_in(LANGUAGES)).sample(fraction=1, shuffle=True, seed=0)
    most = pl.col("set").replace_strict(_MOST_FROM, default=posts.height)
    return posts.filter(pl.int_range(pl.len()).over("set", "lang") < most)


def _gist(text: pl.Expr) -> pl.Expr:
    """What near copies of a post have in common."""
    bare = text.str.to_lowercase().str.replace_all(
        r"^rt |https?:\S*|[@$]\w+|\[[a-z]+\]|&\w+;|[\s\d.,:…'’\"-]", ""
    )
    return bare.str.slice(0, 70)
