"""An attribute that is worked out when it is first read."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    cached = cached_property
else:

    class cached(cached_property):
        """Python 3.11's has one lock for all instances, so one large report would hold up every other."""

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            return self if instance is None else vars(instance).setdefault(self.attrname, self.func(instance))
