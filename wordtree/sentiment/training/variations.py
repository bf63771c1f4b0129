"""New texts for a teacher to label, made from real posts by cutting, splicing and changing words.

The real posts are about few subjects. These show the small model what a teacher makes of other words in
the same places.
"""

import random
from collections.abc import Iterator

import polars as pl
import torch
from transformers import AutoModel, AutoTokenizer

from wordtree.sentiment.training.teacher import ENGLISH, MULTILINGUAL, Recipe

_COUNTS = {"en": 420_000, "pt": 50_000, "es": 30_000}
_SOURCES = {"tweeteval-sentiment": 1.5, "goemotions-ekman": 1.0, "stocknet": 0.1, "crisislex-t6": 0.2}
_OTHER_SOURCE = 0.4
_GRAMMAR_WORDS, _WORDS, _NEIGHBOURS = 150, 25_000, 40
_CHANGED = 0.45
_SHORTEST, _LONGEST = 4, 16


def with_variations(posts: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    made = [_variations(lang, posts, known) for lang in _COUNTS]
    return pl.concat([posts, *made], how="diagonal").unique("text", keep="first", maintain_order=True)


def _variations(lang: str, posts: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    posts = posts.filter(lang=lang)
    texts = posts["text"].str.replace_all(r"https?://\S*", "").str.extract_all(r"\S+").to_list()
    weights = posts["set"].replace_strict(_SOURCES, default=_OTHER_SOURCE).to_list()
    neighbours = _neighbours(ENGLISH if lang == "en" else MULTILINGUAL, lang, known)
    chance = random.Random(0)
    drawn = iter(chance.choices(texts, weights, k=2 * _COUNTS[lang]))

    def changed(word: str) -> str:
        bare = word.rstrip(".,!?")
        others = neighbours.get(bare)
        return chance.choice(others) + word[len(bare) :] if others and chance.random() < _CHANGED else word

    made = [" ".join(map(changed, _cut(drawn, chance))) for _ in range(_COUNTS[lang])]
    rows = pl.DataFrame({"text": made}).with_columns(lang=pl.lit(lang), set=pl.lit("variations"))
    # The teachers know little of emoji, and would call a few plain words with one neutral.
    return rows.filter(pl.col("text") != "", ~pl.col("text").str.contains(r"\p{Extended_Pictographic}"))


def _cut(drawn: Iterator[list[str]], chance: random.Random) -> list[str]:
    """A run of words from one post, or the start of one and the end of another. Short texts label faster."""
    words, other, length = next(drawn), next(drawn), chance.randint(_SHORTEST, _LONGEST)
    if chance.random() < 0.25:
        first = chance.randint(2, length - 1)
        return words[:first] + other[first - length :]
    start = chance.randint(0, max(0, len(words) - length))
    return words[start : start + length]


def _neighbours(recipe: Recipe, lang: str, known: pl.DataFrame) -> dict[str, list[str]]:
    """Words that can stand in each word's place. Embeddings keep its part of speech, but not its polarity."""
    used = pl.col("roberta") if lang == "en" else pl.col(lang) > 3 * pl.col("en")
    chosen = known.filter(used, pl.col("word").str.contains(r"^\p{L}+$")).sort(
        lang, descending=True, maintain_order=True
    )
    words = chosen["word"][_GRAMMAR_WORDS:_WORDS].to_list()
    tokenizer = AutoTokenizer.from_pretrained(recipe.base)
    embeddings = AutoModel.from_pretrained(recipe.base).get_input_embeddings().weight.detach()
    pieces = tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
    vectors = torch.stack([embeddings[ids].mean(0) for ids in pieces])
    vectors = torch.nn.functional.normalize(vectors - vectors.mean(0))
    nearest = torch.cat([(part @ vectors.T).topk(_NEIGHBOURS).indices for part in torch.split(vectors, 2000)])
    return {word: [words[row] for row in rows] for word, rows in zip(words, nearest.tolist(), strict=True)}
