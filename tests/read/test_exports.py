"""Small, invented records of each known format."""

import json
from datetime import UTC, datetime

import pytest
from reading import read_posts

from wordtree.common.errors import WordtreeError

ID, OTHER = "2100000000000000012", "2100000000000000007"
V1_TIME, ISO, UNIX = "Wed Sep 16 08:00:05 +0000 2026", "2026-09-16T08:00:05.000Z", 1789545605
MOMENT = datetime(2026, 9, 16, 8, 0, 5, tzinfo=UTC)
WHOLE, ESCAPED, CUT = "Tea & toast that lasts", "Tea &amp; toast that lasts", "RT @bea: Tea &amp; to…"
HTML = (
    '<p class="quote-inline">RE: <a href="x">x</a></p><p>Tea &amp; <a>t<span>oast</span></a> that lasts</p>'
)
URI = "at://did:plc:ada/app.bsky.feed.post/3k"
PUBLIC = "https://www.w3.org/ns/activitystreams#Public"

V1 = {"id": 2.1e18, "id_str": ID, "created_at": V1_TIME, "lang": "en", "user": {"screen_name": "ada"}}
V2 = {"id": ID, "created_at": ISO, "lang": "en", "author_id": "5"}
USERS = [{"id": "5", "username": "ada"}]
LEGACY = {"created_at": V1_TIME, "lang": "en", "full_text": "Tea &amp;…"}
NOTE = {"note_tweet": {"note_tweet_results": {"result": {"text": WHOLE}}}}
WEB = {
    "rest_id": ID,
    "legacy": LEGACY,
    "core": {"user_results": {"result": {"core": {"screen_name": "ada"}}}},
}
STATUS = {
    "id": "7",
    "uri": "https://s.example/7",
    "created_at": ISO,
    "language": "en",
    "account": {"acct": "ada"},
}
RECORD = {"$type": "app.bsky.feed.post", "text": WHOLE, "createdAt": ISO, "langs": ["en-GB"]}
COMMIT = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": "3k", "record": RECORD}
VIEW = {"uri": URI, "author": {"did": "did:plc:ada", "handle": "ada"}, "record": RECORD}

ORIGINALS = {
    "v1": {**V1, "text": "Tea…", "extended_tweet": {"full_text": ESCAPED}},
    "v1 search": {"statuses": [{**V1, "full_text": ESCAPED}], "search_metadata": {"count": 1}},
    "v2 page": {
        "data": [{**V2, "text": "Tea", "note_tweet": {"text": ESCAPED}}],
        "includes": {"users": USERS},
    },
    "v2 stream": {"data": {**V2, "text": "Tea", "note_post": {"text": WHOLE}}, "includes": {"users": USERS}},
    "v2 flat": {**V2, "text": ESCAPED, "author": USERS[0], "public_metrics": {}},
    "zeeschuimer": {"source_platform": "twitter.com", "item_id": ID, "data": {**WEB, **NOTE}},
    "zeeschuimer, wrapped": {"source_platform": "twitter.com", "data": {"tweet": {**WEB, **NOTE}}},
    "4cat lines": {**WEB, **NOTE, "__import_meta": {}},
    "web": {
        "data": {
            "timeline": {"entries": [{"content": {"tweet_results": {"result": {"tweet": {**WEB, **NOTE}}}}}]}
        }
    },
    "snscrape": {
        "id": int(ID),
        "date": ISO,
        "lang": "en",
        "rawContent": ESCAPED,
        "user": {"username": "ada"},
    },
    "apify": {
        "id": ID,
        "createdAt": V1_TIME,
        "lang": "en",
        "text": "T",
        "fullText": ESCAPED,
        "author": {"userName": "ada"},
    },
    "mastodon": {**STATUS, "content": HTML, "visibility": "unlisted"},
    "mastodon socket": {"event": "update", "payload": json.dumps({**STATUS, "content": HTML})},
    "bluesky search": {"posts": [VIEW], "cursor": "1"},
    "bluesky thread": {
        "thread": {"$type": "x#threadViewPost", "post": VIEW, "replies": [{"$type": "x", "post": VIEW}]}
    },
    "bluesky feed": {"feed": [{"post": VIEW, "reply": {"parent": {**VIEW, "uri": URI + "x"}}}]},
}
RETWEETED = [{"type": "quoted", "id": "1"}, {"type": "retweeted", "id": OTHER}]
REPOSTS = {
    "v1": {**V1, "text": CUT, "retweeted_status": {"text": "Tea…", "extended_tweet": {"full_text": ESCAPED}}},
    "v2 page": {
        "data": [{**V2, "text": CUT, "referenced_tweets": RETWEETED}],
        "includes": {"users": USERS, "tweets": [{"id": "1", "text": "no"}, {"id": OTHER, "text": ESCAPED}]},
    },
    "v2, new words": {
        "data": [{**V2, "text": CUT, "referenced_posts": [{"type": "reposted", "id": OTHER}]}],
        "includes": {"users": USERS, "posts": [{"id": OTHER, "text": "T", "note_post": {"text": WHOLE}}]},
    },
    "v2 flat": {
        **V2,
        "text": CUT,
        "author": USERS[0],
        "referenced_tweets": [{**RETWEETED[1], "text": ESCAPED}],
    },
    "web": {
        **WEB,
        "legacy": {**LEGACY, "retweeted_status_result": {"result": {"tweet": {"legacy": LEGACY, **NOTE}}}},
    },
    "snscrape": {**ORIGINALS["snscrape"], "rawContent": CUT, "retweetedTweet": {"rawContent": ESCAPED}},
    "mastodon": {**STATUS, "content": "", "reblog": {"content": HTML}},
}


def facts(posts):
    return posts.select("text", "created_at", "author", "lang", "repost").unique().rows()


@pytest.mark.parametrize(
    ("payload", "repost"),
    [
        pytest.param(p, rt, id=f"{n} {rt}")
        for rt, ps in ((False, ORIGINALS), (True, REPOSTS))
        for n, p in ps.items()
    ],
)
def test_each_payload_in_each_layout(read, payload, repost):
    expected = [(WHOLE, MOMENT, "ada", "en", repost)]
    before = json.dumps(payload)
    assert facts(read_posts([[payload]])) == expected
    assert json.dumps(payload) == before
    pretty = json.dumps(payload, indent=2)
    # From twenty values up, only the fields that formats name are parsed.
    for content in ([payload], [payload] * 30, pretty, (pretty + "\n") * 30, json.dumps([payload] * 30)):
        posts = read("a.json", content)
        assert (posts.height, facts(posts)) == (1, expected)


def test_bare_and_wrapped_posts_of_one_format_keep_their_order(read):
    posts = [{**V1, "id_str": str(n), "text": f"tea {n}"} for n in range(1, 99)]
    lines = [{"tweet": post} if n % 7 == 0 else post for n, post in enumerate(posts)]
    assert read("a.jsonl", lines)["text"].to_list() == [post["text"] for post in posts]


def test_formats_may_be_mixed_and_keep_their_order(read):
    lines = [ORIGINALS["mastodon"], {"text": "plain"}, ORIGINALS["v1"], {"limit": {"track": 3}}, VIEW]
    assert read("a.jsonl", lines)["_network"].to_list() == ["mastodon", None, "x", "bluesky"]


TABLES = {
    "twarc-csv": f"id,referenced_tweets.retweeted.id,created_at,text,lang,author.username\n"
    f"{ID},{OTHER},{ISO},{ESCAPED},en,ada",
    "4CAT": "id,timestamp,unix_timestamp,author,body,language_guess,is_retweet,quote_body\n"
    f"{ID},2026-09-16 10:00:05,{UNIX},ada,RT @bea: {WHOLE},en,yes,other words",
    "TCAT": f"\ufeffid\ttime\tfrom_user_name\ttext\tlang\tfrom_user_lang\n{ID}\t{UNIX}\tada\t{WHOLE}\ten\tfr",
    "minet": f"id,timestamp_utc,user_screen_name,text,lang,retweeted_id\n{ID},{UNIX}.0,ada,RT @bea: {WHOLE},en,{OTHER}",
    "Apify": f"author/userName,createdAt,fullText,id,isRetweet,lang,text\nada,{V1_TIME},{ESCAPED},{ID},false,en,Tea",
}


@pytest.mark.parametrize("name", TABLES)
def test_each_table(read, said, name):
    posts = read("a.csv", TABLES[name])
    assert facts(posts) == [(WHOLE, MOMENT, "ada", "en", name not in ("TCAT", "Apify"))]
    assert posts["_key"][0] == read_posts([[ORIGINALS["v1"]]])["_key"][0]
    assert any(f"({name})" in line for line in said)


def test_sentiment140(read):
    line = '"0","1467810369","Wed Sep 16 01:00:05 PDT 2026","NO_QUERY","ada","&quot;Café&quot; is shut"\r'
    posts = read("a.csv", (line * 2).encode("latin-1"))
    assert (
        posts.select("text", "created_at", "author", "polarity").rows()
        == [('"Café" is shut', MOMENT, "ada", "0")] * 2
    )


def test_a_page_of_100_posts_without_its_includes(read):
    posts = [{"id": str(int(ID) + n), "text": f"tea {n}"} for n in range(100)]
    page = {"data": posts, "includes": {"tweets": [{"id": OTHER, "text": "context"}]}, "meta": {}}
    assert read("a.jsonl", [page, {"meta": {"result_count": 0}}])["text"].to_list() == [
        p["text"] for p in posts
    ]


def test_a_retweet_without_its_original_stays_cut_until_a_whole_copy_is_read(write):
    cut = {"data": [{"id": ID, "text": "RT @bea: Tea…", "referenced_tweets": RETWEETED}]}
    assert read_posts([[cut]]).select("text", "repost").row(0) == ("RT @bea: Tea…", True)
    assert read_posts([[cut], [REPOSTS["v1"]]])["text"].to_list() == [WHOLE]


@pytest.mark.parametrize("user", [None, "ada", [], {"name": "Ada"}, 7])
def test_a_missing_or_moved_author_keeps_the_post(read, user):
    assert read("a.jsonl", [{**ORIGINALS["v1"], "user": user}] * 30)["text"].to_list() == [WHOLE]


def test_the_latest_edit_wins_in_either_order():
    old = {"id": OTHER, "text": "a longer first try", "edit_history_tweet_ids": [OTHER]}
    new = {"id": ID, "text": "edited", "edit_history_tweet_ids": [OTHER, ID]}
    toot = {**STATUS, "content": "a longer first try"}
    sky = {"did": "did:plc:ada", "time_us": UNIX * 10**6, "kind": "commit", "commit": COMMIT}
    update = {**COMMIT, "operation": "update", "record": {**RECORD, "text": "edited"}}
    for pair in (
        (old, new),
        (toot, {**toot, "content": "edited", "edited_at": ISO}),
        (sky, {**sky, "time_us": UNIX * 10**6 + 1, "commit": update}),
    ):
        for versions in (pair, pair[::-1]):
            assert read_posts([list(versions)])["text"].to_list() == ["edited"]


def test_users_own_fields_stay_beside_an_export(read):
    assert read("a.jsonl", [{**ORIGINALS["v1"], "stance": "for"}] * 30)["stance"].to_list() == ["for"]


JETSTREAM = {
    "first": {"did": "did:plc:ada", "time_us": UNIX * 10**6, "kind": "commit", "commit": COMMIT},
    "second": {
        "$type": "message",
        "payload": {"$type": "x#commit", "did": "did:plc:ada", "time": ISO, **COMMIT},
    },
    "firehose": {
        "repo": "did:plc:ada",
        "path": "app.bsky.feed.post/3k",
        "action": "create",
        "record": RECORD,
    },
    "repository": {"records": [{"uri": URI, "cid": "b", "value": RECORD}]},
}
DELETE = {
    **JETSTREAM["first"],
    "commit": {"operation": "delete", "collection": "app.bsky.feed.post", "rkey": "3k"},
}


@pytest.mark.parametrize("shape", JETSTREAM)
def test_bluesky_events(read, shape):
    like = {**JETSTREAM["first"], "commit": {**COMMIT, "collection": "app.bsky.feed.like"}}
    posts = read("a.jsonl", [like, JETSTREAM[shape]] * 15)
    assert posts.select("id", "text", "created_at", "lang", "did", "url").rows() == [
        (URI, WHOLE, MOMENT, "en", "did:plc:ada", "https://bsky.app/profile/did:plc:ada/post/3k")
    ]


def test_a_post_deleted_later_in_a_capture_stays_out(read, small_blocks):
    others = [{**JETSTREAM["first"], "commit": {**COMMIT, "rkey": f"r{n}"}} for n in range(200)]
    posts = read("a.jsonl", [JETSTREAM["first"], *others, DELETE])
    assert posts.height == 200
    assert URI not in posts["id"]


def test_events_that_take_something_back():
    gone = {"did": "did:plc:bea", "kind": "account", "account": {"did": "did:plc:bea", "active": False}}
    gone_too = {
        "$type": "message",
        "payload": {"$type": "x#account", "did": "did:plc:cy", "account": {"active": False}},
    }
    back = {**gone, "account": {"active": True}}
    events = [
        DELETE,
        gone,
        gone_too,
        back,
        {"event": "delete", "payload": "7"},
        {"delete": {"status": {"id_str": ID}}},
    ]
    views = [VIEW | {"uri": URI.replace("ada", name)} for name in ("ada", "bea", "cy", "di")]
    toots = [ORIGINALS["mastodon"] | {"id": number, "uri": f"https://s.example/{number}"} for number in "78"]
    assert read_posts([[*views, ORIGINALS["v1"], *toots, *events]])["id"].to_list() == [views[3]["uri"], "8"]
    assert read_posts([[VIEW]])["did"].to_list() == ["did:plc:ada"]


def test_private_mastodon_posts_stay_out(read, said):
    def activity(name, to, cc):
        note = {"id": f"https://s.example/{name}", "content": f"<p>{name}</p>", "contentMap": {"pt": name}}
        return {
            "type": "Create",
            "actor": "https://s.example/users/ada",
            "published": ISO,
            "to": to,
            "cc": cc,
            "object": note,
        }

    followers = ["https://s.example/users/ada/followers"]
    boost = {**activity("b", [PUBLIC], []), "type": "Announce", "object": "https://s.example/9"}
    items = [activity("public", [PUBLIC], []), activity("unlisted", followers, [PUBLIC]), boost]
    items += [
        activity("followers", followers, []),
        activity("direct", ["https://s.example/users/Public"], []),
    ]
    posts = read("outbox.json", json.dumps({"type": "OrderedCollection", "orderedItems": items}))
    assert posts.select("text", "author", "lang").rows() == [
        (t, "ada@s.example", "pt") for t in ("public", "unlisted")
    ]
    assert "2 private" in said[-1]
    with pytest.raises(WordtreeError, match="2 private"):
        read("a.jsonl", [{**STATUS, "content": "x", "visibility": v} for v in ("private", "direct")])


def test_reddit(read):
    base = {
        "id": "a1",
        "created_utc": str(UNIX),
        "author": "ada",
        "subreddit": "tea",
        "permalink": "/r/tea/a1",
    }
    lines = [
        {**base, "body": "&gt; tea"},
        {**base, "title": "Tea", "selftext": "Hot"},
        {**base, "id": "a2", "body": "[removed]"},
    ]
    lines += [{**base, "id": "a3", "title": "Link", "selftext": "[deleted]", "author": "[deleted]"}]
    posts = read("RC_2026-09", lines)
    assert posts.select("text", "author").rows() == [("> tea", "ada"), ("Tea\nHot", "ada"), ("Link", None)]
    assert posts.select("created_at", "subreddit", "url").row(0) == (
        MOMENT,
        "tea",
        "https://www.reddit.com/r/tea/a1",
    )


def test_adverts_tombstones_and_fillers_are_counted(read, said):
    entries = [{**WEB, "promoted": True}, {"__typename": "TweetTombstone"}, {**WEB, "rest_id": OTHER}]
    lines = [{"source_platform": "twitter.com", "data": entry} for entry in entries] + [{"noResults": True}]
    assert read("a.ndjson", lines)["id"].to_list() == [OTHER]
    assert all(why in said[-1] for why in ("advertising (line 1)", "unavailable (line 2)", "(line 4)"))


@pytest.mark.parametrize(
    ("payload", "seems"),
    [
        ({"data": USERS, "includes": {"tweets": [{"id": ID, "text": "pinned"}]}}, "1 user profile"),
        ({"data": [{"start": ISO, "tweet_count": 3}], "meta": {}}, "count of posts"),
        (
            {"screen_name": "a", "followers_count": 1, "description": "", "status": ORIGINALS["v1"]},
            "user profile",
        ),
        ({"type": "OrderedCollection", "orderedItems": ["https://s.example/1"]}, "liked or saved link"),
        ({"inbox": "a", "outbox": "b", "summary": "all about me and my tea"}, "user profile"),
        (DELETE, "1 deletion notice"),
        ({"errors": [{"title": "Unauthorized"}]}, "error response"),
        ({"meta": {"result_count": 0}}, "empty page"),
        ({"name": "wordtree", "version": 3}, "no text column"),
    ],
)
def test_a_file_without_posts_says_what_it_seems_to_be(read, payload, seems):
    with pytest.raises(WordtreeError, match=seems):
        read("a.json", [payload])


def test_reddits_markup_is_not_read_as_words(read):
    body = "Ask [the mods](/message/compose?to=tea) or [see](https://a.example/b).&amp;#x200B; [sic] (ok)"
    posts = read("a.jsonl", [{"id": "a1", "created_utc": 1789545605, "body": body}])
    assert posts["text"].to_list() == ["Ask the mods or see. [sic] (ok)"]
