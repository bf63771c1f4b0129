"""Keeping glibc's allocator from holding on to what large temporary arrays used."""

import sys

_M_ARENA_MAX = -8


def release_memory() -> None:
    """Hand freed memory back to the system."""
    _call("malloc_trim", 0)


def share_one_heap() -> None:
    """Let threads reuse each other's freed memory. This lasts for the process, so it is for commands to ask."""
    _call("mallopt", _M_ARENA_MAX, 1)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux":
        import ctypes

        if function := getattr(ctypes.CDLL(None), name, None):
            function(*arguments)
