"""X's recent search, filtered stream and stream rules."""

import json
import time
from datetime import UTC, datetime
from itertools import count

from live.fakes.server import Fake

TOKEN = "AAAA-a-token-for-tests"
WEEK = 7 * 86_400
_serial = count(1000)


def id_at(moment):
    return str((int(moment * 1000) - 1288834974657) << 22 | next(_serial))


def time_of(post_id):
    return ((int(post_id) >> 22) + 1288834974657) / 1000


def problem(status, title, kind, **more):
    return status, {"title": title, "type": f"https://api.x.com/2/problems/{kind}", **more}


class FakeX(Fake):
    def __init__(self):
        super().__init__()
        self.posts, self.rules = [], []
        self.billed = 0

    def post(self, text, *, ago=0, rules=None, **more):
        """Publish a post. Search finds it, and so does the stream if one is open."""
        moment = time.time() - ago
        post = {"id": id_at(moment), "text": text, "author_id": "501", "lang": "en"}
        post |= {
            "created_at": datetime.fromtimestamp(moment, UTC).isoformat(),
            "edit_history_tweet_ids": [post["id"]],
        }
        post |= more
        if rules is None:
            self.posts.append(post)
        if self.stream and not ago:
            self.billed += 1
            matching = [{key: rule[key] for key in rule.keys() - {"value"}} for rule in rules or self.rules]
            self.write(json.dumps({"data": post, "matching_rules": matching}).encode() + b"\r\n")
        return post

    def answer(self, asked):
        if asked.headers.get("Authorization") != f"Bearer {TOKEN}":
            return 401, {"title": "Unauthorized", "type": "about:blank", "status": 401}
        if asked.path.endswith("/recent"):
            return self._search(asked.query)
        if asked.path.endswith("/rules"):
            return 200, self._change_rules(asked.body) if asked.body else {
                "data": self.rules
            } if self.rules else {}
        return (200, self.open_stream()) if self.rules else (409, {"title": "ConnectionException"})

    def _change_rules(self, body):
        if "delete" in body:
            self.rules = [rule for rule in self.rules if rule["id"] not in body["delete"]["ids"]]
            return {"meta": {"summary": {"deleted": len(body["delete"]["ids"])}}}
        added = [rule | {"id": str(next(_serial))} for rule in body["add"]]
        self.rules += added
        return {"data": added, "meta": {"summary": {"created": len(added)}}}

    def _search(self, query):
        start, end = (
            datetime.fromisoformat(query[name]).timestamp() if name in query else default
            for name, default in (("start_time", time.time() - WEEK + 1), ("end_time", time.time() + 1))
        )
        size, since = int(query.get("max_results", 10)), query.get("since_id")
        wrong = {
            "max_results": not 10 <= size <= 100,
            "since_id": since and (time_of(since) < time.time() - WEEK or "start_time" in query),
            "start_time": start < time.time() - WEEK or start >= end,
        }
        for name in (name for name, is_wrong in wrong.items() if is_wrong):
            errors = [{"parameters": {name: [query[name]]}, "message": f"Invalid '{name}'."}]
            return problem(400, "Invalid Request", "invalid-request", errors=errors)
        below = int(query.get("next_token", 1 << 63))
        found = [
            p
            for p in self.posts
            if start <= time_of(p["id"]) < end and int(since or 0) < int(p["id"]) < below
        ]
        found.sort(key=lambda post: -int(post["id"]))
        page = found[:size]
        self.billed += len(page)
        if not page:
            return 200, {"meta": {"result_count": 0}}
        meta = {"newest_id": page[0]["id"], "oldest_id": page[-1]["id"], "result_count": len(page)}
        return 200, {"data": page, "meta": meta | ({"next_token": page[-1]["id"]} if found[size:] else {})}
