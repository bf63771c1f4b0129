"""All that some inputs' users have taught: their corrections, and the models that were retrained from them.

Each holds for the posts of its own input, whatever else is open.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from wordtree.common.errors import WordtreeError
from wordtree.common.phrases import counted
from wordtree.common.progress import log
from wordtree.corrections.database import CorrectionsDatabase, HeldBack, SavedModel, Version, now
from wordtree.corrections.ledger import Ledger
from wordtree.corrections.places import Place, is_notebook
from wordtree.index.corrections import NO_CORRECTIONS, Classifier
from wordtree.languages.translator import Translator
from wordtree.read import Input, expand
from wordtree.sentiment import Model
from wordtree.sentiment.custom.loading import from_bytes
from wordtree.sentiment.custom.model import OwnModel


def posts_among(inputs: Sequence[Input]) -> list[Input]:
    """`expand`, without the files of corrections."""
    items = expand(inputs)
    return [item for item in items if not is_notebook(item)] or items


class SavedCorrections:
    """`classifier` is as it was when last read or changed here. Callers take turns to change it.

    `places` go by the `_input` of the `rows`, and `origin` is the model that retraining starts from.
    """

    def __init__(self, places: Mapping[int, Place], origin: Model, rows: pl.DataFrame | None = None) -> None:
        self.origin, self.classifier = origin, Classifier(origin)
        self.history: list[Version] = []
        self._origin_name = origin.digest if isinstance(origin, OwnModel) else origin.name
        self._is_alone = rows is None or "_input" not in rows
        parts = {} if rows is None or self._is_alone else rows.partition_by("_input", as_dict=True)
        self._ledgers = {
            number: Ledger(
                place, parts.get((number,), rows if self._is_alone or rows is None else rows.clear())
            )
            for number, place in places.items()
        }
        self._loaded: dict[Version, tuple[Model, SavedModel]] = {}
        self._in_use: list[tuple[int, Version]] = []
        self.read()

    def __bool__(self) -> bool:
        """Whether there is anywhere to keep corrections."""
        return bool(self._ledgers)

    @property
    def versions(self) -> list[Version]:
        """The retrained models that can be gone back through, oldest first."""
        return [version for version in self.history if not version.withdrawn]

    @property
    def model(self) -> Model:
        """The latest retrained model, or else the one that they start from."""
        return self._loaded[self.versions[-1]][0] if self.versions else self.origin

    @property
    def held_back(self) -> HeldBack:
        return self._loaded[self.versions[-1]][1].held_back if self.versions else {}

    @property
    def lost(self) -> int:
        """How many corrections find no post."""
        return sum(key is None for ledger in self._ledgers.values() for key, _ in ledger.corrections())

    @property
    def paths(self) -> list[Path]:
        """The files that hold corrections, or else those that will."""
        holding = [
            book.path for ledger in self._ledgers.values() for book, saved in ledger.saved.items() if saved
        ]
        return holding or [ledger.place.write for ledger in self._ledgers.values()]

    def announce(self, verb: str = "Using") -> None:
        """Say what will make results differ from the model's own, and what cannot."""
        count = self.classifier.corrections.n_unique(["_key", "scheme"])
        used = [counted(count, "correction")] * bool(count)
        used += ["a retrained model"] * bool(self.versions)
        if used:
            log.info("%s %s, from %s.", verb, " and ".join(used), ", ".join(map(str, self.paths[:3])))
        for ledger in self._ledgers.values():
            if lost := sum(key is None for key, _ in ledger.corrections()):
                log.warning("%s: %s", next(iter(ledger.saved)).path, lost_in_words(lost, Translator()))

    def read(self) -> bool:
        """Catch up with the files, and say whether anything had changed."""
        for ledger in self._ledgers.values():
            ledger.read()
        found = (version for ledger in self._ledgers.values() for version in ledger.versions)
        history = {each.adopted_at: each for each in sorted(found) if each.origin == self._origin_name}
        in_use = [
            (number, each) for number, ledger in self._ledgers.items() for each in self._used_for(ledger)
        ]
        before = self.history, self.classifier
        self.history = list(history.values())
        if in_use != self._in_use:
            self._in_use = in_use
            self._use_models()
        if not (corrections := self._corrections()).equals(self.classifier.corrections):
            self.classifier = replace(self.classifier, corrections=corrections)
        return self.history != before[0] or self.classifier is not before[1]

    def correct(self, scheme: str, key: int, label: str | None, copies: Sequence[int] = ()) -> None:
        """Give a post a label, or with None take it back, in every input that has it or one of its copies."""
        for ledger in self._ledgers.values():
            ledger.correct(scheme, label, dict.fromkeys([key, *copies]))
        self.read()

    def adopt(self, model: OwnModel, held_back: HeldBack) -> None:
        """Use a retrained model from now on, for every input that has corrections."""
        version, saved = Version(now(), False, self._origin_name), SavedModel(model.to_bytes(), held_back)
        for ledger in self._ledgers.values():
            if any(ledger.saved.values()):
                CorrectionsDatabase(ledger.place.write).adopt(version, saved)
        self.read()

    def go_back(self) -> None:
        """Stop using the latest retrained model."""
        if not self.versions:
            raise WordtreeError("There is no retrained model to go back from.")
        for ledger in self._ledgers.values():
            for version, book in ledger.versions.items():
                if version.adopted_at == self.versions[-1].adopted_at:
                    book.withdraw(version)
        self.read()

    def copy_to(self, collection: Path, *, whole: bool) -> None:
        """Take it all to the collection that the posts went to. With `whole`, that is a copy of the one input."""
        target = CorrectionsDatabase(collection)
        known = {each.adopted_at: each for each in target.contents()[1]}
        for ledger in self._ledgers.values():
            made = {each: key for key, each in ledger.corrections() if key is not None}
            held = target.holding(made.values())
            if kept := [each._replace(key=key, anchor=None) for each, key in made.items() if key in held]:
                target.change([], kept)
            for version, book in ledger.versions.items():
                saved, there = book.model(version), known.get(version.adopted_at)
                posts = (
                    None if version.withdrawn or (whole and saved.posts is None) else ledger.keys(saved.posts)
                )
                if there and (there.withdrawn or not (there.size or version.withdrawn)):
                    continue
                if there and posts is not None and (earlier := target.model(there).posts) is not None:
                    posts = pl.concat([earlier, posts.alias(earlier.name)])
                if posts is None or len(posts):
                    posts = None if posts is None else posts.unique().sort()
                    target.adopt(version, saved._replace(posts=posts))
                    known[version.adopted_at] = replace(version, size=0 if posts is None else len(posts))

    def _used_for(self, ledger: Ledger) -> Iterator[Version]:
        """The newest first, as far as one that labels all the input's posts."""
        for version in sorted(ledger.versions, reverse=True):
            if version.origin == self._origin_name and not version.withdrawn:
                yield version
                if not version.size:
                    return

    def _use_models(self) -> None:
        self._loaded = {
            version: self._loaded.get(version) or self._load(self._ledgers[number].versions[version], version)
            for number, version in self._in_use
        }
        model, own = self.origin, []
        for number, version in self._in_use:
            retrained, saved = self._loaded[version]
            keys = None if self._is_alone and not version.size else self._ledgers[number].keys(saved.posts)
            if keys is None:
                model = retrained
            else:
                own.append((retrained, keys))
        self.classifier = Classifier(model, self.classifier.corrections, tuple(own))

    def _load(self, book: CorrectionsDatabase, version: Version) -> tuple[Model, SavedModel]:
        saved = book.model(version)
        try:
            return from_bytes(saved.data, f"The retrained model in {book.path}"), saved
        except WordtreeError:
            log.warning(
                "The retrained model in %s is damaged, and is not used. Retrain it in the page.", book.path
            )
            return self.origin, saved._replace(held_back={})

    def _corrections(self) -> pl.DataFrame:
        rows = [
            (key, each.scheme, each.label, each.corrected_at, number)
            for number, ledger in self._ledgers.items()
            for key, each in ledger.corrections()
            if key is not None
        ]
        if not rows:
            return NO_CORRECTIONS
        table = pl.DataFrame(rows, {**NO_CORRECTIONS.schema, "corrected_at": pl.String}, orient="row")
        table = table.with_columns(
            pl.col("corrected_at").str.to_datetime("%+", time_unit="us", time_zone="UTC")
        )
        return table.sort("corrected_at", "_key").unique(
            ["_key", "scheme", "_input"], keep="last", maintain_order=True
        )


def lost_in_words(count: int, say: Translator) -> str:
    return say(
        "{n} correction finds no post: its row was changed or removed. It is kept, and not used."
        "|{n} corrections find no post: their rows were changed or removed. They are kept, and not used.",
        n=count,
    )
