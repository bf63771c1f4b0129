"""Where an input's corrections are kept: in a collection, beside a plain file, or else in the user's own folder."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import click
import polars as pl
from xxhash import xxh3_64_hexdigest

from wordtree.store import is_collection

SUFFIX = ".corrections"
HOME_VARIABLE = "WORDTREE_HOME"
_LONGEST_NAME = 200  # Most file systems allow 255 bytes, and SQLite adds a few.


@dataclass(frozen=True)
class Place:
    source: Path | None
    """The file of posts, if there is one."""
    read: tuple[Path, ...]
    write: Path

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
        return cls(file, (near, far), near if usable else far)

    @classmethod
    def of_posts(cls, name: str, keys: pl.Series) -> "Place":
        """For an upload or a pipe, which is known again by its posts."""
        path = _at_home(name, keys.sort().to_numpy().tobytes())
        return cls(None, (path,), path)


def is_notebook(item: object) -> bool:
    """Whether an input is a file of corrections, which a pattern such as `*` picks up beside the posts."""
    return isinstance(item, Path) and item.name.removesuffix("-wal").removesuffix("-shm").endswith(SUFFIX)


def _at_home(name: str, identity: bytes) -> Path:
    home = Path(os.environ.get(HOME_VARIABLE) or click.get_app_dir("wordtree")).expanduser().absolute()
    stem = re.sub(r"[^A-Za-z0-9.]+", "-", name)[:60].strip("-.") or "posts"
    return home / "corrections" / f"{stem}-{xxh3_64_hexdigest(identity)}{SUFFIX}"
