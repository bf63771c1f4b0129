"""Bluesky's events, views and records, each reduced to the one flat record that `formats.BLUESKY` describes."""

from wordtree.read.fields import Record

POST = "app.bsky.feed.post"
_COUNTS = ("likeCount", "repostCount", "replyCount", "indexedAt")
_RECORD = ("$type", "text", "createdAt", "langs")

# Every field that this module looks at.
PATHS = (
    *("did", "repo", "time_us", "time", "kind", "uri", "path", "rkey", "collection", "operation", "action"),
    *("author.handle", "author.did", "account.active", "account.did", "active", *_COUNTS, *_RECORD),
    *(f"commit.{name}" for name in ("rkey", "collection", "operation")),
    *(f"{parent}.{name}" for parent in ("commit.record", "record", "value") for name in _RECORD),
)


def flat_post(item: Record) -> Record | None:
    """The post in an item, which is only its `uri` and `deleted` for a deletion, or None if it is no post."""
    commit = item.get("commit")
    if type(commit) is not dict:
        commit = item
    if commit.get("collection", POST) != POST:
        return None
    record = commit.get("record") or item.get("value") or item
    author = item.get("author")
    if type(author) is not dict:
        author = {"did": author}
    did, uri = item.get("did") or item.get("repo") or author.get("did"), item.get("uri")
    if uri is None and did and ("rkey" in commit or "path" in commit):
        uri = f"at://{did}/{commit.get('path') or f'{POST}/' + str(commit.get('rkey'))}"
    if type(record) is not dict or (
        record is not item and not str(record.get("$type", POST)).startswith(POST)
    ):
        return None
    if uri is not None and POST not in str(uri):
        return None
    if (commit.get("operation") or commit.get("action")) == "delete":
        return {"uri": uri, "deleted": True} if uri else None
    text = record.get("text")
    if type(text) is not str:
        return None
    post = {
        "uri": uri,
        "text": text,
        "createdAt": record.get("createdAt") or record.get("created_at"),
        "langs": record.get("langs"),
        "did": did or (uri and str(uri).removeprefix("at://").partition("/")[0]),
        "seen": item.get("time_us") or item.get("time"),
    }
    if "handle" in author:
        post.update({name: item.get(name) for name in _COUNTS}, handle=author["handle"])
    return post
