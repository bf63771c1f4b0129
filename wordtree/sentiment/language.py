"""Which language a post is in, and whether the bundled model can read it."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.sentiment.encoding import STYLES, Encoded, post_sums
from wordtree.sentiment.scores import Floats
from wordtree.sentiment.vocabulary import Vocabulary

LANGUAGES = ("en", "pt", "es")
# The detector often takes short posts in our languages for these close kin.
_KIN = {"gl": "pt", "sco": "en"}
# Languages that are common online and share many words with ours. When a post is mostly our words and the
# detector names any other language, it has been misled by slang.
_NEIGHBOURS = ("fr", "it", "de", "nl", "ca", "ro", "id", "tl", "tr", "sv", "pl")
_RENAMED = {"iw": "he", "jw": "jv"}
# Codes that name no language, as networks use them for posts of tags, links or emoji.
_UNDETERMINED = ("und", "zxx", "mul", "art", "qam", "qct", "qht", "qme", "qst", "")
# Handles, tags and links mislead the detector, and it refuses control codes and non-characters.
_NOT_PROSE = r"^RT |(?:[@#]|https?://)[!-~À-ÿ]+|[\x00-\x1F\x7F-\x9F\x{FDD0}-\x{FDEF}\x{FFFE}-\x{10FFFF}]"

# The share of a post's words that the model must know, by what its file and the detector say.
_VOUCHED = 0.85
_DOUBTFUL = 0.6
_HOPELESS = 0.3


def readable(texts: pl.Series, reading: Encoded, langs: pl.Series | None) -> NDArray[np.bool_]:
    """Which posts to score. The vocabulary settles most, and the detector is asked about the rest."""
    # One word's benefit of the doubt keeps a short, slangy post.
    known = (reading.familiar + 1) / (reading.familiar + reading.strange + 1)
    given = stated(langs, len(texts))
    ours = given.is_in(LANGUAGES).fill_null(False).to_numpy()
    foreign = given.is_not_null().to_numpy() & ~ours

    # A file's word is not final: networks guess, and some repeat the language of the author's settings.
    scored = np.where(foreign, (reading.strange < 1) & (reading.familiar > 0), known >= _VOUCHED)
    scored |= ours & (known >= _DOUBTFUL)
    scored |= reading.familiar + reading.strange == 0
    asked = np.flatnonzero(~scored & ~foreign)
    if len(asked):
        found = detect(texts.gather(asked)).fill_null("")
        unclear = ~found.is_in(_NEIGHBOURS).to_numpy() & (
            known[asked] >= np.where(ours[asked], _HOPELESS, _DOUBTFUL)
        )
        scored[asked] = unclear | (found.is_in(LANGUAGES).to_numpy() & (known[asked] >= _HOPELESS))
    return scored & (np.diff(reading.starts) > 0)


def identify(texts: pl.Series, reading: Encoded, vocabulary: Vocabulary) -> pl.Series:
    """Each post's language. The detector errs on short posts, where the vocabulary knows better."""
    votes = language_votes(reading, vocabulary)
    ranked = np.sort(votes, axis=1)
    lead = pl.Series(ranked[:, -1] - ranked[:, -2])
    found, voted = pl.col("lang"), pl.Series(LANGUAGES).gather(votes.argmax(axis=1))
    ours = pl.Series(readable(texts, reading, None))
    best = pl.when(~ours).then(found).when(lead > 0).then(voted).when(found.is_in(LANGUAGES)).then(found)
    return detect(texts).to_frame().select(best).to_series()


def language_votes(reading: Encoded, vocabulary: Vocabulary) -> Floats:
    """How many of each post's words belong to each of `LANGUAGES` alone."""
    homes = np.repeat(vocabulary.homes, STYLES).take(reading.codes)
    return np.stack([post_sums(homes == home, reading.starts) for home in range(len(LANGUAGES))], axis=1)


def stated(langs: pl.Series | None, count: int) -> pl.Series:
    """The languages that a file gave for `count` posts, with null wherever it named none."""
    if langs is None:
        return pl.repeat(None, count, dtype=pl.String, eager=True)
    return langs.cast(pl.String).replace(_UNDETERMINED, None)


def detect(texts: pl.Series) -> pl.Series:
    """Each text's primary language subtag, or null."""
    import pycld2

    prose = texts.fill_null("").str.replace_all(_NOT_PROSE, " ")
    codes = [pycld2.detect(text, isPlainText=True, bestEffort=True)[2][0][1] for text in prose.to_list()]
    primary = pl.Series("lang", codes, pl.String).str.replace("-.*", "")
    return primary.replace(_KIN | _RENAMED | {"un": None, "xx": None})
