"""Pictures, held in the page itself."""

import re
from base64 import b64encode
from collections.abc import Mapping

from markupsafe import Markup

from autograder.classroom.pages.render.text import notice

SVG = "image/svg+xml"
PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", SVG)
LARGEST_PICTURE = 8 * 2**20
BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")


def picture(bundle: Mapping[str, str], alt: str, width: str = "") -> Markup:
    """The bundle's picture, or nothing. SVG in an <img> can run no script and load no file."""
    kind = next((kind for kind in PICTURE_TYPES if bundle.get(kind)), None)
    if kind is None:
        return Markup()
    data = bundle[kind]
    if len(data) > LARGEST_PICTURE:
        return notice("This picture is too large to show.")
    if kind == SVG and "<" in data:
        if "xmlns=" not in data:
            data = data.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1)
        data = b64encode(data.strip().encode(errors="replace")).decode()
    elif not BASE64.fullmatch(data):
        return notice("This picture is damaged, and can't be shown.")
    size = Markup(' width="%s"') % width if width else ""
    return Markup('<img src="data:%s;base64,%s" alt="%s"%s>') % (kind, Markup(data), alt, size)


def svg_picture(svg: str, alt: str = "") -> Markup:
    return picture({SVG: svg}, alt)
