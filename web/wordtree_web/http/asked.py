"""What the current request asks for, and addresses that differ from it a little."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlencode

from flask import current_app, g, request

from wordtree.api.posts import Posts
from wordtree.common.errors import WordtreeError
from wordtree.languages.translator import Translator
from wordtree.options import Counting, Filters, Group, Listing, Look, Shape, refuse_unknown
from wordtree_web.workspace import Dataset, Workspace

# Any address takes all of these, so that one query string can describe a whole view.
VIEW_GROUPS: tuple[type[Group], ...] = (Filters, Counting, Shape, Look, Listing)
_PAGE_STATE = ("q", "data", "label_column", "download", "keep")
# These describe a place in one tree, and mean nothing in another.
PLACE = ("before", "after", "skip_before", "skip_after", "offset")


def workspace() -> Workspace:
    found: Workspace = current_app.extensions["wordtree"]
    return found


def dataset() -> Dataset:
    """The one snapshot that all of this request reads."""
    if "dataset" not in g:
        g.dataset = workspace().dataset(request.args.get("data"))
    found: Dataset = g.dataset
    return found


def posts() -> Posts:
    if "posts" not in g:
        column = arguments().get("label_column", [""])[-1]
        g.posts = dataset().posts.labelled_by(column) if column else dataset().posts
    found: Posts = g.posts
    return found


def keyword() -> str:
    if not request.args.get("q", "").strip():
        raise WordtreeError("Give a keyword, such as ?q=tram.")
    return request.args["q"].strip()


def arguments() -> dict[str, list[str]]:
    """The query string without its blanks. Names may be spelt with - or _."""
    if "arguments" not in g:
        g.arguments = {}
        for name, value in request.args.items(multi=True):
            # The token must never be copied into a link.
            if value and name != "token":
                g.arguments.setdefault(name.replace("-", "_"), []).append(value)
    found: dict[str, list[str]] = g.arguments
    return found


def options(*groups: type[Group], also: Iterable[str] = ()) -> dict[str, Any]:
    """The request's options that are in these groups, checked. `also` names parameters that the view reads itself.

    Options of reading, and the model, are refused like unknown ones: they could name a path on the server.
    """
    known = (*VIEW_GROUPS, *groups)
    lists = {name for group in known for name, (default, _) in group.declared().items() if default == ()}
    given = {name: values if name in lists else values[-1] for name, values in arguments().items()}
    given = workspace().resolve(
        {name: value for name, value in given.items() if name not in (*_PAGE_STATE, *also)}
    )
    refuse_unknown(given, *known)
    for group in known:
        group.pick(given)
    return {name: value for name, value in given.items() if any(name in group.declared() for group in groups)}


def translator() -> Translator:
    """The page's language: as the address says, or else as the browser does."""
    chosen = request.args.get("locale", "").lower()
    preferred = [code[:2].lower() for code in request.accept_languages.values()]
    return Translator(next((code for code in (chosen, *preferred) if code in ("en", "pt")), "en"))


def state(**changes: Any) -> list[tuple[str, str]]:
    """This request's query string with some values replaced. None removes one."""
    values = {"q": None} | arguments() | {"offset": None, "keep": None} | changes
    lists = {
        name: value if isinstance(value, list | tuple) else [value] for name, value in values.items() if value
    }
    return [(name, str(each)) for name, each_of in lists.items() for each in each_of]


def link(path: str | None = None, /, **changes: Any) -> str:
    """This address, or another with the same query string, with some values replaced."""
    query = urlencode(state(**changes))
    return (path or request.path) + (f"?{query}" if query else "")


def carried(*groups: type[Group]) -> dict[str, None]:
    """The changes that leave only what goes from page to page: the keyword, the posts, filters and the look."""
    kept = {"q", "data", "label_column", "window", "theme", "locale"}
    groups = (Filters, Counting, *groups)
    kept |= {name for group in groups for name in group.declared()} - set(PLACE)
    return {name: None for name in arguments() if name not in kept}


def fresh_link(path: str = "/", /, **changes: Any) -> str:
    """An address that keeps only which posts are open, and the page's theme and language."""
    dropped = {name: None for name in arguments() if name not in ("data", "theme", "locale")}
    return link(path, **(dropped | changes))


def tree_link(keyword: str | None, /, **changes: Any) -> str:
    """The page of a keyword's tree, with this request's filters."""
    return link("/", **(carried(Shape) | {"q": keyword} | changes))


def toggled(name: str, value: str) -> list[str]:
    """The values of a repeatable option, with this one added if it is absent and removed if it is there."""
    values = arguments().get(name, [])
    return [each for each in values if each != value] if value in values else [*values, value]
