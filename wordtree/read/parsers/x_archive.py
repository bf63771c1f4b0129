"""The `.js` files of an X account archive: JSON after an assignment, which is cut off and never run."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from email.utils import parsedate_to_datetime

import polars as pl

from wordtree.common.errors import WordtreeError
from wordtree.common.phrases import brief
from wordtree.languages import N_
from wordtree.languages.translator import Message
from wordtree.read.context import NoPostsError, ReadContext
from wordtree.read.formats import X_ARCHIVE
from wordtree.read.opening.streams import Sibling
from wordtree.read.parsers.json_files import split_values
from wordtree.read.parsers.json_values import decoded_as
from wordtree.read.records.fields import Record
from wordtree.read.records.payloads import PayloadReader

_NOTES = ("note-tweet.js", *(f"note-tweet-part{n}.js" for n in range(1, 10)))
_OPENING = 30


def read_x_archive(
    holds: str, blocks: Iterator[bytes], sibling: Sibling, reading: ReadContext
) -> Iterator[pl.DataFrame]:
    """Drafts from one part of an archive, with the owner's name and the whole text of long posts.

    `holds` is the name that the part assigns to, and `blocks` are what follows that.
    """
    if holds not in ("tweet", "tweets"):
        what = Message("likes") if holds == "like" else brief(holds.replace("_", " "))
        raise NoPostsError(
            "{name} is the part of an X archive that holds {what}, not the account's posts. "
            "Give the whole archive, or data/tweets.js.",
            name=reading.name,
            what=what,
        )
    accounts = [item.get("account") for item in _sibling_items(sibling, "account.js", reading)]
    owner = next(({"screen_name": it.get("username")} for it in accounts if type(it) is dict), None)
    notes = _notes(sibling, reading)
    reading.place = N_("item")
    reader, number = PayloadReader(reading), 1
    for texts in split_values(blocks, reading):
        for items in decoded_as(X_ARCHIVE, texts, ("favorite_count", "retweet_count")):
            wrapped = (item.get("tweet", item) if type(item) is dict else None for item in items)
            posts: list[Record] = [post if type(post) is dict else {} for post in wrapped]
            for post in posts:
                post.setdefault("user", owner)
                if notes:
                    _add_note(post, notes)
            reader.add_alike(X_ARCHIVE, posts, range(number, number + len(posts)))
            number += len(posts)
        yield reader.draft()


def _sibling_items(sibling: Sibling, name: str, reading: ReadContext) -> list[Record]:
    try:
        text = sibling(name)
        items = json.loads(text.partition(b"=")[2].rstrip().removesuffix(b";")) if text else []
        return [item for item in items if type(item) is dict]
    except (ValueError, TypeError, RecursionError, WordtreeError):
        reading.warn(
            f"{name} beside it is damaged, so {'authors' if 'account' in name else 'long texts'} are missing."
        )
        return []


def _notes(sibling: Sibling, reading: ReadContext) -> dict[int, list[str]]:
    """Long texts by the second in which they were posted. They have ids, but not those of their posts."""
    notes: dict[int, list[str]] = {}
    for item in (item for name in _NOTES for item in _sibling_items(sibling, name, reading)):
        try:
            note = item["noteTweet"]
            second = int(datetime.fromisoformat(note["createdAt"]).timestamp())
            notes.setdefault(second, []).append(str(note["core"]["text"]))
        except (KeyError, TypeError, ValueError):
            reading.warn("some entries of note-tweet.js are damaged, so those long posts are cut short.")
    return notes


def _add_note(post: Record, notes: dict[int, list[str]]) -> None:
    try:
        second = int(parsedate_to_datetime(post["created_at"]).timestamp())
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        return
    if candidates := notes.get(second):
        short = str(post.get("full_text")).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
        mentions, words = _split_mentions(short)
        # A thread is posted within one second, so the opening words tell its notes apart.
        opening = re.split("…|https?://", words)[0].strip()
        for length in (len(opening), _OPENING):
            for note in candidates:
                named, whole = _split_mentions(note)
                if whole.startswith(opening[:length]) and (opening or len(candidates) == 1):
                    post["long_text"] = note if named else mentions + note
                    return


def _split_mentions(text: str) -> tuple[str, str]:
    start = re.match(r"(?:@\w+\s+)*", text)
    end = start.end() if start else 0
    return text[:end], text[end:]
