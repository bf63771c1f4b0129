"""One question about some posts, and its three spellings: an address, a command line and a caption.

Whatever shows a number carries the query that gives those posts, and its link is that query.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode

from wordtree.common.cached import cached
from wordtree.common.errors import WordtreeError
from wordtree.languages.translator import Translator
from wordtree.options import Labelling
from wordtree.options.declaration import from_parameters, refuse_unknown
from wordtree.options.search import Counting, Filters, Shape

GROUPS = (Filters, Counting, Shape)
PARAMETERS = ("q", *(name for group in GROUPS for name in group.declared()), "label_column")
# These name a place in one keyword's tree, and mean nothing in another.
PLACE = ("before", "after", "skip_before", "skip_after")
# These are about a keyword's hits, and mean nothing without one.
OF_HITS = Counting.declared().keys() - {"count_copies", "once_per_author", "gist"}
_DEEPEST = 10
_PERSONAL_COLUMN = r"(?is)^(\s*(?:author|did|url)\s*=).*"


@dataclass(frozen=True)
class Query:
    """Without a keyword, it stands for all the posts that pass the filters.

    >>> Query.of("delay", {"stem": True}).on_branch("after", "again").address()
    'q=delay&stem=1&after=again'
    """

    keyword: str | None = None
    filters: Filters = field(default_factory=Filters)
    counting: Counting = field(default_factory=Counting)
    shape: Shape = field(default_factory=Shape)
    label_column: str | None = None

    @classmethod
    def of(cls, keyword: str | None, options: Mapping[str, Any]) -> Self:
        """From the library's arguments or a command's flags. Those that are no part of a query are passed over."""
        filters, counting, shape = Filters.pick(options), Counting.pick(options), Shape.pick(options)
        return cls(keyword, filters, counting, shape, options.get("label_column") or None)

    @classmethod
    def from_address(cls, address: str) -> Self:
        """The way back from `address`."""
        given = from_parameters(parse_qsl(address), *GROUPS)
        keyword, column = given.pop("q", None), given.pop("label_column", None)
        refuse_unknown(given, *GROUPS)
        return cls.of(keyword, given | {"label_column": column})

    @cached
    def conditions(self) -> dict[str, Any]:
        """The filters and counting options that are set."""
        return self.filters.changed() | self.counting.changed()

    @cached
    def options(self) -> dict[str, Any]:
        """All that is set, as the library's keyword arguments."""
        column = {"label_column": self.label_column} if self.label_column else {}
        return self.conditions | self.shape.changed() | column

    def where(self, **changes: Any) -> Self:
        """The same with some options changed. None puts one back to its default."""
        return self.of(self.keyword, self.options | changes)

    def toggled(self, name: str, value: Any) -> Self:
        """The same with a value taken from an option that has it, or else given to it."""
        now = self.options.get(name)
        if isinstance(now, tuple):
            return self.where(
                **{name: [each for each in now if each != value] if value in now else [*now, value]}
            )
        return self.where(**{name: None if now == value else value})

    def on_branch(self, side: str, words: str | None, skip: int = 0) -> Self:
        """The hits of one branch, shown from its `skip`th child on."""
        chosen: dict[str, Any] = {side: words or None}
        skipped: dict[str, Any] = {f"skip_{side}": skip}
        return replace(self, counting=replace(self.counting, **chosen), shape=replace(self.shape, **skipped))

    def about(self, keyword: str | None) -> Self:
        """The whole tree of another keyword, under the same options."""
        return replace(self.where(**dict.fromkeys(PLACE)), keyword=keyword)

    def within_posts(self, keyword: str, *, has_copies: bool = False) -> Self:
        """Another keyword, among this query's posts. The options that are about the first keyword stay with it.

        If it `has_copies`, a copy that it does not count may have a word that the counted post lacks.
        """
        if has_copies or self._is_holistic or self.conditions.keys() & OF_HITS:
            return self._nested().about(keyword)
        return self.about(keyword).where(also=[*self.filters.also, *filter(None, [self.keyword])])

    def narrowed(self, *, has_copies: bool = False, **filters: Any) -> Self:
        """Those of this query's hits that pass more filters. See `within_posts` for `has_copies`."""
        if not (filters and (has_copies or self._is_holistic)):
            return self.where(**filters)
        # An exact branch is the same among any posts, and so can stay in view.
        kept = OF_HITS - set(PLACE if self.counting.gist else ())
        return self._nested().where(**{name: self.conditions.get(name) for name in kept} | filters)

    @property
    def _is_holistic(self) -> bool:
        """Whether a hit's place in it depends on other posts, which one more filter would change."""
        counting = self.counting
        on_gist_branch = counting.gist and (counting.before or counting.after)
        return bool(self.filters.last or counting.once_per_author or on_gist_branch)

    def _nested(self) -> Self:
        """The same, with its conditions moved into `among`, where later ones cannot disturb them."""
        inner = self.conditions | {"count_copies": None}
        if not inner.keys() & PLACE:
            inner["gist"] = None
        among = Query.of(self.keyword, inner).address() or "q="
        moved = inner.keys() - {"tz", "count_copies", "gist"}
        return self.where(**dict.fromkeys([*moved, *PLACE]) | {"among": [among]})

    def parameters(self, over: "Query | None" = None) -> dict[str, list[str]]:
        """As an address has it. A server whose defaults are `over` need only be told what differs from those."""
        options = self.options
        if over:
            usual = over.options
            # An address has no way to say that a text or a list is empty.
            unset = {
                name: _DEFAULTS[name]
                for name in usual
                if name not in options and _can_say(_DEFAULTS.get(name))
            }
            options = {name: value for name, value in options.items() if value != usual.get(name)} | unset
        values = ({"q": self.keyword} if self.keyword else {}) | options
        return {
            name: list(value)
            if isinstance(value, tuple)
            else [str(int(value) if isinstance(value, bool) else value)]
            for name, value in values.items()
        }

    def address(self) -> str:
        """The query string."""
        return urlencode(self.parameters(), doseq=True)

    def flags(self) -> list[str]:
        """The options as the words of a command, which come after the keyword and the inputs."""
        groups = (self.shape, self.counting, self.filters, Labelling(label_column=self.label_column))
        return [word for group in groups for word in group.flags()]

    def captions(self, say: Translator, someone: str | None = None) -> list[str]:
        """The conditions in words. With `someone`, that stands in for each person that they name."""
        return [
            caption(name, value if isinstance(value, tuple) else (value,), say, someone)
            for name, value in self.conditions.items()
            if _DECLARED[name].caption
        ]


_DEFAULTS = {name: default for group in GROUPS for name, (default, _) in group.declared().items()}
_DECLARED = {name: declared for group in GROUPS for name, (_, declared) in group.declared().items()}


def _can_say(default: Any) -> bool:
    return default is False or bool(default)


def caption(name: str, values: tuple[Any, ...], say: Translator, someone: str | None = None) -> str:
    """One condition in words, or nothing for an option that is said in another way."""
    declared = _DECLARED[name]
    if not declared.caption:
        return ""

    def said(value: str) -> str:
        if name == "among":
            inner = search_in(value)
            notes = ", ".join(inner.captions(say, someone))
            name_of_it = f"“{inner.keyword}”" if inner.keyword else say("the posts that were counted")
            return f"{name_of_it} ({notes})" if notes else name_of_it
        if someone and name == "where":
            return re.sub(_PERSONAL_COLUMN, r"\1…", value)
        return someone if someone and declared.is_personal else say(value) if declared.choices else value

    words = [said(str(each)) for each in values[: 4 if len(values) > 5 else 5]] + ["…"] * (len(values) > 5)
    return say(declared.caption, value=", ".join(words))


def search_in(among: str) -> Query:
    """The query that a value of `among` spells."""
    if among.count("among") > _DEEPEST or "=" not in among:
        raise WordtreeError(
            "--among takes a search such as 'q=delay&stem=1', with at most {most} others inside it.",
            most=_DEEPEST,
        )
    return Query.from_address(among)
