"""Which language a post is in, and whether the bundled model can read it."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.sentiment.reading import Reading

LANGUAGES = ("en", "pt", "es")
# The detector often takes short posts in our languages for these close kin.
_KIN = {"gl": "pt", "sco": "en"}
_RENAMED = {"iw": "he", "jw": "jv"}
# Codes that name no language, as networks use them for posts of tags, links or emoji.
_UNDETERMINED = ("und", "zxx", "mul", "art", "qam", "qct", "qht", "qme", "qst", "")

# The share of a post's words that the model must know, by what its file and the detector say.
_VOUCHED = 0.8
_DOUBTFUL = 0.5
_HOPELESS = 0.3


def readable(texts: pl.Series, reading: Reading, langs: pl.Series | None) -> NDArray[np.bool_]:
    """Which posts to score. The vocabulary settles most, and the detector is asked about the rest."""
    # One word's benefit of the doubt keeps a short, slangy post.
    known = (reading.familiar + 1) / (reading.familiar + reading.strange + 1)
    ours = foreign = np.zeros(len(texts), bool)
    if langs is not None:
        given = langs.cast(pl.String).fill_null("")
        ours = given.is_in(LANGUAGES).to_numpy()
        foreign = ~ours & ~given.is_in(_UNDETERMINED).to_numpy()

    # A file's word is not final: networks guess, and some repeat the language of the author's settings.
    scored = np.where(foreign, (reading.strange < 1) & (reading.familiar > 0), known >= _VOUCHED)
    scored |= ours & (known > _DOUBTFUL)
    scored |= reading.familiar + reading.strange == 0
    asked = np.flatnonzero(~scored & ~foreign)
    if len(asked):
        found = detect(texts.gather(asked))
        untold = found.is_null().to_numpy() & (known[asked] >= np.where(ours[asked], _HOPELESS, _DOUBTFUL))
        scored[asked] = untold | (
            found.is_in(LANGUAGES).fill_null(False).to_numpy() & (known[asked] >= _HOPELESS)
        )
    return scored & (np.diff(reading.starts) > 0)


def detect(texts: pl.Series, *, guess: bool = False) -> pl.Series:
    """Each text's primary language subtag, or null. With `guess`, thin evidence is enough."""
    import pycld2

    # The detector refuses control characters, and handles, tags and links mislead it.
    prose = texts.fill_null("").str.replace_all(r"^RT |[@#]\S+|https?://\S+|\p{C}", " ")
    codes = [pycld2.detect(text, isPlainText=True, bestEffort=guess)[2][0][1] for text in prose.to_list()]
    primary = pl.Series("lang", codes, pl.String).str.replace("-.*", "")
    return primary.replace(_KIN | _RENAMED | {"un": None, "xx": None})
