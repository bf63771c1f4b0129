"""Places in long work where whoever asked for it may pause it, or stop it by raising."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_hook: ContextVar[Callable[[], None] | None] = ContextVar("checkpoint", default=None)


def checkpoint() -> None:
    """Call this often in a long loop, but never with a lock held."""
    if hook := _hook.get():
        hook()


@contextmanager
def at_checkpoints(hook: Callable[[], None]) -> Iterator[None]:
    """Have this thread's checkpoints call a function."""
    token = _hook.set(hook)
    try:
        yield
    finally:
        _hook.reset(token)
