"""The members of zip and tar files. Nothing is written under a member's own name, and links are not followed."""

import io
import shutil
import stat
import tarfile
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO

from wordtree.common.errors import WordtreeError
from wordtree.read import limits
from wordtree.read.context import DamagedError
from wordtree.read.opening.inputs import may_hold_posts
from wordtree.read.opening.streams import Meter

Members = dict[str, Callable[[], IO[bytes]]]


def open_zip(path: Path, name: str) -> zipfile.ZipFile:
    """Open a zip file, reading only its list of members."""
    try:
        return zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
        raise DamagedError(
            "{name} is a damaged or incomplete zip file. Download it again.", name=name
        ) from None


def zip_members(archive: zipfile.ZipFile, name: str, meter: Meter) -> Members:
    """A way to open each file in a zip."""

    def opened(member: zipfile.ZipInfo) -> IO[bytes]:
        if member.flag_bits & 1:
            raise DamagedError("{name} has a password. Unpack it yourself, and give the folder.", name=name)
        if member.file_size > max(limits.UNPACKED_FREELY, member.compress_size * limits.UNPACKED_RATIO):
            meter.refuse()
        try:
            return archive.open(member)
        except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError, EOFError):
            raise DamagedError(
                "{name} is damaged, or packed in a rare way. Unpack it yourself.", name=name
            ) from None

    files = (it for it in archive.infolist() if it.filename and not it.is_dir())
    members: Members = {
        it.filename.replace("\\", "/"): partial(opened, it)
        for it in files
        if not stat.S_ISLNK(it.external_attr >> 16)
    }
    _check_count(sum(map(may_hold_posts, members)), name)
    return members


def tar_members(stream: IO[bytes], name: str, scratch: Path) -> Members:
    """A way to open each file in a tar that may hold posts. A tar has no list, so those are copied as they pass."""
    members: Members = {}
    try:
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            for number, member in enumerate(archive):
                plain = member.isreg() and not member.issparse() and may_hold_posts(member.name)
                if plain and (source := archive.extractfile(member)):
                    copy = scratch / str(number)
                    with copy.open("wb") as target:
                        shutil.copyfileobj(source, target)
                    members[member.name.removeprefix("./")] = partial(io.FileIO, copy)
                    _check_count(len(members), name)
    except (tarfile.TarError, ValueError, RecursionError):
        raise DamagedError(
            "{name} is a damaged or incomplete tar file. Download it again.", name=name
        ) from None
    return members


def _check_count(files: int, name: str) -> None:
    if files > limits.ARCHIVE_FILES:
        raise WordtreeError(
            "{name} holds more than {most} files, which is the limit. Split it.",
            name=name,
            most=limits.ARCHIVE_FILES,
        )
