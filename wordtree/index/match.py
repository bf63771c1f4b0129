"""Finding where a keyword's words stand in a corpus."""

from functools import reduce
from operator import ior

import numpy as np

from wordtree.common.arrays import Ints, Mask, run_starts, tally
from wordtree.index.corpus import Corpus
from wordtree.text.forms import STEMMERS, other_forms, same_case
from wordtree.text.keyword import ANY, Keyword, matching_keys
from wordtree.text.words import SENTENCE_BREAK

END = -1
# Blocks of this many words stay in the processor's cache while they are compared with each wanted one.
_BLOCK = 1 << 17


def find_keyword(
    corpus: Corpus, keyword: Keyword, *, stem: bool = False, match_case: bool = False
) -> tuple[Ints, Ints]:
    """The positions of the first and the last word of every hit, in order."""
    found = _find_phrases(corpus, keyword, None)
    for language in STEMMERS if stem else ():
        for place, at in enumerate(_find_phrases(corpus, keyword, language)):
            # A word's forms depend on the language of its post. English stands in where there is no stemmer.
            at = np.setdiff1d(at, found[place])
            spoken = corpus.languages(corpus.rows_at(at))
            ours = spoken == language if language != "en" else ~spoken.is_in(STEMMERS.keys() - {"en"})
            found[place] = np.union1d(found[place], at[ours.fill_null(language == "en").to_numpy()])
    if match_case:
        found = [_in_case(corpus, at, typed) for at, typed in zip(found, keyword.typed, strict=True)]
    first = np.concatenate(found)
    last = np.concatenate([at + len(phrase) - 1 for at, phrase in zip(found, keyword.phrases, strict=True)])
    if len(found) == 1:
        return first, last
    # Where alternatives start at the same word, the longest is the hit.
    order = np.lexsort((-last, first))
    order = order[run_starts(first[order])]
    return first[order], last[order]


def _find_phrases(corpus: Corpus, keyword: Keyword, language: str | None) -> list[Ints]:
    """Where each alternative starts. With a language, its words stand for all their forms in it."""
    terms = {term for phrase in keyword.phrases for term in phrase} - {ANY}
    wanted = {term: _word_ids(corpus, term, language) for term in terms}
    # Longer words are rarer. One pass finds that word of every alternative.
    anchors = [max(phrase, key=lambda term: len(term.replace(ANY, ""))) for phrase in keyword.phrases]
    found = _positions(corpus, tally(np.concatenate([wanted[term] for term in anchors]))[0])
    firsts = []
    for phrase, anchor in zip(keyword.phrases, anchors, strict=True):
        at = found if len(anchors) == 1 else found[np.isin(corpus.words[found], wanted[anchor])]
        place = phrase.index(anchor)
        for direction, rest in ((-1, phrase[:place][::-1]), (1, phrase[place + 1 :])):
            if rest:
                at = at[continues(corpus, at, direction, [wanted.get(term) for term in rest], SENTENCE_BREAK)]
        firsts.append(at - place)
    return firsts


def _in_case(corpus: Corpus, starts: Ints, typed: tuple[str, ...]) -> Ints:
    for step, word in enumerate(typed):
        ids, which = np.unique(corpus.spelt[starts + step], return_inverse=True)
        starts = starts[
            np.array([same_case(word, each) for each in corpus.spellings["text"].gather(ids)], bool)[which]
        ]
    return starts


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
        if not len(going):
            break
    kept = np.zeros(len(positions), bool)
    kept[going] = True
    return kept


def _word_ids(corpus: Corpus, term: str, language: str | None) -> Ints:
    keys = corpus.keys["key"]
    matching = (
        other_forms(keys, term, language) if language and ANY not in term else matching_keys(keys, term)
    )
    return matching.arg_true().to_numpy().astype(np.int32)


def _positions(corpus: Corpus, ids: Ints) -> Ints:
    table = np.zeros(corpus.keys.height, bool)
    table[ids] = True
    words, found = corpus.words, [np.empty(0, np.int64)]
    for start in range(0, len(words) if len(ids) else 0, _BLOCK):
        block = words[start : start + _BLOCK]
        # Comparing is several times quicker than looking up, for a few words.
        is_wanted = reduce(ior, (block == each for each in ids)) if len(ids) <= 8 else table.take(block)
        found.append(is_wanted.nonzero()[0] + start)
    return np.concatenate(found)
