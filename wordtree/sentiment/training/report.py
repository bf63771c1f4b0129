"""The figures in the model card: `python -m wordtree.sentiment.training.report DATA [MODEL...]`."""

import argparse
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from wordtree.common.arrays import Ints
from wordtree.sentiment import EMOTIONS, Model, load_model
from wordtree.sentiment.scores import UNSCORED
from wordtree.sentiment.training import data as sets
from wordtree.sentiment.training.measures import branches, f1, macro_recall
from wordtree.text import tokenise

Labels = Callable[[pl.Series], Ints]

TWEETEVAL, DEBATE, PORTUGUESE = "tweeteval-sentiment.en.test", "gop-debate.en.all", "umsab.pt.train"
POLARITY_SETS = (
    TWEETEVAL,
    DEBATE,
    "sentiment140-manual.en.test",
    PORTUGUESE,
    "afrisenti.pt.dev",
    "umsab.es.train",
)
_SWAPPED_POSTS = 400


def peers(data: Path) -> dict[str, Labels]:
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline
    from textblob import TextBlob
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    def by_score(score: Callable[[str], float]) -> Labels:
        return lambda texts: np.digitize([score(text) for text in texts], [-0.04999, 0.05])

    vader, tweets = SentimentIntensityAnalyzer(), sets.read_tweeteval(data)
    bayes = make_pipeline(
        CountVectorizer(ngram_range=(1, 2), min_df=2, binary=True), MultinomialNB(fit_prior=False)
    )
    bayes.fit(tweets["text"].to_list(), tweets["sentiment"].to_numpy())
    return {
        "VADER": by_score(lambda text: vader.polarity_scores(text)["compound"]),
        "TextBlob": by_score(lambda text: TextBlob(text).polarity),
        "Naive Bayes": lambda texts: bayes.predict(texts.to_list()),
    }


def polarity_figures(labels: Labels, data: Path) -> Iterator[str]:
    for name in POLARITY_SETS:
        posts = sets.read_set(data, f"evaluate/{name}")
        truth, guess = posts["sentiment"].to_numpy(), labels(posts["text"])
        line = (
            f"{name}: macro recall {macro_recall(truth, guess):.1%}, accuracy {(truth == guess).mean():.1%}"
        )
        if name in (TWEETEVAL, DEBATE):
            line += ", branch error {:.3f}, right side {:.1%}".format(*branches(posts["text"], truth, guess))
        yield line


def swap_figures(labels: Labels, data: Path) -> Iterator[str]:
    """How often two names of one kind, put in the same place in a real post, get different labels."""
    swaps = tomllib.loads((Path(__file__).parent / "swaps.toml").read_text(encoding="utf-8"))
    for lang, name in (("en", TWEETEVAL), ("pt", PORTUGUESE)):
        texts = sets.read_set(data, f"evaluate/{name}")["text"]
        place = rf"(^|\s)(?:{swaps[lang].pop('find')})\b"
        texts = texts.filter(texts.str.contains(place)).head(_SWAPPED_POSTS)
        for group in ("listed", "unlisted"):
            shares = {}
            for kind, names in swaps[lang].items():
                swapped = [texts.str.replace_all(place, f"${{1}}{one}") for one in names[group].split(", ")]
                given = np.array([labels(version) for version in swapped])
                shares[kind] = (given[:, None] != given)[np.triu_indices(len(given), 1)].mean()
            kinds = ", ".join(f"{kind} {share:.1%}" for kind, share in shares.items())
            yield f"{group} names in {len(texts)} {lang} posts: {np.mean([*shares.values()]):.1%} ({kinds})"


def other_figures(model: Model, data: Path) -> Iterator[str]:
    for name, emotions in (
        ("goemotions-ekman.en.test", EMOTIONS),
        ("tweeteval-emotion.en.train", ("anger", "joy", "sadness")),
    ):
        posts = sets.read_set(data, f"evaluate/{name}")
        shown = model.score(tokenise(posts["text"])).emotions[:, [EMOTIONS.index(e) for e in emotions]] >= 0.5
        each = f1(posts.select(emotions).to_numpy() > 0, shown).round(3).tolist()
        yield f"{name}: macro F1 {np.mean(each):.3f} {dict(zip(emotions, each, strict=True))}"
    for name in ("panglee-subjectivity.en.test", "semeval2013-subjectivity.en.test"):
        posts = sets.read_set(data, f"evaluate/{name}")
        right = (model.score(tokenise(posts["text"])).subjective >= 0.5) == posts["subjective"].to_numpy()
        yield f"{name}: accuracy {right.mean():.1%}"
    for name in POLARITY_SETS:
        posts = sets.read_set(data, f"evaluate/{name}")
        scores = model.score(tokenise(posts["text"]))
        right = (scores.sentiment == posts["sentiment"].to_numpy())[np.abs(scores.confidence - 0.8) <= 0.05]
        unscored = (scores.sentiment == UNSCORED).mean()
        yield f"{name}: {right.mean():.1%} right at confidence 0.8, {unscored:.2%} unscored"
    for lang in ("ar", "de", "fr", "it"):
        scores = model.score(tokenise(sets.read_set(data, f"evaluate/umsab.{lang}.dev")["text"]))
        yield f"umsab.{lang}.dev: {(scores.sentiment == UNSCORED).mean():.1%} unscored"


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the bundled model and its peers on the test parts.")
    parser.add_argument("data", type=Path)
    parser.add_argument("models", nargs="*", help="measure these ONNX models instead")
    options = parser.parse_args()

    def labels_of(model: Model) -> Labels:
        return lambda texts: model.score(tokenise(texts)).sentiment

    for name in options.models:
        print(name, *polarity_figures(labels_of(load_model(name)), options.data), sep="\n  ")
    if not options.models:
        print(load_model().name, *other_figures(load_model(), options.data), sep="\n  ")
        for name, labels in ({"Wordtree": labels_of(load_model())} | peers(options.data)).items():
            print(
                name, *polarity_figures(labels, options.data), *swap_figures(labels, options.data), sep="\n  "
            )


if __name__ == "__main__":
    main()
