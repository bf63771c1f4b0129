"""Time zones, and times as the JSON outputs write them."""

from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from wordtree.common.errors import WordtreeError

_EPOCH = datetime(1970, 1, 1)


def time_zone(name: str) -> tzinfo:
    try:
        return UTC if name.upper() == "UTC" else ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise WordtreeError(
            "There is no time zone {name}. Try one such as America/Sao_Paulo.", name=repr(name[:60])
        ) from None


def iso_time(seconds: float | None) -> str | None:
    """A time in ISO 8601."""
    return None if seconds is None else (_EPOCH + timedelta(seconds=int(seconds))).isoformat() + "Z"
