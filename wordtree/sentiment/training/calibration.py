"""Make the model's probabilities mean what they say, on the dev parts."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from wordtree.sentiment.encoding import read
from wordtree.sentiment.network import Network
from wordtree.sentiment.scores import EMOTIONS, Floats, softmax
from wordtree.sentiment.training import data as sets
from wordtree.sentiment.training.measures import f1, macro_recall
from wordtree.sentiment.training.student import snapped
from wordtree.sentiment.vocabulary import Vocabulary
from wordtree.text import tokenise


class DevParts:
    def __init__(self, data: Path, vocabulary: Vocabulary) -> None:
        self._posts = {
            "tweets": sets.read_set(data, "train/tweeteval-sentiment.en.dev"),
            "pt": sets.read_set(data, "evaluate/umsab.pt.dev"),
            "es": sets.read_set(data, "evaluate/umsab.es.dev"),
            "reviews": sets.read_set(data, "train/dynasent-r1.en.dev"),
            "reddit": sets.read_goemotions(data, "dev"),
            "films": sets.read_set(data, "train/panglee-subjectivity.en.dev"),
        }
        self._readings = {
            name: read(tokenise(posts["text"]), vocabulary) for name, posts in self._posts.items()
        }

    def summary(self, network: Network) -> str:
        figures = {}
        for name in ("tweets", "pt", "es", "reviews", "reddit"):
            logits, truth = self._answers(network, name, "sentiment")
            figures[name] = macro_recall(truth[:, 0], logits[:, :3].argmax(axis=1))
        logits, truth = self._answers(self.calibrated(network), "reddit", *EMOTIONS)
        figures["emotions"] = f1(truth > 0, logits[:, 3:8] >= 0).mean()
        logits, truth = self._answers(network, "films", "subjective")
        figures["subjective"] = ((logits[:, 8] >= 0) == truth[:, 0]).mean()
        return " ".join(f"{name} {100 * value:.1f}" for name, value in figures.items())

    def calibrated(self, network: Network) -> Network:
        """Scale polarity to be right as often as it is confident, and move each emotion's best cut to 0.5.

        Only parts whose licence allows training are used, because this changes the weights.
        """
        scale, shift = np.ones_like(network.head_bias), np.zeros_like(network.head_bias)
        answers = [self._answers(network, name, "sentiment") for name in ("tweets", "reddit")]

        def surprise(factor: float) -> float:
            chances = (
                softmax(logits[:, :3] * factor)[np.arange(len(truth)), truth[:, 0]]
                for logits, truth in answers
            )
            return sum(float(-np.log(chance).mean()) for chance in chances)

        scale[:3] = min(np.arange(0.5, 1.5, 0.02).tolist(), key=surprise)
        logits, truth = self._answers(network, "reddit", *EMOTIONS)
        cuts = np.arange(-2, 1, 0.1)
        scores = np.array([f1(truth > 0, logits[:, 3:8] >= cut) for cut in cuts])
        # The rare emotions have under a hundred posts, so a single best cut would be luck.
        smooth = np.apply_along_axis(np.convolve, 0, scores, np.ones(7), "same")
        shift[3:8] = -cuts[smooth.argmax(axis=0)]
        return replace(
            network, head=snapped(network.head * scale), head_bias=network.head_bias * scale + shift
        )

    def _answers(self, network: Network, name: str, *columns: str) -> tuple[Floats, np.ndarray]:
        labels = self._posts[name].select(columns)
        labelled = labels.select(pl.all_horizontal(pl.all().is_not_null())).to_series().to_numpy()
        return network.logits(network.features(self._readings[name]))[
            labelled
        ], labels.drop_nulls().to_numpy()
