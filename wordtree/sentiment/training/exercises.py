"""Made-up posts whose labels follow from how they were made: negations, contrasts, emoji, slang and tags."""

import random
import re
import tomllib
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from wordtree.sentiment.language import LANGUAGES
from wordtree.sentiment.scores import EMOTIONS, softmax
from wordtree.sentiment.spelling import simplified
from wordtree.sentiment.training.data import POLARITIES
from wordtree.text.tokens import keys_of

_GOOD, _BAD, _FLAT = (0.01, 0.04, 0.95), (0.95, 0.04, 0.01), (0.05, 0.88, 0.07)
_GRIEVED, _NOT_GOOD, _NOT_BAD = (0.85, 0.13, 0.02), (0.88, 0.1, 0.02), (0.12, 0.43, 0.45)
_SIGN_STRENGTH = 2.6
_LONGEST_CARRIER = 110


def emoji_scores() -> pl.DataFrame:
    signs = _signs().filter(pl.col("lang").is_null())
    scores = signs.select(word=simplified(keys_of(signs["sign"])), emoji="lean")
    return scores.unique("word", keep="first")


def phrases(count: int) -> pl.DataFrame:
    """`count` posts in each language, with the probabilities of such outputs as they speak to."""
    chance = random.Random(0)
    rows = []
    for lang in LANGUAGES:
        material = _material()[lang]
        for _ in range(count):
            text, polarity = (_implied if chance.random() < 0.4 else _phrase)(material, chance)
            if chance.random() < 0.15 and polarity in (_GOOD, _BAD, _NOT_GOOD):
                # What follows "but" is the point.
                text = f"{_phrase(material, chance)[0]}{chance.choice(['', ','])} {material['but']} {text}"
                polarity = tuple(0.75 * share + 0.25 / 3 for share in polarity)
            text = chance.choice([text, text, text[0].upper() + text[1:], text.upper()])
            ending = chance.choice(["", "", "."] if polarity == _FLAT else ["", "", ".", "!", "..."])
            felt = [0.55 * (emotion == "anger") if polarity == _GRIEVED else None for emotion in EMOTIONS]
            rows.append((text + ending, *polarity, *felt, 0.05 if polarity == _FLAT else 0.9))
    return pl.DataFrame(
        rows, ["text", *POLARITIES, *EMOTIONS, "subjective"], orient="row", infer_schema_length=None
    )


def with_signs(taught: pl.DataFrame, count: int, lang: str | None = None) -> pl.DataFrame:
    """Labelled posts with an emoji added, or some slang of `lang`, and their labels moved to match."""
    carriers = taught.filter(pl.col("text").str.len_chars() < _LONGEST_CARRIER)
    posts = (carriers.filter(lang=lang) if lang else carriers).sample(count, seed=0)
    signs = _signs().filter(pl.col("lang").eq_missing(lang)).sample(count, with_replacement=True, seed=0)
    chance = random.Random(0)
    alone = np.array([chance.random() < 0.1 for _ in range(count)])
    texts = []
    for text, sign, by_itself in zip(posts["text"], signs["sign"], alone, strict=True):
        sign = chance.choice([sign, sign, sign.upper() if lang else f"{sign} {sign}"])
        placed = chance.choice([f"{text} {sign}", f"{text} {sign}", f"{sign}{',' if lang else ''} {text}"])
        texts.append(sign if by_itself else placed)

    lean = signs["lean"].to_numpy()
    before = np.where(alone[:, None], _FLAT, posts.select(POLARITIES).to_numpy())
    push = np.outer(lean * _SIGN_STRENGTH * (1 + alone), [-1, 0, 1])
    # Whoever adds a sign is not merely reporting.
    push[:, 1] = -np.abs(lean) * _SIGN_STRENGTH * 0.6
    # A smile after a complaint is likelier to be sarcasm than joy.
    push[:, 2] *= np.where(lean > 0, 1 - before[:, 0], 1)
    after = softmax((np.log(before + 0.01) + push).astype(np.float32))
    felt = pl.Series(np.where(lean > 0, after[:, 2], after[:, 0]) * 0.8)
    return posts.select(
        *(pl.Series(name, after[:, column]) for column, name in enumerate(POLARITIES)),
        *(pl.max_horizontal(pl.col(e) * pl.Series(~alone), (signs["emotion"] == e) * felt) for e in EMOTIONS),
        text=pl.Series(texts),
        subjective=pl.col("subjective").clip(0.8),
    )


def with_topic_tags(taught: pl.DataFrame, words: list[str], share: float) -> pl.DataFrame:
    """The posts, some with a tag made of neutral `words`, which teaches that a topic's tag is no opinion."""
    chance = random.Random(0)

    def tagged(text: str) -> str:
        tag = "#" + "".join(word.title() for word in chance.choices(words, k=chance.choice([1, 2, 2, 3])))
        return chance.choice([f"{tag} {text}", f"{text} {tag}", f"{text} {tag}"])

    return taught.with_columns(
        text=pl.Series([tagged(t) if chance.random() < share else t for t in taught["text"]])
    )


def _phrase(material: dict[str, Any], chance: random.Random) -> tuple[str, tuple[float, ...]]:
    subject = chance.choice(material["subjects"].split(", "))
    if chance.random() < 0.15:
        return chance.choice(material["neutral"].split(", ")).format(x=subject), _FLAT
    kind = material[chance.choice(["adjectives", "adjectives", "verbs"])]
    side, frames, polarity = chance.choice(
        [("good", "keeps", _GOOD)] * 3
        + [("good", "denies", _NOT_GOOD)] * 3
        + [("bad", "keeps", _BAD), ("bad", "keeps", _BAD), ("bad", "denies", _NOT_BAD)]
    )
    frame = chance.choice(kind[frames].split(", "))
    return frame.format(x=subject, w=chance.choice(kind[side].split())), polarity


def _implied(material: dict[str, Any], chance: random.Random) -> tuple[str, tuple[float, ...]]:
    def one(kind: str) -> str:
        return " ".join(chance.choice(material[kind].split("|")).split())

    kind, polarity = chance.choices(
        [("complaints", _GRIEVED), ("enquiries", _FLAT), ("praise", _GOOD)], [5, 3, 2]
    )[0]
    clauses = [one(kind), *([one(chance.choice([kind, "enquiries"]))] if chance.random() < 0.4 else [])]
    chance.shuffle(clauses)
    text = chance.choice(["", "@user "]) + chance.choice([". ", ", ", f" {material['and']} "]).join(clauses)
    return text.format(t=one("things"), n=chance.choice([2, 3, 4, 5, 6, 8, 10, 15, 45])), polarity


def _material() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _signs() -> pl.DataFrame:
    rows = [
        (group.get("lang"), group["lean"], group["emotion"], " ".join(sign.split()))
        for group in _material()["signs"]
        for sign in re.split("," if "lang" in group else " ", group["signs"])
    ]
    return pl.DataFrame(rows, ["lang", "lean", "emotion", "sign"], orient="row", infer_schema_length=None)
