"""What is known about each language that posts are written in: one file here for each, such as `pt.toml`.

A file is named by its language's code, and has the keys of `Language`. Every key is optional. The stop words,
the stemmer and most of the grammar apply to posts in that language. The rest apply to all posts and tables, so
leave out a word that would mislead in another language.
"""

import tomllib
from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain, zip_longest
from pathlib import Path

import msgspec

from wordtree.languages import FOLDER, LOCALES


class WordList(tuple[str, ...]):
    """Words, written as one string with white space between them, and in lower case unless that is said."""


_NONE = WordList()
Ranks = tuple[WordList, ...]
"""Lists of words, the likeliest list first. Every language's first list comes before any second."""


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class StopWords(_Table, frozen=True):
    """Words that say nothing of a subject."""

    function_words: WordList = _NONE
    fillers: WordList = _NONE
    """Grammar as it is typed in a hurry, and the words that fill posts on any subject."""


class Abbreviations(_Table, frozen=True):
    """Words whose full stop ends no sentence. They are written without it."""

    any_case: WordList = _NONE
    capitalised: WordList = _NONE
    """Those that count only with their capital: "ask a rep." ends its sentence."""


class Grammar(_Table, frozen=True):
    """Just enough to find statements and clauses. A language with no verbs is read as English."""

    verbs: WordList = _NONE
    """Finite verbs."""
    verb_patterns: tuple[str, ...] = ()
    """Regular expressions for more of them, each matching a whole word."""
    before_verb: WordList = _NONE
    """Words that may stand between a subject and its verb."""
    determiners: WordList = _NONE
    governors: WordList = _NONE
    """Words that make the noun phrase after them something other than a subject."""
    openers: WordList = _NONE
    """Words after which a clause may start."""

    # These apply to posts in any language.
    after_short_is: WordList = _NONE
    """After these, 's is "is" or "has", and no possessive."""
    contrasts: WordList = _NONE
    """Words such as "but", where a post may turn from one subject to another."""
    joiners: WordList = _NONE
    """Words such as "and"."""
    pronouns: WordList = _NONE
    """A clause with one of these is still about what came before it."""


class Gist(_Table, frozen=True):
    """How a gist tree joins and weighs words, beyond what the stemmer and the stop words tell it."""

    negators: WordList = _NONE
    negated_across: WordList = _NONE
    """Words that may stand between a negator and the word that it negates."""
    vague: WordList = _NONE
    """Words that, in any of their forms, seldom say what a post is about."""
    synonyms: tuple[WordList, ...] = ()
    """Each list is one family, in all its words' forms. Leave out a word that has another common meaning."""
    apart: tuple[WordList, ...] = ()
    """Each list is a family of just these spellings, which the stemmer would join to a different word."""
    phrases: tuple[str, ...] = ()
    """Fixed phrases of two words. Those without a stop word are also found from the posts."""
    links: WordList = _NONE
    """Words that may join the two halves of a name, as "of" does."""
    endings: dict[str, str] = {}
    """Endings without accents, and what to give the stemmer in their place."""


class Sharing(_Table, frozen=True):
    """What is added to a post as it is passed on."""

    labels: tuple[str, ...] = ()
    """Words and phrases that may stand before it, with a colon or a dash, and change nothing of what it says."""
    credits: WordList = _NONE
    """Words such as "via", before a handle at its end."""
    denials: WordList = _NONE
    """Words that, as a tag or after a dash, take back what it says."""


class Dates(_Table, frozen=True):
    months: tuple[WordList, ...] = ()
    """Twelve lists: the letters that each month's name starts with, enough to tell it from the others."""
    after_clock: WordList = _NONE
    """Short words that may follow a time of day, and are no time zone."""


class Labels(_Table, frozen=True):
    """How people spell sentiments in a column of their own."""

    negative: WordList = _NONE
    neutral: WordList = _NONE
    positive: WordList = _NONE
    degrees: WordList = _NONE
    """Words such as "very", which may come before the first word of `negative` or of `positive`."""


class Cells(_Table, frozen=True):
    """Other values that show what a column holds."""

    yes: WordList = _NONE
    no: WordList = _NONE
    language_endings: WordList = _NONE
    """How the names of languages end."""


class Columns(_Table, frozen=True):
    """Whole names of columns, without accents, spaces or punctuation, the likeliest first."""

    whole_text: WordList = _NONE
    """The text in full, beside a column where it is cut short."""
    text: WordList = _NONE
    just_text: WordList = _NONE
    """Those of `text` that can mean nothing else, whatever the column holds."""
    lesser_text: WordList = _NONE
    """The text only if it is prose and there is no better column."""
    title: WordList = _NONE
    time: Ranks = ()
    clock: WordList = _NONE
    """The time of day, beside a column of dates."""
    author: Ranks = ()
    lang: Ranks = ()
    id: Ranks = ()
    repost: Ranks = ()
    url: Ranks = ()
    categories: WordList = _NONE
    """People group by these, so they stay as columns even when they also give the time or the author."""


class ColumnWords(_Table, frozen=True):
    """Words, without accents, that tell what a column with a longer name holds, as in "Date Posted"."""

    text: WordList = _NONE
    time: WordList = _NONE
    author: WordList = _NONE
    lang: WordList = _NONE
    misleading: WordList = _NONE
    """Words that show it to be about something else, as in "Date of Birth"."""


class Language(_Table, frozen=True):
    names: WordList = _NONE
    """What a column of languages may call it: other codes, and its name in any language."""
    stemmer: str | None = None
    """Its Snowball stemmer, one of `Stemmer.algorithms()`."""
    stop_words: StopWords = StopWords()
    abbreviations: Abbreviations = Abbreviations()
    grammar: Grammar = Grammar()
    gist: Gist = Gist()
    sharing: Sharing = Sharing()
    dates: Dates = Dates()
    labels: Labels = Labels()
    cells: Cells = Cells()
    columns: Columns = Columns()
    column_words: ColumnWords = ColumnWords()


@cache
def languages() -> dict[str, Language]:
    """Every language by its code, those that the product speaks first."""
    paths = sorted(
        FOLDER.glob("[a-z]*.toml"), key=lambda path: ([*LOCALES, path.stem].index(path.stem), path.stem)
    )
    return {path.stem: _read(path) for path in paths}


def pooled(pick: Callable[[Language], Iterable[str]]) -> tuple[str, ...]:
    """One list of every language together, in order and without repeats."""
    return tuple(dict.fromkeys(word for language in languages().values() for word in pick(language)))


def ranked(pick: Callable[[Language], Ranks]) -> tuple[str, ...]:
    """The same for ranks."""
    ranks = zip_longest(*map(pick, languages().values()), fillvalue=_NONE)
    return tuple(dict.fromkeys(word for rank in ranks for word in chain(*rank)))


def _read(path: Path) -> Language:
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8")), Language, dec_hook=_word_list)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise ValueError(f"{path}: {error}") from None


def _word_list(_: type, written: object) -> WordList:
    if not isinstance(written, str):
        raise TypeError("Expected one string of words")
    return WordList(written.split())
