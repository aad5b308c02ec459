"""Times as people type and read them, always with a zone."""

import re
import warnings
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser as dates

EXAMPLE = "2027-01-15 17:00 -05:00"
OFFSET = r"(?:UTC|GMT)? ?(?P<sign>[-+\u2212])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?"
# An offset follows a time of day, or else the day of a bare date would pass for one.
WITH_ZONE = re.compile(
    rf"(?P<time>.*(?::\d\d|[ap]m)) ?(?P<offset>{OFFSET}|Z|UTC|GMT)"
    r"|(?P<rest>.*) (?P<name>[A-Z]+/[A-Z][-+\w/]*)",
    re.I,
)


def read_zone(text: str) -> tzinfo:
    """Raises ValueError, with a sentence for the user."""
    if text.upper() in ("Z", "UTC", "GMT"):
        return UTC
    try:
        if match := re.fullmatch(OFFSET, text, re.I):
            offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
            return timezone(offset if match["sign"] == "+" else -offset)
        return ZoneInfo(text)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"`{text}` is no zone. Write -05:00, or America/New_York.") from None


def read_time(text: str, zone: tzinfo | None) -> datetime:
    """In `zone` if the text names none. A bare date means its last minute. Raises ValueError."""
    clock = " ".join(text.split())
    if match := WITH_ZONE.fullmatch(clock):
        clock, zone = match["time"] or match["rest"], read_zone(match["offset"] or match["name"])
    # Readings that differ show a date such as 01/02/2027, or one with a part left out.
    day_first = not re.match(r"\d{4}", clock)
    try:
        with warnings.catch_warnings(action="error"):
            one = dates.parse(clock, default=datetime(2000, 1, 1))
            other = dates.parse(clock, default=datetime(2004, 3, 3, 23), dayfirst=day_first)
    except (ValueError, OverflowError, Warning):
        raise ValueError(f"`{text}` is not a time. Write it as {EXAMPLE}.") from None
    if one.date() != other.date() or one.tzinfo:
        raise ValueError(f"`{text}` could be several times. Write it as {EXAMPLE}.")
    time = one if one == other else other.replace(minute=59)
    return time.replace(second=0, microsecond=0, tzinfo=zone)


def shown(time: datetime | None) -> str:
    if time is None:
        return ""
    offset = f"{time:%z}"
    return f"{time:%Y-%m-%d %H:%M} UTC" + (
        f"{offset[:3]}:{offset[3:5]}" if time.utcoffset() else ""
    )
