"""A Mastodon server's hashtag timelines and its stream."""

import json
import time

from live.fakes.jetstream import iso
from live.fakes.server import Fake

TOKEN = "a-mastodon-token-for-tests"


class FakeMastodon(Fake):
    def __init__(self):
        super().__init__()
        self.statuses = []
        self.streaming = self.url.replace("http", "ws")

    def post(self, text, **more):
        name = str(1000 + len(self.statuses))
        status = {
            "id": name,
            "uri": f"https://social.example/statuses/{name}",
            "created_at": iso(time.time()),
        }
        status |= {
            "visibility": "public",
            "language": "en",
            "account": {"acct": "ada"},
            "content": f"<p>{text}</p>",
        }
        self.statuses.append(status | more)
        self.event("update", json.dumps(self.statuses[-1]))
        return self.statuses[-1]

    def event(self, name, data):
        self.write(f"event: {name}\ndata: {data}\n\n".encode())

    def answer(self, asked):
        if asked.path == "/api/v2/instance":
            return 200, {"configuration": {"urls": {"streaming": self.streaming}}}
        streaming, token = "/streaming/" in asked.path, asked.headers.get("Authorization")
        if (streaming or token) and token != f"Bearer {TOKEN}":
            return 401, {"error": "The access token is invalid"}
        if streaming:
            return 200, self.open_stream()
        tagged = [each for each in self.statuses if f"#{asked.path.rpartition('/')[2]}" in each["content"]]
        limit = min(int(asked.query.get("limit", 20)), 40)
        if "min_id" in asked.query:
            return 200, [each for each in tagged if int(each["id"]) > int(asked.query["min_id"])][:limit][
                ::-1
            ]
        return 200, tagged[::-1][:limit]
