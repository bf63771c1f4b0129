"""Who may ask, and what a page may do.

A server on loopback needs no password, yet any site that its user visits can send it requests. So it answers
only to its own names, which defeats DNS rebinding, and takes changes only from its own pages.
"""

import base64
import hashlib
import hmac
import ipaddress
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from flask import Response, redirect, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, Forbidden, Unauthorized
from werkzeug.wrappers import Response as AnyResponse

from wordtree_web.http import asked

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'{styles}; img-src 'self' data:; font-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


@dataclass(frozen=True, repr=False)
class Guard:
    token: str | None = None
    names: tuple[str, ...] = ()
    """Host names to answer to besides loopback's."""

    def check(self) -> AnyResponse | None:
        """Refuse the request, answer it with a redirect, or let it through."""
        host = re.sub(r":\d+$", "", request.headers.get("Host", "")).strip("[]").lower()
        # An address in figures cannot be rebound, and the token guards it.
        if not (is_loopback(host) or host in self.names or (self.token and _address(host))):
            raise BadRequest(
                "This server does not answer to that host name. Start it with --allow-host NAME."
            )
        if request.method not in ("GET", "HEAD") and _is_from_another_site():
            raise Forbidden("Other sites cannot change anything here. Use this server's own page.")
        return self._check_token(self.token) if self.token else None

    def _check_token(self, token: str) -> AnyResponse | None:
        # The browser keeps only something derived from the token, under a name that two servers do not share.
        session = hmac.new(token.encode(), b"session", "sha256").hexdigest()
        cookie = f"wordtree-{session[:8]}"
        if request.method == "GET" and _same(request.args.get("token", ""), token):
            response = redirect(asked.link("/" + request.path.lstrip("/\\")), 303)
            response.set_cookie(cookie, session, httponly=True, samesite="Lax")
            return response
        if _same(request.cookies.get(cookie, ""), session) or _same(
            request.headers.get("Authorization", ""), f"Bearer {token}"
        ):
            return None
        raise Unauthorized(
            "This server needs its token. Open the address that it printed when it started.",
            www_authenticate=WWWAuthenticate("bearer"),
        )


def with_safe_headers(response: Response) -> Response:
    styles = ""
    is_result = "Content-Disposition" in response.headers and not response.direct_passthrough
    if is_result and response.mimetype in ("image/svg+xml", "text/html"):
        # A file that stands alone carries its own font and theme. Only those very styles are allowed.
        for style in re.findall(rb"<style>([^<]*)</style>", response.get_data()):
            styles += f" 'sha256-{base64.b64encode(hashlib.sha256(style).digest()).decode()}'"
    response.headers.setdefault("Content-Security-Policy", _POLICY.format(styles=styles))
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    return response


def _is_from_another_site() -> bool:
    if request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
        return True
    try:
        return request.origin is not None and urlsplit(request.origin).netloc != request.headers["Host"]
    except ValueError:
        return True


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
