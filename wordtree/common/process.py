"""Tuning of the whole process. A library must not impose these, so only the commands call them."""

import ctypes
import gc
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_TRIM_EVERY, _COLLECT_EVERY = 0.25, 3.0


def tune_for_command() -> None:
    # Batches already run side by side, and a second pool of threads inside each would only fight them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most of a short run is imports, whose many objects are no garbage. Looking through them takes a tenth of it.
    gc.set_threshold(500_000)
    # Threads reuse each other's freed memory.
    _glibc("mallopt", _M_ARENA_MAX, 1)
    # Memory fresh from the system is slow at first touch, so one batch's is kept for the next.
    _glibc("mallopt", _M_MMAP_THRESHOLD, 32 << 20)
    _glibc("mallopt", _M_TRIM_THRESHOLD, 64 << 20)


def prepare_to_exit() -> None:
    gc.freeze()


@contextmanager
def trimming() -> Iterator[None]:
    """Keep handing freed memory back to the system, for while a large index is built."""
    done = threading.Event()

    def trim() -> None:
        while not done.wait(_TRIM_EVERY):
            _glibc("malloc_trim", 0)

    threading.Thread(target=trim, name="trimming", daemon=True).start()
    try:
        yield
    finally:
        done.set()
        _glibc("malloc_trim", 0)


def tune_for_server(*, collecting: bool = False) -> None:
    """Call this once the posts are open."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(2000)
    if collecting:
        # The monitor gives up the GIL at each of its many Polars calls, and must not wait 5 ms to get it back.
        sys.setswitchinterval(0.0005)
    threading.Thread(target=_keep_collecting, name="collector", daemon=True).start()


def _keep_collecting() -> None:
    """A drawing's reference cycles hold its whole snapshot, and Python collects by count, not by size."""
    while True:
        time.sleep(_COLLECT_EVERY)
        gc.collect()


def _glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux":
        if function := getattr(ctypes.CDLL(None), name, None):
            function(*arguments)
