"""Finds the posts inside pages, events and other wrappings, and says of each which format it has."""

import json
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

from wordtree.languages import N_
from wordtree.read import limits
from wordtree.read.columns import is_text_name
from wordtree.read.context import ReadContext
from wordtree.read.formats import (
    BLUESKY,
    BLUESKY_CLOSURE,
    BLUESKY_EVENTS,
    BLUESKY_POST,
    DAMAGED,
    EMPTY_PAGES,
    MASTODON_DELETION,
    NOT_POSTS,
    PRIVATE,
    PROFILES,
    WORDTREE,
    X_DELETION,
    X_V2,
    X_WEB,
    Format,
    recognise,
)
from wordtree.read.records.fields import Record

# What was found, and the record: a post of a known format, a row of somebody's own table (None),
# or something that is no post, with a few words that say what it is.
Found = tuple[Format | str | None, Record]
Opener = Callable[[Record, int], list[Found]]


# Fields that hold further records, and the other fields that this module looks at.
WRAPPERS = (
    *("data", "tweet", "statuses", "orderedItems", "post", "posts", "feed", "records", "payload", "includes"),
    *("tweets", "referenced_tweets", "referenced_posts", "replies"),
)
PATHS = (
    *(
        "meta.result_count",
        "matching_rules.id",
        "errors.title",
        "users.id",
        "users.username",
        "author_id",
        "type",
    ),
    *(
        "source_platform",
        "event",
        "delete.status.id_str",
        "limit",
        "username",
        "tweet_count",
        "_type",
        "$type",
    ),
)
_NO_OPTIONS = ReadContext()
# In an object around some rows, these describe the whole and are not a post's text.
_ABOUT = frozenset(("title", "description", "status", "summary", "subject"))
_LISTS = {
    *("statuses", "orderedItems", "posts", "feed", "records", "tweets", "items", "results", "children"),
    *("data", "rows", "messages", "comments"),
}
_V2_PAGE = frozenset(("meta", "includes", "matching_rules", "__twarc", "errors"))
_NOTICES = {
    **dict.fromkeys(
        ("limit", "scrub_geo", "status_withheld", "disconnect", "warning"),
        N_("{n} stream notice|{n} stream notices"),
    ),
    "errors": N_("{n} error response|{n} error responses"),
    "meta": EMPTY_PAGES,
    "noResults": EMPTY_PAGES,
    "like": N_("{n} like|{n} likes"),
    "dmConversation": PRIVATE,
    "noteTweet": NOT_POSTS,
}


def unwrap(value: Any, depth: int = 0) -> list[Found]:
    """All that one JSON value holds, in order."""
    if depth > limits.JSON_DEPTH:
        raise RecursionError
    if type(value) is dict:
        opener = opener_for(tuple(value))
        return opener(value, depth + 1) if callable(opener) else [(opener, value)]
    if type(value) is list:
        # Bare strings in a list may be the cells of a row, so they are not taken for posts.
        return [found for item in value for found in unwrap(None if type(item) is str else item, depth + 1)]
    return [(None, {"text": value})] if type(value) is str else [(NOT_POSTS, {})]


@lru_cache(maxsize=4096)
def opener_for(names: tuple[str, ...]) -> Opener | Format | str | None:
    """What a record with these fields is, or else the function that looks inside it."""
    fields = set(names)
    if known := recognise(fields):
        return None if known is WORDTREE else known  # Those are the rows of a table.
    for marks, opener in _OPENERS:
        if any(fields.issuperset(mark.split()) for mark in marks):
            return opener
    if "text" not in fields and (notice := next((_NOTICES[n] for n in names if n in _NOTICES), None)):
        return partial(_own_json, otherwise=notice) if len(fields) > 1 else notice
    return None if "text" in fields else _own_json


def as_rows(document: Any) -> Any:
    """The rows of a table that was saved by column, by id or in pandas' other ways. Anything else is unchanged."""
    if type(document) is not dict or not document:
        return document
    names, rows = document.get("columns"), document.get("data")
    if type(names) is list and type(rows) is list and all(type(row) is list for row in rows):
        return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    parts = list(document.values())
    if len({type(part) for part in parts}) > 1 or type(parts[0]) not in (dict, list):
        return document
    columns = [list(part.values()) if type(part) is dict else part for part in parts]
    texts = [cells for name, cells in zip(document, columns, strict=True) if is_text_name(name, _NO_OPTIONS)]
    if len(set(map(len, columns))) == 1 and any(cells and type(cells[0]) is str for cells in texts):
        return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]
    by_id = type(parts[0]) is dict and all(any(map(str.isdigit, name)) for name in document)
    return parts if by_id else document


def _own_json(record: Record, depth: int, otherwise: str | None = None) -> list[Found]:
    """A row of somebody's own table, or an object around the rows, or around one post."""
    if any(
        type(v) is str and is_text_name(str(k), _NO_OPTIONS) and k not in _ABOUT for k, v in record.items()
    ):
        return [(None, record)]
    for name in ("tweet", "post", "status", "payload", "thread"):
        if type(inner := record.get(name)) is dict and (found := unwrap(inner, depth)) and found[0][0]:
            return found
    lists = {k: v for k, v in record.items() if type(v) is list and v and k not in ("errors", "@context")}
    named = [v for k, v in lists.items() if k in _LISTS and type(v[0]) in (dict, str)]
    rows = max(named or [v for v in lists.values() if type(v[0]) is dict], key=len, default=[])
    if named or (rows and (len(record) < 4 or len(rows) > 20)):
        return [found for row in rows for found in unwrap(row, depth)]
    if any(record.get(name) == [] for name in _LISTS):
        return [(EMPTY_PAGES, record)]
    return [(otherwise, record)]


def _data(page: Record, depth: int) -> list[Found]:
    """`data` is where X's API, X's web pages, Zeeschuimer and Reddit all put their content."""
    data = page["data"]
    if type(data) not in (dict, list) or "text" in page:
        return _own_json(page, depth)
    items = data if type(data) is list else [data]
    if not items:
        return [(EMPTY_PAGES, page)]
    first = items[0] if type(items[0]) is dict else {}
    if "tweet_count" in first:
        return [(N_("{n} count of posts|{n} counts of posts"), item) for item in items]
    if "username" in first and page.keys() & _V2_PAGE and "text" not in first:
        return [(PROFILES, item) for item in items]
    if "text" in first and "id" in first and (page.keys() & _V2_PAGE or recognise(first) is X_V2):
        return _v2_posts(items, page.get("includes"))
    if "source_platform" not in page and type(data) is dict and (posts := list(_web_posts(data, depth))):
        return posts
    if "source_platform" in page and page["source_platform"] in ("twitter.com", "x.com"):
        return [found if found[0] else (N_("{n} unavailable"), page) for found in unwrap(data, depth)]
    return unwrap(data, depth)


def _by_id(includes: Record, *names: str) -> dict[str, Record]:
    lists = (includes[name] for name in names if type(includes.get(name)) is list)
    return {str(item.get("id")): item for items in lists for item in items if type(item) is dict}


def _v2_posts(posts: list[Any], includes: Any) -> list[Found]:
    """A page's posts, with their authors and originals put in place as twarc does when it flattens them."""
    includes = includes if type(includes) is dict else {}
    users, originals = _by_id(includes, "users"), _by_id(includes, "tweets", "posts")
    found: list[Found] = []
    for post in posts:
        if type(post) is not dict or "text" not in post:
            found.append((NOT_POSTS, {}))
            continue
        if users and (author := users.get(str(post.get("author_id")))):
            post = {**post, "author": author}
        if originals and type(links := post.get("referenced_tweets") or post.get("referenced_posts")) is list:
            links = [{**originals.get(str(it.get("id")), {}), **it} for it in links if type(it) is dict]
            post = {**post, "referenced_tweets": links}
        found.append((X_V2, post))
    return found


def _web_posts(value: Any, depth: int) -> Iterator[Found]:
    """The entries of a timeline, however deep X has put them. Quoted posts within them are not entries."""
    if depth > limits.JSON_DEPTH:
        raise RecursionError
    if type(value) is dict and type(entry := value.get("tweet_results") or value.get("tweetResult")) is dict:
        post = entry.get("result")
        post = post.get("tweet", post) if type(post) is dict else None
        if type(post) is not dict or "legacy" not in post:
            yield N_("{n} unavailable"), value
        else:
            yield X_WEB, {**post, "promoted": True} if "promotedMetadata" in value else post
    elif type(value) in (dict, list):
        for inner in value.values() if type(value) is dict else value:
            if type(inner) in (dict, list):
                yield from _web_posts(inner, depth + 1)


def _bluesky_view(view: Record, depth: int) -> list[Found]:
    return (
        [(BLUESKY, view)] if type(view.get("record") or view.get("value")) is dict else _own_json(view, depth)
    )


def _bluesky_account(event: Record, depth: int) -> list[Found]:
    account = event.get("account", event)
    if type(account) is dict and account.get("active") is False:
        return [(BLUESKY_CLOSURE, event)]
    return [(BLUESKY_EVENTS, event)]


def _bluesky_typed(item: Record, depth: int) -> list[Found]:
    """A bare Bluesky record, or a frame of Jetstream's second protocol."""
    if type(item.get("payload")) is dict:
        return unwrap(item["payload"], depth)
    if "post" in item:
        return unwrap([item["post"], item.get("replies") or []], depth)
    return [(BLUESKY if item["$type"] == BLUESKY_POST else BLUESKY_EVENTS, item)]


def _mastodon_event(event: Record, depth: int) -> list[Found]:
    name, payload = event["event"], event["payload"]
    if name == "delete":
        return [(MASTODON_DELETION, event)]
    if name not in ("update", "status.update"):
        return [(N_("{n} other Mastodon event|{n} other Mastodon events"), event)]
    try:
        return unwrap(json.loads(payload) if type(payload) is str else payload, depth)
    except ValueError:
        return [(DAMAGED, event)]


def _mastodon_export(part: Record, depth: int) -> list[Found]:
    """Likes and bookmarks are lists like the outbox, but of bare links."""
    items = part.get("orderedItems")
    if type(items) is not list:
        return [(PROFILES, part)]
    return (
        [(N_("{n} liked or saved link|{n} liked or saved links"), {})] * len(items)
        if items and type(items[0]) is str
        else unwrap(items, depth)
    )


def _x_deletion(notice: Record, depth: int) -> list[Found]:
    return [(X_DELETION, notice)] if type(notice["delete"]) is dict else _own_json(notice, depth)


def _x_user(user: Record, depth: int) -> list[Found]:
    """A profile carries its owner's latest post, which is not what the file is about."""
    return [(PROFILES, user)] if "status" in user else _own_json(user, depth)


def _snscrape_other(record: Record, depth: int) -> list[Found]:
    return [(PROFILES, record)] if str(record["_type"]).endswith(".User") else _own_json(record, depth)


_OPENERS: tuple[tuple[tuple[str, ...], Opener], ...] = (
    (("uri record", "uri value", "path record", "rkey record"), _bluesky_view),
    (("did kind time_us", "did account", "did active"), _bluesky_account),
    (("$type",), _bluesky_typed),
    (("event payload",), _mastodon_event),
    (("data",), _data),
    (("delete",), _x_deletion),
    (("screen_name followers_count description",), _x_user),
    (("orderedItems", "inbox outbox"), _mastodon_export),
    (("_type",), _snscrape_other),
)
