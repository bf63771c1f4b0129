"""What the library tells people while it works. It is silent until a command turns it on."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("wordtree")


@contextmanager
def progress(task: str, total: int | None = None, unit: str = "posts") -> Iterator[Callable[[int], object]]:
    """Give a function that advances a bar, shown on a terminal once the work has taken a second."""
    if not (log.isEnabledFor(logging.INFO) and sys.stderr.isatty()):
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(desc=task, total=total, unit=f" {unit}", unit_scale=True, delay=1, leave=False) as bar:
        yield bar.update
