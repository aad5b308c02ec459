"""Read and show times, zones and lengths of time as people write them."""

import os
import re
import warnings
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

import tzlocal
from dateutil import parser as dates

EXAMPLE = "2027-01-15 17:00 -05:00"
OFFSET = r"(?:UTC|GMT)? ?(?P<sign>[-+\u2212])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?"
# An offset follows a time of day, or else the day of a bare date would pass for one.
WITH_ZONE = re.compile(
    rf"(?P<time>.*(?::\d\d|[ap]m)) ?(?P<offset>{OFFSET}|Z|UTC|GMT)"
    r"|(?P<rest>.*) (?P<name>[A-Z]+/[A-Z][-+\w/]*|(?-i:[A-Z]{1,3}[SDE]T(\d\w+)?))",
    re.I,
)
LENGTH = re.compile(
    r"(\d{1,6}(?:[.,]\d+)?) ?(weeks?|w|days?|d|hours?|hrs?|h|minutes?|mins?|m)\b[ ,]*"
)
ZERO = timedelta(0)
DAY = timedelta(days=1)
LONGEST = 1000 * DAY
UNITS = {"w": 7 * DAY, "d": DAY, "h": timedelta(hours=1), "m": timedelta(minutes=1)}


def read_zone(text: str) -> tzinfo:
    """Read an offset or a zone's full name. Raises ValueError, with a sentence for the user."""
    if text.upper() in ("Z", "UTC", "GMT"):
        return UTC
    try:
        if match := re.fullmatch(OFFSET, text, re.I):
            offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
            return timezone(offset if match["sign"] == "+" else -offset)
        return ZoneInfo(text)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"`{text}` is no zone. Write -05:00, or America/New_York.") from None


def place_in_zone(clock: datetime, name: str, near: datetime | None) -> datetime:
    """Give the instant of a clock time in a named zone. Raises ValueError.

    An abbreviation such as PST means different things around the world, so it is read as it is
    used where `near` has its offset.
    """
    if not name.isalpha() or name.upper() in ("Z", "UTC", "GMT"):
        return clock.replace(tzinfo=read_zone(name))
    users = _find_users(name.upper(), clock.year)
    local = [
        one for one in users if near and near.astimezone(one.tzinfo).utcoffset() == near.utcoffset()
    ]
    if len(offsets := {user.utcoffset() or ZERO for user in local or users}) != 1:
        raise ValueError(
            f"`{name}` is not one known zone. Give the offset of the course's clock, as in {EXAMPLE}."
        )
    return clock.replace(tzinfo=timezone(offsets.pop()))


@cache
def _find_users(abbreviation: str, year: int) -> list[datetime]:
    """Give a moment in each zone that uses an abbreviation in this year's winter or summer."""
    zones = map(ZoneInfo, available_timezones())
    moments = (datetime(year, month, 15, tzinfo=zone) for zone in zones for month in (1, 7))
    return [moment for moment in moments if moment.tzname() == abbreviation]


def read_time(text: str, zone: tzinfo | None) -> datetime:
    """Read a time, in `zone` if it names none. A bare date means its last minute.

    Raises ValueError, with a sentence for the user.
    """
    clock, named = " ".join(text.split()), ""
    if match := WITH_ZONE.fullmatch(clock):
        clock, named = match["time"] or match["rest"], match["offset"] or match["name"]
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
    found = one if one == other else other.replace(minute=59)
    found = found.replace(second=0, microsecond=0, tzinfo=zone)
    if named:
        return place_in_zone(found.replace(tzinfo=None), named, found if zone else None)
    if not zone:
        raise ValueError(f"Give the time's zone, as in {EXAMPLE}, or set `zone` in policy.yaml.")
    return found


def read_typed_time(text: str, zone: tzinfo | None) -> datetime:
    """Read a time that a TA typed: in its own zone, the policy's, or else this machine's."""
    # An empty TZ says that the machine's clock is not the user's, as in a container.
    is_unknown = os.environ.get("TZ") == ""
    return read_time(text, zone or (None if is_unknown else find_local_zone()))


def find_local_zone() -> tzinfo:
    """Give this machine's zone by its name, so that it knows when the clocks change."""
    with suppress(KeyError, ValueError, OSError):
        if name := tzlocal.get_localzone_name():
            # Plain `UTC` stands for a time that says nothing of the course's own clock.
            return ZoneInfo("Etc/UTC" if name == "UTC" else name)
    return datetime.now().astimezone().tzinfo or UTC


def show_time(moment: datetime | None) -> str:
    """Give a time with its offset, as in `2027-01-15 16:58 UTC-05:00`; nothing for None."""
    if moment is None:
        return ""
    return f"{moment:%Y-%m-%d %H:%M} {timezone(moment.utcoffset() or ZERO)}"


def write_time(moment: datetime) -> str:
    """Give a time as `read_time` takes it back, with its zone's name if it has one."""
    if isinstance(moment.tzinfo, ZoneInfo) and "/" in moment.tzinfo.key:
        return f"{moment:%Y-%m-%d %H:%M} {moment.tzinfo.key}"
    return show_time(moment)


def read_length(text: str) -> timedelta:
    """Read `15 minutes` or `1 day 12 hours`. A day is 24 hours. Raises ValueError."""
    words = " ".join(text.lower().split())
    if words != "0" and (not words or LENGTH.sub("", words)):
        raise ValueError(
            f"`{text}` is no length of time. Write `15 minutes`, `6 hours` or `2 days`."
        )
    parts = (float(n.replace(",", ".")) * UNITS[unit[0]] for n, unit in LENGTH.findall(words))
    if (length := sum(parts, ZERO)) > LONGEST:
        raise ValueError(f"`{text}` is over {LONGEST.days} days.")
    return length


def read_when(text: str, zone: tzinfo | None) -> datetime | timedelta:
    """Read when work was handed in: at a time, `on time`, or `2 days late`. Raises ValueError."""
    words = " ".join(text.lower().split())
    if LENGTH.match(words):
        return read_length(words.removesuffix("late"))
    return ZERO if words == "on time" else read_typed_time(text, zone)
