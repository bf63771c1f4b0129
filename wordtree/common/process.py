"""What glibc's allocator does with the memory that large temporary arrays used."""

import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def release_memory() -> None:
    """Hand freed memory back to the system."""
    _call("malloc_trim", 0)


def share_one_heap() -> None:
    """Let threads reuse each other's freed memory. This lasts for the process, so it is for commands to ask."""
    _call("mallopt", _M_ARENA_MAX, 1)
    # Memory fresh from the system is slow at first touch, so one batch's is kept for the next.
    _call("mallopt", _M_MMAP_THRESHOLD, 32 << 20)
    _call("mallopt", _M_TRIM_THRESHOLD, 64 << 20)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux":
        import ctypes

        if function := getattr(ctypes.CDLL(None), name, None):
            function(*arguments)
