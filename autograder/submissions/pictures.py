"""Pictures that a Markdown cell links to, and that were handed in as files."""

import base64
import mimetypes
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from urllib.parse import unquote

from autograder.notebooks.cells import Cell, Cells

KINDS = ("image/png", "image/jpeg", "image/gif")
ADDRESS = re.compile(r"""(?:\]\( *<?|\bsrc=["'])([^()<>"'\n]{1,255})""")


def with_linked_pictures(notebook: Cells, beside: Mapping[str, bytes]) -> Cells:
    """Each is attached under its address, so it is shown and compared as a pasted one is."""

    @cache
    def bundle(path: str) -> dict[str, str]:
        kind = mimetypes.guess_type(path)[0] or ""
        return {kind: base64.b64encode(beside[path]).decode()} if kind in KINDS else {}

    def attached(cell: Cell) -> Cell:
        addresses = (unquote(each.strip()) for each in ADDRESS.findall(cell.source))
        paths = {address: address.removeprefix("./") for address in addresses}
        linked = {a: bundle(path) for a, path in paths.items() if path in beside and bundle(path)}
        return replace(cell, attachments=linked | cell.attachments) if linked else cell

    return tuple(cell if cell.is_code or not beside else attached(cell) for cell in notebook)
