"""Make anyone's HTML safe: no script, style, class, id or form, and no address that loads."""

import re
from collections.abc import Mapping
from functools import cache
from html import unescape
from urllib.parse import quote, unquote

import nh3
from markupsafe import Markup

from autograder.classroom.pages.render.pictures import LARGEST_PICTURE, picture
from autograder.classroom.pages.render.text import notice

Attachments = Mapping[str, Mapping[str, str]]

LONGEST_HTML = 200_000
# Parsing takes time in the square of the depth, and opens unclosed tags again in every paragraph.
MOST_TAGS = 6_000
MOST_REOPENED = 60_000
REOPENED = re.compile(r"<(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/]", re.I)

TAGS = """a b blockquote br caption center code dd del details div dl dt em figcaption figure h1 h2
h3 h4 h5 h6 hr i img ins kbd li mark ol p pre s samp small span strike strong sub summary sup table
tbody td tfoot th thead tr tt u ul var"""
MATH_TAGS = """math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow
ms mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"""
MATH_ATTRIBUTES = """accent accentunder columnalign display displaystyle fence form largeop
linethickness lspace mathvariant maxsize minsize movablelimits notation rspace scriptlevel
separator stretchy width"""
SHORT_VALUE = re.compile(r"[\w.%+ -]{1,16}")
DATA_ADDRESS = re.compile(r"data:(image/[\w+.-]{1,20});(?:[\w=-]{1,20};)?base64,([\w+/=%]+)")
# In sanitised HTML every value is quoted, and only an <img> has values that may hold a `<`.
IMAGE = re.compile(r'<img((?: \w+="[^"]*")*)>')


def lift_pictures(source: str) -> tuple[str, Attachments]:
    """Turn `data:` addresses into attachments, so that no parser has to read their megabytes."""
    lifted: dict[str, dict[str, str]] = {}

    def lift(match: re.Match[str]) -> str:
        name = f"pasted-picture-{len(lifted) + 1}"
        lifted[name] = {match[1].replace("jpg", "jpeg"): unquote(match[2])}
        return f"attachment:{name}"

    return DATA_ADDRESS.sub(lift, source), lifted


def sanitise(html: str) -> str | None:
    """Safe HTML whose pictures are still to be placed, or None if it is too large or tangled."""
    html = html.encode(errors="replace").decode()
    # Some broken HTML parses differently a second time, and could then close the page's own tags.
    for _ in range(3):
        tags = html.count("<")
        if len(html) > LONGEST_HTML or tags > MOST_TAGS:
            return None
        if tags * len(REOPENED.findall(html)) > MOST_REOPENED:
            return None
        html, before = _cleaner().clean(html), html
        if html == before:
            return html
    return None


def place_pictures(sanitised: str, attachments: Attachments) -> Markup:
    """Fill each <img> from the attachments, or say why it is missing."""
    # Using one attachment many times must not multiply the page's size.
    room = (
        min(
            2 * sum(len(data) for each in attachments.values() for data in each.values()),
            2 * LARGEST_PICTURE,
        )
        + 10_000
    )

    def place(match: re.Match[str]) -> str:
        nonlocal room
        given = {key: unescape(value) for key, value in re.findall(r'(\w+)="([^"]*)"', match[1])}
        address = unquote(given.get("src", ""))
        bundle = attachments.get(address.removeprefix("attachment:"), {})
        shown = (
            picture(bundle, given.get("alt") or "A picture", given.get("width", ""))
            if room > 0
            else notice("Cut short: there is no room for this picture.")
        )
        room -= len(shown)
        return shown or notice(
            f"A picture that is not saved in the notebook is not shown: {address[:200]}"
        )

    return Markup(IMAGE.sub(place, sanitised))


@cache
def _cleaner() -> nh3.Cleaner:
    cell = {"colspan", "rowspan", "align"}
    return nh3.Cleaner(
        tags={*TAGS.split(), *MATH_TAGS.split()},
        clean_content_tags={"script", "style"},
        attributes={
            **{tag: set(MATH_ATTRIBUTES.split()) for tag in MATH_TAGS.split()},
            **{
                "*": set(),
                "a": {"href"},
                "img": {"src", "alt", "width"},
                "ol": {"start"},
                "td": cell,
                "th": cell,
            },
        },
        attribute_filter=_allowed_value,
        url_schemes={"http", "https", "attachment"},
    )


def _allowed_value(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "href":
        is_elsewhere = value.startswith(("https://", "http://"))
        return quote(value, safe="%/:?#@!$&*+,;=()") if is_elsewhere else None
    if attribute in ("src", "alt", "rel"):
        return value
    return value if SHORT_VALUE.fullmatch(value) else None
