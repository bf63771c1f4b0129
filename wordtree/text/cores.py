"""A post's core: its text without what bots and sharing buttons add around it, such as "New post:" or "via @x"."""

import polars as pl

from wordtree.languages.lists import pooled
from wordtree.text.patterns import REPOST_PREFIX

# Shorter originals agree by chance.
SHORTEST_COPY = 6
# So do greetings a little longer than that, which people tag each in their own way.
_SHORTEST_BARE = 8
# A post that is cut short is known by this many of its first characters, so it must have them.
OPENING = 40


def _any_of(words: tuple[str, ...]) -> str:
    return "|".join(map(pl.escape_regex, words))


_NAME = r"[#@][^\s#@.,:;!?()…]+"
_LINK = r"(?:[Hh]ttps?:|www\.|pic\.twitter\.com)\S*"
_CREDIT = rf"[\s(](?i:{_any_of(pooled(lambda language: language.sharing.credits))}):? ?@\S+"
_LABEL = rf"(?i:{_any_of(pooled(lambda language: language.sharing.labels))}) ?[:|–-]"
_SIGNS = " \t\r\n.,:;!?…|()\"“”'[]»–—-"
_SIGN = f"[{pl.escape_regex(_SIGNS)}]"
# A tag or a last word that takes back what was said belongs to the sentence.
_DENIAL = rf"(?:#|[|–—-] )((?i:{_any_of(pooled(lambda language: language.sharing.denials))}))(?:{_SIGN}|$)"

# These stand outside the sentence. The last is what a cut leaves of a link.
_BEFORE = rf"""^(?:{REPOST_PREFIX.removeprefix("^")}|[\s"“]|{_LABEL}|{_LINK})+"""
_AFTER = rf"(?:(?:{_LINK}|{_CREDIT})(?:{_LINK}|{_CREDIT}|{_NAME}|{_SIGN}|#)*| h(?:t|tt|ttp|ttps)?… *)$"
# These may be part of it, as in "#Lisbon is lovely".
_TAGS_BEFORE = rf"""^(?:{_NAME}|[\s:"“]|{_LABEL})+"""
_TAGS_AFTER = rf"(?:{_NAME}|{_SIGN})+$"
_SOURCE = r"(?: [|–—-] [A-Z]\S*(?: (?:[a-z]{2,3} )?[A-Z]\S*){0,2})+$"
# All who visit a place get the same words after their own tags: "@ Some Place".
_CHECK_IN = r"^[^a-z0-9]{0,8}(?:@ |at @)"
_LETTERS = "0-9a-zà-ῼ"
_CUT = r"(?:…|\.\.\.)[\s\"”-]*$"


def cores_of(texts: pl.Series) -> pl.LazyFrame:
    """Each text's `core`, in lower case, whether it `is_cut` short, and its `bare` core.

    That has no tags or handles at either end, nor a source after a dash. A core too short to go by is null.

    >>> cores_of(pl.Series(["New post: The night tram is back on the road #Lisbon via @x"])).collect().row(0)
    ('the night tram is back on the road #lisbon', 'the night tram is back on the road', False)
    """
    text = pl.col("text")
    body = text.str.replace_all(_DENIAL, " $1 ").str.replace(_BEFORE, "").str.replace(_AFTER, "")
    untagged = text.str.replace(_TAGS_BEFORE, "").str.replace(_TAGS_AFTER, "")
    both = pl.col("core", "bare")
    return (
        pl.LazyFrame({"text": texts})
        .select(body)
        .select(core=text, bare=untagged.str.replace(_SOURCE, ""), is_cut=text.str.contains(_CUT))
        .with_columns(both.str.strip_chars_end(_SIGNS).str.to_lowercase())
        .with_columns(_if_long("core", SHORTEST_COPY), _if_long("bare", _SHORTEST_BARE))
        .with_columns(pl.when(~pl.col("bare").str.contains(_CHECK_IN)).then("bare"))
    )


def _if_long(name: str, words: int) -> pl.Expr:
    return pl.when(pl.col(name).str.contains(rf"^(?:[^{_LETTERS}]*[{_LETTERS}]\S*(?:\s|$)){{{words}}}")).then(
        name
    )
