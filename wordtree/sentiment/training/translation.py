"""Posts carried into another language word by word, so that it can learn from the labels of a richer one.

The result is no good as prose, but the model looks only at words and their near neighbours.
"""

import tomllib
from pathlib import Path

import numpy as np
import polars as pl

from wordtree.common.arrays import Ints
from wordtree.sentiment.scores import Floats
from wordtree.sentiment.spelling import packed
from wordtree.sentiment.vocabulary import NAME_ROW, Vocabulary

_CLOSE, _CHOICES = 0.75, 3
_MOST_WORDS = 20_000


def dictionary(
    source: str, target: str, vocabulary: Vocabulary, known: pl.DataFrame, meanings: Floats
) -> Ints:
    """For each row, a few rows that may stand for it in `target`: the nearest in meaning, or else itself."""
    rates, foreign = known[target].to_numpy(), known[source].to_numpy()
    unit = meanings / np.linalg.norm(meanings, axis=1, keepdims=True)
    natives = np.flatnonzero(rates > 3 * known["en"].to_numpy())
    wanted = np.flatnonzero((foreign > 3 * rates) & known["word"].str.contains(r"^\p{L}").to_numpy())
    table = np.repeat(np.arange(len(unit))[:, None], _CHOICES, axis=1)
    candidates, usual = unit[natives].T, (np.log(rates[natives]) * 0.015).astype(np.float32)
    for rows in np.array_split(wanted[:_MOST_WORDS], 40):
        likeness = unit[rows] @ candidates
        best = np.argpartition(likeness + usual, -_CHOICES)[:, -_CHOICES:]
        table[rows] = np.where(
            np.take_along_axis(likeness, best, axis=1) >= _CLOSE, natives[best], rows[:, None]
        )

    for langs, text in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")).items():
        if langs.startswith(source):
            words = pl.DataFrame([entry.split() for entry in text.split(",")], langs.split("-"), orient="row")
            old, new = (vocabulary.find(packed(words[lang])) for lang in (source, target))
            both = (old > NAME_ROW) & (new > NAME_ROW)
            table[old[both]] = new[both, None]
    return table
