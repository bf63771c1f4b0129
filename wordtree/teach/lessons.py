"""All that some inputs' users have taught: their corrections, and the model that was retrained from them."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import polars as pl

from wordtree.errors import WordtreeError
from wordtree.index.corrections import NO_CORRECTIONS
from wordtree.locales import Voice
from wordtree.options import Reading
from wordtree.progress import log
from wordtree.read import Input, expand
from wordtree.sentiment import Model
from wordtree.sentiment.teaching.model import OwnModel
from wordtree.sentiment.teaching.model_file import from_bytes, to_bytes
from wordtree.store.adding import batches_of
from wordtree.teach.notebook import HeldBack, Notebook, Version, now
from wordtree.teach.places import Place, is_notebook


def posts_among(inputs: Sequence[Input]) -> list[Input]:
    """`expand`, without the files of corrections."""
    items = expand(inputs)
    return [item for item in items if not is_notebook(item)] or items


class Lessons:
    """`corrections` and `model` are as they were when last read or changed here. Callers take turns to change them."""

    def __init__(self, places: Sequence[Place], origin: Model, reading: Reading | None = None) -> None:
        self.places, self.origin = list(places), origin
        self.corrections, self.model = NO_CORRECTIONS, origin
        self.history: list[Version] = []
        self.held_back: HeldBack = {}
        self._reading = reading or Reading()
        self._origin_name = origin.digest if isinstance(origin, OwnModel) else origin.name
        self._contents: dict[Notebook, tuple[pl.DataFrame, list[Version]]] = {}
        self._keys: dict[Place, pl.Series] = {}
        self.read()

    @classmethod
    def of(cls, items: Sequence[Input], origin: Model, reading: Reading | None = None) -> "Lessons":
        """The lessons of some expanded inputs. `origin` is the model that retraining starts from."""
        files = [item for item in items if isinstance(item, Path) and os.path.isfile(item)]  # noqa: PTH113
        return cls([Place.of_file(file) for file in files], origin, reading)

    @property
    def versions(self) -> list[Version]:
        """The retrained models that can be gone back through, oldest first. The last is in use."""
        return [version for version in self.history if not version.withdrawn]

    @property
    def paths(self) -> list[Path]:
        """The files that hold corrections, or else those that will."""
        holding = [book.path for book, (corrections, _) in self._contents.items() if corrections.height]
        return holding or [place.write for place in self.places]

    def announce(self) -> None:
        """Say what will make results differ from the model's own."""
        used = [Voice()("{n} correction|{n} corrections", n=self.corrections.height)] * bool(
            self.corrections.height
        )
        used += ["a retrained model"] * bool(self.versions)
        if used:
            log.info("Using %s, from %s.", " and ".join(used), ", ".join(map(str, self.paths[:3])))

    def read(self) -> bool:
        """Catch up with the files, and say whether anything had changed."""
        paths = dict.fromkeys(path for place in self.places for path in place.read if os.path.isfile(path))  # noqa: PTH113
        contents = {book: book.contents(self._origin_name) for book in map(Notebook, paths)}
        corrections = pl.concat([NO_CORRECTIONS, *(table for table, _ in contents.values())])
        corrections = corrections.sort("corrected_at", "_key").unique(
            ["_key", "scheme"], keep="last", maintain_order=True
        )
        found = sorted({version for _, versions in contents.values() for version in versions})
        history = list({version.adopted_at: version for version in found}.values())
        changed = history != self.history or not corrections.equals(self.corrections)
        in_use = [version for version in history if not version.withdrawn][-1:]
        if in_use != self.versions[-1:]:
            holders = [book for book, (_, versions) in contents.items() if in_use and in_use[0] in versions]
            self.model, self.held_back = self._load(holders[0], in_use[0]) if holders else (self.origin, {})
        self._contents, self.corrections, self.history = contents, corrections, history
        return changed

    def correct(self, scheme: str, key: int, label: str | None, copies: Sequence[int] = ()) -> None:
        """Give a post a label, or with None take it back. Either replaces any label that its copies had."""
        homes = [Notebook(place.write) for place in self._places_of(key)] if label else []
        for book in dict.fromkeys([*homes, *self._contents]):
            held = self._contents.get(book, (NO_CORRECTIONS,))[0].filter(scheme=scheme)["_key"]
            changes: dict[int, str | None] = dict.fromkeys(set(held) & {key, *copies})
            if book in homes:
                book.correct(scheme, changes | {key: label})
            elif changes and (
                not label or os.access(book.path.parent, os.W_OK) & os.access(book.path, os.W_OK)
            ):
                book.correct(scheme, changes)
        self.read()

    def adopt(self, model: OwnModel, held_back: HeldBack) -> None:
        """Use a retrained model from now on, for every input that has corrections."""
        version, data, holding = Version(now(), False), to_bytes(model), set(self.paths)
        for path in dict.fromkeys(place.write for place in self.places if holding & set(place.read)):
            Notebook(path).adopt(version, self._origin_name, data, held_back)
        self.read()

    def go_back(self) -> None:
        """Stop using the latest retrained model."""
        if not self.versions:
            raise WordtreeError("There is no retrained model to go back from.")
        for book, (_, versions) in self._contents.items():
            if self.versions[-1] in versions:
                book.withdraw(self.versions[-1])
        self.read()

    def _load(self, book: Notebook, version: Version) -> tuple[Model, HeldBack]:
        data, held_back = book.model(version)
        try:
            return from_bytes(data, f"The retrained model in {book.path}"), held_back
        except WordtreeError:
            log.warning(
                "The retrained model in %s is damaged, and is not used. Retrain it in the page.", book.path
            )
            return self.origin, {}

    def _places_of(self, key: int) -> list[Place]:
        """Those of the inputs that have a post, so that it stays corrected when one of them is opened alone."""
        if len(self.places) == 1:
            return self.places
        for place in self.places:
            if place.source and place not in self._keys:
                self._keys[place] = NO_CORRECTIONS["_key"]
                with suppress(WordtreeError):  # a file that had no posts, or has gone since
                    batches = batches_of([place.source], self._reading)
                    self._keys[place] = pl.concat([batch["_key"] for batch in batches])
        return [place for place, keys in self._keys.items() if (keys == key).any()] or self.places[:1]
