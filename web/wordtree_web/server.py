"""Running the app under waitress."""

import errno
import logging
import os
import secrets
import socket
import sys
import webbrowser
from urllib.parse import urlencode

from waitress.server import BaseWSGIServer, create_server

from wordtree.common.errors import WordtreeError
from wordtree.options import Serving
from wordtree_web.app import create_app
from wordtree_web.http.guard import Guard, is_loopback
from wordtree_web.http.pacing import MAX_HEAVY, Pacer
from wordtree_web.views.upload import MAX_UPLOAD_BYTES
from wordtree_web.workspace import Workspace

TOKEN_VARIABLE = "WORDTREE_TOKEN"
# Heavy requests may take only half of these.
_THREADS = 2 * MAX_HEAVY


def listen(serving: Serving) -> socket.socket:
    """Take the port. Do this first, so that a busy one is reported before any long work."""
    family = socket.AF_INET6 if ":" in serving.host else socket.AF_INET
    try:
        return socket.create_server((serving.host, serving.port), family=family, backlog=1024)
    except (OSError, UnicodeError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise WordtreeError(
                "Port {port} is in use. Try another --port, or --port 0 for any free one.",
                port=str(serving.port),
            ) from None
        raise WordtreeError(
            "Cannot listen on {host}, port {port} ({reason}). Try another --host or --port.",
            host=serving.host,
            port=str(serving.port),
            reason=error,
        ) from None


def make_server(workspace: Workspace, listener: socket.socket, guard: Guard | None = None) -> BaseWSGIServer:
    # Waiting a moment for a free thread is normal, and nothing to warn about.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        Pacer(create_app(workspace, guard)),
        sockets=[listener],
        threads=_THREADS,
        # Reading on while a request runs is how waitress notices that its client has gone.
        channel_request_lookahead=1,
        ident="wordtree",
        max_request_body_size=MAX_UPLOAD_BYTES,
    )
    assert isinstance(server, BaseWSGIServer)
    return server


def serve(
    workspace: Workspace, serving: Serving, listener: socket.socket | None = None, path: str = "/"
) -> None:
    """Serve until Ctrl-C. `path` is the page to announce and open."""
    listener = listener or listen(serving)
    bound, port = listener.getsockname()[:2]
    token = os.environ.get(TOKEN_VARIABLE) or None
    host = "localhost" if serving.host == "localhost" else f"[{bound}]" if ":" in bound else bound
    names = [name.lower() for name in serving.allow_host]
    # Another name means that something forwards other people's requests here.
    exposed = not is_loopback(bound) or bool(names)
    if not is_loopback(bound):
        names += [serving.host.lower(), socket.gethostname().lower()]
        host = socket.gethostname() if bound in ("0.0.0.0", "::") else host
    address = f"http://{host}:{port}{path}"
    if exposed and not token:
        token = secrets.token_urlsafe(24)
        address += ("&" if "?" in path else "?") + urlencode({"token": token})
    elif token:
        address += f" (add token= with the value of {TOKEN_VARIABLE} to its query string)"
    server = make_server(workspace, listener, Guard(token, tuple(names)))
    # Not through the log: the address may hold the token, and is wanted even under --quiet.
    sys.stderr.write(f"Serving at {address}  (Ctrl-C stops it)\n")
    sys.stderr.flush()
    if serving.open:
        webbrowser.open(address.partition(" ")[0])
    server.run()
