"""An HTTP server that records what it is asked, can be told to fail, and can hold a stream open."""

import json
import queue
import threading
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

CLOSE, CUT = object(), object()


@dataclass
class Asked:
    method: str
    path: str
    query: dict
    headers: dict
    body: object


class Fake:
    """`answer` gives `(status, body)` or `(status, body, headers)`. A body that is a queue is streamed."""

    def __init__(self):
        self.asked = []
        self.failures = defaultdict(deque)
        self.stream = None
        self.connections = 0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, asked):
        return 204, b""

    def fail(self, path, *answers):
        """Give these answers to the next requests whose path ends so."""
        self.failures[path].extend(answers)

    def calls(self, path):
        return [each for each in self.asked if each.path.endswith(path)]

    def open_stream(self):
        self.stream = queue.Queue()
        self.connections += 1
        return self.stream

    def write(self, piece):
        """Send bytes down the open stream, or end it: in good order with CLOSE, or abruptly with CUT."""
        stream = self.stream
        if piece in (CLOSE, CUT):
            self.stream = None
        if stream:
            stream.put(piece)

    def close(self):
        self.write(CLOSE)
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        fake, url = self.server.fake, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        asked = Asked(self.command, url.path, dict(parse_qsl(url.query)), dict(self.headers), body)
        fake.asked.append(asked)
        failing = next(
            (each for path, each in list(fake.failures.items()) if each and url.path.endswith(path)), None
        )
        answer = failing.popleft() if failing else fake.answer(asked)
        self.close_connection = True
        if answer is not CUT:
            with suppress(OSError):
                self._reply(*answer)

    do_POST = do_GET

    def _reply(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Connection": "close", **(headers or {})}.items():
            self.send_header(name, value)
        if not isinstance(body, queue.Queue):
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)
            return
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        while (piece := body.get()) not in (CLOSE, CUT):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n" if piece is CLOSE else b"ff\r\n{")

    def log_message(self, *_):
        pass
