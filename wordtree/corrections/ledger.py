"""What has been taught about one input, in the files where that is kept."""

import os
from collections.abc import Collection, Iterator

import polars as pl

from wordtree.common.cached import cached
from wordtree.corrections.anchors import Anchors
from wordtree.corrections.database import Correction, CorrectionsDatabase, Version, now
from wordtree.corrections.places import Place


class Ledger:
    """Its keys are those of the posts that are open. A collection that is open alone needs no `rows` for that."""

    def __init__(self, place: Place, rows: pl.DataFrame | None) -> None:
        self.place = place
        self.saved: dict[CorrectionsDatabase, list[Correction]] = {}
        self.versions: dict[Version, CorrectionsDatabase] = {}
        self._rows = rows
        self._found: dict[tuple[int, str | None], int | None] = {}

    def read(self) -> None:
        books = [CorrectionsDatabase(path) for path in self.place.read if os.path.isfile(path)]  # noqa: PTH113
        contents = {book: book.contents() for book in books}
        self.saved = {book: corrections for book, (corrections, _) in contents.items()}
        self.versions = {version: book for book, (_, versions) in contents.items() for version in versions}
        every = (each for corrections in self.saved.values() for each in corrections)
        if unknown := {each.key: each.anchor for each in every if (each.key, each.anchor) not in self._found}:
            found = self._find(unknown)
            self._found |= {(key, anchor): found.get(key) for key, anchor in unknown.items()}

    def corrections(self) -> Iterator[tuple[int | None, Correction]]:
        """Each correction, after the key of its post, or None if that is not here."""
        return ((self._post_of(each), each) for corrections in self.saved.values() for each in corrections)

    def keys(self, own_keys: pl.Series | None = None) -> pl.Series | None:
        """The posts that have some of the input's own keys, or all its posts. None stands for all that are open."""
        if self._rows is None:
            return own_keys
        posts = self._anchors.posts
        return (
            posts["_key"]
            if own_keys is None
            else posts["_key"].filter(posts["_own_key"].is_in(own_keys.implode()))
        )

    def correct(self, scheme: str, label: str | None, copies: Collection[int]) -> None:
        """Give a label to the first of some copies that is here, in place of any that they had."""
        made = [
            Correction(key, scheme, label, now(), anchor) for key, anchor in self._first_of(copies) if label
        ]
        home = CorrectionsDatabase(self.place.write)
        for book in dict.fromkeys([*([home] if made else []), *self.saved]):
            saved = self.saved.get(book, [])
            dropped = [each for each in saved if each.scheme == scheme and self._post_of(each) in copies]
            if book == home and (made or dropped):
                old = [each for each in saved if each not in dropped and not each.anchor]
                book.change([*dropped, *(anchored := self._anchored(old))], [*anchored.values(), *made])
            # Where it cannot be dropped, a newer one overrules it.
            elif dropped and (
                not label or (os.access(book.path.parent, os.W_OK) and os.access(book.path, os.W_OK))
            ):
                book.change(dropped, [])

    @cached
    def _anchors(self) -> Anchors:
        assert self._rows is not None
        return Anchors(self._rows)

    def _post_of(self, correction: Correction) -> int | None:
        return self._found.get((correction.key, correction.anchor))

    def _find(self, saved: dict[int, str | None]) -> dict[int, int]:
        if not self.place.collection:
            return self._anchors.find(saved)
        if self._rows is not None:
            return self._anchors.by_key(saved)
        return {key: key for key in CorrectionsDatabase(self.place.collection).holding(saved)}

    def _first_of(self, copies: Collection[int]) -> list[tuple[int, str | None]]:
        if self._rows is None:
            return [(next(iter(copies)), None)]
        posts = self._anchors.posts
        here = set(
            posts["_key"].filter(posts["_key"].is_in(pl.Series(list(copies), dtype=pl.UInt64).implode()))
        )
        first = self._anchors.made_for([key for key in copies if key in here][:1])
        return [(key, None if self.place.collection else anchor) for key, anchor in first.values()]

    def _anchored(self, old: list[Correction]) -> dict[Correction, Correction]:
        """Corrections of format 1, each with what it becomes."""
        posts = {
            each: key
            for each in old
            if not self.place.collection and (key := self._post_of(each)) is not None
        }
        made = self._anchors.made_for(posts.values()) if posts else {}
        return {each: each._replace(key=made[key][0], anchor=made[key][1]) for each, key in posts.items()}
