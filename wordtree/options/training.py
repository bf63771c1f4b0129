"""The options of `train` and `evaluate`, and of learning while posts are served."""

from dataclasses import dataclass

from wordtree.options import Group, option


@dataclass(frozen=True, kw_only=True)
class LabelSources(Group):
    heading = "Labels"
    labels: tuple[str, ...] = option(
        (),
        "What the column's values mean, such as 0=negative,1=positive. 'categories' takes them as they are.",
        "VALUE=LABEL",
    )
    emoticons: bool = option(False, "Take labels from emoticons and emoji, which are then hidden.")
    hashtag: tuple[str, ...] = option(
        (), "Take a label from a hashtag, which is then hidden, such as fail=negative.", "TAG=LABEL"
    )


@dataclass(frozen=True, kw_only=True)
class Training(Group):
    heading = "Training"
    method: str | None = option(
        None,
        "Build on the bundled model, as train does by default, or start from nothing with Naive Bayes, "
        "maximum entropy or a linear SVM.",
        choices=("bundled", "bayes", "maxent", "svm"),
    )
    mask: tuple[str, ...] = option(
        (), "Hide this brand or name from the model, now and when it scores.", "NAME"
    )


@dataclass(frozen=True, kw_only=True)
class Measuring(Group):
    heading = "Measuring"
    folds: int = option(
        5, "Into how many parts to split the posts, to measure a --method.", "N", limits=(2, 20)
    )
    mistakes: int = option(10, "How many of the worst mistakes to list.", "N", limits=(0, 10_000))


@dataclass(frozen=True, kw_only=True)
class Learning(Group):
    heading = "Learning"
    retrain_every: str | None = option(
        None, "How often to retrain from corrections, or never. While posts are being collected, 10m.", "TIME"
    )
    learn_from_confident: bool = option(False, "Also learn from the posts that the model is sure of.")
