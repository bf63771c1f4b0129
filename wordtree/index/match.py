"""Finding where a keyword's words stand in a corpus."""

import numpy as np

from wordtree.arrays import Ints, Mask, run_starts
from wordtree.index.corpus import Corpus
from wordtree.text.keyword import ANY, Keyword, matching_keys
from wordtree.text.words import SENTENCE_BREAK

END = -1
# Blocks of this many words stay in the processor's cache while they are compared with each wanted one.
_BLOCK = 1 << 16


def find_keyword(corpus: Corpus, keyword: Keyword) -> tuple[Ints, Ints]:
    """The positions of the first and the last word of every hit, in order."""
    phrases = sorted(keyword.phrases, key=len, reverse=True)
    wanted = {term: _word_ids(corpus, term) for phrase in phrases for term in phrase if term != ANY}
    # Longer words are rarer. One pass finds that word of every alternative.
    anchors = [max(phrase, key=lambda term: len(term.replace(ANY, ""))) for phrase in phrases]
    found = _positions(corpus, np.unique(np.concatenate([wanted[term] for term in anchors])))
    firsts = []
    for phrase, anchor in zip(phrases, anchors, strict=True):
        at = found if len(phrases) == 1 else found[np.isin(corpus.words[found], wanted[anchor])]
        place = phrase.index(anchor)
        for direction, terms in ((-1, phrase[:place][::-1]), (1, phrase[place + 1 :])):
            at = at[continues(corpus, at, direction, [wanted.get(term) for term in terms], SENTENCE_BREAK)]
        firsts.append(at - place)
    if len(phrases) == 1:
        return firsts[0], firsts[0] + len(phrases[0]) - 1
    first = np.concatenate(firsts)
    last = np.concatenate([at + len(phrase) - 1 for at, phrase in zip(firsts, phrases, strict=True)])
    # Where alternatives start at the same word, the longest is the hit.
    order = np.argsort(first, kind="stable")
    order = order[run_starts(first[order])]
    return first[order], last[order]


def next_words(corpus: Corpus, positions: Ints, direction: int, stop: int) -> Ints:
    """The word beside each position, or END where a break as strong as `stop` comes first."""
    # Position -1 wraps round to the last word, after which a post always ends.
    blocked = corpus.break_after.take(positions if direction > 0 else positions - 1, mode="wrap") >= stop
    words: Ints = corpus.words.take(positions + direction, mode="clip")
    words[blocked] = END
    return words


def continues(corpus: Corpus, positions: Ints, direction: int, steps: list[Ints | None], stop: int) -> Mask:
    """Which positions go on with one of each step's words in turn. A step of None takes any word."""
    going = np.arange(len(positions))
    for taken, wanted in enumerate(steps):
        words = next_words(corpus, positions[going] + taken * direction, direction, stop)
        going = going[words != END if wanted is None else np.isin(words, wanted)]
    kept = np.zeros(len(positions), bool)
    kept[going] = True
    return kept


def _word_ids(corpus: Corpus, term: str) -> Ints:
    return matching_keys(corpus.keys["key"], term).arg_true().to_numpy().astype(np.int32)


def _positions(corpus: Corpus, ids: Ints) -> Ints:
    table = np.zeros(corpus.keys.height, bool)
    table[ids] = True
    found = [np.empty(0, np.int64)]
    for start in range(0, len(corpus.words) if len(ids) else 0, _BLOCK):
        block = corpus.words[start : start + _BLOCK]
        is_wanted = (block == ids[:, None]).any(axis=0) if len(ids) <= 6 else table.take(block)
        found.append(is_wanted.nonzero()[0] + start)
    return np.concatenate(found)
