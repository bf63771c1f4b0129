"""Writing a file so that a failed run never damages the one that is there."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from uuid import uuid4

from wordtree.common.errors import WordtreeError

TREE_FORMATS = ("svg", "png", "pdf", "json", "graphml")
REPORT_FORMATS = ("svg", "html", "pdf", "png", "json")
EVALUATION_FORMATS = ("svg", "json", "txt")
LINE_FORMATS = ("csv", "jsonl")


def format_of(path: Path, formats: Iterable[str]) -> str:
    """The format that a file's extension asks for."""
    formats = list(formats)
    wanted = path.suffix.lower().removeprefix(".")
    if wanted not in formats:
        known = ", ".join(f".{each}" for each in formats)
        raise WordtreeError(
            "Cannot tell what to write to {path}. Try a name that ends in one of {known}.",
            path=path,
            known=known,
        )
    return wanted


def write_file(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Write beside the file, then swap the two."""
    chunks = [content] if isinstance(content, bytes) else content
    target = Path(os.path.realpath(path.expanduser()))
    draft = target.with_name(f".wordtree-{uuid4().hex}")
    try:
        if target.exists() and not target.is_file():
            _write(target, chunks)  # a pipe or a device cannot be swapped
            return
        try:
            _write(draft, chunks)
            if target.exists():
                target.open("ab").close()  # a read-only file stays as it is
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise WordtreeError(
            "Cannot write {path}: {reason}. Try another name or folder.", path=path, reason=error.strerror
        ) from None


def _write(path: Path, chunks: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(chunks)
