"""The small model that comes with Wordtree."""

from pathlib import Path

import polars as pl

from wordtree.arrays import Mask
from wordtree.sentiment.language import readable
from wordtree.sentiment.network import Network
from wordtree.sentiment.reading import read
from wordtree.sentiment.scores import Floats, Scores, sigmoid, softmax
from wordtree.sentiment.vocabulary import Vocabulary
from wordtree.text import Tokens

WEIGHTS = Path(__file__).parent / "weights"


class BundledModel:
    slow = False

    def __init__(self, folder: Path = WEIGHTS) -> None:
        self.name = (folder / "name.txt").read_text(encoding="utf-8").strip()
        self.vocabulary = Vocabulary.load(folder)
        self.network = Network.load(folder)

    def score(self, tokens: Tokens, langs: pl.Series | None = None) -> Scores:
        features, scored = self.read(tokens, langs)
        return self.scores(self.network.logits(features), scored)

    def read(self, tokens: Tokens, langs: pl.Series | None = None) -> tuple[Floats, Mask]:
        """Each post's pooled features, and whether the model can read it."""
        reading = read(tokens, self.vocabulary)
        return self.network.features(reading), readable(tokens.texts, reading, langs)

    def scores(self, logits: Floats, scored: Mask) -> Scores:
        others = sigmoid(logits[:, 3:])
        return Scores.of(softmax(logits[:, :3]), others[:, :-1], others[:, -1], scored)
