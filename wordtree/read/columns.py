"""Which column of somebody's own table is the text, the time, the author, the language and the id."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

import polars as pl

from wordtree.common.errors import WordtreeError
from wordtree.common.phrases import brief
from wordtree.languages.lists import pooled, ranked
from wordtree.languages.translator import Message
from wordtree.read.context import NoPostsError, ReadContext
from wordtree.read.formats import Format

# Names as `plain_name` spells them, the likeliest first.
_WHOLE_TEXT = pooled(lambda language: language.columns.whole_text)
_TEXT = pooled(lambda language: language.columns.text)
_JUST_TEXT = pooled(lambda language: language.columns.just_text)
_LESSER_TEXT = pooled(lambda language: language.columns.lesser_text)
_TITLE = pooled(lambda language: language.columns.title)
_CLOCK_NAMES = pooled(lambda language: language.columns.clock)
_CATEGORIES = pooled(lambda language: language.columns.categories)
_NAMES = {
    "time": ranked(lambda language: language.columns.time),
    "author": ranked(lambda language: language.columns.author),
    "lang": ranked(lambda language: language.columns.lang),
    "id": ranked(lambda language: language.columns.id),
    "repost": ranked(lambda language: language.columns.repost),
    "url": ranked(lambda language: language.columns.url),
}
_TEXT_NAMES = frozenset(_WHOLE_TEXT + _TEXT + _LESSER_TEXT + _TITLE)
_KNOWN_NAMES = _TEXT_NAMES.union(*_NAMES.values())
# Failing those: words that may be part of the name, and what the values must then be like.
_WORDS = {
    "text": (pooled(lambda language: language.column_words.text), r"\S \S+ \S"),
    "time": (pooled(lambda language: language.column_words.time), r"\d[/.-]\w+[/.-]\d|\pL.* \d{4}|^1\d{9}"),
    "author": (pooled(lambda language: language.column_words.author), r"^\s*@?[\pL_][^/:]{0,50}$"),
    "lang": (pooled(lambda language: language.column_words.lang), r"\pL"),
}
_MISLEADING = pooled(lambda language: language.column_words.misleading)

_YES_OR_NO = "|".join(map(re.escape, pooled(lambda language: language.cells.yes + language.cells.no)))
_FLAGS = rf"(?i)^\s*(|{_YES_OR_NO}|[01]|\d{{10,}}|na|nan)\s*$"
_ENDINGS = "|".join(map(re.escape, pooled(lambda language: language.cells.language_endings)))
_LANGUAGE = rf"^\W*(\pL{{2,3}}\b|\pL+({_ENDINGS})\b)"
_CLOCK = r"^\s*(1899-12-3\d )?\d\d?[:h]\d\d[^/]*$"  # Excel puts a time of day in 1899.
_SAMPLE = 200


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """A column's name without case, accents, spaces, punctuation or a closing remark in brackets."""
    name = unicodedata.normalize("NFKD", name[:200].casefold())
    return re.sub(r"(?<=.)\([^()]*\)\s*$|[\W_]", "", name)


def is_known(name: str, reading: ReadContext) -> bool:
    """Whether a cell could be the name of a column that is looked for."""
    return plain_name(name) in _KNOWN_NAMES or any(
        named(it, [name]) for it in reading.chosen_columns.values()
    )


def is_text_name(name: str, reading: ReadContext) -> bool:
    """Whether a column of this name may hold the text."""
    chosen = reading.text_column
    return plain_name(name) in _TEXT_NAMES or (chosen is not None and plain_name(name) == plain_name(chosen))


def named(wanted: str, names: Sequence[str]) -> str | None:
    """The column that the user means."""
    if wanted in names:
        return wanted
    return next((name for name in names if plain_name(name) == plain_name(wanted)), None)


def guess_format(table: pl.DataFrame, reading: ReadContext) -> Format:
    """Choose a table's columns by their names, checked against what they hold, and say what was chosen."""
    sample = {c.name: c.drop_nulls().head(_SAMPLE).cast(str) for c in table if c.name != "_row"}

    def called(names: Sequence[str]) -> list[str]:
        return [column for name in names for column in by_name.get(name, ())]

    by_name: dict[str, list[str]] = {}
    for column in sample:
        by_name.setdefault(plain_name(column), []).append(column)
    chosen = {
        role: _chosen(role, name, list(sample), reading) for role, name in reading.chosen_columns.items()
    }
    title: list[str]
    if "text" in chosen:
        title, text = [], chosen["text"]
    else:
        lesser = called(_LESSER_TEXT) or _worded("text", sample)
        title, text = _text_columns(
            sample, [called(_WHOLE_TEXT), called(_TEXT), lesser, called(_TITLE)], reading
        )
    roles = {}
    for role, names in _NAMES.items():
        likely = (
            c for c in (*called(names), *_worded(role, sample)) if c not in text and _suits(role, sample[c])
        )
        roles[role] = chosen.get(role) or list(islice(likely, 1))
    if roles["time"] and not _mostly(sample[roles["time"][0]], r"[1-9]0?:\d\d|:\d?[1-9]|^\d{9}"):
        clocks = [c for c in called(_CLOCK_NAMES) if _mostly(sample[c], _CLOCK)]
        roles["time"] += clocks[:1]
    if not len(sample[text[0]]) and len(title + text) == 1:
        reading.warn(
            f"the column {_listed(text)} is empty. If the text is in another, name it with --text-column."
        )
    said = {"text": title + text, **roles}
    found = ", ".join(f"{role} = {_listed(names, ' + ')}" for role, names in said.items() if names)
    lacking = [role for role in ("time", "author") if not roles[role]]
    if lacking and sum(map(len, said.values())) < len(sample):
        found += f"; no {' or '.join(lacking)} (name one with {' or '.join(f'--{role}-column' for role in lacking)})"
    reading.note(f"columns: {found}")
    derived = {}
    if len(roles["time"]) == 2:
        day, clock = roles["time"]
        midnightless = pl.col(day).cast(str).str.replace(r"[ T]\d\d?:\d\d.*", "")
        derived[day] = pl.concat_str(
            midnightless, pl.col(clock).str.replace(r"^1899\S+ ", ""), separator=" ", ignore_nulls=True
        )
    return Format(
        "table",
        # A column called tweet_id may still number the rows, so only the values decide what is an id.
        id=tuple(roles["id"]),
        title=tuple(title),
        text=tuple(text),
        time=tuple(roles["time"][:1]),
        author=tuple(roles["author"]),
        lang=tuple(roles["lang"]),
        repost=tuple(roles["repost"]),
        url=tuple(roles["url"]),
        derived=derived,
        extras={c: c for c in roles["time"] + roles["author"] if plain_name(c) in _CATEGORIES},
    )


def _chosen(role: str, wanted: str, names: list[str], reading: ReadContext) -> list[str]:
    if column := named(wanted, names):
        return [column]
    raise NoPostsError(
        '{name} has no column "{column}". Give {flag} one of: {columns}.',
        name=reading.name,
        column=brief(wanted),
        flag=f"--{role}-column",
        columns=_listed(names),
    )


def _worded(role: str, sample: dict[str, pl.Series]) -> list[str]:
    """Columns such as "Date Posted" or "Posted By": a telling word in the name, and values to match."""
    if role not in _WORDS:
        return []
    telling, values = _WORDS[role]
    unwanted = {*_MISLEADING, *_WORDS["author"][0]} - set(telling)
    found = []
    for name, column in sample.items():
        words = set(map(plain_name, re.findall(r"[^\W\d_]+", re.sub("([a-z])([A-Z])", r"\1 \2", name[:200]))))
        if words & set(telling) and not words & unwanted and _mostly(column, values, share=0.8):
            found.append(name)
    return found


def _text_columns(
    sample: dict[str, pl.Series], tiers: list[list[str]], reading: ReadContext
) -> tuple[list[str], list[str]]:
    """The title's column, if any, and the body's."""
    whole, usual, lesser, titles = ([c for c in tier if _has_words(sample[c])] for tier in tiers)
    if whole:
        return titles[:1], whole + [c for c in usual if plain_name(c) in _JUST_TEXT]
    if (
        not (usual or titles)
        and {"description", "bio", "rawdescription"} & set(map(plain_name, sample))
        and any("followers" in c.lower() for c in sample)
    ):
        raise NoPostsError(
            "{name} seems to hold user profiles, not posts. To read them, give --text-column.",
            name=reading.name,
        )
    lesser = [c for c in lesser if _is_prose(sample[c], words=2)]
    if len(usual) > 1:
        usual = [c for c in usual if _is_prose(sample[c], words=1.01)] or usual
    bodies = usual or lesser or titles[:1] or [c for c in sample if _is_prose(sample[c], words=4)]
    bodies = bodies or [c for c in tiers[1] if plain_name(c) in _JUST_TEXT]
    if len(bodies) > 1:
        raise WordtreeError(
            "{name} has more than one column that could be the text: {columns}. Choose one with --text-column.",
            name=reading.name,
            columns=_listed(bodies),
        )
    if not bodies:
        raise NoPostsError(
            "{name} has no text column; its columns are {columns}. "
            "If one of them is the text, name it with --text-column.",
            name=reading.name,
            columns=_listed(list(sample)) or Message("empty"),
        )
    return [c for c in titles[:1] if c not in bodies], bodies


def _suits(role: str, values: pl.Series) -> bool:
    if role == "time":
        return _mostly(values, r"\d{4}|\d[/. -]\w+[/. -]\d") and not _mostly(values, r"^[\[{]|^\s*1899-")
    if role == "repost":
        return _mostly(values, _FLAGS, share=0.99)
    if role == "url":
        return _mostly(values, r"^\s*https?://")
    if role == "lang":
        return _mostly(values, _LANGUAGE)
    return len(values) > 0 and not _mostly(values, r"^\{")


def _mostly(values: pl.Series, pattern: str, share: float = 0.5) -> bool:
    values = values.filter(values != "")
    return len(values) > 0 and values.str.contains(pattern).sum() >= share * len(values)


def _has_words(values: pl.Series) -> bool:
    """False for a count of comments, a flag or a link that has a text-like name."""
    other = r"(?i)^\s*([\d\s.,+e-]*|true|false|https?://\S+|\[\]|\[?\{\".*)\s*$"
    return (values != "").any() and not _mostly(values, other, share=0.9)


def _is_prose(values: pl.Series, words: float) -> bool:
    values = values.filter(values != "")
    found = values.str.count_matches(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{2}|\pL\S*").sum()
    return _has_words(values) and found >= words * len(values)


def _listed(names: list[str], between: str = ", ") -> str:
    return between.join(f'"{brief(name)}"' for name in names[:12]) + ", …" * (len(names) > 12)
