"""The small model that comes with Wordtree."""

from functools import cache
from pathlib import Path

import polars as pl

from wordtree.common.arrays import Mask
from wordtree.sentiment.encoding import read
from wordtree.sentiment.language import LANGUAGES, language_votes, readable
from wordtree.sentiment.network import Network
from wordtree.sentiment.scores import Floats, Scores, sigmoid, softmax
from wordtree.sentiment.vocabulary import Vocabulary
from wordtree.text import Tokens

WEIGHTS = Path(__file__).parent / "weights"
# The weights are calibrated on English, and are right less often in the other languages.
_OUTSIDE_ENGLISH = 0.7


class BundledModel:
    slow = False

    def __init__(self, folder: Path = WEIGHTS) -> None:
        self.name = (folder / "name.txt").read_text(encoding="utf-8").strip()
        self.vocabulary = Vocabulary.load(folder)
        self.network = Network.load(folder)

    def score(self, tokens: Tokens, langs: pl.Series | None = None) -> Scores:
        reading = read(tokens, self.vocabulary)
        logits = self.network.logits(self.network.features(reading))
        not_english = language_votes(reading, self.vocabulary).argmax(axis=1) != LANGUAGES.index("en")
        logits[not_english, :3] *= _OUTSIDE_ENGLISH
        return self.scores(logits, readable(tokens.texts, reading, langs))

    def read(self, tokens: Tokens, langs: pl.Series | None = None) -> tuple[Floats, Mask]:
        """Each post's pooled features, and whether the model can read it."""
        reading = read(tokens, self.vocabulary)
        return self.network.features(reading), readable(tokens.texts, reading, langs)

    def scores(self, logits: Floats, scored: Mask) -> Scores:
        others = sigmoid(logits[:, 3:])
        return Scores.of(softmax(logits[:, :3]), others[:, :-1], others[:, -1], scored)


@cache
def bundled_model() -> BundledModel:
    return BundledModel()
