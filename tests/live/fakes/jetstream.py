"""Bluesky's Jetstream, in both of its protocols."""

import json
import threading
import time
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from urllib.parse import parse_qsl, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

POST = "app.bsky.feed.post"
V2 = "/xrpc/network.bsky.jetstream.subscribeEvents"
_serial = count(1)


def iso(moment):
    return datetime.fromtimestamp(moment, UTC).isoformat()


def commit(operation, rkey, text=None, *, did="did:plc:ada", ago=0, claimed=None):
    moment = time.time() - ago
    record = {"$type": POST, "text": text, "createdAt": claimed or iso(moment), "langs": ["en"]}
    change = {"operation": operation, "collection": POST, "rkey": rkey}
    change |= {} if operation == "delete" else {"record": record}
    return {"did": did, "time_us": int(moment * 1e6), "kind": "commit", "commit": change}


class FakeJetstream:
    def __init__(self):
        self.events, self.asked = [], []
        self.failures = deque()
        self.connections = 0
        self._socket = None
        self._lock = threading.Lock()
        self._server = serve(self._connected, "127.0.0.1", 0, process_request=self._check, compression=None)
        self.url = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def post(self, text, **more):
        rkey = f"k{next(_serial)}"
        self.emit(commit("create", rkey, text, **more))
        return rkey

    def emit(self, event):
        with self._lock:
            self.events.append(event)
            self._send(event)

    def write(self, frame):
        with suppress(ConnectionClosed, AttributeError):
            self._socket.send(frame)

    def cut(self):
        with self._lock:
            socket, self._socket = self._socket, None
        socket.close_socket()

    def close(self):
        self._server.shutdown()

    def _send(self, event):
        if self._socket and self._socket.request.path.startswith(V2):
            kind = f"network.bsky.jetstream.subscribeEvents#{event['kind']}"
            inner = event.get("commit") or {"account": event["account"]}
            payload = {
                "$type": kind,
                "seq": 1,
                "did": event["did"],
                "time": iso(event["time_us"] / 1e6),
                **inner,
            }
            event = {"$type": "message", "payload": payload}
        self.write(json.dumps(event))

    def _check(self, socket, request):
        query = dict(parse_qsl(urlsplit(request.path).query))
        self.asked.append(query)
        if self.failures:
            status, headers = self.failures.popleft()
            response = socket.respond(status, "no")
            response.headers.update(headers)
            return response
        wanted = "collections" if request.path.startswith(V2) else "wantedCollections"
        return None if query.keys() - {"cursor"} == {wanted} else socket.respond(400, "unknown parameter")

    def _connected(self, socket):
        cursor = dict(parse_qsl(urlsplit(socket.request.path).query)).get("cursor")
        with self._lock:
            self._socket = socket
            for event in self.events if cursor else ():
                if event["time_us"] >= int(cursor):
                    self._send(event)
            self.connections += 1
        with suppress(ConnectionClosed):
            socket.recv()
