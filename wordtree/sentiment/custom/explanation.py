"""Why a post got its label: it is scored again without each of its words, and the difference is that word's push."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.sentiment.custom.model import POLARITIES, OwnModel, Seen, as_own, verdicts
from wordtree.sentiment.scores import NEGATIVE, POSITIVE, SENTIMENTS, UNSCORED, Model
from wordtree.text import Tokens, tokenise

MAX_WORDS = 300
MAX_CHARACTERS = 20_000
# A push in logits, and as a share of the post's strongest, under which a word is not worth pointing at.
_SLIGHT, _SLIGHT_SHARE = 0.15, 0.1


@dataclass(frozen=True)
class Contribution:
    """A stretch of the post. One that pushed has the label that it pushed `towards`, and by how much."""

    text: str
    towards: str | None = None
    push: float = 0


@dataclass(frozen=True)
class Explanation:
    label: str
    confidence: float | None
    parts: list[Contribution]
    """The whole post, in order."""

    @property
    def words(self) -> list[Contribution]:
        """The words that pushed, strongest first."""
        return sorted((part for part in self.parts if part.towards), key=lambda part: -part.push)

    def to_dict(self) -> dict[str, Any]:
        words = [{"word": each.text, "towards": each.towards, "push": each.push} for each in self.words]
        text = "".join(part.text for part in self.parts)
        return {"text": text, "label": self.label, "confidence": self.confidence, "words": words}


def explain(model: Model, text: str, lang: str | None = None) -> Explanation:
    """Which of a post's first few hundred words pushed it which way."""
    read = text[:MAX_CHARACTERS]
    tokens = tokenise(pl.Series([read]), offsets=True)
    label, confidence = verdicts(model, tokens, pl.Series([lang], dtype=pl.String)).row(0)
    if label == SENTIMENTS[UNSCORED]:
        return Explanation(label, None, [Contribution(text)])
    assert tokens.offsets is not None
    pieces = tokens.forms[tokens.pieces].with_columns(start=tokens.offsets)
    words = pieces.filter((pl.col("kind") == "word") | pl.col("text").str.contains("[!?]")).head(MAX_WORDS)
    spans = [(start, start + len(word)) for word, start in words.select("text", "start").iter_rows()]
    variants = tokenise(pl.Series([read, *(f"{read[:start]} {read[end:]}" for start, end in spans)]))
    labels, leanings = _leanings(model, variants, lang)
    pushes = leanings[0] - leanings[1:]
    least = max(_SLIGHT, _SLIGHT_SHARE * pushes.max(initial=0))
    parts, done = [], 0
    for (start, end), push in zip(spans, pushes, strict=True):
        if push.max() >= least:
            parts += [
                Contribution(text[done:start]),
                Contribution(text[start:end], labels[push.argmax()], round(push.max().item(), 2)),
            ]
            done = end
    return Explanation(
        label, round(confidence, 3), [part for part in (*parts, Contribution(text[done:])) if part.text]
    )


def _leanings(model: Model, tokens: Tokens, lang: str | None) -> tuple[tuple[str, ...], NDArray[np.float32]]:
    """The ways in which a word can push, and how far each text leans in each."""
    langs = pl.repeat(lang, len(tokens.texts), dtype=pl.String, eager=True)
    sides = (POLARITIES[NEGATIVE], POLARITIES[POSITIVE])
    own: OwnModel | None = as_own(model)
    if own is None:
        # Of another classifier only the verdict is known. This brings it to about the size of logits.
        scores = model.score(tokens, langs)
        signs = np.select([scores.sentiment == NEGATIVE, scores.sentiment == POSITIVE], [-1, 1])
        lean = 3 * signs * np.nan_to_num(scores.confidence)
    else:
        logits = own.weigh(Seen.of(tokens, langs, own.masks))[0]
        if not set(sides) <= set(own.labels) or own.categories:
            return own.labels, logits - logits.mean(axis=1, keepdims=True)
        lean = (logits[:, own.labels.index(sides[1])] - logits[:, own.labels.index(sides[0])]) / 2
    return sides, np.stack([-lean, lean], axis=1).astype(np.float32)
