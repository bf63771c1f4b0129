"""Every known kind of record, as data: which field is what.

A field is named by its path, which is `user.screen_name` both in JSON and in a table's header. Where several
are given, the first that has a value wins. Within a list, a number picks by position and a word by `type`.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import polars as pl
from polars import col

from wordtree.languages import N_

Paths = tuple[str, ...]

# Why records are left out. Each is a message that counts them.
PROFILES = N_("{n} user profile|{n} user profiles")
EMPTY_PAGES = N_("{n} empty page|{n} empty pages")
DAMAGED = N_("{n} damaged")
PRIVATE = N_("{n} private")
_DELETED = N_("{n} deleted")
WITHOUT_TEXT = N_("{n} without text")
RAGGED = N_("{n} with the wrong number of fields")
NOT_POSTS = N_("{n} of other kinds")
DELETION_NOTICES = N_("{n} deletion notice|{n} deletion notices")
BLUESKY_EVENTS = N_("{n} other Bluesky event|{n} other Bluesky events")
BLUESKY_POST = "app.bsky.feed.post"


@dataclass(frozen=True, eq=False)
class Format:
    """Where one kind of record keeps each part of a post."""

    name: str
    marks: Paths = ()  # A record is of this kind if it has all the fields in any one of these.
    network: str | None = None
    id: Paths = ("id",)
    identity: Paths = ()  # What names the post across edits and servers, if `id` does not.
    edited: Paths = ()  # The time of this version.
    title: Paths = ()
    text: Paths = ("text",)
    original: Paths = ()  # The text of the post that this one reposts.
    original_id: Paths = ()  # That post's `identity`,
    original_author: Paths = ()  # and its author.
    time: Paths = ("created_at",)
    author: Paths = ()
    lang: Paths = ("lang",)
    repost: Paths = ()
    url: Paths = ()
    html: bool = False
    verbatim: Paths = ()  # Texts in which `&amp;` is what the writer typed.
    extras: Mapping[str, str] = field(default_factory=dict)  # Nested fields worth a column of their own.
    derived: Mapping[str, pl.Expr] = field(default_factory=dict)  # Fields worked out from others.
    skip: Mapping[str, pl.Expr] = field(default_factory=dict)  # Why a record stays out, and when.
    deleted: pl.Expr | None = None  # When a record only says that the post with its id was deleted.

    @cached_property
    def roles(self) -> Paths:
        """The fields that become the table's own columns."""
        names = (*self.id, *self.identity, *self.edited, *self.title, *self.text, *self.original)
        return (*names, *self.time, *self.author, *self.lang, *self.repost, *self.url)

    @cached_property
    def paths(self) -> Paths:
        """Every field that is read."""
        rules = (
            *self.derived.values(),
            *self.skip.values(),
            *([] if self.deleted is None else [self.deleted]),
        )
        used = (name for rule in rules for name in rule.meta.root_names())
        return tuple(
            dict.fromkeys(
                (*self.roles, *self.original_id, *self.original_author, *self.extras.values(), *used)
            )
        )


def _under(parents: Paths, children: Paths) -> Paths:
    return tuple(f"{parent}.{child}" for parent in parents for child in children)


def _unprefixed(text: str, retweet: pl.Expr) -> pl.Expr:
    """Some tools write the whole original after `RT @name: `. A cut one keeps that sign."""
    return pl.when(retweet & ~col(text).str.ends_with("…")).then(col(text).str.replace(r"^RT @\w+: ", ""))


_V1_TEXT = ("extended_tweet.full_text", "full_text", "text")
X_V1 = Format(
    "X API v1.1",
    marks=("id_str full_text", "id_str text", "retweeted_status", "extended_tweet"),
    network="x",
    id=("id_str", "id"),
    identity=(
        "edit_history.initial_tweet_id",
        "edit_info.edit.initialTweetId",
        "edit_info.initial.editTweetIds.0",
    ),
    text=("long_text", *_V1_TEXT),
    original=_under(("retweeted_status",), _V1_TEXT),
    original_id=("retweeted_status.id_str",),
    original_author=("retweeted_status.user.screen_name",),
    author=("user.screen_name",),
    verbatim=("long_text",),
    skip={_DELETED: col("deleted_at").is_not_null()},
)
X_ARCHIVE = replace(X_V1, name="X archive")
X_DELETION = Format(
    X_V1.name, network="x", id=("delete.status.id_str",), deleted=col("delete.status.id_str") != ""
)

_V2_TEXT = ("note_tweet.text", "note_post.text", "text")
_V2_ORIGINALS = _under(("referenced_tweets", "referenced_posts"), ("retweeted", "reposted"))
X_V2 = Format(
    "X API v2",
    marks=tuple(
        f"id text {mark}"
        for mark in (
            *("edit_history_tweet_ids", "edit_history_post_ids", "referenced_tweets", "referenced_posts"),
            *("note_tweet", "note_post", "public_metrics", "__twarc", "author_id conversation_id author"),
        )
    ),
    network="x",
    identity=("edit_history_tweet_ids.0", "edit_history_post_ids.0"),
    text=_V2_TEXT,
    original=_under(_V2_ORIGINALS, _V2_TEXT),
    original_id=_under(_V2_ORIGINALS, ("id",)),
    author=("author.username", "author_id"),
    repost=_under(_V2_ORIGINALS, ("id",)),
    extras={name: f"public_metrics.{name}" for name in ("like_count", "retweet_count", "reply_count")},
)

TWARC_CSV = replace(
    X_V2,
    name="twarc-csv",
    marks=("id text referenced_tweets.retweeted.id", "id text __twarc.version"),
    identity=("first_id",),
    extras={},
    derived={
        "text": col("text").str.replace_all(r"\n", "\n", literal=True),
        "first_id": col("edit_history_tweet_ids").str.extract(r"(\d+)"),
    },
)

_WEB_NOTE = "note_tweet.note_tweet_results.result.text"
_WEB_ORIGINALS = ("legacy.retweeted_status_result.result", "legacy.retweeted_status_result.result.tweet")
X_WEB = Format(
    "X web data",
    marks=("rest_id legacy", "legacy user"),
    network="x",
    id=("rest_id", "legacy.id_str"),
    identity=("edit_control.initial_tweet_id", "edit_control.edit_tweet_ids.0"),
    text=(_WEB_NOTE, "legacy.full_text"),
    original=_under(_WEB_ORIGINALS, (_WEB_NOTE, "legacy.full_text")),
    original_id=_under(_WEB_ORIGINALS, ("rest_id",)),
    time=("legacy.created_at",),
    author=(
        *_under(("core.user_results.result",), ("core.screen_name", "legacy.screen_name")),
        "user.screen_name",
    ),
    lang=("legacy.lang",),
    verbatim=(_WEB_NOTE, *_under(_WEB_ORIGINALS, (_WEB_NOTE,))),
    extras={name: f"legacy.{name}" for name in ("favorite_count", "retweet_count", "reply_count")},
    skip={N_("{n} advertising"): col("promoted") == "true"},
)

SNSCRAPE = Format(
    "snscrape",
    marks=("id date rawContent", "id date content retweetedTweet", "id date content renderedContent"),
    network="x",
    id=("id_str", "id"),
    text=("rawContent", "content"),
    original=("retweetedTweet.rawContent", "retweetedTweet.content"),
    original_id=("retweetedTweet.id",),
    original_author=("retweetedTweet.user.username",),
    time=("date",),
    author=("user.username", "username"),
    url=("url",),
    # In a CSV the user is one cell, written by Python.
    derived={"username": pl.coalesce("username", col("user").str.extract(r"(?:'username': '|\.com/)(\w+)"))},
)

APIFY = Format(
    "Apify",
    marks=("id createdAt isRetweet", "id createdAt twitterUrl", "id createdAt fullText"),
    network="x",
    text=("fullText", "text"),
    original=("retweet.fullText", "retweet.text"),
    original_id=("retweet.id",),
    original_author=("retweet.author.userName",),
    time=("createdAt",),
    author=("author.userName",),
    repost=("isRetweet",),
    url=("url",),
    skip={NOT_POSTS: (col("type") == "mock_tweet") | (col("noResults") == "true")},
)

FOUR_CAT = Format(
    "4CAT",
    marks=("id body is_retweet unix_timestamp", "id body is_retweet thread_id"),
    network="x",
    text=("body",),
    original=("whole",),
    time=("unix_timestamp", "timestamp"),
    author=("author",),
    lang=("language_guess",),
    repost=("is_retweet",),
    derived={"whole": _unprefixed("body", col("is_retweet") == "yes")},
)

TCAT = Format(
    "TCAT",
    marks=("id text from_user_name",),
    network="x",
    time=("time", "created_at"),
    author=("from_user_name",),
    verbatim=("text",),
)

MINET = Format(
    "minet",
    marks=("id text timestamp_utc user_screen_name",),
    network="x",
    original=("whole",),
    original_id=("retweeted_id",),
    time=("timestamp_utc",),
    author=("user_screen_name",),
    repost=("retweeted_id",),
    url=("url",),
    verbatim=("text", "whole"),
    derived={"whole": _unprefixed("text", col("retweeted_id").is_not_null())},
)

_HANDLE = r"^https?://([^/]+)/(?:users/|@)([^/]+)$"
MASTODON = Format(
    "Mastodon",
    marks=("content account uri", "content account visibility", "content spoiler_text"),
    network="mastodon",
    identity=("uri", "url"),
    edited=("edited_at",),
    text=("content",),
    original=("reblog.content",),
    original_id=("reblog.uri",),
    original_author=("reblog.account.acct",),
    author=("account.acct", "account.username"),
    lang=("reblog.language", "language"),
    url=("url", "uri"),
    html=True,
    skip={
        PRIVATE: pl.any_horizontal(
            ~col(path).is_in(["public", "unlisted"]) for path in ("visibility", "reblog.visibility")
        )
    },
)

MASTODON_DELETION = Format(MASTODON.name, network="mastodon", id=("payload",), deleted=col("payload") != "")

_AUDIENCE = pl.concat_str("to", "cc", "object.to", "object.cc", separator=" ", ignore_nulls=True)
OUTBOX = Format(
    "Mastodon export",
    marks=("type actor object", "type object published", "type object to"),
    network="mastodon",
    id=("object.id",),
    edited=("object.updated",),
    text=("object.content",),
    time=("object.published", "published"),
    author=("actor",),
    lang=("language",),
    url=("object.url", "object.id"),
    html=True,
    extras={"spoiler_text": "object.summary"},
    derived={
        "actor": col("actor").str.replace(_HANDLE, "$2@$1"),
        "language": col("object.contentMap").str.extract(r'^\{"([\w-]+)"'),
    },
    skip={
        N_("{n} textless boost|{n} textless boosts"): col("type") == "Announce",
        NOT_POSTS: ~col("type").is_in(["Create", "Update"]),
        PRIVATE: ~_AUDIENCE.str.contains(r'(?:/ns/activitystreams#|as:|")Public\b'),
    },
)

# The record is under `commit` in Jetstream's first protocol, `value` in a repository, and `record` elsewhere.
_RECORDS = ("commit.record", "record", "value")
_DID = pl.coalesce("did", "repo", "author.did", col("uri").str.extract("^at://([^/]+)"))
_COLLECTION = pl.coalesce("commit.collection", "collection", pl.lit(BLUESKY_POST))
_PATH = pl.coalesce("path", _COLLECTION + "/" + pl.coalesce("commit.rkey", "rkey"))
_RECORD_TYPE = pl.coalesce("commit.collection", "collection", "record.$type", "value.$type", "path", "uri")
BLUESKY = Format(
    "Bluesky",
    marks=("did commit", "did operation rkey", "repo path action"),
    network="bluesky",
    id=("uri",),
    edited=("time_us", "time", "indexedAt"),
    text=(*_under(_RECORDS, ("text",)), "text"),
    time=(*_under(_RECORDS, ("createdAt", "created_at")), "createdAt", "time_us", "time", "indexedAt"),
    author=("author.handle", "did"),
    lang=(*_under(_RECORDS, ("langs.0",)), "langs.0"),
    verbatim=(*_under(_RECORDS, ("text",)), "text"),
    extras={"did": "did"},
    derived={
        "did": _DID,
        "uri": pl.coalesce("uri", pl.concat_str(pl.lit("at://"), _DID, pl.lit("/"), _PATH)),
    },
    skip={BLUESKY_EVENTS: ~_RECORD_TYPE.str.contains(BLUESKY_POST + "($|[#/])")},
    deleted=pl.coalesce("commit.operation", "operation", "action") == "delete",
)

BLUESKY_CLOSURE = Format(
    BLUESKY.name, network="bluesky", id=("did",), time=("time_us", "time"), deleted=col("did") != ""
)

MINET_BLUESKY = Format(
    "minet",
    marks=("uri text user_handle timestamp_utc",),
    network="bluesky",
    id=("uri",),
    text=("original_text", "text"),  # `text` has the quoted post joined to it.
    time=("timestamp_utc",),
    author=("user_handle",),
    lang=("user_langs",),
    url=("url",),
    verbatim=("original_text", "text"),
)

_GONE = ["[deleted]", "[removed]"]


def _unmarked(text: str) -> pl.Expr:
    """Reddit's Markdown without the targets of its links, or the entity that its editor puts on empty lines."""
    return col(text).str.replace_all(r"\[([^\[\]]+)\]\((?:https?:/)?/[^\s()]*\)|&(?:amp;)?#x200B;", "$1")


REDDIT = Format(
    "Reddit",
    marks=("created_utc body", "created_utc title selftext", "created_utc title subreddit"),
    network="reddit",
    identity=("fullname",),
    title=("title",),
    text=("body", "selftext"),
    time=("created_utc",),
    author=("author",),
    url=("permalink",),
    extras={name: name for name in ("subreddit", "score", "link_id", "parent_id", "link_flair_text")},
    derived={
        # Comments and submissions are numbered separately.
        "fullname": pl.when(col("title").is_null()).then("t1_" + col("id")).otherwise("t3_" + col("id")),
        "selftext": pl.when(~col("selftext").is_in(_GONE)).then(_unmarked("selftext")),
        "body": _unmarked("body"),
        "author": pl.when(col("author") != "[deleted]").then("author"),
        "permalink": col("permalink").str.replace("^/", "https://www.reddit.com/"),
    },
    skip={_DELETED: col("body").is_in(_GONE) | col("title").is_in([*_GONE, "[deleted by user]"])},
)

# What Wordtree itself writes. Its cells are exactly the posts', so nothing in them is tidied.
WORDTREE = Format(
    "Wordtree",
    marks=("text created_at author repost",),
    author=("author",),
    repost=("repost",),
    url=("url",),
    verbatim=("text",),
)

# The more particular come first.
FORMATS = (
    *(WORDTREE, TWARC_CSV, X_WEB, SNSCRAPE, APIFY, FOUR_CAT, TCAT, MINET, MINET_BLUESKY),
    *(X_V1, X_V2, MASTODON, OUTBOX, REDDIT, BLUESKY),
)


def recognise(fields: Collection[str], spelling: Callable[[str], str] = str) -> Format | None:
    """The format of a record or table that has these fields, which are written in the given spelling."""
    for known in FORMATS:
        if any(all(spelling(name) in fields for name in mark.split()) for mark in known.marks):
            return known
    return None
