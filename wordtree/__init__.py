"""See what people say about something: word trees of posts, coloured by sentiment.

>>> import wordtree
>>> posts = wordtree.load(["I love cats", "we love cats"])
>>> posts.draw("cats").to_dict()["before"]["children"][0]["text"]
'love'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wordtree.common.errors import NoHitsError, WordtreeError

if TYPE_CHECKING:
    from wordtree.api.loading import load
    from wordtree.api.posts import Posts
    from wordtree.api.results import Concordance, Tree

__all__ = ["Concordance", "NoHitsError", "Posts", "Tree", "WordtreeError", "load"]

# Imported on first use, so that `wordtree --help` does not wait for Polars.
_HOMES = {"load": "api.loading", "Posts": "api.posts", "Tree": "api.results", "Concordance": "api.results"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wordtree' has no attribute {name!r}")
    return getattr(import_module(f"wordtree.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
