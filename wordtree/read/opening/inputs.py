"""What can be read, and which of the files in a folder, a pattern or an archive are worth opening."""

import glob
import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, Protocol

import polars as pl

from wordtree.common.errors import WordtreeError
from wordtree.common.phrases import brief, counted
from wordtree.languages.translator import Message
from wordtree.read.context import NoPostsError
from wordtree.read.notes import Notes


@dataclass(frozen=True)
class Upload:
    """A file that arrived over the web. Its name appears in messages, and is never used as a path."""

    name: str
    file: IO[bytes]


class PandasFrame(Protocol):
    """A pandas frame, described so that pandas need not be installed."""

    @property
    def iloc(self) -> Any: ...


Input = str | Path | Upload | Sequence[str] | Sequence[Mapping[str, Any]] | pl.DataFrame | PandasFrame

PACKED = frozenset((".gz", ".zst", ".zstd", ".bz2", ".xz"))
_READABLE = PACKED | {
    *(
        ".csv",
        ".tsv",
        ".tab",
        ".xlsx",
        ".xlsm",
        ".xls",
        ".ods",
        ".parquet",
        ".json",
        ".jsonl",
        ".ndjson",
        ".js",
    ),
    *(".sse", ".txt", ".text", ".md", ".markdown", ".html", ".htm", ".xhtml", ".xml", ".rss", ".atom"),
    *(".zip", ".tar", ".tgz", ".wordtree"),
}
_X_POSTS = re.compile(r"(?i)(.*?)(?:data/)?(?:tweets?(?:-part\d+)?|js/tweets/\d{4}_\d\d)\.js")
_X_SIGNS = re.compile(r"(?i)(.*?/|)(?:data/(?:tweets?|account|manifest|js/tweet_index)|account)\.js")
_ABOUT = re.compile(r"(?i)(readme|licen[cs]e|leia-?me)\b")


def expand(inputs: Sequence[Input], notes: Notes | None = None) -> list[Input]:
    """The inputs with each folder and pattern replaced by the `Path` of every file in it that may hold posts."""
    expanded: list[Input] = []
    for item in inputs:
        if isinstance(item, str | os.PathLike) and item != "-":
            expanded += _files(os.fspath(item), notes or Notes())
        else:
            expanded.append(item)
    return expanded


def _files(name: str, notes: Notes) -> list[Path]:
    name = os.path.expanduser(name)  # noqa: PTH111
    # Unlike Path's own, these functions take a name that is too long, or has a NUL, for a missing file.
    matches = [name] if os.path.exists(name) else sorted(glob.glob(name, recursive=True))  # noqa: PTH110, PTH207
    if not matches:
        if re.match("https?://", name):
            raise WordtreeError(
                "{name} is an address, and only files are read. Download it first.", name=name
            )
        if glob.has_magic(name):
            raise WordtreeError(
                'No file matches "{name}". Check the name and the folder that you are in.', name=name
            )
        raise WordtreeError(
            'There is no file "{name}". Check the name and the folder that you are in.', name=name
        )
    files = (
        file
        for match in map(Path, matches)
        for file in (_folder(match, notes) if match.is_dir() else [match])
    )
    return list(dict.fromkeys(files))


def _folder(folder: Path, notes: Notes) -> list[Path]:
    names, inside = [], folder.resolve()
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for file in (Path(parent, name) for name in files):
            if file.is_symlink() and not Path(os.path.realpath(file)).is_relative_to(inside):
                notes.add(
                    f"{file} is a link to somewhere outside the folder, so it is not read.", warning=True
                )
            elif file.is_file():
                names.append(file.relative_to(folder).as_posix())
    chosen = worth_reading(names, str(folder), lambda choice: notes.add(f"{folder}: {choice}"))
    return [folder / name for name in chosen]


def may_hold_posts(name: str) -> bool:
    """Whether a file in a folder or an archive is of a kind that is read. Media never is."""
    path = PurePosixPath(name)
    hidden = any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in path.parts)
    return path.suffix.lower() in _READABLE and not hidden


def worth_reading(names: Collection[str], container: str, note: Callable[[str], None]) -> list[str]:
    """The files to read, in order. Of an account's archive, that is its public posts and nothing else."""
    accounts = {sign[1] for name in names if (sign := _X_SIGNS.fullmatch(name))}
    outboxes = (
        name.removesuffix("outbox.json") for name in names if PurePosixPath(name).name == "outbox.json"
    )
    accounts |= {root for root in outboxes if f"{root}actor.json" in names or f"{root}likes.json" in names}
    roots = tuple(accounts)
    chosen: list[str] = []
    passed: list[str] = []
    for name in sorted(names, key=_natural_order):
        if name.startswith(roots):
            posts = _X_POSTS.fullmatch(name)
            if (posts and posts[1] in accounts) or name.removesuffix("outbox.json") in accounts:
                chosen.append(name)
        elif may_hold_posts(name) or len(names) == 1:
            (passed if _ABOUT.match(PurePosixPath(name).name) and len(names) > 1 else chosen).append(name)
        elif may_hold_posts(name + ".txt"):
            passed.append(name)
    if not chosen:
        holds = (
            Message("an account's archive without its posts")
            if accounts
            else Message("{n} file|{n} files", n=len(names))
        )
        raise NoPostsError(
            "{container} holds {holds}, and nothing to read. Try CSV, JSON, Excel or text files.",
            container=container,
            holds=holds,
        )
    if accounts:
        note("of an account's archive, only the public posts are read")
    if passed:
        note(f"passed over {counted(len(passed), 'other file')}, such as {brief(passed[0])}")
    return chosen


def _natural_order(name: str) -> list[str]:
    """`tweets.js`, `tweets-part2.js`, `tweets-part10.js`."""
    stem, suffix = os.path.splitext(name)  # noqa: PTH122
    return [*(part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", stem)), "", suffix]
