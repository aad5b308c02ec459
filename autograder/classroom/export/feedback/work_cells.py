"""The cells of a stored result, as a notebook file holds them."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from autograder.classroom.pages.render import PICTURE_TYPES, html_fragment
from autograder.grading.result import CellResult, MimeBundle
from autograder.notebooks.cells import PACKED_BEGIN, PACKED_END

Json = dict[str, Any]
# A group's members open what one of them wrote, so no output may hold a script.
INERT = ("text/plain", "text/markdown", "text/latex", *PICTURE_TYPES)
CUT = "Cut short: the rest is past the output limit."
# In a notebook file, the JSON strings from one of these lines to the other.
PACKED = re.compile(f'"{re.escape(PACKED_BEGIN)}.*?{re.escape(PACKED_END)}'.encode(), re.S)


def work_cells(cells: Sequence[CellResult], handed_in: bytes) -> list[Json]:
    found = [_cell(each) for each in cells]
    packed = _packed_files(handed_in)
    # A single notebook needs these to run again, and grading takes them out of its set-up cell.
    if packed and (first := next((it for it in found if it["cell_type"] == "code"), None)):
        first["source"] = f"{packed}\n{first['source']}"
        first["metadata"]["cellView"] = "form"
    return found


def _cell(cell: CellResult) -> Json:
    common = {"id": cell.id, "metadata": {}, "source": cell.source}
    if cell.is_code:
        ran = {"execution_count": cell.number, "outputs": list(_outputs(cell))}
        return {"cell_type": "code", **common, **ran}
    pictures = {name: _inert(bundle) for name, bundle in cell.attachments.items()}
    return {"cell_type": "markdown", **common, **({"attachments": pictures} if pictures else {})}


def _outputs(cell: CellResult) -> Iterator[Json]:
    for output in cell.outputs:
        if output.kind == "display":
            yield {"output_type": "display_data", "data": _inert(output.data), "metadata": {}}
        # `errors` says the same as an error's output, in plainer words.
        elif not (output.kind == "error" and cell.errors):
            stream = "stdout" if output.kind == "stdout" else "stderr"
            yield _printed(output.data.get("text/plain", ""), stream)
        if output.cut:
            yield _printed(f"\n{CUT}\n")
    yield from (_printed(f"{error}\n") for error in cell.errors)


def _printed(text: str, stream: str = "stderr") -> Json:
    return {"output_type": "stream", "name": stream, "text": text}


def _inert(bundle: MimeBundle) -> MimeBundle:
    kept = {kind: bundle[kind] for kind in INERT if kind in bundle}
    if "text/html" in bundle and (html := html_fragment(bundle["text/html"])):
        kept["text/html"] = str(html)
    return kept


def _packed_files(handed_in: bytes) -> str:
    match = PACKED.search(handed_in)
    try:
        return "".join(json.loads(b'[%s"]' % match[0])) if match else ""
    except (ValueError, TypeError):
        return ""
