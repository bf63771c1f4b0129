"""The one tokeniser, which serves search, trees, counts and the classifier."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, Mask, bounds, number, ranges, where
from wordtree.text import patterns
from wordtree.text.signs import signed, unsigned_keys

KINDS = pl.Enum(["word", "punctuation", "link"])
# Twitter cut reposts at 140 characters. One much shorter than that meant its ellipsis.
_SHORTEST_CUT_REPOST = 100
_LONGEST_JOINT = 4
_SAME = dict.fromkeys(patterns.APOSTROPHES, "'") | dict.fromkeys(patterns.INVISIBLE, "")
# Lower case alone leaves these apart from their capitals.
_SAME |= {"ς": "σ", "ß": "ss", "i\u0307": "i"}


@dataclass(frozen=True)
class Tokens:
    """Texts as one array of pieces: words, punctuation and links.

    Text `i` is `pieces[starts[i]:starts[i + 1]]`, and a piece is a row of `forms`, which has its `text` as
    written, the `key` that it is matched by, its `kind`, whether it `ends` a sentence, and its `joint`: what
    stood between it and the word before, or one space if any of that was white space.

    A word's text and key have its signs, as in `-5` and `C++`. Those are pieces of punctuation too, for models.
    """

    texts: pl.Series
    pieces: NDArray[np.int32]
    starts: NDArray[np.int64]
    forms: pl.DataFrame
    offsets: Ints | None = None
    """The character at which each piece starts in its text, if that was asked for."""

    @property
    def unsigned(self) -> pl.Series:
        """Each form's key without its signs, which is what models know words by."""
        return unsigned_keys(self.forms["key"])


def tokenise(texts: pl.Series, *, offsets: bool = False) -> Tokens:
    """Cut texts into pieces.

    Most stretches between spaces occur many times, so the costly pattern runs once on each distinct one.
    """
    texts = texts.fill_null("")
    bodies, skipped = _bodies(texts)
    split = bodies.str.split(" ")
    stretch_starts = bounds(split.list.len().to_numpy())
    stretches = split.explode(empty_as_null=False)
    stretch_ids, firsts = number(stretches.to_frame())
    parts, part_counts = _parts(stretches.gather(firsts))
    form_ids, firsts = number(parts.select("text", "joint", "in_handle"))

    counts = part_counts.take(stretch_ids)
    part_ids = ranges(bounds(part_counts).take(stretch_ids), counts)
    places = None
    if offsets:
        at = bounds(stretches.str.len_chars().to_numpy() + 1)
        shift = np.repeat(skipped - at[stretch_starts[:-1]], np.diff(stretch_starts))
        places = np.repeat(at[:-1] + shift, counts) + parts["offset"].to_numpy().take(part_ids)
    forms = parts.drop("offset")[firsts]
    ends = forms["text"].str.contains(patterns.ENDS_SENTENCE) & ~forms["in_handle"]
    forms = forms.drop("in_handle").with_columns(key=keys_of(forms["text"]), ends=ends)
    return Tokens(texts, form_ids.take(part_ids), bounds(counts)[stretch_starts], forms, places)


def keys_of(words: pl.Series) -> pl.Series:
    """What words are matched by: one case, one form of accent, apostrophe and minus, and no decoration."""
    keys = words.str.to_lowercase()
    # Links are a third of the distinct pieces, and nothing is matched against them.
    unusual = keys.str.contains(r"[^a-z0-9#@_/:]|^_|_$") & ~keys.str.contains("://", literal=True)
    return where(keys, unusual, _undecorated)


def _undecorated(keys: pl.Series) -> pl.Series:
    keys = keys.str.replace_many(_SAME).str.normalize("NFC")
    bare = keys.str.replace("−(.)", "-$1").str.strip_chars_end(".")
    bare = bare.zip_with(bare.str.contains("^[#@]"), bare.str.strip_chars("_"))
    return bare.zip_with(bare != "", keys)


def _bodies(texts: pl.Series) -> tuple[pl.Series, Ints]:
    """Each text without its `RT @name:` or a word broken by cutting, and the length of that prefix."""
    skipped = np.zeros(len(texts), np.int64)
    rows = texts.str.contains(patterns.REPOST_PREFIX).arg_true()
    if rows.is_empty():
        return texts, skipped
    reposts = texts.gather(rows)
    bodies = reposts.str.replace(patterns.REPOST_PREFIX, "")
    skipped[rows.to_numpy()] = (reposts.str.len_chars() - bodies.str.len_chars()).to_numpy()
    mended = bodies.str.replace(patterns.BROKEN_END, "…")
    bodies = mended.zip_with(reposts.str.len_chars() >= _SHORTEST_CUT_REPOST, bodies)
    return texts.clone().scatter(rows, bodies), skipped


def _parts(stretches: pl.Series) -> tuple[pl.DataFrame, Ints]:
    """The pieces of each stretch in one table, and how many each has."""
    # A stretch has no spaces of its own, so one can part a word from a link and then be dropped.
    glued = stretches.str.contains(patterns.GLUED_LINK)
    parted = where(stretches, glued, lambda few: few.str.replace_all(patterns.GLUED_LINK, "$1 $2"))
    found = parted.str.extract_all(patterns.PIECE)
    parts = found.explode(empty_as_null=False).to_frame("text")
    real = parts["text"] != " "
    counts = np.diff(bounds(real.to_numpy())[bounds(found.list.len().to_numpy())]).astype(np.int32)
    text = pl.col("text")
    parts = parts.filter(real)
    parts = parts.with_columns(
        kind=pl.when(text.str.contains(patterns.IS_PUNCTUATION))
        .then(pl.lit("punctuation", KINDS))
        .when(text.str.contains(patterns.IS_LINK))
        .then(pl.lit("link", KINDS))
        .otherwise(pl.lit("word", KINDS))
    )
    owner = np.repeat(np.arange(len(counts)), counts)
    edges = bounds(parts["text"].str.len_chars().to_numpy())
    offset = edges[:-1] - edges[bounds(counts)[owner]]

    is_word = (parts["kind"] == "word").to_numpy()
    texts, shifts, signs = signed(parts["text"], is_word, owner)
    joints = _joints(parts["text"].clone().scatter(signs, ""), is_word, owner)
    in_handle = _dots_in_handles(stretches, texts, is_word, owner)
    return parts.with_columns(text=texts, joint=joints, offset=offset - shifts, in_handle=in_handle), counts


def _dots_in_handles(stretches: pl.Series, pieces: pl.Series, is_word: Mask, stretch: Ints) -> Mask:
    """Which pieces are the dot of `@first.last`. Its words stay apart, as `@acme.Thanks` looks the same."""
    dots: Mask = (pieces == ".").to_numpy(writable=True)
    dots &= np.append(is_word[1:] & (stretch[1:] == stretch[:-1]), False)[: len(dots)]
    dots[dots] = stretches.str.contains(patterns.DOTTED_HANDLE).to_numpy()[stretch[dots]]
    return dots


def _joints(pieces: pl.Series, is_word: Mask, stretch: Ints) -> pl.Series:
    """What stands between each word and the one before it in its stretch: nothing, a few signs, or a space."""
    words = np.flatnonzero(is_word)
    signs = np.diff(words) - 1
    joined = np.flatnonzero((stretch[words[1:]] == stretch[words[:-1]]) & (signs <= _LONGEST_JOINT))
    later, signs = words[joined + 1], signs[joined]
    joints = pl.repeat(" ", len(pieces), eager=True)
    if not len(later):
        return joints
    between = pl.repeat("", len(later), eager=True)
    for back in range(1, int(signs.max()) + 1):
        between = (pieces.gather((later - back).clip(0)) + between).zip_with(
            pl.Series(signs >= back), between
        )
    # A line break, an unseen character or a link parts two words as a space does.
    between = between.str.replace(r"(?s)^.*[\s\p{Cc}\p{Cf}a-z].*$", " ")
    return joints.scatter(later, between)
