"""The small model that comes with Wordtree."""

from pathlib import Path

import polars as pl

from wordtree.sentiment.language import readable
from wordtree.sentiment.network import Network
from wordtree.sentiment.reading import read
from wordtree.sentiment.scores import Scores, sigmoid, softmax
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
        reading = read(tokens, self.vocabulary)
        logits = self.network.logits(self.network.features(reading))
        others = sigmoid(logits[:, 3:])
        return Scores.of(
            softmax(logits[:, :3]), others[:, :-1], others[:, -1], readable(tokens.texts, reading, langs)
        )
