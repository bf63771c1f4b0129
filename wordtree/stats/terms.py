"""Terms: words and phrases that can be searched for, with their exact counts and sentiment."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, Mask, run_starts
from wordtree.index.corpus import Corpus
from wordtree.index.match import continues
from wordtree.stats.bag import SAMPLE, Bag, Phrase, Wanted
from wordtree.stats.selection import Mix, Selection, sample
from wordtree.text.keyword import keys_matched
from wordtree.text.words import SENTENCE_BREAK
from wordtree.tree.wording import Speller

_SPELLING_SAMPLE = 200


@dataclass(frozen=True)
class Term:
    """`text` is a keyword that finds the term, and `posts` is how many of the posts have it."""

    text: str
    posts: int
    mix: Mix
    figures: dict[str, Any] = field(default_factory=dict)
    """What the term was ranked by."""

    def to_dict(self) -> dict[str, Any]:
        return {"text": self.text, "posts": self.posts} | self.figures | self.mix


@dataclass(frozen=True)
class Found:
    """Where a phrase starts, each time that it occurs, and in which post."""

    phrase: Phrase
    positions: Ints
    in_posts: Ints
    as_handle: bool
    """Whether it may be spelt with its @."""

    @property
    def posts(self) -> Ints:
        return self.in_posts[run_starts(self.in_posts)]

    def only(self, kept: Mask) -> "Found":
        return replace(self, positions=self.positions[kept], in_posts=self.in_posts[kept])

    def term(self, selection: Selection, **figures: Any) -> Term:
        return Term(_spelling(selection.corpus, self), len(self.posts), selection.mix(self.posts), figures)


@dataclass(frozen=True)
class TopTerms:
    words: list[Term]
    phrases: list[Term]
    hashtags: list[Term]


def top_terms(selection: Selection, limit: int = 10, wanted: Wanted | None = None) -> TopTerms:
    """The words, phrases and hashtags with the most TF-IDF over all posts, each post being a document."""
    wanted = wanted or Wanted()
    bag = Bag(selection, sample(selection.rows, SAMPLE), wanted)
    frequency = bag.frequency()
    weights = _tf_idf(bag.uses(), frequency, len(bag.rows)) * (frequency >= min(2, len(bag.rows) // 10))
    weights[bag.pieces_of_phrases(frequency)] = 0
    is_phrase = bag.parts[:, 1] >= 0
    searched = {term for keyword in wanted.keywords for phrase in keyword.phrases for term in phrase}
    key = pl.col("key")
    tags = bag.written.filter(
        key.str.contains(r"^#\w"),
        pl.col("count") > pl.col("hidden"),
        ~key.is_in(searched),
        ~pl.col("word").is_in(searched),
    )
    kinds: list[list[Phrase]] = [
        [bag.phrase(term) for term in best(weights * ~is_phrase, limit + 3)],
        [bag.phrase(term) for term in best(weights * is_phrase * (frequency > 1), 2 * limit)],
        [(tag,) for tag in tags.sort(["count", "key"], descending=[True, False])["key"].head(limit)],
    ]
    found = iter(locate(selection, [phrase for kind in kinds for phrase in kind], wanted))
    lists = []
    for kind in kinds:
        scored = [
            (float(_tf_idf(len(each.positions), len(each.posts), len(selection))), each)
            for each in (next(found) for _ in kind)
        ]
        scores = {each.phrase: round(score, 2) for score, each in scored}
        ranked = distinct((each for _, each in sorted(scored, key=lambda pair: -pair[0])), limit)
        lists.append([each.term(selection, tf_idf=scores[each.phrase]) for each in ranked])
    return TopTerms(*lists)


def best(scores: NDArray[Any], limit: int) -> list[int]:
    """The places of the highest scores above zero. Ties go to the earlier place, which is the earlier text."""
    positive = np.flatnonzero(scores > 0)
    places: list[int] = positive[np.argsort(-scores[positive], kind="stable")[:limit]].tolist()
    return places


def distinct(ranked: Iterable[Found], limit: int) -> list[Found]:
    """The first few, without those that share a word and most of their posts with an earlier one."""
    kept: list[Found] = []
    for each in ranked:
        posts = each.posts
        rivals = (other for other in kept if set(other.phrase) & set(each.phrase))
        if len(posts) and not any(np.isin(posts, other.in_posts).mean() > 0.5 for other in rivals):
            kept.append(each)
        if len(kept) == limit:
            break
    return kept


def locate(selection: Selection, phrases: Sequence[Phrase], wanted: Wanted) -> list[Found]:
    """Find many phrases in one pass, as a search for each would."""
    corpus = selection.corpus
    ids = word_ids(corpus, {word for phrase in phrases for word in phrase})
    opens = np.zeros(corpus.keys.height, bool)
    for phrase in phrases:
        opens[ids[phrase[0]]] = True
    positions, posts = selection.uses_of(opens)
    words = corpus.words[positions]
    found = []
    for phrase in phrases:
        at = np.flatnonzero((words == ids[phrase[0]][:, None]).any(axis=0))
        at = at[continues(corpus, positions[at], 1, [ids[word] for word in phrase[1:]], SENTENCE_BREAK)]
        found.append(Found(phrase, positions[at], posts[at], wanted.handles))
    return found


def word_ids(corpus: Corpus, words: Iterable[str]) -> dict[str, Ints]:
    """The rows of the corpus's keys that a search for each word matches."""
    matched = {word: keys_matched(word) for word in words}
    known = corpus.keys.select("key").with_row_index()
    known = known.filter(pl.col("key").is_in([key for keys in matched.values() for key in keys]))
    numbers = dict(zip(known["key"], known["index"], strict=True))
    return {
        word: np.array([numbers[key] for key in keys if key in numbers], int)
        for word, keys in matched.items()
    }


def _tf_idf(uses: Any, posts: Any, total: int) -> Any:
    return uses * (1 + np.log((1 + total) / (1 + posts)))


def _spelling(corpus: Corpus, found: Found) -> str:
    """The commonest spelling. It keeps a #, an @ or a sign only if every use has it, or it would find too few."""
    terms = []
    for step, word in enumerate(found.phrase):
        used = corpus.keys["key"].gather(np.unique(corpus.words[found.positions + step]))
        terms.append(used[0] if len(used) == 1 and (found.as_handle or used[0][0] != "@") else word)
    written = Speller(corpus).spellings(sample(found.positions, _SPELLING_SAMPLE), len(terms), terms)
    spellings: Counter[str] = Counter()
    for text, times in written.items():
        # A word that many write in lower case is no name.
        spellings[re.sub(r"[*|]+", " ", text)] += times * (3 if text.islower() else 1)
    return min(spellings, key=lambda text: (-spellings[text], text.swapcase(), text))
