"""The posts that the models learn from, each set as one table of the same shape."""

from pathlib import Path

import polars as pl

from wordtree.sentiment.scores import EMOTIONS, SENTIMENTS

POLARITIES = list(SENTIMENTS[:3])
WRITTEN = Path(__file__).parent / "written"

# A null label means that the set does not say, which is not the same as "no".
SCHEMA = pl.Schema(
    {"text": pl.String, "lang": pl.String, "set": pl.String, "sentiment": pl.Int8, "subjective": pl.Int8}
    | dict.fromkeys(EMOTIONS, pl.Int8)
)


def read_set(data: Path, name: str) -> pl.DataFrame:
    """Read a set such as `train/xed.pt.dev` from the data folder."""
    rows = pl.read_ndjson(data / f"{name}.jsonl.gz", infer_schema_length=None)
    if "labels" in rows.columns:
        rows = rows.with_columns(pl.col("labels").list.contains(e).alias(e) for e in EMOTIONS)
    elif "subjectivity" in name:
        rows = rows.with_columns(subjective=pl.col("label") == "subjective")
    elif "label" in rows.columns:
        rows = rows.with_columns(sentiment=_polarity("label"))
    return _shaped(rows, name.split("/")[1].split(".")[0])


def read_goemotions(data: Path, part: str) -> pl.DataFrame:
    """GoEmotions with both its emotions and, where it has one, its polarity."""
    polarity = read_set(data, f"train/goemotions-sentiment.en.{part}").select("text", "sentiment")
    emotions = read_set(data, f"train/goemotions-ekman.en.{part}").drop("sentiment")
    joined = emotions.join(
        polarity.unique("text", keep="first"), on="text", how="left", maintain_order="left"
    )
    return joined.select(SCHEMA.names())


def read_tweeteval(data: Path) -> pl.DataFrame:
    """TweetEval's training tweets, with SemEval 2013's subjectivity for those that have it."""
    known = read_set(data, "train/semeval2013-subjectivity.en.train").select("text", "subjective")
    tweets = read_set(data, "train/tweeteval-sentiment.en.train").drop("subjective")
    joined = tweets.join(known.unique("text", keep="first"), on="text", how="left", maintain_order="left")
    return joined.select(SCHEMA.names())


def read_written() -> pl.DataFrame:
    """The model-written, model-labelled posts."""
    parts = []
    for lang in ("en", "es", "pt"):
        rows = _read_tsv(WRITTEN / f"{lang}.tsv", ["label", "emotion", "text"])
        felt = [(pl.col("emotion") == emotion).alias(emotion) for emotion in EMOTIONS]
        parts.append(
            _shaped(rows.with_columns(*felt, sentiment=_polarity("label"), lang=pl.lit(lang)), "written")
        )
    return pl.concat(parts)


def read_model_labelled(data: Path) -> pl.DataFrame:
    """Real posts from the unlabelled sets, with a model's labels."""
    labels = _read_tsv(WRITTEN / "labels.tsv", ["file", "line", "label"])
    parts = []
    for (file,), rows in labels.group_by("file", maintain_order=True):
        path = next((data / "unlabelled").glob(f"{file}.*"))
        posts = read_set(data, f"unlabelled/{path.name.removesuffix('.jsonl.gz')}")[
            rows["line"].cast(pl.Int64)
        ]
        parts.append(posts.with_columns(rows.select(sentiment=_polarity("label"), set=pl.lit("labelled"))))
    return pl.concat(parts)


def _read_tsv(path: Path, columns: list[str]) -> pl.DataFrame:
    schema = dict.fromkeys(columns, pl.String)
    return pl.read_csv(path, separator="\t", has_header=False, quote_char=None, schema=schema).drop_nulls()


def _polarity(column: str) -> pl.Expr:
    return pl.col(column).replace_strict(POLARITIES, range(3), default=None, return_dtype=pl.Int8)


def _shaped(rows: pl.DataFrame, name: str) -> pl.DataFrame:
    rows = rows.with_columns(set=pl.lit(name))
    return rows.select(
        (pl.col(column) if column in rows.columns else pl.lit(None)).cast(kind).alias(column)
        for column, kind in SCHEMA.items()
    )
