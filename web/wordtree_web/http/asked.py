"""What the current request asks for, and the addresses of other queries and pages."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeVar
from urllib.parse import urlencode

from flask import current_app, g, request

from wordtree.api.dataset import Dataset, Snapshot
from wordtree.api.posts import Posts
from wordtree.common.errors import WordtreeError
from wordtree.languages import LOCALES
from wordtree.languages.translator import Translator
from wordtree.options import Counting, Filters, Group, Listing, Look, refuse_unknown
from wordtree.options.declaration import from_parameters
from wordtree.options.query import GROUPS, PARAMETERS, PLACE, Query
from wordtree_web.workspace import Workspace

# Any address takes all of these, so that one query string can describe a whole view.
VIEW_GROUPS: tuple[type[Group], ...] = (*GROUPS, Look, Listing)
_PAGE_STATE = ("q", "data", "label_column", "download", "keep", "window")
_EVERYWHERE = ("data", "theme", "locale")
_Value = TypeVar("_Value")


def _once(function: Callable[[], _Value]) -> Callable[[], _Value]:
    """Work something out once for each request."""

    @wraps(function)
    def remembered() -> _Value:
        if function.__name__ not in g:
            setattr(g, function.__name__, function())
        found: _Value = g.get(function.__name__)
        return found

    return remembered


def workspace() -> Workspace:
    found: Workspace = current_app.extensions["wordtree"]
    return found


@_once
def dataset() -> Dataset:
    return workspace().dataset(request.args.get("data"))


@_once
def snapshot() -> Snapshot:
    """The one that all of this request reads."""
    return dataset().snapshot()


@_once
def posts() -> Posts:
    column = _last("label_column")
    return snapshot().posts.labelled_by(column) if column else snapshot().posts


@_once
def window() -> dict[str, Any]:
    return workspace().window(_last("window"))


@_once
def arguments() -> dict[str, list[str]]:
    """The query string without its blanks. Names may be spelt with - or _."""
    found: dict[str, list[str]] = {}
    for name, value in request.args.items(multi=True):
        # The token must never be copied into a link.
        if value and name != "token":
            found.setdefault(name.replace("-", "_"), []).append(value)
    return found


@_once
def translator() -> Translator:
    """The page's language: as the address says, or else as the browser does."""
    chosen = request.args.get("locale", "").lower()
    preferred = [code[:2].lower() for code in request.accept_languages.values()]
    return Translator(next((code for code in (chosen, *preferred) if code in LOCALES), LOCALES[0]))


def error_translator() -> Translator:
    """Programs may match the API's errors, so only the address can change their language."""
    if not request.path.startswith("/api/"):
        return translator()
    chosen = request.args.get("locale", "")[:2].lower()
    return Translator(chosen if chosen in LOCALES else LOCALES[0])


def keyword() -> str:
    if not request.args.get("q", "").strip():
        raise WordtreeError("Give a keyword, such as ?q=tram.")
    return request.args["q"].strip()


def options(*groups: type[Group], also: Iterable[str] = ()) -> dict[str, Any]:
    """The request's options that are in these groups, checked. `also` names parameters that the view reads itself.

    Options of reading, and the model, are refused like unknown ones: they could name a path on the server.
    """
    known, others = (*VIEW_GROUPS, *groups), {*_PAGE_STATE, *also}
    given = window() | {name: value for name, value in _given(*known).items() if name not in others}
    refuse_unknown(given, *known)
    for group in known:
        group.pick(given)
    return {name: value for name, value in given.items() if any(name in group.declared() for group in groups)}


@_once
def query() -> Query:
    """What the address asks, over the server's defaults. A view calls `options` too, to refuse what it cannot take."""
    return Query.of(request.args.get("q", "").strip() or None, usual().options | _given(*GROUPS))


@_once
def usual() -> Query:
    """What holds where the address says nothing: the server's defaults, and the live page's window."""
    return Query.of(None, snapshot().posts.defaults | window())


def link_to(other: Query, /, **page: Any) -> str:
    """This page's address for another query, with some of the page's own parameters replaced."""
    return link(**_differences(other) | page)


def tree_link(other: Query, /, **page: Any) -> str:
    """The main page's address for a query, from any page."""
    kept = {*PARAMETERS, *_EVERYWHERE, "window"}
    dropped = dict.fromkeys(arguments().keys() - kept)
    return link("/", **dropped | _differences(other) | {"q": other.keyword} | page)


def link_with(**changes: Any) -> str:
    """This page's address with some options changed, whether they are the query's or the page's."""
    of_query = {name: changes.pop(name) for name in PARAMETERS if name in changes}
    return link_to(query().where(**of_query), **changes)


def link(path: str | None = None, /, **page: Any) -> str:
    """This address, or another with the same query string, with some of the page's own parameters replaced."""
    parameters = urlencode(state(**page))
    return (path or request.path) + (f"?{parameters}" if parameters else "")


def fresh_link(path: str = "/", /, **page: Any) -> str:
    """An address that keeps only which posts are open, and the page's theme and language."""
    return link(path, **dict.fromkeys(name for name in arguments() if name not in _EVERYWHERE) | page)


def carried() -> dict[str, None]:
    """The changes that leave only what goes from page to page: the keyword, the posts, filters and the look."""
    kept = {"q", "label_column", "window", *_EVERYWHERE, *Filters.declared(), *Counting.declared()} - set(
        PLACE
    )
    return {name: None for name in arguments() if name not in kept}


def state(**changes: Any) -> list[tuple[str, str]]:
    """This request's query string with some values replaced. None removes one."""
    values = {"q": None} | arguments() | {"offset": None, "keep": None} | changes
    lists = {
        name: value if isinstance(value, list | tuple) else [value] for name, value in values.items() if value
    }
    return [(name, str(each)) for name, each_of in lists.items() for each in each_of]


def _given(*groups: type[Group]) -> dict[str, Any]:
    return from_parameters(((name, each) for name, values in arguments().items() for each in values), *groups)


def _last(name: str) -> str | None:
    return arguments()[name][-1] if name in arguments() else None


@_once
def _parameters() -> dict[str, list[str]]:
    return query().parameters(usual())


def _differences(other: Query) -> dict[str, list[str] | None]:
    """Only these change in the address, so that what else a page has in it stays as it was."""
    ours, theirs = _parameters(), other.parameters(usual())
    return {name: theirs.get(name) for name in ours | theirs if ours.get(name) != theirs.get(name)}
