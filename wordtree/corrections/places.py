"""Where an input's corrections are kept: in a collection, beside a plain file, or else in the user's own folder."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import polars as pl
from xxhash import xxh3_64_hexdigest

from wordtree.corrections.format_1 import first_keys
from wordtree.read import Input
from wordtree.read.posts.identity import IS_POST, digests
from wordtree.store import is_collection

SUFFIX = ".corrections"
HOME_VARIABLE = "WORDTREE_HOME"
_LONGEST_NAME = 200  # Most file systems allow 255 bytes, and SQLite adds a few.


@dataclass(frozen=True)
class Place:
    read: tuple[Path, ...]
    write: Path
    collection: Path | None = None
    """The input itself, if it is one."""

    @property
    def exists(self) -> bool:
        return any(map(os.path.isfile, self.read))

    @classmethod
    def of_file(cls, file: Path) -> "Place":
        real = Path(os.path.realpath(file))
        near = real if is_collection(file) else real.with_name(real.name + SUFFIX)
        far = _at_home(real.name, os.fsencode(real))
        usable = (
            os.access(real.parent, os.W_OK)
            and (os.access(near, os.W_OK) or not os.path.lexists(near))
            and len(os.fsencode(real.name)) <= _LONGEST_NAME
            # An upgrade would take away what is kept among installed files.
            and real.parent.name != "wordtree_samples"
        )
        return cls((near, far), near if usable else far, real if is_collection(file) else None)

    @classmethod
    def of_rows(cls, name: str, rows: pl.DataFrame) -> "Place":
        """For an upload or a pipe, which is known again by its texts. Format 1 knew it by its posts' keys."""
        posts = rows.filter(IS_POST)
        first = pl.concat([first_keys(each) for each in posts.partition_by("_file") or [posts]]).unique()
        paths = [_at_home(name, keys.sort().to_numpy().tobytes()) for keys in (digests(posts["text"]), first)]
        return cls(tuple(paths), paths[0])


def places_of(items: Sequence[Input]) -> dict[int, Place]:
    """The place of each expanded input that is a file, by its number."""
    files = {number: item for number, item in enumerate(items) if isinstance(item, Path)}
    return {number: Place.of_file(file) for number, file in files.items() if os.path.isfile(file)}  # noqa: PTH113


def is_notebook(item: object) -> bool:
    """Whether an input is a file of corrections, which a pattern such as `*` picks up beside the posts."""
    return isinstance(item, Path) and item.name.removesuffix("-wal").removesuffix("-shm").endswith(SUFFIX)


def _at_home(name: str, identity: bytes) -> Path:
    home = Path(os.environ.get(HOME_VARIABLE) or click.get_app_dir("wordtree")).expanduser().absolute()
    stem = re.sub(r"[^A-Za-z0-9.]+", "-", name)[:60].strip("-.") or "posts"
    return home / "corrections" / f"{stem}-{xxh3_64_hexdigest(identity)}{SUFFIX}"
